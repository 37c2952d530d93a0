// From the scene's light to the colours that the target receives.
#include "passes/passes.h"

typedef struct tonemap_pass {
    const ln_render_view *view;
    ln_program program;
    ln_resource color, glare, output;
    ln_bloom bloom;
} tonemap_pass;

static void record_tonemap(ln_recorder *recorder, const void *data) {
    const tonemap_pass *pass = data;
    const ln_render_view *view = pass->view;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->color, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, pass->bloom.texture, RHI_FILTER_LINEAR),
                                    ln_sampled(recorder, pass->glare, RHI_FILTER_LINEAR),
                                    ln_binding_of(recorder, pass->output)};
    float exposure = view->settings.exposure;
    const struct {
        ln_vec2 size, pixel_size;
        float scene_weight, bloom_weight, glare_weight;
        uint32_t curve, encodes;
    } constants = {view->uniforms.size,
                   view->uniforms.pixel_size,
                   exposure * pass->bloom.scene_weight,
                   exposure * pass->bloom.weight,
                   pass->glare ? exposure : 0,
                   view->settings.tonemap,
                   ln_is_linear(view->resident)};
    ln_set_compute(recorder, pass->program);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, &constants, sizeof constants);
    ln_dispatch(recorder, view->width, view->height, 1);
}

void ln_add_tonemap(ln_graph *graph, const ln_render_view *view, ln_resource color, ln_bloom bloom,
                    ln_resource glare, ln_resource into) {
    rhi_format format = ln_graph_desc(graph, into).format;
    ln_program program = format == RHI_FORMAT_RGBA8_UNORM    ? LN_PROGRAM_tonemap_rgba8
                         : format == RHI_FORMAT_RGBA16_FLOAT ? LN_PROGRAM_tonemap_rgba16f
                                                             : LN_PROGRAM_tonemap_rgba32f;
    tonemap_pass pass = {view, program, color, glare, into, bloom};
    ln_graph_add(graph, &(ln_pass){.name = "tone map",
                                   .record = record_tonemap,
                                   .data = RHI_BYTES(pass),
                                   .reads = {color, bloom.texture, glare},
                                   .writes = {into}});
}
