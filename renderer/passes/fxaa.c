// The deferred pipeline's anti-aliasing.
#include "passes/passes.h"

typedef struct fxaa_pass {
    const ln_render_view *view;
    ln_program program;
    ln_resource picture, output;
} fxaa_pass;

static void record_fxaa(ln_recorder *recorder, const void *data) {
    const fxaa_pass *pass = data;
    const ln_render_view *view = pass->view;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->picture, RHI_FILTER_LINEAR),
                                    ln_binding_of(recorder, pass->output)};
    const ln_vec2 constants[] = {view->uniforms.size, view->uniforms.pixel_size};
    ln_set_compute(recorder, pass->program);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, constants, sizeof constants);
    ln_dispatch(recorder, view->width, view->height, 1);
}

void ln_add_fxaa(ln_graph *graph, const ln_render_view *view, ln_resource picture,
                 ln_resource into) {
    bool bytes = ln_graph_desc(graph, into).format == RHI_FORMAT_RGBA8_UNORM;
    fxaa_pass pass = {view, bytes ? LN_PROGRAM_fxaa_rgba8 : LN_PROGRAM_fxaa_rgba16f, picture, into};
    ln_graph_add(graph, &(ln_pass){.name = "anti-aliasing",
                                   .record = record_fxaa,
                                   .data = RHI_BYTES(pass),
                                   .reads = {picture},
                                   .writes = {into}});
}
