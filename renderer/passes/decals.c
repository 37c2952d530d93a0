// Decals change the albedo before any light falls on it. They go into two targets of their own,
// which lighting reads in both pipelines: see decal.glsl.
#include "passes/frame.h"

static void record_clear(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {ln_write_to(r, pass->writes[0]),
                                    ln_write_to(r, pass->writes[1])};
    ln_gpu_use_compute(&r->gpu, LN_PROGRAM_decal_clear);
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(&r->gpu, &r->uniforms.size, sizeof r->uniforms.size);
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

static void record_decals(ln_renderer *r, const ln_pass *pass) {
    ln_draw_layers(r, &r->camera_draws, LN_DRAW_SHADED, pass->layers);
}

void ln_add_decal_pass(ln_renderer *r) {
    if (!(r->instances.layers & 1U << LN_LAYER_DECAL))
        return;
    ln_frame_targets *t = &r->targets;
    t->decals[0] = ln_screen_target(r, "decals over white", LN_HDR_FORMAT, 1);
    t->decals[1] = ln_screen_target(r, "decals over black", LN_HDR_FORMAT, 1);
    ln_graph_add(&r->graph, &(ln_pass){.name = "decals",
                                       .record = record_clear,
                                       .writes = {t->decals[0], t->decals[1]}});
    ln_graph_add(&r->graph, &(ln_pass){.name = "decals",
                                       .record = record_decals,
                                       .colors = {t->decals[0], t->decals[1]},
                                       .depth = t->scene_depth,
                                       .depth_read_only = true,
                                       .layers = 1U << LN_LAYER_DECAL});
    r->uniforms.has_decals = 1;
}
