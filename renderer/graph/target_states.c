#include "graph/target_states.h"

static void forget_destroyed(ln_target_states *states, rhi_device *device) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < states->count; i++) {
        if (rhi_texture_get_desc(device, states->items[i].texture))
            states->items[kept++] = states->items[i];
    }
    states->count = kept;
}

// NULL after a failure, and for what may be a swapchain's image, which each acquire makes
// UNDEFINED.
static ln_target_state *entry_of(ln_target_states *states, ln_recorder *recorder,
                                 rhi_texture texture) {
    if (rhi_texture_get_desc(recorder->device, texture)->usage == RHI_TEXTURE_TARGET)
        return NULL;
    for (uint32_t i = 0; i < states->count; i++) {
        if (states->items[i].texture.id == texture.id)
            return &states->items[i];
    }
    forget_destroyed(states, recorder->device);
    ln_target_state entry = {.texture = texture};
    return ln_allocated(recorder, ln_array_push(states, entry)) ? &states->items[states->count - 1]
                                                                : NULL;
}

static void import_target(ln_graph *graph, ln_target_states *states, const ln_view_desc *view) {
    ln_target_state *entry = entry_of(states, graph->recorder, view->target);
    if (view->skip && !entry)
        return;
    rhi_state before = view->skip && !view->before ? entry->state : view->before;
    ln_resource imported = ln_graph_import_texture(graph, view->target, before, view->after);
    if (!imported || !entry)
        return;
    ln_graph_resource *target = &graph->resources.items[imported];
    if (!target->has_contents)
        target->state = entry->state;
    entry->next = target->final_state;
}

void ln_import_targets(ln_graph *graph, const ln_draw_desc *draw, ln_target_states *states) {
    if (draw->target.id)
        import_target(
            graph, states,
            &(ln_view_desc){.target = draw->target, .before = draw->before, .after = draw->after});
    for (const ln_view_desc *view = draw->views; view < draw->views + draw->view_count; view++) {
        if (view->target.id != draw->target.id)
            import_target(graph, states, view);
    }
}

void ln_target_states_end_frame(ln_target_states *states, bool submitted) {
    for (uint32_t i = 0; i < states->count; i++) {
        ln_target_state *entry = &states->items[i];
        entry->state = entry->next = submitted ? entry->next : entry->state;
    }
}
