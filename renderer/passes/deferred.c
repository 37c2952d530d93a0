// The deferred pipeline. gbuffer.glsl has the G-buffer's layout.
#include "passes/frame.h"

// With most of its depth known beforehand, little of the G-buffer is written twice.
static void record_occluders(ln_renderer *r, const ln_pass *pass) {
    (void)pass;
    ln_draw_occluders(r, &r->camera_draws);
}

// Surfaces that are shaded forward go in too, for their depth and for the debug views.
static void record_gbuffer(ln_renderer *r, const ln_pass *pass) {
    ln_draw_layers(r, &r->camera_draws, LN_DRAW_GBUFFER, pass->layers);
}

void ln_add_gbuffer_pass(ln_renderer *r) {
    ln_frame_targets *t = &r->targets;
    bool in_compute = ln_fills_gbuffer_in_compute(r);
    rhi_format bytes = ln_scene_is_linear(r) ? RHI_FORMAT_RGBA8_SRGB : RHI_FORMAT_RGBA8_UNORM;
    // No storage texture is sRGB.
    t->albedo = ln_screen_target(r, "albedo", in_compute ? LN_HDR_FORMAT : bytes, 1);
    t->specular = ln_screen_target(r, "specular", RHI_FORMAT_RGBA8_UNORM, 1);
    t->shape = ln_screen_target(r, "shape", LN_SHAPE_FORMAT, 1);
    t->emissive = ln_screen_target(r, "emissive", LN_HDR_FORMAT, 1);
    t->depth = t->scene_depth = ln_screen_target(r, "depth", ln_scene_depth_format(r), 1);
    if (in_compute) {
        ln_add_visibility_passes(r);
        return;
    }
    ln_graph_add(&r->graph,
                 &(ln_pass){.name = "occluders", .record = record_occluders, .depth = t->depth});
    ln_enter_lane(r, LN_LANE_SURFACES);
    ln_graph_add(&r->graph, &(ln_pass){.name = "g-buffer",
                                       .record = record_gbuffer,
                                       .colors = {t->albedo, t->specular, t->shape, t->emissive},
                                       // Lighting reads it only where there is depth.
                                       .covers_all = r->settings.debug_view == LN_DEBUG_NONE,
                                       .depth = t->depth,
                                       .layers = LN_OPAQUE_LAYERS});
}

static void record_lighting(ln_renderer *r, const ln_pass *pass) {
    const ln_frame_targets *t = &r->targets;
    const rhi_binding bindings[] = {ln_read_exact(r, t->albedo), ln_read_exact(r, t->specular),
                                    ln_read_exact(r, t->shape),  ln_read_exact(r, t->emissive),
                                    ln_read_exact(r, t->depth),  ln_write_to(r, t->color)};
    const struct {
        ln_color background;
        uint32_t clears;
    } constants = {ln_background(r), pass->covers_all};
    ln_gpu_use_compute(&r->gpu, pass->program);
    ln_bind_frame(r);
    ln_gpu_bind(&r->gpu, 1, bindings, LN_COUNT_OF(bindings));
    ln_bind_lighting(r);
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

void ln_add_deferred_passes(ln_renderer *r) {
    ln_frame_targets *t = &r->targets;
    ln_add_gbuffer_pass(r);
    ln_add_decal_pass(r);
    ln_add_occlusion_passes(r);
    t->color = ln_screen_target(r, "colour", LN_HDR_FORMAT, 1);
    uint32_t models = r->instances.models;
    for (uint32_t model = 0; model < LN_MODEL_COUNT; model++) {
        if (!(models >> model & 1))
            continue;
        ln_graph_add(&r->graph, &(ln_pass){.name = "lighting",
                                           .record = record_lighting,
                                           .reads = {t->albedo, t->specular, t->shape, t->emissive,
                                                     t->depth, LN_LIGHTING_READS(t)},
                                           .writes = {t->color},
                                           .covers_all = models % (1U << model) == 0,
                                           .program = LN_PROGRAM_deferred_pbr + model});
    }
    if (models == 0 || r->sky.id || r->instances.layers & 1U << LN_LAYER_OPAQUE_FORWARD)
        ln_add_opaque_pass(r, 1U << LN_LAYER_OPAQUE_FORWARD);
}
