/* Heaps, and the buffers and textures placed in them. */
#include "internal.h"

rhi_result rhi_d3d12_heap_create(rhi_be_device *device, const rhi_heap_desc *desc,
                                 rhi_be_heap **created) {
    static const D3D12_HEAP_TYPE types[RHI_MEMORY_COUNT] = {
        [RHI_MEMORY_DEVICE] = D3D12_HEAP_TYPE_DEFAULT,
        [RHI_MEMORY_UPLOAD] = D3D12_HEAP_TYPE_UPLOAD,
        [RHI_MEMORY_READBACK] = D3D12_HEAP_TYPE_READBACK,
    };
    /* The three classes of resource heap tier 1. */
    static const D3D12_HEAP_FLAGS classes[RHI_HEAP_CLASS_COUNT] = {
        [RHI_HEAP_BUFFERS] = D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS,
        [RHI_HEAP_TEXTURES] = D3D12_HEAP_FLAG_ALLOW_ONLY_NON_RT_DS_TEXTURES,
        [RHI_HEAP_TARGETS] = D3D12_HEAP_FLAG_ALLOW_ONLY_RT_DS_TEXTURES,
    };
    rhi_be_heap *heap = device->host->allocate(device->host, sizeof *heap);
    if (!heap)
        return RHI_ERROR_OUT_OF_MEMORY;

    D3D12_HEAP_DESC native = {
        .SizeInBytes = round_up(desc->size, D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT),
        .Properties = {.Type = types[desc->memory]},
        .Alignment = desc->holds == RHI_HEAP_TARGETS
                         ? D3D12_DEFAULT_MSAA_RESOURCE_PLACEMENT_ALIGNMENT
                         : D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT,
        .Flags = classes[desc->holds],
    };
    HRESULT status =
        ID3D12Device_CreateHeap(device->native, &native, &IID_ID3D12Heap, (void **)&heap->native);
    if (FAILED(status)) {
        device->host->free(device->host, heap);
        return rhi_d3d12_check(device, status, "create a heap");
    }
    rhi_d3d12_set_label(heap->native, desc->label);
    *created = heap;
    return RHI_OK;
}

void rhi_d3d12_heap_destroy(rhi_be_device *device, rhi_be_heap *heap) {
    RELEASE(heap->native);
    device->host->free(device->host, heap);
}

rhi_result rhi_d3d12_create_committed(rhi_be_device *device, const char *label,
                                      const D3D12_RESOURCE_DESC *desc, D3D12_HEAP_TYPE heap,
                                      D3D12_RESOURCE_STATES state, ID3D12Resource **resource) {
    D3D12_HEAP_PROPERTIES properties = {.Type = heap};
    HRESULT status = ID3D12Device_CreateCommittedResource(device->native, &properties,
                                                          D3D12_HEAP_FLAG_NONE, desc, state, NULL,
                                                          &IID_ID3D12Resource, (void **)resource);
    if (SUCCEEDED(status))
        rhi_d3d12_set_label(*resource, label);
    return rhi_d3d12_check(device, status, "create an internal resource");
}

/* ---- Buffers ---- */

D3D12_RESOURCE_DESC rhi_d3d12_describe_buffer(uint64_t size) {
    D3D12_RESOURCE_DESC desc = rhi_d3d12_describe_image(DXGI_FORMAT_UNKNOWN, 1, 1);
    desc.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    desc.Width = size;
    desc.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    return desc;
}

rhi_result rhi_d3d12_buffer_requirements(rhi_be_device *device, const rhi_buffer_desc *desc,
                                         rhi_requirements *requirements) {
    (void)device; /* the same on every adapter */
    requirements->alignment = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
    requirements->size = round_up(desc->size, requirements->alignment);
    return RHI_OK;
}

