/* Direct3D 12 on Windows: d3d12.dll, DXGI's adapters and the debug layer. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <initguid.h> /* defines the interface ids here, so that no library is needed for them */
#include <stdio.h>
#include <string.h>

#include "system.h"

enum {
    MESA_SOFTWARE_VENDOR = 0x10005 /* lavapipe, which Wine does not flag as software */
};

/* Events are kept for reuse: after a timeout the runtime still signals one. */
struct spare_event {
    spare_event *next;
    HANDLE handle;
};

void rhi_d3d12_widen(const char *text, WCHAR *wide, size_t capacity) {
    int bytes = (int)strnlen(text, capacity - 1);
    wide[MultiByteToWideChar(CP_UTF8, 0, text, bytes, wide, (int)capacity - 1)] = 0;
}

static spare_event *take_event(rhi_be_device *device) {
    platform_device *platform = device->platform;
    rhi_mutex_lock(&platform->lock);
    spare_event *event = platform->spare_events;
    if (event)
        platform->spare_events = event->next;
    rhi_mutex_unlock(&platform->lock);
    if (event)
        return event;

    event = device->host->allocate(device->host, sizeof *event);
    if (!event)
        return NULL;
    event->handle = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (event->handle)
        return event;
    device->host->free(device->host, event);
    return NULL;
}

HRESULT rhi_d3d12_platform_wait(rhi_be_device *device, ID3D12Fence *fence, uint64_t value,
                                uint64_t timeout_ns) {
    spare_event *event = take_event(device);
    if (!event) { /* objects are destroyed after a wait, so it must not fail */
        Sleep(1);
        return S_OK;
    }
    HRESULT status = ID3D12Fence_SetEventOnCompletion(fence, value, event->handle);
    if (SUCCEEDED(status) &&
        WaitForSingleObject(event->handle, (DWORD)((timeout_ns + 999999) / 1000000)) == WAIT_FAILED)
        status = E_FAIL;

    platform_device *platform = device->platform;
    rhi_mutex_lock(&platform->lock);
    event->next = platform->spare_events;
    platform->spare_events = event;
    rhi_mutex_unlock(&platform->lock);
    return status;
}

static rhi_result unavailable(const rhi_host *host, const char *cause) {
    host->report(host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND, "%s", cause);
    return RHI_ERROR_UNAVAILABLE;
}

static rhi_result open_runtime(const rhi_host *host, system_runtime *runtime) {
    typedef HRESULT(WINAPI * create_factory_function)(UINT, REFIID, void **);
    void *dxgi = host->library_open(host, "dxgi.dll");
    void *d3d12 = dxgi ? host->library_open(host, "d3d12.dll") : NULL;
    if (!d3d12)
        return RHI_ERROR_UNAVAILABLE;

    create_factory_function create_factory =
        (create_factory_function)host->library_symbol(host, dxgi, "CreateDXGIFactory2");
    runtime->create_device =
        (PFN_D3D12_CREATE_DEVICE)host->library_symbol(host, d3d12, "D3D12CreateDevice");
    runtime->get_debug_interface =
        (PFN_D3D12_GET_DEBUG_INTERFACE)host->library_symbol(host, d3d12, "D3D12GetDebugInterface");
    runtime->serialize_root_signature =
        (serialize_function)host->library_symbol(host, d3d12, "D3D12SerializeRootSignature");
    if (!create_factory || !runtime->create_device || !runtime->serialize_root_signature ||
        FAILED(create_factory(0, &IID_IDXGIFactory4, (void **)&runtime->factory)))
        return unavailable(host, "this system lacks DXGI 1.4 or Direct3D 12; both need Windows 10");
    return RHI_OK;
}

