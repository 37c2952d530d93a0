// From the scene's light to the caller's target: bloom, tone mapping and anti-aliasing; or a debug
// view in their place.
#include "passes/frame.h"

// The pyramid ends at about this height, so its reach is the same share of any picture.
enum {
    SMALLEST_BLOOM_HEIGHT = 16,
    MAX_BLOOM_LEVELS = 8,
    SMALLEST_GLARE_HEIGHT = 48
};

static uint32_t target_encodes(const ln_renderer *r, const ln_pass *pass) {
    rhi_format format = ln_graph_desc(&r->graph, pass->colors[0])->format;
    return format != rhi_format_without_srgb(format);
}

static void record_resolve(ln_renderer *r, const ln_pass *pass) {
    rhi_binding samples = ln_read_exact(r, pass->reads[0]);
    const struct {
        uint32_t count;
        float compression;
    } constants = {r->settings.msaa, r->settings.exposure};
    ln_gpu_use(&r->gpu, (ln_draw_state){.program = LN_PROGRAM_resolve});
    ln_gpu_bind(&r->gpu, 0, &samples, 1);
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    ln_gpu_draw_fullscreen(&r->gpu);
}

ln_target ln_add_resolve_pass(ln_renderer *r) {
    ln_target color = r->targets.color;
    if (ln_graph_desc(&r->graph, color)->samples == 1)
        return color;
    ln_target resolved = ln_screen_target(r, "resolved colour", LN_HDR_FORMAT, 1);
    ln_pass plain = {.name = "resolve", .colors = {color}, .resolve = resolved};
    ln_pass weighted = {.name = "resolve",
                        .record = record_resolve,
                        .reads = {color},
                        .colors = {resolved},
                        .covers_all = true};
    ln_graph_add(&r->graph, r->settings.tonemap == LN_TONEMAP_NONE ? &plain : &weighted);
    return resolved;
}

static void record_glow(ln_renderer *r, const ln_pass *pass) {
    ln_draw_layers(r, &r->camera_draws, LN_DRAW_GLOW, pass->layers);
}

static ln_target add_glow_pass(ln_renderer *r) {
    ln_target glow = ln_screen_target(r, "glow", LN_HDR_FORMAT, 1);
    ln_graph_add(&r->graph, &(ln_pass){.name = "glow",
                                       .record = record_glow,
                                       .colors = {glow},
                                       .depth = r->targets.scene_depth,
                                       .depth_read_only = true,
                                       .layers = ~0U});
    return glow;
}

static void record_bloom(ln_renderer *r, const ln_pass *pass) {
    const ln_target_desc *size = ln_graph_desc(&r->graph, pass->writes[0]);
    const rhi_binding bindings[] = {ln_read_smooth(r, pass->reads[0]),
                                    ln_read_smooth(r, pass->reads[1]),
                                    ln_write_to(r, pass->writes[0])};
    const float constants[] = {(float)size->width, (float)size->height, pass->arguments[0],
                               pass->arguments[1], r->uniforms.color_limit};
    ln_gpu_use_compute(&r->gpu, pass->program);
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(&r->gpu, constants, sizeof constants);
    ln_gpu_dispatch(&r->gpu, size->width, size->height, 1);
}

static ln_target add_bloom_step(ln_renderer *r, ln_program program, uint32_t level, ln_target first,
                                float first_weight, ln_target second, float second_weight) {
    ln_target_desc desc = {"bloom", LN_HDR_FORMAT, rhi_mip_extent(r->width, level + 1),
                           rhi_mip_extent(r->height, level + 1), 1};
    ln_target target = ln_graph_create(&r->graph, desc);
    ln_graph_add(&r->graph, &(ln_pass){.name = "bloom",
                                       .record = record_bloom,
                                       .reads = {first, second},
                                       .writes = {target},
                                       .program = program,
                                       .arguments = {first_weight, second ? second_weight : 0}});
    return target;
}

