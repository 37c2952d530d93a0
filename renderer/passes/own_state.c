// Materials that test or write depth in a way of their own, drawn in the order that they ask for.
#include "passes/drawer.h"

typedef struct own_state_pass {
    const ln_render_view *view;
    ln_shading_inputs shading;
    ln_resource sprite_instances;
    const ln_sorted_draw *sprites; // grouped by their material's order
    uint32_t sprite_count;
} own_state_pass;

// Draws the meshes of one order, and returns the next order that has any.
static uint32_t draw_meshes(ln_drawer *drawer, uint32_t order) {
    const ln_resident *resident = drawer->view->resident;
    uint32_t next = UINT32_MAX;
    for (uint32_t i = 0; i < drawer->list->count; i++) {
        ln_draw draw = drawer->list->draws[i];
        const ln_batch *batch = ln_batch_at(resident, draw.batch);
        if (batch->queue != LN_QUEUE_OWN_STATE)
            continue;
        uint32_t own = ln_batch_traits(resident, batch)->order;
        if (own == order)
            ln_draw_mesh(drawer, ln_choose_shaded, draw, NULL);
        else if (own > order)
            next = LN_MIN(next, own);
    }
    return next;
}

static void record_own_state(ln_recorder *recorder, const void *data) {
    const own_state_pass *pass = data;
    const ln_render_view *view = pass->view;
    ln_drawer drawer = ln_drawer_of(recorder, view);
    drawer.shading = &pass->shading;
    drawer.sprite_instances = ln_binding_of(recorder, pass->sprite_instances).buffer;
    const ln_sorted_draw *sprite = pass->sprites, *end = sprite + pass->sprite_count;
    for (uint32_t order = 0, next; order != UINT32_MAX; order = next) {
        next = draw_meshes(&drawer, order);
        for (; sprite < end && ln_sort_group(sprite) == order; sprite++) {
            const ln_quad_batch *batch = &view->sprites->batches.items[sprite->batch];
            ln_draw_sprites(&drawer, ln_shaded_sprite_state(view, batch), sprite->batch, 1, NULL);
        }
        if (sprite < end)
            next = LN_MIN(next, ln_sort_group(sprite));
    }
}

// `items` has room for twice the batches.
static uint32_t list_sprites(const ln_render_view *view, ln_sorted_draw *items) {
    uint32_t count = 0;
    for (uint32_t b = 0; b < view->sprites->batches.count; b++) {
        const ln_quad_batch *batch = &view->sprites->batches.items[b];
        const ln_material_traits *traits = ln_sprite_traits(view, batch);
        float depth = ln_viewpoint_local(&view->viewpoint, ln_box_center(batch->bounds)).z;
        if (traits->queue == LN_QUEUE_OWN_STATE)
            items[count++] =
                (ln_sorted_draw){.key = ln_sort_key(traits->order, depth), .order = b, .batch = b};
    }
    ln_sort_draws(items, items + count, count);
    return count;
}

void ln_add_own_state(ln_graph *graph, const ln_render_view *view, ln_attachments into,
                      ln_resource depth, ln_shading_inputs shading) {
    if (graph->recorder->gpu->overrides.count == 0)
        return;
    ln_sorted_draw *sprites =
        ln_frame_new(graph->recorder, ln_sorted_draw, 2 * (size_t)view->sprites->batches.count);
    uint32_t sprite_count = sprites ? list_sprites(view, sprites) : 0;
    if (sprite_count == 0 && !(view->resident->instances.queues & 1U << LN_QUEUE_OWN_STATE))
        return;
    // These surfaces are not in the depth that SSAO and decals were worked out from.
    own_state_pass pass = {view,
                           {.shadow_atlas = shading.shadow_atlas},
                           ln_add_sprite_instances(graph, view, depth, true),
                           sprites,
                           sprite_count};
    ln_graph_add(graph, &(ln_pass){.name = "own state",
                                   .record = record_own_state,
                                   .data = RHI_BYTES(pass),
                                   .reads = {shading.shadow_atlas, pass.sprite_instances},
                                   .colors = {into.color},
                                   .depth = into.depth});
}
