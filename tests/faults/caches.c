/* Faults of a port that reuses objects, with a key that leaves one field out. An object is made
 * with that field taken from a live one that is otherwise the same. */
#include <string.h>

#include "wrapper.h"

enum {
    MOST_ENTRIES = 256
};

typedef union any_desc {
    rhi_sampler_desc sampler;
    rhi_be_view_desc view;
    rhi_graphics_pipeline_desc pipeline;
} any_desc;

typedef enum kind {
    KIND_sampler = 1,
    KIND_view,
    KIND_pipeline
} kind;

/* NOLINTBEGIN(bugprone-macro-parentheses): a member, not an expression */
#define FIELD(of, path) \
    { KIND_##of, offsetof(any_desc, of.path), sizeof((any_desc *)0)->of.path }
/* NOLINTEND(bugprone-macro-parentheses) */
static const struct field {
    kind of;
    size_t offset, size;
} left_out[FAULT_COUNT] = {
    [FAULT_key_without_mip_filter] = FIELD(sampler, mip_filter),
    [FAULT_key_without_address_w] = FIELD(sampler, address_w),
    [FAULT_key_without_border] = FIELD(sampler, border),
    [FAULT_key_without_compare] = FIELD(sampler, compare),
    [FAULT_key_without_anisotropy] = FIELD(sampler, max_anisotropy),
    [FAULT_key_without_lod_bias] = FIELD(sampler, lod_bias),
    [FAULT_key_without_max_lod] = FIELD(sampler, max_lod),
    [FAULT_key_without_mip_count] = FIELD(view, range.mip_count),
    [FAULT_key_without_layer_count] = FIELD(view, range.layer_count),
    [FAULT_key_without_topology] = FIELD(pipeline, topology),
    [FAULT_key_without_cull] = FIELD(pipeline, raster.cull),
    [FAULT_key_without_wireframe] = FIELD(pipeline, raster.wireframe),
    [FAULT_key_without_depth_clamp] = FIELD(pipeline, raster.depth_clamp),
    [FAULT_key_without_alpha_to_coverage] = FIELD(pipeline, raster.alpha_to_coverage),
    [FAULT_key_without_bias_clamp] = FIELD(pipeline, depth.bias_clamp),
    [FAULT_key_without_back_stencil] = FIELD(pipeline, stencil.back),
    [FAULT_key_without_write_mask] = FIELD(pipeline, stencil.write_mask),
    [FAULT_key_without_alpha_blend] = FIELD(pipeline, colors[0].alpha),
    [FAULT_key_without_last_target] = FIELD(pipeline, colors[RHI_MAX_COLOR_TARGETS - 1]),
    [FAULT_key_without_attribute_offset] = FIELD(pipeline, attributes[0].offset),
    [FAULT_key_without_step_rate] = FIELD(pipeline, vertex_buffers[0].per_instance),
};

static rhi_backend next;
static struct entry {
    const void *object;
    any_desc desc;
} entries[MOST_ENTRIES];

static void look_up(kind of, any_desc *desc, size_t size) {
    const struct field *field = &left_out[fault_wrapper.planted];
    for (const struct entry *at = entries; of == field->of && at < entries + MOST_ENTRIES; at++) {
        const char *stored = (const char *)&at->desc;
        size_t rest = field->offset + field->size;
        if (at->object && memcmp(stored, desc, field->offset) == 0 &&
            memcmp(stored + rest, (char *)desc + rest, size - rest) == 0) {
            memcpy((char *)desc + field->offset, stored + field->offset, field->size);
            return;
        }
    }
}

/* Replaces the entry of `old`; a null one finds a free entry. */
static void store(kind of, const void *old, const void *object, const any_desc *desc) {
    for (struct entry *at = entries; at < entries + MOST_ENTRIES; at++) {
        if (of == left_out[fault_wrapper.planted].of && at->object == old) {
            at->object = object;
            if (desc)
                memcpy(&at->desc, desc, sizeof *desc);
            return;
        }
    }
}

static rhi_result sampler_create(rhi_be_device *device, const rhi_sampler_desc *given,
                                 rhi_be_sampler **sampler) {
    any_desc desc = {.sampler = *given};
    desc.sampler.label = "";
    look_up(KIND_sampler, &desc, sizeof *given);
    rhi_result result = next.sampler_create(device, &desc.sampler, sampler);
    store(KIND_sampler, NULL, result == RHI_OK ? *sampler : NULL, &desc);
    return result;
}

static void sampler_destroy(rhi_be_device *device, rhi_be_sampler *sampler) {
    store(KIND_sampler, sampler, NULL, NULL);
    next.sampler_destroy(device, sampler);
}

static rhi_result view_create(rhi_be_device *device, const rhi_be_view_desc *given,
                              rhi_be_view **view) {
    any_desc desc = {.view = *given};
    look_up(KIND_view, &desc, offsetof(rhi_be_view_desc, range) + sizeof given->range);
    rhi_result result = next.view_create(device, &desc.view, view);
    store(KIND_view, NULL, result == RHI_OK ? *view : NULL, &desc);
    return result;
}

static void view_destroy(rhi_be_device *device, rhi_be_view *view) {
    store(KIND_view, view, NULL, NULL);
    next.view_destroy(device, view);
}

static rhi_result pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                  const rhi_graphics_pipeline_desc *given,
                                  rhi_be_pipeline **pipeline) {
    any_desc desc = {.pipeline = *given};
    desc.pipeline.label = "";
    look_up(KIND_pipeline, &desc, sizeof *given);
    rhi_result result = next.graphics_pipeline_create(device, shader, &desc.pipeline, pipeline);
    store(KIND_pipeline, NULL, result == RHI_OK ? *pipeline : NULL, &desc);
    return result;
}

static void pipeline_destroy(rhi_be_device *device, rhi_be_pipeline *pipeline) {
    store(KIND_pipeline, pipeline, NULL, NULL);
    next.pipeline_destroy(device, pipeline);
}

void fault_wrap_caches(rhi_backend *table) {
    next = *table;
    table->sampler_create = sampler_create;
    table->sampler_destroy = sampler_destroy;
    table->view_create = view_create;
    table->view_destroy = view_destroy;
    table->graphics_pipeline_create = pipeline_create;
    table->pipeline_destroy = pipeline_destroy;
}
