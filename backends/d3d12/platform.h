/* All that differs between Windows (windows/) and vkd3d on Linux (vkd3d/). Each of those folders
 * also implements the table's adapter_describe and swapchain functions. */
#ifndef RHI_D3D12_PLATFORM_H
#define RHI_D3D12_PLATFORM_H

#include <os/clock.h>
#include <os/thread.h>
#include <rhi/backend.h>

#define COBJMACROS
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <d3d12.h>

/* vkd3d tracks no states: it turns each barrier into one Vulkan barrier, and adds none. So it
 * neither promotes textures nor orders the writes that Windows orders by itself. */
#define ON_VKD3D 0
#else
#define VK_NO_PROTOTYPES
#include <vkd3d.h>

#define ON_VKD3D 1
#endif

typedef struct platform_device platform_device;

/* Sets the device's `platform` and `native`, what it knows of the driver, and
 * info->native_validation. After a failure, what exists is still for rhi_d3d12_platform_close to
 * release. */
rhi_result rhi_d3d12_platform_open(rhi_be_device *device, const rhi_be_device_desc *desc,
                                   rhi_be_device_info *info);
void rhi_d3d12_platform_close(rhi_be_device *device);

/* Checks the adapter or the device to adopt, and describes it. */
rhi_result rhi_d3d12_platform_describe_adopted(const rhi_host *host, const rhi_native_device *adopt,
                                               rhi_adapter_info *adapter);

/* The features that depend on the platform. The queues exist by now. */
rhi_features rhi_d3d12_platform_features(rhi_be_device *device);

/* For RHI_BE_NATIVE_INSTANCE and RHI_BE_NATIVE_ADAPTER. */
void *rhi_d3d12_platform_handle(rhi_be_device *device, rhi_be_native kind);

HRESULT rhi_d3d12_platform_serialize(rhi_be_device *device, const D3D12_ROOT_SIGNATURE_DESC *desc,
                                     ID3DBlob **blob);

/* Compiles HLSL whose entry point is `main`. */
HRESULT rhi_d3d12_platform_compile(rhi_be_device *device, const char *source, const char *profile,
                                   ID3DBlob **code);

HRESULT rhi_d3d12_platform_create_pipeline(rhi_be_device *device,
                                           const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc,
                                           ID3D12PipelineState **pipeline);
HRESULT rhi_d3d12_platform_create_compute_pipeline(rhi_be_device *device,
                                                   const D3D12_COMPUTE_PIPELINE_STATE_DESC *desc,
                                                   ID3D12PipelineState **pipeline);

/* Another buffer over the memory of `buffer` from any `offset` on. For ignores_index_offset. */
HRESULT rhi_d3d12_platform_alias_buffer(rhi_be_device *device, const rhi_be_buffer *buffer,
                                        uint64_t offset, ID3D12Resource **alias);

/* Sleeps until the fence reaches `value`, or for about `timeout_ns`. It may wake early. */
HRESULT rhi_d3d12_platform_wait(rhi_be_device *device, ID3D12Fence *fence, uint64_t value,
                                uint64_t timeout_ns);

/* Passes on what the debug layer has said since the last call. */
void rhi_d3d12_platform_report_messages(rhi_be_device *device);

/* Converts UTF-8, cutting it short to fit. */
void rhi_d3d12_widen(const char *text, WCHAR *wide, size_t capacity);

#endif
