#include "kit/canvas.h"

#define RGBA8 RHI_FORMAT_RGBA8_UNORM

enum {
    SAMPLES = 4
};

static bool begin(kit *t, canvas *c, canvas_desc desc) {
    desc.format = desc.format ? desc.format : RGBA8;
    desc.sample_count = desc.sample_count ? desc.sample_count : SAMPLES;
    if (!kit_needs_format(t, desc.format, RHI_FORMAT_CAP_TARGET, desc.sample_count) ||
        (desc.depth_format &&
         !kit_needs_format(t, desc.depth_format, RHI_FORMAT_CAP_TARGET, desc.sample_count)))
        return false;
    desc.clear = BLACK;
    *c = canvas_begin(t, desc);
    return true;
}

/* The standard patterns put half of a pixel's samples on each side of its centre, so an edge
 * through the centres of column 12 half covers them. */
static void draw_to_mid_pixel(canvas *c, rgba color, float depth) {
    rect_constants constants =
        canvas_rect_constants(c->whole, (rhi_rect){2, 3, 10, 8}, color, depth);
    constants.box[2] += 1.0f / CANVAS_WIDTH;
    canvas_draw_constants(c->list, &constants);
}

static void expect_to_mid_pixel(canvas *c, rgba color, rgba behind) {
    image_fill(&c->expected, (rhi_rect){2, 3, 10, 8}, color);
    image_fill(&c->expected, (rhi_rect){12, 3, 1, 8}, rgba_mix(behind, color, 0.5));
}

static void check_half_covered(kit *t, canvas_desc desc, rgba color) {
    canvas c;
    if (!begin(t, &c, desc))
        return;
    canvas_use(&c, "flat", NULL);
    draw_to_mid_pixel(&c, color, 0.5f);
    expect_to_mid_pixel(&c, color, BLACK);
    canvas_check(&c);
}

static void every_count(kit *t) {
    uint32_t counts = rhi_device_get_format_support(t->device, RGBA8).sample_counts;
    if (!(counts & (2 | 4 | 8)))
        kit_skip(t, "the backend reports no multisampling");
    for (uint32_t count = 2; count <= 8; count *= 2) {
        kit_step(t, "%u samples", count);
        if (counts & count)
            check_half_covered(t, (canvas_desc){.sample_count = count}, RGBA(1, 0.8, 0.4, 1));
    }
}

static void resolve_format(kit *t) {
    rhi_format format = (rhi_format)t->variant;
    check_half_covered(t, (canvas_desc){.format = format},
                       ref_is_float(format) ? RGBA(8, 2, 0.5, 1) : RED);
}

static void depth_for_each_sample(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){.depth_format = RHI_FORMAT_D32_FLOAT, .clear_depth = 1}))
        return;
    canvas_use(&c, "flat",
               &(rhi_graphics_pipeline_desc){.depth = {RHI_COMPARE_LESS, .write = true}});
    draw_to_mid_pixel(&c, RED, 0.25f);
    canvas_paint(&c, c.whole, GREEN, 0.5);
    expect_to_mid_pixel(&c, RED, GREEN);
    canvas_check(&c);
}

/* Had the first pass kept only the mean, the half-covered pixels would end a quarter red. */
static void samples_are_kept(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){0}))
        return;
    canvas_use(&c, "flat", NULL);
    canvas_paint(&c, (rhi_rect){20, 12, 5, 5}, BLUE, 0.5);
    draw_to_mid_pixel(&c, RED, 0.5f);
    canvas_next_pass(&c);
    canvas_use(&c, "flat", NULL);
    draw_to_mid_pixel(&c, GREEN, 0.5f);
    expect_to_mid_pixel(&c, GREEN, BLACK);
    canvas_check(&c);
}

static void resolve_ignores_scissor(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){0}))
        return;
    canvas_use(&c, "flat", NULL);
    canvas_paint(&c, c.whole, kit_random_color(t), 0.5);
    rhi_cmd_set_scissor(c.list, &(rhi_rect){1, 1, 2, 2});
    canvas_check(&c);
}

