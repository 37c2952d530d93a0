/* Faults of a port that tracks state: it loses some, skips a change, or applies one too late. */
#include <string.h>

#include "wrapper.h"

typedef struct bound_buffer {
    rhi_be_buffer *buffer;
    uint64_t offset;
    rhi_index_type type;
} bound_buffer;

/* Of the pass, or the stretch between passes, that this thread is recording. */
static _Thread_local struct tracked {
    rhi_be_list *list;
    bool in_pass, has_pipeline;
    uint32_t width, height, pushed_size, draw_count;
    bound_buffer vertices, indices;
    rhi_be_bind_group *group;
    rhi_viewport viewport;
    float blend_constant[4];
    uint8_t stencil_reference;
} now, before;

static _Thread_local uint8_t pushed[RHI_MAX_PUSH_CONSTANT_BYTES];
static _Thread_local rhi_be_view *last_resolve;
static rhi_be_pipeline *masking_pipeline; /* the latest that writes no channel */
static _Thread_local bool is_masked;
static rhi_backend next;

static void start_stretch(rhi_be_list *list) {
    if (now.in_pass)
        before = now;
    now = (struct tracked){.list = list};
}

/* As a backend does that runs a shader of its own, and does not put the program's values back. */
static void spoil_push_constants(rhi_be_list *list, bool is_planted) {
    if (is_planted && now.list == list && now.pushed_size)
        next.cmd_push_constants(list, now.pushed_size - 4, &(uint32_t){0}, 4);
}

static void reset_scissor(rhi_be_list *list, bool is_planted) {
    if (is_planted && now.in_pass)
        next.cmd_set_scissor(list, &(rhi_rect){0, 0, now.width, now.height});
}

/* ---- Lists and passes ----------------------------------------------------------------------- */

static rhi_result list_begin(rhi_be_list *list, const char *label) {
    if (list == now.list)
        start_stretch(list);
    return next.list_begin(list, label);
}

static void begin_pass(rhi_be_list *list, const rhi_be_pass_desc *given) {
    rhi_be_pass_desc desc = *given;
    start_stretch(list);
    now.in_pass = true;
    now.width = desc.width;
    now.height = desc.height;
    for (uint32_t i = 1; PLANTED(one_load_for_all) && i < desc.color_count; i++)
        desc.colors[i].load = desc.colors[0].load;
    if (PLANTED(depth_stored_as_color) && desc.color_count && !desc.depth.read_only &&
        desc.colors[0].store == RHI_STORE_DISCARD)
        desc.depth.load = RHI_LOAD_CLEAR;
    if (PLANTED(clear_obeys_write_mask) && is_masked)
        memset(desc.colors[0].clear, 0, sizeof desc.colors[0].clear);
    if (PLANTED(resolve_lingers) && desc.color_count > 1) {
        if (!desc.colors[1].resolve)
            desc.colors[1].resolve = last_resolve;
        last_resolve = given->colors[1].resolve;
    }
    next.cmd_begin_pass(list, &desc);
}

static void end_pass(rhi_be_list *list) {
    start_stretch(list);
    next.cmd_end_pass(list);
}

/* ---- Setting state -------------------------------------------------------------------------- */

static rhi_result graphics_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                           const rhi_graphics_pipeline_desc *desc,
                                           rhi_be_pipeline **pipeline) {
    rhi_result result = next.graphics_pipeline_create(device, shader, desc, pipeline);
    masking_pipeline = desc->colors[0].preserve == RHI_CHANNEL_ALL ? *pipeline : NULL;
    return result;
}

static void set_pipeline(rhi_be_list *list, rhi_be_pipeline *pipeline) {
    if (list != now.list)
        start_stretch(list);
    next.cmd_set_pipeline(list, pipeline);
    if (PLANTED(pipeline_resets_stencil_reference) && now.in_pass && now.has_pipeline)
        next.cmd_set_stencil_reference(list, 0);
    if (PLANTED(pipeline_resets_index_offset) && now.indices.buffer)
        next.cmd_set_index_buffer(list, now.indices.buffer, 0, now.indices.type);
    is_masked = pipeline == masking_pipeline;
    now.has_pipeline = true;
    now.pushed_size = 0;
    now.group = NULL;
}

