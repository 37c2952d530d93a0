// Draws the shadow maps that are out of date, each as a view of the casters from its light.
#include "passes/drawer.h"

typedef struct shadow_pass {
    ln_shadows *shadows; // whose maps learn what they hold as they are drawn
    const ln_render_view *view;
} shadow_pass;

static bool choose_caster(const ln_material_traits *traits, const ln_batch *batch,
                          const ln_mesh_entry *mesh, ln_draw_state *state) {
    state->slope_bias = mesh->topology == RHI_TOPOLOGY_TRIANGLES;
    // A sheet blocks light from either side.
    if (!traits->one_sided_shadow) {
        state->cull = RHI_CULL_NONE;
        state->clockwise = false;
    }
    return ln_choose_depth(traits, batch, mesh, state);
}

static void draw_map(ln_recorder *recorder, const shadow_pass *pass, ln_shadow_map *map,
                     ln_draw_list *list) {
    const ln_resident *resident = pass->view->resident;
    ln_set_viewport(recorder, (rhi_rect){map->x, map->y, map->view.side, map->view.side});
    if (!pass->shadows->atlas_is_new) {
        ln_set_pipeline(recorder, (ln_draw_state){.program = LN_PROGRAM_clear_depth,
                                                  .compare = RHI_COMPARE_ALWAYS,
                                                  .depth_write = true});
        ln_draw_fullscreen(recorder);
    }
    ln_cull(recorder, &resident->instances, &map->view.viewpoint, map->view.casters, UINT32_MAX,
            list);
    ln_drawer drawer = ln_drawer_of(recorder, pass->view);
    drawer.list = list;
    ln_draw_queues(&drawer, choose_caster, LN_OPAQUE_QUEUES | 1U << LN_QUEUE_OWN_STATE);

    map->frustum = ln_viewpoint_frustum(&map->view.viewpoint);
    map->stale = map->has_cutouts = false;
    for (uint32_t i = 0; i < list->count; i++)
        map->has_cutouts |=
            ln_batch_traits(resident, ln_batch_at(resident, list->draws[i].batch))->cutout;
    recorder->stats.shadow_maps_drawn++;
}

static void record_shadows(ln_recorder *recorder, const void *data) {
    const shadow_pass *pass = data;
    ln_draw_list list = {0};
    for (uint32_t i = 0; i < pass->shadows->maps.count; i++) {
        if (pass->shadows->maps.items[i].stale)
            draw_map(recorder, pass, &pass->shadows->maps.items[i], &list);
    }
}

ln_resource ln_add_shadow_maps(ln_graph *graph, ln_shadows *shadows, const ln_render_view *view) {
    ln_resource atlas = ln_graph_import_texture(
        graph, shadows->atlas, shadows->atlas_is_new ? RHI_STATE_UNDEFINED : RHI_STATE_SHADER_READ,
        RHI_STATE_SHADER_READ);
    bool needed = shadows->atlas_is_new;
    for (uint32_t i = 0; i < shadows->maps.count; i++)
        needed |= shadows->maps.items[i].stale;
    shadow_pass pass = {shadows, view};
    if (needed)
        ln_graph_add(graph, &(ln_pass){.name = "shadows",
                                       .record = record_shadows,
                                       .data = RHI_BYTES(pass),
                                       .depth = atlas});
    return atlas;
}
