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

/* What is drawn first keeps the second draw out of its samples: by depth, and then by stencil. */
static void check_depth_samples(kit *t, rhi_format format, uint32_t count) {
    kit_step(t, "%u samples of %s", count, rhi_format_describe(format)->name);
    for (int by_stencil = 0; by_stencil <= rhi_format_has_stencil(format); by_stencil++) {
        canvas c = canvas_begin(t, (canvas_desc){.depth_format = format,
                                                 .sample_count = count,
                                                 .clear = BLACK,
                                                 .clear_depth = 1});
        rhi_graphics_pipeline_desc desc = {.depth = {RHI_COMPARE_LESS, .write = true}};
        if (by_stencil)
            desc = (rhi_graphics_pipeline_desc){
                .stencil.front = {RHI_COMPARE_EQUAL, .pass = RHI_STENCIL_INVERT}};
        canvas_use(&c, "flat", &desc);
        draw_to_mid_pixel(&c, RED, 0.25f);
        canvas_paint(&c, c.whole, GREEN, 0.5);
        expect_to_mid_pixel(&c, RED, GREEN);
        if (count > 8) /* There is no pattern that all backends share. */
            image_fill(&c.expected, (rhi_rect){1, 2, 12, 10}, OPEN);
        *image_at(&c.expected, 6, 6) = RED;
        canvas_check(&c);
        if (by_stencil || !(rhi_texture_get_desc(t->device, c.depth)->usage & RHI_TEXTURE_SAMPLED))
            continue;
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_texture_barrier(list, c.depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_SHADER_READ);
        kit_run(t, list);
        image samples = kit_fetch_samples(t, c.depth, count > 8 ? 6 : 12, 6);
        double mean_depth = 0, expected = count > 8 ? 0.25 : 0.375;
        for (uint32_t i = 0; i < count; i++)
            mean_depth += samples.pixels[i].v[0] / count;
        CHECK_RANGE(mean_depth, expected - 1e-4, expected + 1e-4);
    }
}

static void depth_for_each_sample(kit *t) {
    uint32_t color_counts = rhi_device_get_format_support(t->device, RGBA8).sample_counts;
    for (rhi_format format = RHI_FORMAT_NONE + 1; format < RHI_FORMAT_COUNT; format++) {
        uint32_t counts = rhi_device_get_format_support(t->device, format).sample_counts;
        for (uint32_t count = 2; rhi_format_has_depth(format) && count <= 64; count *= 2)
            if (counts & color_counts & count)
                check_depth_samples(t, format, count);
    }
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

/* One target is resolved into a first texture, then into none, then into a second. Beside it is a
 * target that is never resolved. */
static void resolve_belongs_to_its_pass(kit *t) {
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_texture_desc desc = {.width = 8, .height = 4};
    rhi_texture resolved[3] = {kit_target(t, list, desc), {0}, kit_target(t, list, desc)};
    desc.sample_count = SAMPLES;
    rhi_texture samples[2] = {kit_target(t, list, desc), kit_target(t, list, desc)};
    for (uint32_t i = 0; i < 3; i++) {
        rhi_pass_desc pass = {
            .colors = {{samples[0], .clear = {1, 1, 1, 1}}, {samples[1], .resolve = resolved[i]}}};
        pass.colors[1].clear[i] = 1;
        for (uint32_t j = 0; j < 2; j++)
            rhi_cmd_texture_barrier(list, samples[j], RHI_STATE_COLOR_TARGET,
                                    RHI_STATE_COLOR_TARGET);
        rhi_cmd_begin_pass(list, &pass);
        rhi_cmd_end_pass(list);
    }
    kit_run(t, list);
    for (uint32_t i = 0; i < 3; i += 2) {
        image expected = kit_image(t, 8, 4, RGBA(i == 0, 0, i == 2, 0));
        kit_check_texture(t, (rhi_texture_region){.texture = resolved[i]}, RHI_STATE_COLOR_TARGET,
                          &expected);
    }
}

/* Only that alpha 0 covers nothing and alpha 1 everything is laid down. */
/* The usual way to resolve by itself: a pass that keeps the samples and draws nothing. */
static void resolve_without_draws(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){0}))
        return;
    canvas_use(&c, "flat", NULL);
    draw_to_mid_pixel(&c, GREEN, 0.5f);
    expect_to_mid_pixel(&c, GREEN, BLACK);
    rhi_cmd_end_pass(c.list);
    c.resolved =
        kit_target(t, c.list, (rhi_texture_desc){.width = CANVAS_WIDTH, .height = CANVAS_HEIGHT});
    canvas_resume(&c, false);
    canvas_check(&c);
}

