// The instances of sprites that are drawn as meshes. Each batch is one, in world space, and a
// compute shader fades its colour if it is a halo.
#include "passes/drawer.h"

typedef struct halo_pass {
    const ln_render_view *view;
    ln_resource depth, instances;
    uint32_t batch;
} halo_pass;

static void record_halo(ln_recorder *recorder, const void *data) {
    const halo_pass *pass = data;
    const ln_render_view *view = pass->view;
    const rhi_binding unused = ln_sampled(recorder, 0, RHI_FILTER_LINEAR);
    const rhi_binding backdrop[] = {ln_sampled(recorder, pass->depth, RHI_FILTER_NEAREST), unused,
                                    unused};
    const rhi_binding instances = ln_binding_of(recorder, pass->instances);
    struct {
        ln_mesh_constants view;
        ln_halo_constants halo;
    } constants = {ln_mesh_constants_of(&view->viewpoint),
                   ln_halo_constants_of(view, &view->sprites->batches.items[pass->batch])};
    constants.halo.instance = (float)pass->batch;
    ln_set_compute(recorder, LN_PROGRAM_halo_fade);
    ln_bind_view(recorder, view, 0, (rhi_buffer){0});
    ln_bind(recorder, 1, &instances, 1);
    ln_bind(recorder, 3, backdrop, LN_COUNT_OF(backdrop));
    ln_push(recorder, &constants, sizeof constants);
    ln_dispatch(recorder, 1, 1, 1);
}

static bool has_instance(const ln_render_view *view, uint32_t index, bool own_state) {
    const ln_quad_batch *batch = &view->sprites->batches.items[index];
    return ln_is_sprite_mesh(view, batch) &&
           own_state == (ln_sprite_traits(view, batch)->queue == LN_QUEUE_OWN_STATE);
}

ln_resource ln_add_sprite_instances(ln_graph *graph, const ln_render_view *view, ln_resource depth,
                                    bool own_state) {
    static const struct ln_gpu_instance in_place = {
        .rows = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
        .color = {1, 1, 1, 1},
        .emission = 1,
        .handedness = 1,
        .has_vertex_colors = 1};
    uint32_t count = graph->recorder->gpu->overrides.count ? view->sprites->batches.count : 0;
    while (count > 0 && !has_instance(view, count - 1, own_state))
        count--;
    struct ln_gpu_instance *instances =
        ln_frame_new(graph->recorder, struct ln_gpu_instance, count);
    if (count == 0 || !instances)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        instances[i] = in_place;
    halo_pass pass = {.view = view,
                      .depth = depth,
                      .instances =
                          ln_graph_upload(graph, "sprite instances",
                                          (rhi_bytes){instances, count * sizeof in_place}, 0)};
    for (; pass.batch < count; pass.batch++) {
        if (view->sprites->batches.items[pass.batch].halo &&
            has_instance(view, pass.batch, own_state))
            ln_graph_add(graph, &(ln_pass){.name = "halos",
                                           .record = record_halo,
                                           .data = RHI_BYTES(pass),
                                           .reads = {depth},
                                           .writes = {pass.instances}});
    }
    return pass.instances;
}