/* Counts the adapters that run Direct3D 12, and keeps the one at `index`. */
static rhi_result find_adapter(const rhi_host *host, const system_runtime *runtime, uint32_t index,
                               IDXGIAdapter1 **found, uint32_t *count) {
    *count = 0;
    IDXGIAdapter1 *adapter;
    for (UINT i = 0; SUCCEEDED(IDXGIFactory4_EnumAdapters1(runtime->factory, i, &adapter)); i++) {
        /* With nowhere to put the device, this only tests whether it could be made. */
        HRESULT status = runtime->create_device((IUnknown *)adapter, D3D_FEATURE_LEVEL_11_0,
                                                &IID_ID3D12Device, NULL);
        if (SUCCEEDED(status) && (*count)++ == index)
            *found = adapter;
        else
            RELEASE(adapter);
    }
    return *count ? RHI_OK : unavailable(host, "no adapter has a Direct3D 12 driver");
}

static void describe_adapter(IDXGIAdapter1 *native, rhi_adapter_info *adapter) {
    DXGI_ADAPTER_DESC1 desc = {0};
    IDXGIAdapter1_GetDesc1(native, &desc);
    WideCharToMultiByte(CP_UTF8, 0, desc.Description, -1, adapter->name,
                        (int)sizeof adapter->name - 1, NULL, NULL);
    adapter->vendor_id = desc.VendorId;
    adapter->device_id = desc.DeviceId;
    adapter->memory_bytes = desc.DedicatedVideoMemory;
    /* Only a device can say whether memory is shared, and making one would wake a sleeping GPU.
     * Integrated GPUs set aside little as their own. */
    if (desc.Flags & DXGI_ADAPTER_FLAG_SOFTWARE || desc.VendorId == MESA_SOFTWARE_VENDOR)
        adapter->type = RHI_ADAPTER_SOFTWARE;
    else if (desc.DedicatedVideoMemory > 512u << 20)
        adapter->type = RHI_ADAPTER_DISCRETE;
    else
        adapter->type = RHI_ADAPTER_INTEGRATED;

    LARGE_INTEGER version = {0};
    IDXGIAdapter1_CheckInterfaceSupport(native, &IID_IDXGIDevice, &version);
    snprintf(adapter->driver, sizeof adapter->driver, "%u.%u.%u.%u", HIWORD(version.HighPart),
             LOWORD(version.HighPart), HIWORD(version.LowPart), LOWORD(version.LowPart));
}

rhi_result rhi_d3d12_adapter_describe(const rhi_host *host, uint32_t index,
                                      rhi_adapter_info *adapter, uint32_t *count) {
    system_runtime runtime = {0};
    IDXGIAdapter1 *native = NULL;
    rhi_result result = open_runtime(host, &runtime);
    if (result == RHI_OK)
        result = find_adapter(host, &runtime, index, &native, count);
    if (native)
        describe_adapter(native, adapter);
    RELEASE(native);
    RELEASE(runtime.factory);
    return result;
}

/* By its LUID, so that it is an adapter of the backend's own factory. */
static rhi_result find_adopted(const rhi_host *host, const system_runtime *runtime,
                               const rhi_native_device *adopt, IDXGIAdapter1 **found) {
    ID3D12Device *device = NATIVE_POINTER(adopt->device);
    IDXGIAdapter1 *adapter = NATIVE_POINTER(adopt->adapter);
    DXGI_ADAPTER_DESC1 desc = {0};
    if (device)
        device->lpVtbl->GetAdapterLuid(device, &desc.AdapterLuid);
    else
        IDXGIAdapter1_GetDesc1(adapter, &desc);
    HRESULT status = IDXGIFactory4_EnumAdapterByLuid(runtime->factory, desc.AdapterLuid,
                                                     &IID_IDXGIAdapter1, (void **)found);
    return SUCCEEDED(status) ? RHI_OK : unavailable(host, "DXGI does not list the adopted adapter");
}

rhi_result rhi_d3d12_platform_describe_adopted(const rhi_host *host, const rhi_native_device *adopt,
                                               rhi_adapter_info *adapter) {
    system_runtime runtime = {0};
    IDXGIAdapter1 *native = NULL;
    rhi_result result = open_runtime(host, &runtime);
    if (result == RHI_OK)
        result = find_adopted(host, &runtime, adopt, &native);
    if (result == RHI_OK) {
        *adapter = (rhi_adapter_info){0};
        describe_adapter(native, adapter);
    }
    RELEASE(native);
    RELEASE(runtime.factory);
    return result;
}

