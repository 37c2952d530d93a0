// Copies of the colour with one sample a pixel.
#include "passes/passes.h"

typedef struct copy_pass {
    const ln_render_view *view;
    ln_resource source, dest;
} copy_pass;

static void record_weighted_resolve(ln_recorder *recorder, const void *data) {
    const copy_pass *pass = data;
    rhi_binding samples = ln_sampled(recorder, pass->source, RHI_FILTER_NEAREST);
    const struct {
        uint32_t count;
        float compression;
    } constants = {pass->view->settings.msaa, pass->view->settings.exposure};
    ln_set_pipeline(recorder, (ln_draw_state){.program = LN_PROGRAM_resolve});
    ln_bind(recorder, 0, &samples, 1);
    ln_push(recorder, &constants, sizeof constants);
    ln_draw_fullscreen(recorder);
}

ln_resource ln_add_resolve(ln_graph *graph, const ln_render_view *view, ln_resource color) {
    if (ln_graph_desc(graph, color).samples == 1)
        return color;
    copy_pass pass = {view, color,
                      ln_view_texture(graph, view, "resolved colour", LN_COLOR_FORMAT)};
    ln_tonemap curve = view->settings.tonemap;
    if (curve == LN_TONEMAP_NONE || curve == LN_TONEMAP_HDR)
        ln_graph_add(graph, &(ln_pass){.name = "resolve", .colors = {color}, .resolve = pass.dest});
    else
        ln_graph_add(graph, &(ln_pass){.name = "resolve",
                                       .record = record_weighted_resolve,
                                       .data = RHI_BYTES(pass),
                                       .reads = {color},
                                       .colors = {pass.dest},
                                       .covers_all = true});
    return pass.dest;
}

static void record_copy(ln_recorder *recorder, const void *data) {
    const copy_pass *pass = data;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->source, RHI_FILTER_NEAREST),
                                    ln_binding_of(recorder, pass->dest)};
    ln_set_compute(recorder, LN_PROGRAM_copy);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_dispatch(recorder, pass->view->width, pass->view->height, 1);
}

ln_resource ln_add_color_copy(ln_graph *graph, const ln_render_view *view, ln_resource color) {
    ln_resource resolved = ln_add_resolve(graph, view, color);
    if (resolved != color)
        return resolved;
    copy_pass pass = {view, color, ln_view_texture(graph, view, "backdrop", LN_COLOR_FORMAT)};
    ln_graph_add(graph, &(ln_pass){.name = "backdrop",
                                   .record = record_copy,
                                   .data = RHI_BYTES(pass),
                                   .reads = {color},
                                   .writes = {pass.dest}});
    return pass.dest;
}
