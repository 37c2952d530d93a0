/* Faults of a port in the features that shaders need. */
#include <string.h>

#include "wrapper.h"

static rhi_backend next;
static uint32_t first_constants[RHI_MAX_CONSTANTS];
static bool has_first_constants;
static rhi_texture_pair first_pairs[RHI_MAX_TEXTURE_PAIRS];
static bool has_first_pairs;
static rhi_be_sampler *first_sampler;

static void format_support(rhi_be_device *device, rhi_format format, rhi_format_support *support) {
    next.format_support(device, format, support);
    if (PLANTED(few_texel_formats) && rhi_format_describe(format)->channels > 1)
        support->caps &= ~(rhi_format_caps)RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER;
}

static rhi_result view_create(rhi_be_device *device, const rhi_be_view_desc *given,
                              rhi_be_view **view) {
    rhi_be_view_desc desc = *given;
    if (PLANTED(storage_views_all_layers) && desc.use == RHI_BE_VIEW_STORAGE &&
        desc.range.layer_count == 3)
        desc.range.layer_count++;
    return next.view_create(device, &desc, view);
}

static void mistake_texels(rhi_be_binding *binding) {
    if (PLANTED(no_texel_offset))
        binding->offset = 0;
    if (PLANTED(texel_size_in_words) && binding->size % 4)
        binding->size += 4 - binding->size % 4;
    if (PLANTED(texel_halves_as_unorm) && binding->format == RHI_FORMAT_RG16_FLOAT)
        binding->format = RHI_FORMAT_RG16_UNORM;
}

static rhi_result bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *given,
                                    rhi_be_bind_group **group) {
    rhi_be_bind_group_desc desc = *given;
    for (rhi_be_binding *binding = desc.bindings; binding < desc.bindings + RHI_MAX_BINDINGS;
         binding++) {
        if (binding->format)
            mistake_texels(binding);
        else if (PLANTED(ranges_round_up) && binding->buffer)
            binding->size += (0 - binding->size) % RHI_BINDING_ALIGNMENT;
        if (PLANTED(one_separate_sampler) && binding->sampler && !binding->view)
            binding->sampler = first_sampler = first_sampler ? first_sampler : binding->sampler;
    }
    return next.bind_group_create(device, &desc, group);
}

static void sampler_destroy(rhi_be_device *device, rhi_be_sampler *sampler) {
    if (PLANTED(one_separate_sampler) && sampler == first_sampler)
        first_sampler = NULL;
    next.sampler_destroy(device, sampler);
}

/* It points into itself. */
typedef struct mistaken_shader {
    rhi_be_shader shader;
    rhi_shader_info info;
    rhi_layout layout;
} mistaken_shader;

static void mistake_constants(rhi_be_shader *shader, rhi_shader_info *info) {
    if (PLANTED(key_without_constants) && has_first_constants)
        memcpy(shader->constants, first_constants, sizeof first_constants);
    memcpy(first_constants, shader->constants, sizeof first_constants);
    has_first_constants = true;
    for (uint32_t i = 0; i < info->constant_count; i++) {
        if (PLANTED(no_constants) || (PLANTED(few_constants) && i >= 32))
            shader->constants[i] = info->constants[i].bits;
        if (PLANTED(constant_ids_as_places))
            info->constants[i].id = i;
    }
}

static void mistake_shader(const rhi_be_shader *given, mistaken_shader *made) {
    *made = (mistaken_shader){*given, *given->info, *given->info->layout};
    rhi_shader_info *info = &made->info;
    made->shader.info = info;
    info->layout = &made->layout;
    if (info->constant_count)
        mistake_constants(&made->shader, info);
    if (PLANTED(pairs_of_the_layout) && has_first_pairs)
        memcpy(info->texture_pairs, first_pairs, sizeof first_pairs);
    memcpy(first_pairs, info->texture_pairs, sizeof first_pairs);
    has_first_pairs = true;
    if (PLANTED(six_clip_distances) && info->clip_distance_count > 6)
        info->clip_distance_count = 6;
    if (PLANTED(no_point_size))
        made->layout.inputs &= ~(rhi_layout_inputs)RHI_LAYOUT_POINT_SPRITES;
}

static rhi_result graphics_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                           const rhi_graphics_pipeline_desc *given,
                                           rhi_be_pipeline **pipeline) {
    mistaken_shader made;
    mistake_shader(shader, &made);
    rhi_graphics_pipeline_desc desc = *given;
    if (PLANTED(sprites_are_culled) && desc.topology == RHI_TOPOLOGY_POINTS &&
        desc.raster.cull == RHI_CULL_FRONT)
        desc.colors[0].preserve = RHI_CHANNEL_ALL;
    return next.graphics_pipeline_create(device, &made.shader, &desc, pipeline);
}

static rhi_result compute_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                          const rhi_compute_pipeline_desc *desc,
                                          rhi_be_pipeline **pipeline) {
    mistaken_shader made;
    mistake_shader(shader, &made);
    return next.compute_pipeline_create(device, &made.shader, desc, pipeline);
}

static void barriers(rhi_be_list *list, const rhi_be_barrier *given, uint32_t count) {
    rhi_be_barrier changed[RHI_BE_MAX_BARRIERS];
    for (uint32_t i = 0; i < count; i++) {
        changed[i] = given[i];
        if (PLANTED(texels_miss_the_image_cache) && given[i].buffer &&
            given[i].after == RHI_STATE_SHADER_READ)
            changed[i].after = RHI_STATE_UNIFORM;
        if (PLANTED(only_fragments_store) && given[i].before == RHI_STATE_SHADER_WRITE)
            changed[i].before = RHI_STATE_COLOR_TARGET;
    }
    next.cmd_barriers(list, changed, count);
}

static void draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance) {
    uint32_t vertices = PLANTED(draws_split_into_triangles) ? 3 : vertex_count;
    uint32_t instances = PLANTED(draws_split_into_instances) ? 1 : instance_count;
    for (uint32_t instance = 0; instance < instance_count; instance += instances)
        for (uint32_t vertex = 0; vertex < vertex_count; vertex += vertices)
            next.cmd_draw(list, vertices, instances, first_vertex + vertex,
                          first_instance + instance);
}

static void draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *given) {
    rhi_be_indirect_desc desc = *given;
    desc.draw_count = PLANTED(indirect_draws_one_by_one) ? 1 : given->draw_count;
    for (uint32_t done = 0; done < given->draw_count; done += desc.draw_count) {
        next.cmd_draw_indirect(list, &desc);
        desc.offset += desc.indexed ? sizeof(rhi_draw_indexed_args) : sizeof(rhi_draw_args);
    }
}

static void dispatch_indirect(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset) {
    if (PLANTED(workgroup_count_aligned_down))
        offset -= offset % RHI_BINDING_ALIGNMENT;
    next.cmd_dispatch_indirect(list, buffer, offset);
}

void fault_wrap_shaders(rhi_backend *table) {
    next = *table;
    table->format_support = format_support;
    table->view_create = view_create;
    table->bind_group_create = bind_group_create;
    table->sampler_destroy = sampler_destroy;
    table->graphics_pipeline_create = graphics_pipeline_create;
    table->compute_pipeline_create = compute_pipeline_create;
    table->cmd_barriers = barriers;
    table->cmd_draw = draw;
    table->cmd_draw_indirect = draw_indirect;
    table->cmd_dispatch_indirect = dispatch_indirect;
}