/* The layer comes with Windows' optional "Graphics Tools" feature. */
static void enable_debug_layer(const system_runtime *runtime) {
    ID3D12Debug *debug = NULL;
    if (runtime->get_debug_interface &&
        SUCCEEDED(runtime->get_debug_interface(&IID_ID3D12Debug, (void **)&debug))) {
        ID3D12Debug_EnableDebugLayer(debug);
        RELEASE(debug);
    }
}

static void listen_to_debug_layer(rhi_be_device *device) {
    /* Warnings about what the RHI allows on purpose. */
    D3D12_MESSAGE_ID expected[] = {
        D3D12_MESSAGE_ID_CLEARRENDERTARGETVIEW_MISMATCHINGCLEARVALUE,
        D3D12_MESSAGE_ID_CLEARDEPTHSTENCILVIEW_MISMATCHINGCLEARVALUE,
        D3D12_MESSAGE_ID_CREATEGRAPHICSPIPELINESTATE_RENDERTARGETVIEW_NOT_SET,
        D3D12_MESSAGE_ID_CREATEINPUTLAYOUT_EMPTY_LAYOUT,
        D3D12_MESSAGE_ID_CREATEPIPELINELIBRARY_ADAPTERVERSIONMISMATCH,
        D3D12_MESSAGE_ID_CREATEPIPELINELIBRARY_DRIVERVERSIONMISMATCH,
        D3D12_MESSAGE_ID_CREATEPIPELINELIBRARY_INVALIDLIBRARYBLOB,
        D3D12_MESSAGE_ID_DRAW_EMPTY_SCISSOR_RECTANGLE,
        D3D12_MESSAGE_ID_EXECUTECOMMANDLISTS_GPU_WRITTEN_READBACK_RESOURCE_MAPPED,
        D3D12_MESSAGE_ID_HEAP_ADDRESS_RANGE_INTERSECTS_MULTIPLE_BUFFERS,
        D3D12_MESSAGE_ID_LOADPIPELINE_NAMENOTFOUND,
        D3D12_MESSAGE_ID_RESOURCE_BARRIER_DUPLICATE_SUBRESOURCE_TRANSITIONS,
        D3D12_MESSAGE_ID_SETPRIVATEDATA_CHANGINGPARAMS,
        D3D12_MESSAGE_ID_STOREPIPELINE_DUPLICATENAME,
        (D3D12_MESSAGE_ID)1356, /* NON_OPTIMAL_BARRIER_ONLY_EXECUTE_COMMAND_LISTS, in newer SDKs */
    };
    D3D12_MESSAGE_SEVERITY chatter[] = {D3D12_MESSAGE_SEVERITY_INFO,
                                        D3D12_MESSAGE_SEVERITY_MESSAGE};
    D3D12_INFO_QUEUE_FILTER filter = {.DenyList = {.NumSeverities = COUNT_OF(chatter),
                                                   .pSeverityList = chatter,
                                                   .NumIDs = COUNT_OF(expected),
                                                   .pIDList = expected}};
    ID3D12InfoQueue **messages = &device->platform->messages;
    if (SUCCEEDED(
            ID3D12Device_QueryInterface(device->native, &IID_ID3D12InfoQueue, (void **)messages)))
        ID3D12InfoQueue_PushStorageFilter(*messages, &filter);
}

