// Barriers, passes, draws and dispatches.
#include "console.h"

// What must drain before a resource leaves `before`, or enters `after`.
static csim_order order_for(const rhi_be_barrier *barrier) {
    const rhi_state targets = RHI_STATE_COLOR_TARGET | RHI_STATE_DEPTH_WRITE | RHI_STATE_DEPTH_READ;
    const rhi_state shaders = RHI_STATE_VERTEX | RHI_STATE_INDEX | RHI_STATE_UNIFORM |
                              RHI_STATE_SHADER_READ | RHI_STATE_SHADER_WRITE;
    // After a discard, the memory's last user may have been anything.
    if (barrier->discard || barrier->before & ~(targets | shaders) ||
        barrier->after & (RHI_STATE_INDIRECT | RHI_STATE_COMMON))
        return CSIM_ORDER_FULL;
    return barrier->before & shaders ? CSIM_ORDER_PRIMITIVES : CSIM_ORDER_FRAGMENTS;
}

static uint32_t caches_for(const rhi_be_barrier *barrier) {
    const rhi_state depth = RHI_STATE_DEPTH_WRITE | RHI_STATE_DEPTH_READ;
    const rhi_state read_by_shaders =
        RHI_STATE_COMMON | RHI_STATE_UNIFORM | RHI_STATE_SHADER_READ | RHI_STATE_SHADER_WRITE;
    uint32_t caches = 0;
    if (barrier->buffer && barrier->after & read_by_shaders)
        caches |= CSIM_CACHE_SHADER;
    // Texel buffers are read through the image cache.
    if (barrier->after & read_by_shaders & ~(rhi_state)RHI_STATE_UNIFORM)
        caches |= CSIM_CACHE_IMAGE;
    if (barrier->after & depth && (barrier->discard || !(barrier->before & depth)))
        caches |= CSIM_CACHE_ZCULL;
    return caches;
}

// The SDK's barrier names no resource, so a batch becomes the strongest of them.
void rhi_console_cmd_barriers(rhi_be_list *list, const rhi_be_barrier *barriers, uint32_t count) {
    csim_order order = CSIM_ORDER_NONE;
    uint32_t caches = 0;
    for (uint32_t i = 0; i < count; i++) {
        csim_order needed = order_for(&barriers[i]);
        order = needed > order ? needed : order;
        caches |= caches_for(&barriers[i]);
    }
    csim_cmd_barrier(list->native, order, caches);
}

static void clear_color(rhi_be_list *list, uint32_t index, const rhi_be_color_target *target) {
    uint32_t words[4];
    if (rhi_be_integer_clear(target->view->format, target->clear, words))
        csim_cmd_clear_color(list->native, index, words);
    else
        csim_cmd_clear_color(list->native, index, target->clear);
}

void rhi_console_cmd_begin_pass(rhi_be_list *list, const rhi_be_pass_desc *desc) {
    const rhi_be_depth_target *depth = &desc->depth;
    const csim_view *colors[RHI_MAX_COLOR_TARGETS];
    list->pass = *desc;
    for (uint32_t i = 0; i < desc->color_count; i++)
        colors[i] = &desc->colors[i].view->native;
    csim_cmd_bind_targets(list->native, desc->color_count, colors,
                          depth->view ? &depth->view->native : NULL);
    csim_cmd_set_scissor(list->native, 0, &(csim_rect){0, 0, desc->width, desc->height});
    for (uint32_t i = 0; i < desc->color_count; i++) {
        if (desc->colors[i].load == RHI_LOAD_CLEAR)
            clear_color(list, i, &desc->colors[i]);
        else if (desc->colors[i].load == RHI_LOAD_DISCARD)
            csim_cmd_discard(list->native, colors[i]);
    }
    if (!depth->view || depth->read_only)
        return;
    const float *clear_depth = depth->load == RHI_LOAD_CLEAR ? &depth->clear_depth : NULL;
    const uint8_t *clear_stencil =
        depth->stencil_load == RHI_LOAD_CLEAR ? &depth->clear_stencil : NULL;
    if (clear_depth || clear_stencil)
        csim_cmd_clear_depth_stencil(list->native, clear_depth, clear_stencil);
    else if (depth->load == RHI_LOAD_DISCARD && depth->stencil_load == RHI_LOAD_DISCARD)
        csim_cmd_discard(list->native, &depth->view->native);
}

