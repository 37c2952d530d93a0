/* The pipeline cache: an ID3D12PipelineLibrary whose entries are named by a hash of their descs. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

/* ID3D12PipelineLibrary, which mingw-w64 10 does not declare. */
typedef struct native_library native_library;
struct native_library {
    const struct {
        void *query_interface, *add_ref;
        ULONG(STDMETHODCALLTYPE *Release)(native_library *);
        void *object_methods[4], *get_device;
        HRESULT(STDMETHODCALLTYPE *StorePipeline)
        (native_library *, const WCHAR *, ID3D12PipelineState *);
        HRESULT(STDMETHODCALLTYPE *LoadGraphicsPipeline)
        (native_library *, const WCHAR *, const D3D12_GRAPHICS_PIPELINE_STATE_DESC *, REFIID,
         void **);
        HRESULT(STDMETHODCALLTYPE *LoadComputePipeline)
        (native_library *, const WCHAR *, const D3D12_COMPUTE_PIPELINE_STATE_DESC *, REFIID,
         void **);
        SIZE_T(STDMETHODCALLTYPE *GetSerializedSize)(native_library *);
        HRESULT(STDMETHODCALLTYPE *Serialize)(native_library *, void *, SIZE_T);
    } * lpVtbl;
};

static const GUID library_id = {
    0xc64226a8, 0x9201, 0x46af, {0xb4, 0xcc, 0x53, 0xfb, 0x9f, 0xf7, 0x41, 0x4f}};

struct pipeline_library {
    native_library *native;
    uint64_t saved[]; /* the runtime reads from this copy for as long as the library lives */
};

rhi_result rhi_d3d12_library_create(rhi_be_device *device, rhi_bytes saved) {
    pipeline_library *library = device->host->allocate(device->host, sizeof *library + saved.size);
    if (!library)
        return RHI_ERROR_OUT_OF_MEMORY;

    ID3D12Device1 *native = NULL;
    HRESULT status =
        ID3D12Device_QueryInterface(device->native, &IID_ID3D12Device1, (void **)&native);
    if (SUCCEEDED(status)) {
        status = E_FAIL;
        if (saved.size) {
            memcpy(library->saved, saved.data, saved.size);
            status = ID3D12Device1_CreatePipelineLibrary(native, library->saved, saved.size,
                                                         &library_id, (void **)&library->native);
        }
        if (FAILED(status)) /* nothing is saved, or a system update has made it stale */
            status = ID3D12Device1_CreatePipelineLibrary(native, NULL, 0, &library_id,
                                                         (void **)&library->native);
        RELEASE(native);
    }
    if (SUCCEEDED(status))
        device->library = library;
    else
        device->host->free(device->host, library);
    return RHI_OK;
}

void rhi_d3d12_library_destroy(rhi_be_device *device) {
    if (device->library)
        RELEASE(device->library->native);
    device->host->free(device->host, device->library);
}

static HRESULT compile(rhi_be_device *device, const D3D12_GRAPHICS_PIPELINE_STATE_DESC *graphics,
                       const D3D12_COMPUTE_PIPELINE_STATE_DESC *compute, void **pipeline) {
    if (graphics)
        return rhi_d3d12_platform_create_pipeline(device, graphics,
                                                  (ID3D12PipelineState **)pipeline);
    return rhi_d3d12_platform_create_compute_pipeline(device, compute,
                                                      (ID3D12PipelineState **)pipeline);
}

HRESULT rhi_d3d12_library_get(rhi_be_device *device, uint64_t key,
                              const D3D12_GRAPHICS_PIPELINE_STATE_DESC *graphics,
                              const D3D12_COMPUTE_PIPELINE_STATE_DESC *compute,
                              ID3D12PipelineState **pipeline) {
    void **result = (void **)pipeline;
    if (!device->library)
        return compile(device, graphics, compute, result);

    char digits[17];
    WCHAR name[sizeof digits];
    snprintf(digits, sizeof digits, "%016" PRIx64, key);
    rhi_d3d12_widen(digits, name, COUNT_OF(name));

    /* A library is thread-safe, except for two loads of one entry. */
    native_library *library = device->library->native;
    const IID *id = &IID_ID3D12PipelineState;
    rhi_mutex_lock(&device->lock);
    HRESULT status =
        graphics ? library->lpVtbl->LoadGraphicsPipeline(library, name, graphics, id, result)
                 : library->lpVtbl->LoadComputePipeline(library, name, compute, id, result);
    rhi_mutex_unlock(&device->lock);
    if (SUCCEEDED(status))
        return status;

    status = compile(device, graphics, compute, result);
    if (SUCCEEDED(status)) /* fails harmlessly if another thread has just stored the same */
        library->lpVtbl->StorePipeline(library, name, *pipeline);
    return status;
}

rhi_result rhi_d3d12_pipeline_cache_save(rhi_be_device *device, void *data, size_t *size) {
    native_library *library = device->library->native;
    size_t capacity = *size;
    *size = library->lpVtbl->GetSerializedSize(library);
    if (!data)
        return RHI_OK;
    HRESULT status =
        capacity < *size ? E_INVALIDARG : library->lpVtbl->Serialize(library, data, *size);
    return rhi_d3d12_check(device, status, "save the pipeline library");
}
