/* Objects that are destroyed when the case ends. */
#include "kit.h"

/* Defines own_KIND, which creates an object, or fails, and defers its destruction. */
#define DEFINE_OWNER(kind, desc_type, create)                                   \
    static void release_##kind(kit *t, void *id) {                              \
        rhi_##kind##_destroy(t->device, (rhi_##kind){(uint32_t)(uintptr_t)id}); \
    }                                                                           \
    static rhi_##kind own_##kind(kit *t, const desc_type *desc) {               \
        rhi_##kind handle;                                                      \
        OK(create(t->device, desc, &handle));                                   \
        kit_defer(t, release_##kind, (void *)(uintptr_t)handle.id);             \
        return handle;                                                          \
    }

DEFINE_OWNER(heap, rhi_heap_desc, rhi_heap_create)
DEFINE_OWNER(buffer, rhi_buffer_desc, rhi_buffer_create)
DEFINE_OWNER(texture, rhi_texture_desc, rhi_texture_create)
DEFINE_OWNER(sampler, rhi_sampler_desc, rhi_sampler_create)
DEFINE_OWNER(slot, rhi_slot_desc, rhi_slot_create)
DEFINE_OWNER(bind_group, rhi_bind_group_desc, rhi_bind_group_create)
DEFINE_OWNER(pipeline, rhi_graphics_pipeline_desc, rhi_graphics_pipeline_create)
DEFINE_OWNER(query_pool, rhi_query_pool_desc, rhi_query_pool_create)
DEFINE_OWNER(fence, rhi_fence_desc, rhi_fence_create)

enum {
    EVERY_USAGE = RHI_BUFFER_VERTEX | RHI_BUFFER_INDEX | RHI_BUFFER_INDIRECT | RHI_BUFFER_UNIFORM |
                  RHI_BUFFER_STORAGE
};

rhi_heap kit_heap(kit *t, rhi_heap_desc desc) {
    return own_heap(t, &desc);
}

rhi_buffer kit_buffer(kit *t, rhi_buffer_desc desc) {
    return own_buffer(t, &desc);
}

rhi_texture kit_texture(kit *t, rhi_texture_desc desc) {
    return own_texture(t, &desc);
}

rhi_sampler kit_sampler(kit *t, rhi_sampler_desc desc) {
    return own_sampler(t, &desc);
}

rhi_slot kit_slot(kit *t, rhi_slot_desc desc) {
    return own_slot(t, &desc);
}

rhi_bind_group kit_group(kit *t, const rhi_bind_group_desc *desc) {
    return own_bind_group(t, desc);
}

rhi_pipeline kit_pipeline(kit *t, const rhi_graphics_pipeline_desc *desc) {
    return own_pipeline(t, desc);
}

rhi_pipeline kit_compute_pipeline(kit *t, const rhi_compute_pipeline_desc *desc) {
    rhi_pipeline pipeline;
    OK(rhi_compute_pipeline_create(t->device, desc, &pipeline));
    kit_defer(t, release_pipeline, (void *)(uintptr_t)pipeline.id);
    return pipeline;
}

rhi_query_pool kit_query_pool(kit *t, rhi_query_type type, uint32_t count) {
    return own_query_pool(t, &(rhi_query_pool_desc){.type = type, .count = count});
}

rhi_fence kit_fence(kit *t) {
    return own_fence(t, NULL);
}

static rhi_buffer filled_buffer(kit *t, rhi_memory memory, const void *data, size_t size) {
    return kit_buffer(t, (rhi_buffer_desc){.usage = EVERY_USAGE,
                                           .memory = memory,
                                           .data = {data ? data : kit_allocate(t, size), size}});
}

rhi_buffer kit_device_buffer(kit *t, const void *data, size_t size) {
    return filled_buffer(t, RHI_MEMORY_DEVICE, data, size);
}

rhi_buffer kit_upload_buffer(kit *t, const void *data, size_t size) {
    return filled_buffer(t, RHI_MEMORY_UPLOAD, data, size);
}

rhi_buffer kit_readback_buffer(kit *t, size_t size) {
    rhi_buffer buffer =
        kit_buffer(t, (rhi_buffer_desc){.size = size, .memory = RHI_MEMORY_READBACK});
    void *mapping = rhi_buffer_get_mapping(t->device, buffer);
    CHECK(mapping != NULL);
    memset(mapping, 0, size);
    return buffer;
}

rhi_sampler kit_point_sampler(kit *t) {
    return kit_sampler(t, (rhi_sampler_desc){.min_filter = RHI_FILTER_NEAREST,
                                             .mag_filter = RHI_FILTER_NEAREST,
                                             .mip_filter = RHI_FILTER_NEAREST,
                                             .address_u = RHI_ADDRESS_CLAMP,
                                             .address_v = RHI_ADDRESS_CLAMP,
                                             .address_w = RHI_ADDRESS_CLAMP});
}

rhi_format kit_stencil_format(kit *t) {
    rhi_format packed = RHI_FORMAT_D24_UNORM_S8;
    bool has_packed = rhi_device_get_format_support(t->device, packed).caps & RHI_FORMAT_CAP_TARGET;
    return has_packed ? packed : RHI_FORMAT_D32_FLOAT_S8;
}

rhi_texture kit_target(kit *t, rhi_list *list, rhi_texture_desc desc) {
    rhi_format format = desc.format ? desc.format : RHI_FORMAT_RGBA8_UNORM;
    desc.usage |= RHI_TEXTURE_TARGET;
    if (rhi_device_get_format_support(t->device, format).caps & RHI_FORMAT_CAP_SAMPLED)
        desc.usage |= RHI_TEXTURE_SAMPLED;
    rhi_texture texture = kit_texture(t, desc);
    rhi_cmd_texture_barrier(list, texture, RHI_STATE_UNDEFINED,
                            rhi_format_has_depth(format) ? RHI_STATE_DEPTH_WRITE
                                                         : RHI_STATE_COLOR_TARGET);
    return texture;
}