void rhi_d3d12_platform_report_messages(rhi_be_device *device) {
    const rhi_host *host = device->host;
    ID3D12InfoQueue *messages = device->platform->messages;
    if (!messages)
        return;
    rhi_mutex_lock(&device->platform->lock);
    for (UINT64 i = 0; i < ID3D12InfoQueue_GetNumStoredMessages(messages); i++) {
        SIZE_T size = 0;
        messages->lpVtbl->GetMessage(messages, i, NULL, &size);
        D3D12_MESSAGE *message = host->allocate(host, size);
        if (message && SUCCEEDED(messages->lpVtbl->GetMessage(messages, i, message, &size)))
            host->report(host,
                         message->Severity == D3D12_MESSAGE_SEVERITY_WARNING ? RHI_SEVERITY_WARNING
                                                                             : RHI_SEVERITY_ERROR,
                         RHI_MESSAGE_NATIVE_VALIDATION, "%s", message->pDescription);
        host->free(host, message);
    }
    ID3D12InfoQueue_ClearStoredMessages(messages);
    rhi_mutex_unlock(&device->platform->lock);
}

/* Tier 1 has too few samplers and writable views for the RHI's limits. */
static bool has_binding_tier_2(ID3D12Device *device) {
    D3D12_FEATURE_DATA_D3D12_OPTIONS options = {0};
    ID3D12Device_CheckFeatureSupport(device, D3D12_FEATURE_D3D12_OPTIONS, &options, sizeof options);
    return options.ResourceBindingTier >= D3D12_RESOURCE_BINDING_TIER_2;
}

rhi_result rhi_d3d12_platform_open(rhi_be_device *device, const rhi_be_device_desc *desc,
                                   rhi_be_device_info *info) {
    const rhi_host *host = device->host;
    platform_device *platform = device->platform = host->allocate(host, sizeof *platform);
    if (!platform)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_mutex_init(&platform->lock);

    uint32_t count = 0;
    rhi_result result = open_runtime(host, &platform->runtime);
    const rhi_native_device adopt = desc->native ? desc->native->adopt : (rhi_native_device){0};
    if (result == RHI_OK)
        result =
            adopt.device || adopt.adapter
                ? find_adopted(host, &platform->runtime, &adopt, &platform->adapter)
                : find_adapter(host, &platform->runtime, desc->adapter, &platform->adapter, &count);
    if (result != RHI_OK)
        return result;
    if (!platform->adapter)
        return unavailable(host, "DXGI no longer lists that adapter");
    rhi_adapter_info adapter = {0};
    describe_adapter(platform->adapter, &adapter);
    device->is_software = adapter.type == RHI_ADAPTER_SOFTWARE;
    device->is_lavapipe = adapter.vendor_id == MESA_SOFTWARE_VENDOR;

    /* Turning the layer on would remove a device that exists, whose messages are its owner's. */
    ID3D12Device *adopted = NATIVE_POINTER(adopt.device);
    bool validates = desc->native_validation && !adopted;
    if (validates)
        enable_debug_layer(&platform->runtime);
    HRESULT status =
        adopted
            ? ID3D12Device_QueryInterface(adopted, &IID_ID3D12Device, (void **)&device->native)
            : platform->runtime.create_device((IUnknown *)platform->adapter, D3D_FEATURE_LEVEL_11_0,
                                              &IID_ID3D12Device, (void **)&device->native);
    if (FAILED(status))
        return rhi_d3d12_check(device, status, "create a device");
    if (!has_binding_tier_2(device->native))
        return unavailable(host, "this adapter lacks resource binding tier 2");
    if (validates)
        listen_to_debug_layer(device);
    info->native_validation = platform->messages != NULL;
    return RHI_OK;
}

void rhi_d3d12_platform_close(rhi_be_device *device) {
    platform_device *platform = device->platform;
    if (!platform)
        return;
    rhi_d3d12_platform_report_messages(device);
    if (platform->messages)
        ID3D12InfoQueue_PopStorageFilter(platform->messages);
    RELEASE(platform->messages);
    RELEASE(device->native);
    RELEASE(platform->adapter);
    RELEASE(platform->runtime.factory);
    while (platform->spare_events) {
        spare_event *event = platform->spare_events;
        platform->spare_events = event->next;
        CloseHandle(event->handle);
        device->host->free(device->host, event);
    }
    device->host->free(device->host, platform);
}