rhi_result rhi_d3d12_buffer_create(rhi_be_device *device, const rhi_buffer_desc *desc,
                                   rhi_be_heap *heap, uint64_t offset, rhi_be_buffer **created,
                                   void **mapping) {
    static const D3D12_RESOURCE_STATES states[RHI_MEMORY_COUNT] = {
        [RHI_MEMORY_DEVICE] = D3D12_RESOURCE_STATE_COMMON,
        [RHI_MEMORY_UPLOAD] = D3D12_RESOURCE_STATE_GENERIC_READ,
        [RHI_MEMORY_READBACK] = D3D12_RESOURCE_STATE_COPY_DEST,
    };
    rhi_be_buffer *buffer = device->host->allocate(device->host, sizeof *buffer);
    if (!buffer)
        return RHI_ERROR_OUT_OF_MEMORY;

    D3D12_RESOURCE_DESC native = rhi_d3d12_describe_buffer(desc->size);
    if (desc->usage & RHI_BUFFER_STORAGE && desc->memory == RHI_MEMORY_DEVICE)
        native.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    HRESULT status = ID3D12Device_CreatePlacedResource(
        device->native, heap->native, offset, &native, states[desc->memory], NULL,
        &IID_ID3D12Resource, (void **)&buffer->native);
    if (SUCCEEDED(status) && desc->memory != RHI_MEMORY_DEVICE) {
        D3D12_RANGE read = {0, desc->memory == RHI_MEMORY_READBACK ? (SIZE_T)desc->size : 0};
        status = ID3D12Resource_Map(buffer->native, 0, &read, mapping);
    }
    if (FAILED(status)) {
        rhi_d3d12_buffer_destroy(device, buffer);
        return rhi_d3d12_check(device, status, "create a buffer");
    }

    buffer->address = ID3D12Resource_GetGPUVirtualAddress(buffer->native);
    buffer->size = desc->size;
    buffer->memory = desc->memory;
    buffer->heap = heap->native;
    buffer->heap_offset = offset;
    rhi_d3d12_set_label(buffer->native, desc->label);
    *created = buffer;
    return RHI_OK;
}

void rhi_d3d12_buffer_destroy(rhi_be_device *device, rhi_be_buffer *buffer) {
    if (buffer->memory != RHI_MEMORY_DEVICE) {
        D3D12_RANGE written = {0, 0};
        ID3D12Resource_Unmap(buffer->native, 0, &written);
    }
    RELEASE(buffer->native);
    device->host->free(device->host, buffer);
}

/* ---- Textures ---- */

D3D12_RESOURCE_DESC rhi_d3d12_describe_image(DXGI_FORMAT format, uint32_t width, uint32_t height) {
    return (D3D12_RESOURCE_DESC){.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                 .Width = width,
                                 .Height = height,
                                 .DepthOrArraySize = 1,
                                 .MipLevels = 1,
                                 .Format = format,
                                 .SampleDesc = {.Count = 1}};
}

static D3D12_RESOURCE_FLAGS texture_flags(const rhi_texture_desc *desc) {
    D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE;
    if (desc->usage & RHI_TEXTURE_STORAGE)
        flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    if (!(desc->usage & RHI_TEXTURE_TARGET))
        return flags;
    if (!rhi_format_has_depth(desc->format))
        return flags | D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    if (!(desc->usage & RHI_TEXTURE_SAMPLED))
        flags |= D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE;
    return flags | D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
}

/* Whether its first mip fits in sixteen 4 KiB tiles, which lets it be aligned to one tile in place
 * of 64 KiB. Asking the runtime about a larger one is an error to the debug layer. */
static bool is_small(const rhi_texture_desc *desc) {
    if (desc->type != RHI_TEXTURE_2D || desc->usage & RHI_TEXTURE_TARGET)
        return false;
    const rhi_format_info *info = rhi_format_describe(desc->format);
    uint32_t tile_width = info->block_bytes <= 2 ? 64 : info->block_bytes <= 8 ? 32 : 16;
    uint32_t tile_height = 4096 / info->block_bytes / tile_width;
    tile_width *= info->block_edge;
    tile_height *= info->block_edge;
    uint64_t columns = round_up(desc->width, tile_width) / tile_width;
    uint64_t rows = round_up(desc->height, tile_height) / tile_height;
    return columns * rows <= 16;
}

