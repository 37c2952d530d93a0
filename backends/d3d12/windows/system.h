/* The system's libraries and DXGI objects behind a device. */
#ifndef RHI_D3D12_WINDOWS_SYSTEM_H
#define RHI_D3D12_WINDOWS_SYSTEM_H

#include "../internal.h"

#include <d3d12sdklayers.h>
#include <dxgi1_6.h>

typedef HRESULT(WINAPI *serialize_function)(const D3D12_ROOT_SIGNATURE_DESC *,
                                            D3D_ROOT_SIGNATURE_VERSION, ID3DBlob **, ID3DBlob **);

typedef HRESULT(WINAPI *compile_function)(const void *, SIZE_T, const char *,
                                          const D3D_SHADER_MACRO *, ID3DInclude *, const char *,
                                          const char *, UINT, UINT, ID3DBlob **, ID3DBlob **);

typedef struct system_runtime {
    IDXGIFactory4 *factory;
    PFN_D3D12_CREATE_DEVICE create_device;
    PFN_D3D12_GET_DEBUG_INTERFACE get_debug_interface;
    serialize_function serialize_root_signature;
} system_runtime;

typedef struct spare_event spare_event;

struct platform_device {
    system_runtime runtime;
    IDXGIAdapter1 *adapter;
    ID3D12InfoQueue *messages; /* null without the debug layer */
    rhi_mutex lock;            /* for `messages` and `spare_events` */
    spare_event *spare_events;
};

#endif