static bool has_stores_in_every_stage(rhi_be_device *device) {
    const D3D_FEATURE_LEVEL levels[] = {D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_11_1};
    D3D12_FEATURE_DATA_FEATURE_LEVELS data = {.NumFeatureLevels = COUNT_OF(levels),
                                              .pFeatureLevelsRequested = levels};
    HRESULT status = ID3D12Device_CheckFeatureSupport(device->native, D3D12_FEATURE_FEATURE_LEVELS,
                                                      &data, sizeof data);
    return SUCCEEDED(status) && data.MaxSupportedFeatureLevel >= D3D_FEATURE_LEVEL_11_1;
}

rhi_features rhi_d3d12_platform_features(rhi_be_device *device) {
    return RHI_FEATURE_PRESENT | RHI_FEATURE_INDIRECT_COUNT | RHI_FEATURE_PARALLEL_COMPUTE_QUEUE |
           RHI_FEATURE_PARALLEL_COPY_QUEUE | RHI_FEATURE_HDR_SWAPCHAINS |
           (has_stores_in_every_stage(device) ? RHI_FEATURE_VERTEX_STORES : 0);
}

void rhi_d3d12_memory_budget(rhi_be_device *device, rhi_memory_budget *budget) {
    IDXGIAdapter3 *adapter = NULL;
    DXGI_QUERY_VIDEO_MEMORY_INFO now;
    if (SUCCEEDED(IDXGIAdapter1_QueryInterface(device->platform->adapter, &IID_IDXGIAdapter3,
                                               (void **)&adapter)) &&
        SUCCEEDED(IDXGIAdapter3_QueryVideoMemoryInfo(adapter, 0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL,
                                                     &now)) &&
        now.Budget && now.CurrentUsage) /* Wine may count nothing */
        *budget = (rhi_memory_budget){now.Budget, now.CurrentUsage, .from_driver = true};
    RELEASE(adapter);
}

void *rhi_d3d12_platform_handle(rhi_be_device *device, rhi_be_native kind) {
    if (kind == RHI_BE_NATIVE_INSTANCE)
        return device->platform->runtime.factory;
    return device->platform->adapter;
}

HRESULT rhi_d3d12_platform_serialize(rhi_be_device *device, const D3D12_ROOT_SIGNATURE_DESC *desc,
                                     ID3DBlob **blob) {
    return device->platform->runtime.serialize_root_signature(desc, D3D_ROOT_SIGNATURE_VERSION_1_0,
                                                              blob, NULL);
}

/* The compiler is part of Windows 10, and few programs come to need it. */
HRESULT rhi_d3d12_platform_compile(rhi_be_device *device, const char *source, const char *profile,
                                   ID3DBlob **code) {
    const rhi_host *host = device->host;
    void *library = host->library_open(host, "d3dcompiler_47.dll");
    compile_function compile =
        library ? (compile_function)host->library_symbol(host, library, "D3DCompile") : NULL;
    if (!compile)
        return E_NOTIMPL;
    return compile(source, strlen(source), NULL, NULL, NULL, "main", profile, 0, 0, code, NULL);
}

HRESULT rhi_d3d12_platform_create_pipeline(rhi_be_device *device,
                                           const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc,
                                           ID3D12PipelineState **pipeline) {
    return ID3D12Device_CreateGraphicsPipelineState(device->native, desc, &IID_ID3D12PipelineState,
                                                    (void **)pipeline);
}

HRESULT rhi_d3d12_platform_create_compute_pipeline(rhi_be_device *device,
                                                   const D3D12_COMPUTE_PIPELINE_STATE_DESC *desc,
                                                   ID3D12PipelineState **pipeline) {
    return ID3D12Device_CreateComputePipelineState(device->native, desc, &IID_ID3D12PipelineState,
                                                   (void **)pipeline);
}

/* No driver here sets ignores_index_offset: Wine does not start on a lavapipe that old. */
HRESULT rhi_d3d12_platform_alias_buffer(rhi_be_device *device, const rhi_be_buffer *buffer,
                                        uint64_t offset, ID3D12Resource **alias) {
    (void)device;
    (void)buffer;
    (void)offset;
    (void)alias;
    return E_NOTIMPL;
}
