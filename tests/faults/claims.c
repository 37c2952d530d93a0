/* Faults of a port that claims more than it does, or less than it must. */
#include "wrapper.h"

static rhi_backend next;
static uint32_t true_extent;
static _Atomic int pipeline_count;
static rhi_be_view *half_float_view; /* the latest */
static rhi_be_sampler *nearest_sampler;
static _Thread_local rhi_be_query_pool *latest_pool;

static rhi_result device_create(const rhi_host *host, const rhi_be_device_desc *desc,
                                rhi_be_device_info *info, rhi_be_device **device) {
    rhi_result result = next.device_create(host, desc, info, device);
    true_extent = info->limits.max_texture_extent;
    if (PLANTED(overstated_extent))
        info->limits.max_texture_extent *= 2;
    if (PLANTED(timestamps_run_slow))
        info->timestamp_period_ns /= 2;
    return result;
}

static void format_support(rhi_be_device *device, rhi_format format, rhi_format_support *support) {
    if (PLANTED(unknown_formats_wrap))
        format %= RHI_FORMAT_COUNT;
    if (!(PLANTED(claims_no_stencil) && rhi_format_has_stencil(format)) &&
        !(PLANTED(claims_no_bgra) && rhi_format_without_srgb(format) == RHI_FORMAT_BGRA8_UNORM))
        next.format_support(device, format, support);
    if (PLANTED(claims_no_multisampling))
        support->sample_counts &= 1;
}

static rhi_result texture_create(rhi_be_device *device, const rhi_texture_desc *desc,
                                 rhi_be_heap *heap, uint64_t offset, rhi_be_texture **texture) {
    if (desc->width > true_extent || (PLANTED(short_textures) && desc->height > 8192) ||
        (PLANTED(few_layers) && desc->layer_count > 256) ||
        (PLANTED(no_integer_samples) && desc->sample_count > 1 &&
         desc->format == RHI_FORMAT_R32_UINT) ||
        (PLANTED(no_16_bit_depth_samples) && desc->sample_count > 1 &&
         desc->format == RHI_FORMAT_D16_UNORM) ||
        (PLANTED(no_two_channel_storage) && desc->usage & RHI_TEXTURE_STORAGE &&
         rhi_format_describe(desc->format)->channels == 2))
        return RHI_ERROR_UNSUPPORTED;
    return next.texture_create(device, desc, heap, offset, texture);
}

static rhi_result view_create(rhi_be_device *device, const rhi_be_view_desc *desc,
                              rhi_be_view **view) {
    rhi_result result = next.view_create(device, desc, view);
    if (PLANTED(half_floats_not_filtered))
        half_float_view = desc->format == RHI_FORMAT_R16_FLOAT ? *view : NULL;
    return result;
}

static rhi_result bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *given,
                                    rhi_be_bind_group **group) {
    rhi_be_bind_group_desc desc = *given;
    for (rhi_be_binding *at = desc.bindings; at < desc.bindings + RHI_MAX_BINDINGS; at++) {
        if (PLANTED(short_storage_range) && at->size > 1 << 26)
            at->size = 1 << 26;
        if (!at->sampler || at->view != half_float_view)
            continue;
        const rhi_sampler_desc nearest = {"", RHI_FILTER_NEAREST, RHI_FILTER_NEAREST,
                                          .max_anisotropy = 1, .max_lod = 1000};
        if (nearest_sampler || next.sampler_create(device, &nearest, &nearest_sampler) == RHI_OK)
            at->sampler = nearest_sampler;
    }
    return next.bind_group_create(device, &desc, group);
}

static void device_destroy(rhi_be_device *device) {
    if (nearest_sampler)
        next.sampler_destroy(device, nearest_sampler);
    nearest_sampler = NULL;
    next.device_destroy(device);
}

static rhi_result pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                  const rhi_graphics_pipeline_desc *given,
                                  rhi_be_pipeline **pipeline) {
    rhi_graphics_pipeline_desc desc = *given;
    if (PLANTED(needs_a_fragment_stage) && !shader->info->has_stage[RHI_STAGE_FRAGMENT])
        return RHI_ERROR_UNSUPPORTED;
    if (PLANTED(few_pipelines) && pipeline_count >= 256)
        return RHI_ERROR_OUT_OF_MEMORY;
    if (PLANTED(packed_targets_not_blended) && desc.colors[0].format == RHI_FORMAT_RGB10A2_UNORM)
        desc.colors[0].color = (rhi_blend){RHI_FACTOR_ONE, RHI_FACTOR_ZERO, RHI_BLEND_ADD};
    if (PLANTED(wireframe_not_culled) && desc.raster.wireframe)
        desc.raster.cull = RHI_CULL_NONE;
    if (PLANTED(attribute_offset_in_a_byte))
        desc.attributes[0].offset %= 256;
    pipeline_count++;
    return next.graphics_pipeline_create(device, shader, &desc, pipeline);
}

static void pipeline_destroy(rhi_be_device *device, rhi_be_pipeline *pipeline) {
    pipeline_count--;
    next.pipeline_destroy(device, pipeline);
}

static void set_bind_group(rhi_be_list *list, rhi_be_bind_group *group, const uint32_t *given,
                           uint32_t count) {
    uint32_t offsets[RHI_MAX_DYNAMIC_BUFFERS] = {0};
    for (uint32_t i = 0; i < count; i++)
        offsets[i] = PLANTED(dynamic_offsets_in_16_bits) ? given[i] & 0xffff : given[i];
    next.cmd_set_bind_group(list, group, offsets, count);
}

static void draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance) {
    uint32_t mask = PLANTED(instance_count_in_16_bits) ? 0xffff : UINT32_MAX;
    next.cmd_draw(list, vertex_count, instance_count & mask, first_vertex, first_instance);
}

static void draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *given) {
    rhi_be_indirect_desc desc = *given;
    if (PLANTED(few_indirect_draws) && desc.draw_count > 4096)
        desc.draw_count = 4096;
    next.cmd_draw_indirect(list, &desc);
}

static void dispatch(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    next.cmd_dispatch(list, x, y, PLANTED(shallow_dispatches) && z > 64 ? 64 : z);
}

static void query(rhi_be_list *list, rhi_be_query_op op, rhi_be_query_pool *pool, uint32_t index) {
    latest_pool = pool;
    if (!PLANTED(small_query_pools) || index < 4096)
        next.cmd_query(list, op, pool, index);
}

static void resolve_queries(rhi_be_list *list, rhi_be_query_pool *pool, uint32_t first,
                            uint32_t count, rhi_be_buffer *dest, uint64_t dest_offset) {
    if (PLANTED(small_query_pools) && first >= 4096)
        return;
    if (!PLANTED(resolves_only_the_latest_pool) || pool == latest_pool)
        next.cmd_resolve_queries(list, pool, first, count, dest, dest_offset);
}

void fault_wrap_claims(rhi_backend *table) {
    next = *table;
    table->device_create = device_create;
    table->device_destroy = device_destroy;
    table->format_support = format_support;
    table->texture_create = texture_create;
    table->view_create = view_create;
    table->bind_group_create = bind_group_create;
    table->graphics_pipeline_create = pipeline_create;
    table->pipeline_destroy = pipeline_destroy;
    table->cmd_set_bind_group = set_bind_group;
    table->cmd_draw = draw;
    table->cmd_draw_indirect = draw_indirect;
    table->cmd_dispatch = dispatch;
    if (table->cmd_query) {
        table->cmd_query = query;
        table->cmd_resolve_queries = resolve_queries;
    }
}
