/* Heaps and what is placed in them. The RHI decides where; a backend only says how large. */
#include "port.h"

rhi_result port_heap_create(rhi_be_device *device, const rhi_heap_desc *desc, rhi_be_heap **heap) {
    *heap =
        device->host->allocate(device->host, sizeof **heap + PORT_ALIGNMENT + (size_t)desc->size);
    if (!*heap)
        return RHI_ERROR_OUT_OF_MEMORY;
    uint8_t *start = (uint8_t *)(*heap + 1);
    (*heap)->bytes = start + (0 - (uintptr_t)start) % PORT_ALIGNMENT;
    return RHI_OK;
}

void port_heap_destroy(rhi_be_device *device, rhi_be_heap *heap) {
    device->host->free(device->host, heap);
}

rhi_result port_buffer_requirements(rhi_be_device *device, const rhi_buffer_desc *desc,
                                    rhi_requirements *requirements) {
    *requirements = (rhi_requirements){desc->size, PORT_ALIGNMENT};
    return RHI_OK;
}

rhi_result port_buffer_create(rhi_be_device *device, const rhi_buffer_desc *desc, rhi_be_heap *heap,
                              uint64_t offset, rhi_be_buffer **buffer, void **mapping) {
    *buffer = device->host->allocate(device->host, sizeof **buffer);
    if (!*buffer)
        return RHI_ERROR_OUT_OF_MEMORY;
    *mapping = (*buffer)->bytes = heap->bytes + offset;
    return RHI_OK;
}

void port_buffer_destroy(rhi_be_device *device, rhi_be_buffer *buffer) {
    device->host->free(device->host, buffer);
}

static port_rows mip_pitches(const rhi_texture_desc *desc, uint32_t mip) {
    size_t row_pitch = rhi_format_row_bytes(desc->format, rhi_mip_extent(desc->width, mip));
    size_t row_count = rhi_format_row_count(desc->format, rhi_mip_extent(desc->height, mip));
    return (port_rows){NULL, row_pitch, row_pitch * row_count};
}

static size_t size_of_mips(const rhi_texture_desc *desc, uint32_t count) {
    size_t size = 0;
    for (uint32_t mip = 0; mip < count; mip++)
        size += mip_pitches(desc, mip).slice_pitch * rhi_mip_extent(desc->depth, mip);
    return size * desc->sample_count;
}

port_rows port_region_rows(const rhi_be_texture_region *region) {
    const rhi_texture_desc *desc = &region->texture->desc;
    port_rows rows = mip_pitches(desc, region->mip);
    rows.first = region->texture->bytes + region->layer * size_of_mips(desc, desc->mip_count) +
                 size_of_mips(desc, region->mip) + region->z * rows.slice_pitch +
                 rhi_format_row_count(desc->format, region->y) * rows.row_pitch +
                 rhi_format_row_bytes(desc->format, region->x);
    return rows;
}

rhi_result port_texture_requirements(rhi_be_device *device, const rhi_texture_desc *desc,
                                     rhi_requirements *requirements) {
    *requirements =
        (rhi_requirements){size_of_mips(desc, desc->mip_count) * desc->layer_count, PORT_ALIGNMENT};
    return RHI_OK;
}

rhi_result port_texture_create(rhi_be_device *device, const rhi_texture_desc *desc,
                               rhi_be_heap *heap, uint64_t offset, rhi_be_texture **texture) {
    *texture = device->host->allocate(device->host, sizeof **texture);
    if (!*texture)
        return RHI_ERROR_OUT_OF_MEMORY;
    **texture = (rhi_be_texture){*desc, heap->bytes + offset};
    return RHI_OK;
}

void port_texture_destroy(rhi_be_device *device, rhi_be_texture *texture) {
    device->host->free(device->host, texture);
}

/* Views and samplers are where a port writes its descriptors. */
struct rhi_be_view {
    rhi_be_view_desc desc;
};

struct rhi_be_sampler {
    rhi_sampler_desc desc;
};

rhi_result port_view_create(rhi_be_device *device, const rhi_be_view_desc *desc,
                            rhi_be_view **view) {
    *view = device->host->allocate(device->host, sizeof **view);
    if (!*view)
        return RHI_ERROR_OUT_OF_MEMORY;
    (*view)->desc = *desc;
    return RHI_OK;
}

void port_view_destroy(rhi_be_device *device, rhi_be_view *view) {
    device->host->free(device->host, view);
}

rhi_result port_sampler_create(rhi_be_device *device, const rhi_sampler_desc *desc,
                               rhi_be_sampler **sampler) {
    *sampler = device->host->allocate(device->host, sizeof **sampler);
    if (!*sampler)
        return RHI_ERROR_OUT_OF_MEMORY;
    (*sampler)->desc = *desc;
    return RHI_OK;
}

void port_sampler_destroy(rhi_be_device *device, rhi_be_sampler *sampler) {
    device->host->free(device->host, sampler);
}