static D3D12_RESOURCE_ALLOCATION_INFO
describe_texture(rhi_be_device *device, const rhi_texture_desc *desc, D3D12_RESOURCE_DESC *native) {
    bool volume = desc->type == RHI_TEXTURE_3D;
    *native = rhi_d3d12_describe_image(rhi_d3d12_storage_format(desc->format, desc->usage),
                                       desc->width, desc->height);
    if (volume)
        native->Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE3D;
    native->DepthOrArraySize = (UINT16)(volume ? desc->depth : desc->layer_count);
    native->MipLevels = (UINT16)desc->mip_count;
    native->SampleDesc.Count = desc->sample_count;
    native->Flags = texture_flags(desc);

    D3D12_RESOURCE_ALLOCATION_INFO info = {0};
    if (is_small(desc)) {
        native->Alignment = D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT;
        device->native->lpVtbl->GetResourceAllocationInfo(device->native, &info, 0, 1, native);
        if (info.Alignment == native->Alignment && info.SizeInBytes != UINT64_MAX)
            return info;
        native->Alignment = 0;
    }
    device->native->lpVtbl->GetResourceAllocationInfo(device->native, &info, 0, 1, native);
    return info;
}

rhi_result rhi_d3d12_texture_requirements(rhi_be_device *device, const rhi_texture_desc *desc,
                                          rhi_requirements *requirements) {
    D3D12_RESOURCE_DESC native;
    D3D12_RESOURCE_ALLOCATION_INFO info = describe_texture(device, desc, &native);
    if (info.SizeInBytes == UINT64_MAX)
        return rhi_d3d12_check(device, E_NOTIMPL, "lay out a texture");
    *requirements = (rhi_requirements){.size = info.SizeInBytes, .alignment = info.Alignment};
    return RHI_OK;
}

rhi_result rhi_d3d12_texture_create(rhi_be_device *device, const rhi_texture_desc *desc,
                                    rhi_be_heap *heap, uint64_t offset, rhi_be_texture **created) {
    rhi_be_texture *texture = device->host->allocate(device->host, sizeof *texture);
    if (!texture)
        return RHI_ERROR_OUT_OF_MEMORY;

    D3D12_RESOURCE_DESC native;
    describe_texture(device, desc, &native);
    *texture = rhi_d3d12_texture_of(desc, native.Format);
    HRESULT status = ID3D12Device_CreatePlacedResource(
        device->native, heap->native, offset, &native, D3D12_RESOURCE_STATE_COMMON, NULL,
        &IID_ID3D12Resource, (void **)&texture->native);
    if (FAILED(status)) {
        device->host->free(device->host, texture);
        return rhi_d3d12_check(device, status, "create a texture");
    }
    rhi_d3d12_set_label(texture->native, desc->label);
    *created = texture;
    return RHI_OK;
}

void rhi_d3d12_texture_destroy(rhi_be_device *device, rhi_be_texture *texture) {
    RELEASE(texture->native);
    device->host->free(device->host, texture);
}

rhi_be_texture rhi_d3d12_swapchain_texture(ID3D12Resource *native, rhi_format format,
                                           DXGI_FORMAT storage_format,
                                           const rhi_be_swapchain_config *config) {
    rhi_d3d12_set_label(native, "swapchain image");
    return (rhi_be_texture){.native = native,
                            .format = format,
                            .storage_format = storage_format,
                            .usage = RHI_TEXTURE_TARGET,
                            .width = config->width,
                            .height = config->height,
                            .depth = 1,
                            .mip_count = 1,
                            .layer_count = 1,
                            .sample_count = 1,
                            .presentable = true};
}
