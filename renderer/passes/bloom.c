// Bloom: the light that the lens scatters, and the glow of materials.
#include "passes/drawer.h"

// The pyramid ends at about this height, so its reach is the same share of any picture.
enum {
    SMALLEST_HEIGHT = 16
};

// A weighted sum of two blurred textures.
typedef struct blur_pass {
    ln_program program;
    ln_resource first, second, output;
    struct {
        ln_vec2 size, weights;
        float limit;
    } constants;
} blur_pass;

static void record_blur(ln_recorder *recorder, const void *data) {
    const blur_pass *pass = data;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->first, RHI_FILTER_LINEAR),
                                    ln_sampled(recorder, pass->second, RHI_FILTER_LINEAR),
                                    ln_binding_of(recorder, pass->output)};
    ln_set_compute(recorder, pass->program);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, &pass->constants, sizeof pass->constants);
    ln_dispatch(recorder, (uint32_t)pass->constants.size.x, (uint32_t)pass->constants.size.y, 1);
}

static ln_resource add_blur(ln_graph *graph, const ln_render_view *view, ln_program program,
                            uint32_t level, ln_resource first, float first_weight,
                            ln_resource second, float second_weight) {
    ln_target_desc desc = {"bloom", LN_COLOR_FORMAT, rhi_mip_extent(view->width, level + 1),
                           rhi_mip_extent(view->height, level + 1), 1};
    blur_pass pass = {program, first, second, ln_graph_create_texture(graph, &desc),
                      .constants = {{(float)desc.width, (float)desc.height},
                                    {first_weight, second ? second_weight : 0},
                                    view->uniforms.color_limit}};
    ln_graph_add(graph, &(ln_pass){.name = "bloom",
                                   .record = record_blur,
                                   .data = RHI_BYTES(pass),
                                   .reads = {first, second},
                                   .writes = {pass.output}});
    return pass.output;
}

static ln_resource level_of(ln_graph *graph, const ln_render_view *view, ln_blur_pyramid *p,
                            uint32_t level) {
    const ln_program down = LN_PROGRAM_bloom_down;
    for (uint32_t i = p->count; i <= level; p->count = ++i)
        p->levels[i] = i == 0
                           ? add_blur(graph, view, down, 0, p->scene, p->scene_weight, p->glow, 1)
                           : add_blur(graph, view, down, i, p->levels[i - 1], 1, 0, 0);
    return p->levels[level];
}

ln_resource ln_add_upsampled_blur(ln_graph *graph, const ln_render_view *view,
                                  ln_blur_pyramid *blurs, uint32_t level) {
    return add_blur(graph, view, LN_PROGRAM_bloom_up, level - 1,
                    level_of(graph, view, blurs, level), 1, 0, 0);
}

// The mean of ever wider blurs, which keeps the light's energy.
static ln_resource add_mean(ln_graph *graph, const ln_render_view *view, ln_blur_pyramid *blurs) {
    uint32_t count = 1;
    while (count < LN_MAX_BLUR_LEVELS && view->height >> count > SMALLEST_HEIGHT)
        count++;
    ln_resource sum = level_of(graph, view, blurs, count - 1);
    for (uint32_t level = count - 1; level-- > 0;) {
        float share = 1.0F / (float)(count - level);
        sum = add_blur(graph, view, LN_PROGRAM_bloom_up, level, sum, 1 - share,
                       blurs->levels[level], share);
    }
    return sum;
}

static bool choose_glow(const ln_material_traits *traits, const ln_batch *batch,
                        const ln_mesh_entry *mesh, ln_draw_state *state) {
    (void)batch, (void)mesh;
    state->program = LN_PROGRAM_glow;
    state->blend = LN_BLEND_ADD;
    return traits->glows;
}

static void record_glow(ln_recorder *recorder, const void *data) {
    const ln_render_view *const *view = data;
    ln_drawer drawer = ln_drawer_of(recorder, *view);
    ln_draw_queues(&drawer, choose_glow, UINT32_MAX);
}

ln_bloom ln_add_bloom(ln_graph *graph, const ln_render_view *view, ln_blur_pyramid *blurs,
                      ln_resource depth) {
    if (view->settings.no_bloom)
        return (ln_bloom){.scene_weight = 1};
    float scattered = view->settings.bloom;
    if (!view->resident->instances.any_glow)
        return (ln_bloom){scattered > 0 ? add_mean(graph, view, blurs) : 0, 1 - scattered,
                          scattered};
    ln_blur_pyramid glowing = {.scene = blurs->scene,
                               .glow = ln_view_texture(graph, view, "glow", LN_COLOR_FORMAT),
                               .scene_weight = scattered};
    ln_graph_add(graph, &(ln_pass){.name = "glow",
                                   .record = record_glow,
                                   .data = RHI_BYTES(view),
                                   .colors = {glowing.glow},
                                   .depth = depth,
                                   .depth_read_only = true});
    return (ln_bloom){add_mean(graph, view, &glowing), 1 - scattered, 1};
}
