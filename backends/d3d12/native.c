/* The caller's own device, queues and textures. The backend holds a reference to each. */
#include "internal.h"

#define FAIL(host, result, ...) \
    ((host)->report(host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND, __VA_ARGS__), (result))

static bool is_child_of(void *object, ID3D12Device *device) {
    ID3D12DeviceChild *child = object;
    IUnknown *parent = NULL, *wanted = NULL;
    ID3D12DeviceChild_GetDevice(child, &IID_IUnknown, (void **)&parent);
    ID3D12Device_QueryInterface(device, &IID_IUnknown, (void **)&wanted);
    bool is_same = parent == wanted;
    RELEASE(parent);
    RELEASE(wanted);
    return is_same;
}

rhi_result rhi_d3d12_native_describe(const rhi_host *host, const rhi_native_desc *desc,
                                     rhi_adapter_info *adapter) {
    if (desc->instance_extension_count || desc->device_extension_count || desc->device_features)
        return FAIL(host, RHI_ERROR_UNSUPPORTED,
                    "Direct3D 12 has no extensions or feature structs to turn on");
    ID3D12Device *device = NATIVE_POINTER(desc->adopt.device);
    for (rhi_queue kind = 0; kind < RHI_QUEUE_COUNT; kind++) {
        ID3D12CommandQueue *queue = NATIVE_POINTER(desc->adopt.queues[kind]);
        if (!queue)
            continue;
        if (!device || !is_child_of(queue, device))
            return FAIL(host, RHI_ERROR_INVALID_ARGUMENT,
                        "`adopt.queues[%d]` is not a queue of `adopt.device`", (int)kind);
        D3D12_COMMAND_QUEUE_DESC given;
        queue->lpVtbl->GetDesc(queue, &given);
        if (given.Type != rhi_d3d12_list_type(kind))
            return FAIL(host, RHI_ERROR_INVALID_ARGUMENT,
                        "`adopt.queues[%d]` has D3D12_COMMAND_LIST_TYPE %d, and needs %d; leave it "
                        "0 to have one made",
                        (int)kind, (int)given.Type, (int)rhi_d3d12_list_type(kind));
    }
    return device || desc->adopt.adapter
               ? rhi_d3d12_platform_describe_adopted(host, &desc->adopt, adapter)
               : RHI_OK;
}

/* DXGI lists each family of colour formats after its typeless one, but for BGRA. */
static DXGI_FORMAT typeless_of(DXGI_FORMAT format) {
    static const DXGI_FORMAT families[][2] = {
        {DXGI_FORMAT_R32G32B32A32_TYPELESS, DXGI_FORMAT_R32G32B32A32_SINT},
        {DXGI_FORMAT_R16G16B16A16_TYPELESS, DXGI_FORMAT_R16G16B16A16_SINT},
        {DXGI_FORMAT_R32G32_TYPELESS, DXGI_FORMAT_R32G32_SINT},
        {DXGI_FORMAT_R10G10B10A2_TYPELESS, DXGI_FORMAT_R10G10B10A2_UINT},
        {DXGI_FORMAT_R8G8B8A8_TYPELESS, DXGI_FORMAT_R8G8B8A8_SINT},
        {DXGI_FORMAT_R16G16_TYPELESS, DXGI_FORMAT_R16G16_SINT},
        {DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R32_SINT},
        {DXGI_FORMAT_R8G8_TYPELESS, DXGI_FORMAT_R8G8_SINT},
        {DXGI_FORMAT_R16_TYPELESS, DXGI_FORMAT_R16_SINT},
        {DXGI_FORMAT_R8_TYPELESS, DXGI_FORMAT_R8_SINT},
        {DXGI_FORMAT_B8G8R8A8_TYPELESS, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB},
    };
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (format >= families[i][0] && format <= families[i][1])
            return families[i][0];
    return format == DXGI_FORMAT_B8G8R8A8_UNORM ? DXGI_FORMAT_B8G8R8A8_TYPELESS : format;
}

