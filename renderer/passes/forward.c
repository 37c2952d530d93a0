// The forward pipeline, and the opaque pass that the deferred one shares.
#include "passes/frame.h"

ln_color ln_background(const ln_renderer *r) {
    return r->sky.id ? (ln_color){0} : r->scene->environment.sky_color;
}

static void draw_sky(ln_renderer *r) {
    ln_gpu *gpu = &r->gpu;
    bool cube = rhi_texture_get_desc(gpu->device, r->sky)->type == RHI_TEXTURE_CUBE;
    rhi_sampler_desc around = {.address_v = RHI_ADDRESS_CLAMP};
    rhi_binding sky = {.texture = r->sky, .sampler = ln_gpu_sampler(gpu, &around)};
    ln_gpu_use(gpu, (ln_draw_state){.program = cube ? LN_PROGRAM_sky_cube : LN_PROGRAM_sky_panorama,
                                    .compare = RHI_COMPARE_GREATER_EQUAL});
    ln_bind_frame(r);
    ln_gpu_bind(gpu, 1, &sky, 1);
    ln_gpu_push(gpu, &r->scene->environment.sky_color, sizeof(ln_color));
    ln_gpu_draw_fullscreen(gpu);
}

static void record_opaque(ln_renderer *r, const ln_pass *pass) {
    ln_draw_layers(r, &r->camera_draws, LN_DRAW_SHADED, pass->layers);
    if (r->sky.id)
        draw_sky(r);
}

void ln_add_opaque_pass(ln_renderer *r, uint32_t layers) {
    const ln_frame_targets *t = &r->targets;
    ln_graph_add(&r->graph, &(ln_pass){.name = "forward",
                                       .record = record_opaque,
                                       .reads = {LN_LIGHTING_READS(t)},
                                       .colors = {t->color},
                                       .clear = ln_background(r),
                                       .depth = t->depth,
                                       .depth_read_only = true,
                                       .layers = layers});
}

static void record_depth(ln_renderer *r, const ln_pass *pass) {
    ln_draw_layers(r, &r->camera_draws, LN_DRAW_DEPTH, pass->layers);
}

static ln_target add_depth_pass(ln_renderer *r, const char *name, uint32_t samples) {
    ln_target depth = ln_screen_target(r, name, ln_scene_depth_format(r), samples);
    ln_graph_add(&r->graph, &(ln_pass){.name = name,
                                       .record = record_depth,
                                       .depth = depth,
                                       .layers = LN_OPAQUE_LAYERS});
    return depth;
}

void ln_add_forward_passes(ln_renderer *r) {
    ln_frame_targets *t = &r->targets;
    uint32_t samples = r->settings.msaa;
    t->scene_depth = add_depth_pass(r, "depth", 1);
    ln_enter_lane(r, LN_LANE_SURFACES);
    ln_add_decal_pass(r);
    ln_add_occlusion_passes(r);
    t->depth = samples > 1 ? add_depth_pass(r, "multisampled depth", samples) : t->scene_depth;
    t->color = ln_screen_target(r, "colour", LN_HDR_FORMAT, samples);
    ln_add_opaque_pass(r, LN_OPAQUE_LAYERS);
}