// Ever smaller blurs of a picture, made as they are asked for.
typedef struct pyramid {
    ln_target scene, glow;
    float scene_weight;
    ln_target levels[MAX_BLOOM_LEVELS];
    uint32_t count;
} pyramid;

static ln_target level_of(ln_renderer *r, pyramid *p, uint32_t level) {
    for (uint32_t i = p->count; i <= level; p->count = ++i)
        p->levels[i] =
            i == 0
                ? add_bloom_step(r, LN_PROGRAM_bloom_down, 0, p->scene, p->scene_weight, p->glow, 1)
                : add_bloom_step(r, LN_PROGRAM_bloom_down, i, p->levels[i - 1], 1, 0, 0);
    return p->levels[level];
}

// The mean of ever wider blurs, which keeps the light's energy.
static ln_target add_bloom_passes(ln_renderer *r, pyramid *blurs) {
    uint32_t count = 1;
    while (count < MAX_BLOOM_LEVELS && r->height >> count > SMALLEST_BLOOM_HEIGHT)
        count++;
    ln_target sum = level_of(r, blurs, count - 1);
    for (uint32_t level = count - 1; level-- > 0;) {
        float share = 1.0F / (float)(count - level);
        sum = add_bloom_step(r, LN_PROGRAM_bloom_up, level, sum, 1 - share, blurs->levels[level],
                             share);
    }
    return sum;
}

// The blurred picture that Amnesia's bloom is made from. It is as wide a share of any picture.
static ln_target add_glare_passes(ln_renderer *r, pyramid *blurs) {
    uint32_t count = 2;
    while (count < MAX_BLOOM_LEVELS && r->height >> count > SMALLEST_GLARE_HEIGHT)
        count++;
    return add_bloom_step(r, LN_PROGRAM_bloom_up, count - 2, level_of(r, blurs, count - 1), 1, 0,
                          0);
}