/* Two targets whose samples are discarded, resolved into mip 1 of layers 2 and 1. */
static void resolve_into_layers(kit *t) {
    if (!kit_needs_format(t, RGBA8, RHI_FORMAT_CAP_TARGET, SAMPLES))
        return;
    mirror pair =
        kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                         .width = 16,
                                         .height = 8,
                                         .layer_count = 3,
                                         .mip_count = 2,
                                         .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(list, pair.texture, RHI_STATE_SHADER_READ, RHI_STATE_COLOR_TARGET);
    rhi_pass_desc pass = {0};
    for (uint32_t i = 0; i < 2; i++) {
        float level = (float)i;
        pass.colors[i] = (rhi_color_target){
            .texture = kit_target(
                t, list, (rhi_texture_desc){.width = 8, .height = 4, .sample_count = SAMPLES}),
            .store = RHI_STORE_DISCARD,
            .clear = {level, level, level, level},
            .resolve = pair.texture,
            .resolve_mip = 1,
            .resolve_layer = 2 - i};
        memset(ref_texel_address(&pair.texels, 1, 2 - i, 0, 0, 0), i ? 0xff : 0, 8 * 4 * 4);
    }
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_end_pass(list);
    kit_run(t, list);
    kit_check_mirror(t, &pair, RHI_STATE_COLOR_TARGET);
}

/* Only that alpha 0 covers nothing and alpha 1 everything is laid down. */
static void alpha_to_coverage(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){0}))
        return;
    canvas_use(&c, "flat", &(rhi_graphics_pipeline_desc){.raster.alpha_to_coverage = true});
    canvas_paint(&c, (rhi_rect){2, 2, 20, 10}, GREEN, 0.5);
    canvas_rect(&c, c.whole, RGBA(1, 0, 0, 0), 0.5);
    canvas_check(&c);
}

/* The standard pattern has samples 0 and 2 on the left, and 0 and 1 at the top. */
static void fetch_samples(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){.width = 1, .height = 1}))
        return;
    canvas_use(&c, "flat", NULL);
    canvas_draw_constants(c.list, &(rect_constants){{-1, -1, 0, 1}, {1, 0, 0, 1}, {0.5f, 0.5f}});
    canvas_draw_constants(c.list, &(rect_constants){{-1, 0, 0, 1}, {0, 1, 0, 1}, {0.5f, 0.5f}});
    canvas_draw_constants(c.list, &(rect_constants){{0, 0, 1, 1}, {0, 0, 1, 1}, {0.5f, 0.5f}});
    rhi_cmd_end_pass(c.list);
    rhi_cmd_texture_barrier(c.list, c.color, RHI_STATE_COLOR_TARGET, RHI_STATE_SHADER_READ);
    kit_run(t, c.list);
    const probe probes[SAMPLES] = {{.at[2] = 0}, {.at[2] = 1}, {.at[2] = 2}, {.at[2] = 3}};
    image actual =
        kit_probe(t, "probe_sample", (rhi_binding){.texture = c.color}, probes, SAMPLES, 1);
    image expected = {SAMPLES, 1, (rgba[]){GREEN, BLUE, RED, BLACK}};
    kit_check_image(t, &actual, &expected, kit_within(1e-4));
}

static const kit_case cases[] = {
    {.name = "resolve-at-every-count", every_count},
    {.name = "resolve-srgb-linearly", resolve_format, RHI_FORMAT_RGBA8_SRGB},
    {.name = "resolve-floats", resolve_format, RHI_FORMAT_RGBA16_FLOAT},
    {.name = "resolve-ignores-the-scissor", resolve_ignores_scissor},
    {.name = "resolve-two-discarded-targets-into-layers", resolve_into_layers},
    {.name = "depth-for-each-sample", depth_for_each_sample},
    {.name = "samples-are-kept-between-passes", samples_are_kept},
    {.name = "alpha-to-coverage", alpha_to_coverage},
    {.name = "fetch-samples-in-the-standard-pattern", fetch_samples},
};

KIT_STAGE(multisample, "multisampled targets and resolving them", cases);
