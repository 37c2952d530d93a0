// Shows one of the frame's inputs in place of its picture.
#include "passes/passes.h"

typedef struct debug_pass {
    const ln_render_view *view;
    ln_gbuffer gbuffer;
    ln_shading_inputs shading;
    bool target_encodes;
} debug_pass;

static void record_debug_view(ln_recorder *recorder, const void *data) {
    const debug_pass *pass = data;
    const ln_render_view *view = pass->view;
    const rhi_binding bindings[] = {
        ln_sampled(recorder, pass->gbuffer.albedo, RHI_FILTER_NEAREST),
        ln_sampled(recorder, pass->gbuffer.shape, RHI_FILTER_NEAREST),
        ln_sampled(recorder, pass->gbuffer.depth, RHI_FILTER_NEAREST),
        ln_sampled(recorder, pass->shading.shadow_atlas, RHI_FILTER_NEAREST)};
    float far_side = ln_viewpoint_depths(&view->viewpoint, view->resident->instances.bounds).max;
    const struct {
        uint32_t view;
        float far_side;
        uint32_t encodes, decodes;
    } constants = {view->settings.debug_view, glm_max(far_side, 1e-9F),
                   ln_is_linear(view->resident), pass->target_encodes};
    ln_set_pipeline(recorder, (ln_draw_state){.program = LN_PROGRAM_debug_view});
    ln_bind_shading(recorder, view, &pass->shading, (rhi_buffer){0});
    ln_bind(recorder, 1, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, &constants, sizeof constants);
    ln_draw_fullscreen(recorder);
}

void ln_add_debug_view(ln_graph *graph, const ln_render_view *view, ln_gbuffer gbuffer,
                       ln_shading_inputs shading, ln_resource into) {
    rhi_format format = ln_graph_desc(graph, into).format;
    debug_pass pass = {view, gbuffer, shading, format != rhi_format_without_srgb(format)};
    ln_graph_add(graph, &(ln_pass){.name = "debug view",
                                   .record = record_debug_view,
                                   .data = RHI_BYTES(pass),
                                   .reads = {gbuffer.albedo, gbuffer.shape, gbuffer.depth,
                                             LN_SHADING_READS(shading)},
                                   .colors = {into},
                                   .covers_all = true});
}