void rhi_console_cmd_end_pass(rhi_be_list *list) {
    const rhi_be_pass_desc *pass = &list->pass;
    bool has_resolved = false;
    for (uint32_t i = 0; i < pass->color_count; i++) {
        const rhi_be_color_target *target = &pass->colors[i];
        if (!target->resolve)
            continue;
        if (!has_resolved)
            csim_cmd_barrier(list->native, CSIM_ORDER_FRAGMENTS, 0);
        csim_cmd_resolve(list->native, &target->view->native, &target->resolve->native);
        has_resolved = true;
    }
    // The copy unit resolves, but the RHI's next barrier will wait only for target writes.
    if (has_resolved)
        csim_cmd_barrier(list->native, CSIM_ORDER_FULL, 0);
    for (uint32_t i = 0; i < pass->color_count; i++) {
        if (pass->colors[i].store == RHI_STORE_DISCARD)
            csim_cmd_discard(list->native, &pass->colors[i].view->native);
    }
    if (pass->depth.view && pass->depth.store == RHI_STORE_DISCARD &&
        pass->depth.stencil_store == RHI_STORE_DISCARD)
        csim_cmd_discard(list->native, &pass->depth.view->native);
}

static csim_range rest_of(const rhi_be_buffer *buffer, uint64_t offset) {
    return (csim_range){buffer->range.address + offset, buffer->range.size - (uint32_t)offset};
}

void rhi_console_cmd_set_vertex_buffer(rhi_be_list *list, uint32_t slot, rhi_be_buffer *buffer,
                                       uint64_t offset) {
    csim_range range = rest_of(buffer, offset);
    csim_cmd_bind_vertex_buffers(list->native, slot, 1, &range);
}

void rhi_console_cmd_set_index_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
                                      rhi_index_type type) {
    csim_cmd_bind_index_buffer(list->native, rest_of(buffer, offset),
                               type == RHI_INDEX_UINT16 ? 2 : 4);
}

void rhi_console_cmd_set_viewport(rhi_be_list *list, const rhi_viewport *viewport) {
    csim_cmd_set_viewport(
        list->native, 0,
        &(csim_viewport){viewport->x, viewport->y, viewport->width, viewport->height, 0, 1});
}

void rhi_console_cmd_set_scissor(rhi_be_list *list, const rhi_rect *scissor) {
    csim_cmd_set_scissor(list->native, 0,
                         &(csim_rect){scissor->x, scissor->y, scissor->width, scissor->height});
}

void rhi_console_cmd_set_stencil_reference(rhi_be_list *list, uint8_t reference) {
    csim_cmd_set_stencil_reference(list->native, reference);
}

void rhi_console_cmd_set_blend_constant(rhi_be_list *list, const float color[4]) {
    csim_cmd_set_blend_constant(list->native, color);
}

void rhi_console_cmd_draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                          uint32_t first_vertex, uint32_t first_instance) {
    csim_cmd_draw(list->native, list->topology,
                  &(csim_draw){vertex_count, instance_count, first_vertex, first_instance});
}

void rhi_console_cmd_draw_indexed(rhi_be_list *list, uint32_t index_count, uint32_t instance_count,
                                  uint32_t first_index, int32_t base_vertex,
                                  uint32_t first_instance) {
    csim_cmd_draw_indexed(list->native, list->topology,
                          &(csim_draw_indexed){index_count, instance_count, first_index,
                                               base_vertex, first_instance});
}

void rhi_console_cmd_draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *desc) {
    csim_address first = desc->buffer->range.address + desc->offset;
    if (desc->count_buffer) {
        csim_cmd_draw_counted(list->native, list->topology, desc->indexed, first,
                              desc->count_buffer->range.address + desc->count_offset,
                              desc->draw_count);
        return;
    }
    for (uint32_t i = 0; i < desc->draw_count; i++) {
        if (desc->indexed)
            csim_cmd_draw_indexed_indirect(list->native, list->topology,
                                           first + i * sizeof(csim_draw_indexed));
        else
            csim_cmd_draw_indirect(list->native, list->topology, first + i * sizeof(csim_draw));
    }
}

void rhi_console_cmd_dispatch(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    csim_cmd_dispatch(list->native, x, y, z);
}

void rhi_console_cmd_dispatch_indirect(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset) {
    csim_cmd_dispatch_indirect(list->native, buffer->range.address + offset);
}