static void record_tonemap(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {
        ln_read_exact(r, pass->reads[0]), ln_read_smooth(r, pass->reads[1]),
        ln_read_smooth(r, pass->reads[2]), ln_write_to(r, pass->writes[0])};
    float exposure = r->settings.exposure;
    const struct {
        ln_vec2 size, pixel_size;
        float scene_weight, bloom_weight, glare_weight;
        uint32_t curve, encodes;
    } constants = {r->uniforms.size,
                   r->uniforms.pixel_size,
                   exposure * (1 - pass->arguments[0]),
                   pass->reads[1] ? exposure * pass->arguments[1] : 0,
                   pass->reads[2] ? exposure : 0,
                   r->settings.tonemap,
                   ln_scene_is_linear(r)};
    ln_gpu_use_compute(&r->gpu, pass->program);
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

static void record_antialias(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {ln_read_smooth(r, pass->reads[0]),
                                    ln_write_to(r, pass->writes[0])};
    const ln_vec2 constants[] = {r->uniforms.size, r->uniforms.pixel_size};
    ln_gpu_use_compute(&r->gpu, LN_PROGRAM_antialias);
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(&r->gpu, constants, sizeof constants);
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

// The output itself, if a compute shader can write it.
static ln_target last_picture(ln_renderer *r, const char *name, rhi_format format) {
    return r->output_is_storage && format == RHI_FORMAT_RGBA8_UNORM
               ? r->targets.output
               : ln_screen_target(r, name, format, 1);
}

static ln_target add_antialias_pass(ln_renderer *r, ln_target picture) {
    ln_target smoothed = last_picture(r, "smoothed", RHI_FORMAT_RGBA8_UNORM);
    ln_graph_add(&r->graph, &(ln_pass){.name = "anti-aliasing",
                                       .record = record_antialias,
                                       .reads = {picture},
                                       .writes = {smoothed}});
    return smoothed;
}

static void record_output(ln_renderer *r, const ln_pass *pass) {
    rhi_binding picture = ln_read_exact(r, pass->reads[0]);
    ln_program program = target_encodes(r, pass) ? LN_PROGRAM_present_srgb : LN_PROGRAM_present;
    ln_gpu_use(&r->gpu, (ln_draw_state){.program = (uint8_t)program});
    ln_gpu_bind(&r->gpu, 0, &picture, 1);
    ln_gpu_draw_fullscreen(&r->gpu);
}

static bool output_holds_bytes(const ln_renderer *r) {
    rhi_format format =
        rhi_format_without_srgb(ln_graph_desc(&r->graph, r->targets.output)->format);
    return format == RHI_FORMAT_RGBA8_UNORM || format == RHI_FORMAT_BGRA8_UNORM;
}

void ln_add_post_passes(ln_renderer *r) {
    const ln_render_settings *settings = &r->settings;
    const ln_frame_targets *t = &r->targets;
    float scattered = settings->no_bloom ? 0 : settings->bloom;
    ln_target glow = r->instances.any_glow && !settings->no_bloom ? add_glow_pass(r) : 0;
    pyramid plain = {.scene = t->scene_color, .scene_weight = 1};
    pyramid glowing = {.scene = t->scene_color, .glow = glow, .scene_weight = scattered};
    ln_target bloom = scattered > 0 || glow ? add_bloom_passes(r, glow ? &glowing : &plain) : 0;
    ln_target glare = ln_scene_is_linear(r) || settings->no_bloom ? 0 : add_glare_passes(r, &plain);

    bool smooths = settings->pipeline == LN_PIPELINE_DEFERRED && settings->msaa > 1;
    bool bytes = smooths || output_holds_bytes(r);
    rhi_format format = bytes ? RHI_FORMAT_RGBA8_UNORM : RHI_FORMAT_RGBA32_FLOAT;
    ln_target mapped = smooths ? ln_screen_target(r, "tone mapped", format, 1)
                               : last_picture(r, "tone mapped", format);
    ln_graph_add(&r->graph, &(ln_pass){.name = "tone map",
                                       .record = record_tonemap,
                                       .reads = {t->scene_color, bloom, glare},
                                       .writes = {mapped},
                                       .program = bytes ? LN_PROGRAM_tonemap_rgba8
                                                        : LN_PROGRAM_tonemap_rgba32f,
                                       .arguments = {scattered, glow ? 1 : scattered}});
    ln_target finished = smooths ? add_antialias_pass(r, mapped) : mapped;
    if (finished == t->output)
        return;
    ln_graph_add(&r->graph, &(ln_pass){.name = "output",
                                       .record = record_output,
                                       .reads = {finished},
                                       .colors = {t->output},
                                       .covers_all = true});
}

static void record_debug_view(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {
        ln_read_exact(r, pass->reads[0]), ln_read_exact(r, pass->reads[1]),
        ln_read_exact(r, pass->reads[2]), ln_read_exact(r, pass->reads[3])};
    float far_side = ln_viewpoint_depths(&r->camera, ln_instances_bounds(&r->instances)).max;
    const struct {
        uint32_t view;
        float far_side;
        uint32_t encodes, decodes;
    } constants = {r->settings.debug_view, glm_max(far_side, 1e-9F), ln_scene_is_linear(r),
                   target_encodes(r, pass)};
    ln_gpu_use(&r->gpu, (ln_draw_state){.program = LN_PROGRAM_debug_view});
    ln_bind_frame(r);
    ln_gpu_bind(&r->gpu, 1, bindings, LN_COUNT_OF(bindings));
    ln_bind_lighting(r);
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    ln_gpu_draw_fullscreen(&r->gpu);
}

void ln_add_debug_passes(ln_renderer *r) {
    const ln_frame_targets *t = &r->targets;
    ln_add_gbuffer_pass(r);
    if (r->settings.debug_view == LN_DEBUG_OCCLUSION)
        ln_add_occlusion_passes(r);
    ln_graph_add(&r->graph,
                 &(ln_pass){.name = "debug view",
                            .record = record_debug_view,
                            .reads = {t->albedo, t->shape, t->depth, t->shadow_atlas, t->occlusion},
                            .colors = {t->output},
                            .covers_all = true});
}
