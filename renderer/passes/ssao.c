// Screen-space ambient occlusion: a noisy search of the depth buffer, and a blur.
#include "passes/passes.h"

typedef struct ssao_pass {
    const ln_render_view *view;
    ln_resource depth, noisy, output; // the search has no `noisy`
} ssao_pass;

static void record_ssao(ln_recorder *recorder, const void *data) {
    const ssao_pass *pass = data;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->depth, RHI_FILTER_NEAREST),
                                    ln_binding_of(recorder, pass->output),
                                    ln_sampled(recorder, pass->noisy, RHI_FILTER_NEAREST)};
    ln_set_compute(recorder, pass->noisy ? LN_PROGRAM_ssao_blur : LN_PROGRAM_ssao);
    ln_bind_view(recorder, pass->view, LN_HAS_SSAO, (rhi_buffer){0});
    ln_bind(recorder, 1, bindings, LN_COUNT_OF(bindings));
    ln_dispatch(recorder, pass->view->width, pass->view->height, 1);
}

static ln_resource add_step(ln_graph *graph, const ln_render_view *view, const char *name,
                            ln_resource depth, ln_resource noisy) {
    ssao_pass pass = {view, depth, noisy, ln_view_texture(graph, view, name, LN_COLOR_FORMAT)};
    ln_graph_add(graph, &(ln_pass){.name = name,
                                   .record = record_ssao,
                                   .data = RHI_BYTES(pass),
                                   .reads = {depth, noisy},
                                   .writes = {pass.output}});
    return pass.output;
}

ln_resource ln_add_ssao(ln_graph *graph, const ln_render_view *view, ln_resource depth) {
    ln_vec3 ambient = view->uniforms.ambient;
    bool has_ambient = view->lights.any_boxes || view->lighting->environment.source.id ||
                       ln_dot(ambient, ambient) > 0;
    if (view->settings.no_occlusion ||
        !(has_ambient || view->settings.debug_view == LN_DEBUG_OCCLUSION))
        return 0;
    ln_resource noisy = add_step(graph, view, "ssao", depth, 0);
    return add_step(graph, view, "ssao blur", depth, noisy);
}