/* As foliage does in a depth pass: what alpha leaves uncovered hides nothing. */
static void coverage_without_color(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){.depth_format = RHI_FORMAT_D32_FLOAT}))
        return;
    rhi_depth_state nearer = {RHI_COMPARE_GREATER, .write = true};
    canvas_use(&c, "flat",
               &(rhi_graphics_pipeline_desc){.raster.alpha_to_coverage = true,
                                             .colors[0].preserve = RHI_CHANNEL_ALL,
                                             .depth = nearer});
    canvas_rect(&c, c.whole, RGBA(1, 0, 0, 0), 0.75);
    canvas_rect(&c, (rhi_rect){2, 2, 20, 10}, RED, 0.75);
    canvas_use(&c, "flat", &(rhi_graphics_pipeline_desc){.depth = nearer});
    canvas_paint(&c, c.whole, GREEN, 0.5);
    image_fill(&c.expected, (rhi_rect){2, 2, 20, 10}, BLACK);
    canvas_check(&c);
}

static void alpha_to_coverage(kit *t) {
    canvas c;
    if (!begin(t, &c, (canvas_desc){0}))
        return;
    rhi_pipeline plain = canvas_use(&c, "flat", NULL);
    canvas_use(&c, "flat", &(rhi_graphics_pipeline_desc){.raster.alpha_to_coverage = true});
    canvas_paint(&c, (rhi_rect){2, 2, 20, 10}, GREEN, 0.5);
    canvas_rect(&c, c.whole, RGBA(1, 0, 0, 0), 0.5);
    rhi_cmd_set_pipeline(c.list, plain);
    canvas_paint(&c, (rhi_rect){9, 9, 9, 9}, RGBA(0, 0, 1, 0), 0.5);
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
    image actual = kit_fetch_samples(t, c.color, 0, 0);
    image expected = {SAMPLES, 1, (rgba[]){GREEN, BLUE, RED, BLACK}};
    kit_check_image(t, &actual, &expected, kit_within(1e-4));
}

static const kit_case cases[] = {
    {.name = "resolve-at-every-count", every_count},
    {.name = "resolve-srgb-linearly", resolve_format, RHI_FORMAT_RGBA8_SRGB},
    {.name = "resolve-floats", resolve_format, RHI_FORMAT_RGBA16_FLOAT},
    {.name = "resolve-ignores-the-scissor", resolve_ignores_scissor},
    {.name = "resolve-two-discarded-targets-into-layers", resolve_into_layers},
    {.name = "resolve-belongs-to-its-pass-and-target", resolve_belongs_to_its_pass},
    {.name = "resolve-in-a-pass-without-draws", resolve_without_draws},
    {.name = "depth-and-stencil-at-every-count", depth_for_each_sample},
    {.name = "samples-are-kept-between-passes", samples_are_kept},
    {.name = "alpha-to-coverage", alpha_to_coverage},
    {.name = "coverage-limits-depth-writes", coverage_without_color},
    {.name = "fetch-samples-in-the-standard-pattern", fetch_samples},
};

KIT_STAGE(multisample, "multisampled targets and resolving them", cases);