static bool holds_format(DXGI_FORMAT given, const rhi_texture_desc *desc) {
    DXGI_FORMAT typed = rhi_d3d12_format(desc->format);
    /* Shaders see a depth format, and the storage of an sRGB one, through another format. */
    bool is_seen_by_shaders = desc->usage & (RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE);
    return given == rhi_d3d12_storage_format(desc->format, desc->usage) ||
           given == typeless_of(typed) || (given == typed && !is_seen_by_shaders);
}

static const char *find_missing_usage(D3D12_RESOURCE_FLAGS flags, const rhi_texture_desc *desc) {
    D3D12_RESOURCE_FLAGS target = rhi_format_has_depth(desc->format)
                                      ? D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL
                                      : D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    if (desc->usage & RHI_TEXTURE_TARGET && !(flags & target))
        return "RHI_TEXTURE_TARGET";
    if (desc->usage & RHI_TEXTURE_STORAGE && !(flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS))
        return "RHI_TEXTURE_STORAGE";
    if (desc->usage & RHI_TEXTURE_SAMPLED && flags & D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE)
        return "RHI_TEXTURE_SAMPLED";
    return NULL;
}

static rhi_result check_resource(const rhi_host *host, const D3D12_RESOURCE_DESC *given,
                                 const rhi_texture_desc *desc) {
    bool is_volume = desc->type == RHI_TEXTURE_3D;
    uint32_t depth = is_volume ? desc->depth : desc->layer_count;
    if (given->Dimension !=
        (is_volume ? D3D12_RESOURCE_DIMENSION_TEXTURE3D : D3D12_RESOURCE_DIMENSION_TEXTURE2D))
        return FAIL(host, RHI_ERROR_INVALID_ARGUMENT,
                    "texture \"%s\": the resource is not a %s texture", desc->label,
                    is_volume ? "3D" : "2D");
    if (given->Width != desc->width || given->Height != desc->height ||
        given->DepthOrArraySize != depth || given->MipLevels != desc->mip_count ||
        given->SampleDesc.Count != desc->sample_count)
        return FAIL(host, RHI_ERROR_INVALID_ARGUMENT,
                    "texture \"%s\": the resource is %ux%ux%u with %u mips and %u samples, and the "
                    "desc says %ux%ux%u with %u and %u",
                    desc->label, (unsigned)given->Width, given->Height, given->DepthOrArraySize,
                    given->MipLevels, given->SampleDesc.Count, desc->width, desc->height, depth,
                    desc->mip_count, desc->sample_count);
    if (!holds_format(given->Format, desc))
        return FAIL(
            host, RHI_ERROR_INVALID_ARGUMENT,
            "texture \"%s\": the resource has DXGI_FORMAT %d, and %s with this usage needs %d",
            desc->label, (int)given->Format, rhi_format_describe(desc->format)->name,
            (int)rhi_d3d12_storage_format(desc->format, desc->usage));
    const char *missing = find_missing_usage(given->Flags, desc);
    if (missing)
        return FAIL(host, RHI_ERROR_INVALID_ARGUMENT,
                    "texture \"%s\": the resource's flags, 0x%x, do not allow %s", desc->label,
                    (unsigned)given->Flags, missing);
    return RHI_OK;
}

rhi_result rhi_d3d12_texture_import(rhi_be_device *device, const rhi_texture_desc *desc,
                                    uint64_t native, rhi_be_texture **texture) {
    const rhi_host *host = device->host;
    ID3D12Resource *resource = NATIVE_POINTER(native);
    if (!is_child_of(resource, device->native))
        return FAIL(host, RHI_ERROR_INVALID_ARGUMENT,
                    "texture \"%s\": the resource belongs to another device", desc->label);
    D3D12_RESOURCE_DESC given;
    resource->lpVtbl->GetDesc(resource, &given);
    rhi_result result = check_resource(host, &given, desc);
    if (result != RHI_OK)
        return result;
    *texture = host->allocate(host, sizeof **texture);
    if (!*texture)
        return RHI_ERROR_OUT_OF_MEMORY;
    ID3D12Resource_AddRef(resource);
    **texture = rhi_d3d12_texture_of(desc, given.Format);
    (*texture)->native = resource;
    (*texture)->is_imported = true;
    return RHI_OK;
}
