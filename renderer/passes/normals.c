// The normals of opaque surfaces, for a game's passes. They come from the G-buffer if there is one,
// and from drawing what is not in it.
#include "passes/drawer.h"

typedef struct normal_pass {
    const ln_render_view *view;
    ln_gbuffer gbuffer;
} normal_pass;

static bool choose_normals(const ln_material_traits *traits, const ln_batch *batch,
                           const ln_mesh_entry *mesh, ln_draw_state *state) {
    (void)mesh;
    state->program = LN_PROGRAM_normals;
    return batch->queue != LN_QUEUE_OWN_STATE || traits->writes_depth;
}

static void record_normals(ln_recorder *recorder, const void *data) {
    const normal_pass *pass = data;
    uint32_t queues = 1U << LN_QUEUE_OWN_STATE;
    if (pass->gbuffer.shape) {
        const rhi_binding bindings[] = {
            ln_sampled(recorder, pass->gbuffer.shape, RHI_FILTER_NEAREST),
            ln_sampled(recorder, pass->gbuffer.depth, RHI_FILTER_NEAREST)};
        ln_set_pipeline(recorder, (ln_draw_state){.program = LN_PROGRAM_normals_of_gbuffer});
        ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
        ln_draw_fullscreen(recorder);
    } else {
        queues |= LN_OPAQUE_QUEUES;
    }
    ln_drawer drawer = ln_drawer_of(recorder, pass->view);
    ln_draw_queues(&drawer, choose_normals, queues);
}

ln_resource ln_add_normals(ln_graph *graph, const ln_render_view *view, ln_gbuffer gbuffer) {
    ln_resource normals = ln_view_texture(graph, view, "normals", LN_NORMAL_FORMAT);
    normal_pass pass = {view, gbuffer};
    ln_graph_add(graph, &(ln_pass){.name = "normals",
                                   .record = record_normals,
                                   .data = RHI_BYTES(pass),
                                   .reads = {gbuffer.shape, gbuffer.shape ? gbuffer.depth : 0},
                                   .colors = {normals},
                                   .depth = gbuffer.depth,
                                   .depth_read_only = true});
    return normals;
}