static void set_bind_group(rhi_be_list *list, rhi_be_bind_group *group, const uint32_t *offsets,
                           uint32_t count) {
    if (!(PLANTED(same_group_is_skipped) && group == now.group && now.draw_count))
        next.cmd_set_bind_group(list, group, offsets, count);
    now.group = group;
}

static void push_constants(rhi_be_list *list, uint32_t offset, const void *data, uint32_t size) {
    if (PLANTED(partial_push_clears_the_rest) && now.in_pass)
        memset(pushed, 0, sizeof pushed);
    memcpy(pushed + offset, data, size);
    now.pushed_size = offset + size > now.pushed_size ? offset + size : now.pushed_size;
    if (PLANTED(push_ring_overflows) && now.draw_count >= 8192)
        return;
    if (PLANTED(partial_push_clears_the_rest) || PLANTED(lists_share_push_constants))
        next.cmd_push_constants(
            list, 0, pushed, PLANTED(lists_share_push_constants) ? offset + size : now.pushed_size);
    else
        next.cmd_push_constants(list, offset, data, size);
}

static void set_vertex_buffer(rhi_be_list *list, uint32_t slot, rhi_be_buffer *buffer,
                              uint64_t offset) {
    if (slot != 0) {
        next.cmd_set_vertex_buffer(list, slot, buffer, offset);
        return;
    }
    /* Where a filter outlives the binding, offset 0 stands in for whatever the GPU is left with. */
    bool seems_bound = !now.vertices.buffer && buffer == before.vertices.buffer &&
                       offset == before.vertices.offset && list == before.list;
    if (!(PLANTED(same_vertex_buffer_is_skipped) && buffer == now.vertices.buffer))
        next.cmd_set_vertex_buffer(
            list, slot, buffer, PLANTED(vertex_filter_outlives_pass) && seems_bound ? 0 : offset);
    now.vertices = (bound_buffer){buffer, .offset = offset};
}

static void set_index_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
                             rhi_index_type type) {
    bool is_same = buffer == now.indices.buffer;
    if (!(PLANTED(index_filter_ignores_offset) && is_same && type == now.indices.type) &&
        !(PLANTED(index_filter_ignores_type) && is_same && offset == now.indices.offset &&
          type == RHI_INDEX_UINT32))
        next.cmd_set_index_buffer(list, buffer, offset, type);
    now.indices = (bound_buffer){buffer, offset, type};
}

static void set_viewport(rhi_be_list *list, const rhi_viewport *given) {
    rhi_viewport viewport = *given;
    if (PLANTED(flip_with_last_height) && list == before.list && before.width == now.width &&
        before.height < now.height && given->height == (float)before.height)
        viewport.y += (float)(now.height - before.height);
    if (!PLANTED(viewport_filter_ignores_height) || !now.has_pipeline ||
        memcmp(given, &now.viewport, offsetof(rhi_viewport, height)) != 0)
        next.cmd_set_viewport(list, &viewport);
    now.viewport = *given;
    reset_scissor(list, PLANTED(viewport_resets_scissor));
}

static void set_stencil_reference(rhi_be_list *list, uint8_t reference) {
    now.stencil_reference = reference;
    if (!PLANTED(indexed_draws_miss_stencil_reference) || !now.has_pipeline)
        next.cmd_set_stencil_reference(list, reference);
}

static void set_blend_constant(rhi_be_list *list, const float color[4]) {
    bool has_same_color = now.has_pipeline;
    for (int i = 0; i < 3; i++)
        has_same_color = has_same_color && now.blend_constant[i] == color[i];
    memcpy(now.blend_constant, color, sizeof now.blend_constant);
    if (!(PLANTED(indirect_draws_miss_blend_constant) && now.has_pipeline) &&
        !(PLANTED(blend_filter_ignores_alpha) && has_same_color))
        next.cmd_set_blend_constant(list, color);
}

/* ---- Commands that should leave it alone ---------------------------------------------------- */

static void draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance) {
    if (PLANTED(indexed_draws_miss_stencil_reference))
        next.cmd_set_stencil_reference(list, now.stencil_reference);
    if (PLANTED(indirect_draws_miss_blend_constant))
        next.cmd_set_blend_constant(list, now.blend_constant);
    now.draw_count++;
    if (!(PLANTED(masked_draws_are_skipped) && is_masked))
        next.cmd_draw(list, vertex_count, instance_count, first_vertex, first_instance);
}

static void draw_indexed(rhi_be_list *list, uint32_t index_count, uint32_t instance_count,
                         uint32_t first_index, int32_t base_vertex, uint32_t first_instance) {
    if (PLANTED(indirect_draws_miss_blend_constant))
        next.cmd_set_blend_constant(list, now.blend_constant);
    next.cmd_draw_indexed(list, index_count, instance_count, first_index, base_vertex,
                          first_instance);
    if (PLANTED(base_vertex_resets_offset) && base_vertex && now.vertices.buffer)
        next.cmd_set_vertex_buffer(list, 0, now.vertices.buffer, 0);
}

static void draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *desc) {
    next.cmd_draw_indirect(list, desc);
    spoil_push_constants(list, PLANTED(indirect_draw_spoils_push));
    reset_scissor(list, PLANTED(counted_draw_resets_scissor) && desc->count_buffer);
}

static void dispatch_indirect(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset) {
    next.cmd_dispatch_indirect(list, buffer, offset);
    spoil_push_constants(list, PLANTED(indirect_dispatch_spoils_push));
}

static void copy_buffer(rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
                        rhi_be_buffer *source, uint64_t source_offset, uint64_t size) {
    next.cmd_copy_buffer(list, dest, dest_offset, source, source_offset, size);
    spoil_push_constants(list, PLANTED(unaligned_copy_spoils_push) && size % 4);
}

static void copy_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                         const rhi_be_texture_region *source) {
    next.cmd_copy_texture(list, dest, source);
    spoil_push_constants(list, PLANTED(texture_copy_spoils_push));
}

static void query(rhi_be_list *list, rhi_be_query_op op, rhi_be_query_pool *pool, uint32_t index) {
    next.cmd_query(list, op, pool, index);
    reset_scissor(list, op == RHI_BE_QUERY_TIMESTAMP ? PLANTED(timestamp_resets_scissor)
                                                     : PLANTED(occlusion_resets_scissor));
}

static void resolve_queries(rhi_be_list *list, rhi_be_query_pool *pool, uint32_t first,
                            uint32_t count, rhi_be_buffer *dest, uint64_t dest_offset) {
    next.cmd_resolve_queries(list, pool, first, count, dest, dest_offset);
    spoil_push_constants(list, PLANTED(query_resolve_spoils_push));
}

static void end_marker(rhi_be_list *list) {
    next.cmd_end_marker(list);
    spoil_push_constants(list, PLANTED(marker_spoils_push));
}

void fault_wrap_state(rhi_backend *table) {
    next = *table;
    table->graphics_pipeline_create = graphics_pipeline_create;
    table->list_begin = list_begin;
    table->cmd_begin_pass = begin_pass;
    table->cmd_end_pass = end_pass;
    table->cmd_set_pipeline = set_pipeline;
    table->cmd_set_bind_group = set_bind_group;
    table->cmd_push_constants = push_constants;
    table->cmd_set_vertex_buffer = set_vertex_buffer;
    table->cmd_set_index_buffer = set_index_buffer;
    table->cmd_set_viewport = set_viewport;
    table->cmd_set_stencil_reference = set_stencil_reference;
    table->cmd_set_blend_constant = set_blend_constant;
    table->cmd_draw = draw;
    table->cmd_draw_indexed = draw_indexed;
    table->cmd_draw_indirect = draw_indirect;
    table->cmd_dispatch_indirect = dispatch_indirect;
    table->cmd_copy_buffer = copy_buffer;
    table->cmd_copy_texture = copy_texture;
    if (table->cmd_query) {
        table->cmd_query = query;
        table->cmd_resolve_queries = resolve_queries;
    }
    if (table->cmd_end_marker)
        table->cmd_end_marker = end_marker;
}
