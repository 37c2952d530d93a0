/* Each case tries every use that the backend claims for one format. Storage has its own stage. */
#include "kit/canvas.h"

enum {
    WIDTH = 8,
    HEIGHT = 4
};

static void use_program(canvas *c, char program[32], const char *family, rhi_format format,
                        const rhi_graphics_pipeline_desc *desc) {
    snprintf(program, 32, "%s_%s", family, kit_scalar_name(format));
    canvas_use(c, program, desc);
}

static ref_texture random_texels(kit *t, rhi_format format, uint32_t height) {
    ref_texture texels =
        ref_texture_shape(&(rhi_texture_desc){.format = format, .width = WIDTH, .height = height});
    texels.bytes = kit_noise(t, ref_texture_size(&texels));
    ref_make_ordinary(format, texels.bytes, ref_texture_size(&texels));
    return texels;
}

/* Reading converts exactly, but for the rounding of a float and of the sRGB curve. */
static tolerance reading_error(rhi_format format) {
    return ref_is_float(format) ? kit_within(0) : kit_within_steps(format, 0.5);
}

static void check_fetched(kit *t, rhi_format format) {
    kit_step(t, "fetching from it");
    mirror pair =
        kit_mirror(t, (rhi_texture_desc){.format = format, .width = WIDTH, .height = HEIGHT});
    image actual = kit_fetch(t, pair.texture, 0, 0), expected = kit_decode(t, &pair.texels, 0, 0);
    for (uint32_t i = 0; rhi_format_has_depth(format) && i < WIDTH * HEIGHT; i++)
        expected.pixels[i] = RGBA(expected.pixels[i].v[0], NAN, NAN, NAN);
    kit_check_image(t, &actual, &expected, reading_error(format));
}

/* At the corner of four texels, a filter gives the mean of what fetching them does. */
static void check_filtered(kit *t, rhi_format format) {
    kit_step(t, "filtering it");
    mirror pair =
        kit_mirror(t, (rhi_texture_desc){.format = format, .width = WIDTH, .height = HEIGHT});
    image texels = kit_fetch(t, pair.texture, 0, 0);
    image expected = kit_image(t, WIDTH - 1, HEIGHT - 1, BLACK);
    probe probes[WIDTH * HEIGHT];
    double largest = 1;
    for (uint32_t i = 0; i < WIDTH * HEIGHT * 4; i++)
        largest = fmax(largest, fabs(texels.pixels[i / 4].v[i % 4]));
    for (uint32_t i = 0; i < expected.width * expected.height; i++) {
        uint32_t x = i % expected.width, y = i / expected.width;
        const rgba *above = image_at(&texels, x, y), *below = above + WIDTH;
        probes[i] = (probe){.at = {(float)(x + 1) / WIDTH, (float)(y + 1) / HEIGHT}};
        expected.pixels[i] =
            rgba_mix(rgba_mix(above[0], above[1], 0.5), rgba_mix(below[0], below[1], 0.5), 0.5);
    }
    rhi_binding binding = {.texture = pair.texture,
                           .sampler = kit_sampler(t, (rhi_sampler_desc){0})};
    image actual = kit_probe(t, "probe_2d", binding, probes, expected.width, expected.height);

    /* Each axis may round to the format's precision, and need not beat 8 bits. */
    tolerance steps = kit_within(0), allowed = kit_within(0);
    if (rhi_format_describe(format)->block_edge == 1)
        steps = kit_within_steps(format, 2);
    for (int i = 0; i < 4; i++)
        allowed.absolute[i] = largest * fmax(fmax(steps.absolute[i], steps.relative), 4.0 / 255);
    kit_check_image(t, &actual, &expected, allowed);
}

static void check_blended(kit *t, rhi_format format) {
    kit_step(t, "blending into it");
    const rhi_color_state state = {
        .color = {RHI_FACTOR_SOURCE_ALPHA, RHI_FACTOR_SOURCE_ALPHA, RHI_BLEND_ADD},
        .alpha = {RHI_FACTOR_ONE, RHI_FACTOR_ONE, RHI_BLEND_MAX}};
    const rgba ground = RGBA(0.25, 1, 0, 1), color = RGBA(1, 0.25, 0.75, 0.5);
    canvas c = canvas_begin(t, (canvas_desc){2, 2, format, .clear = ground});
    canvas_use(&c, "flat", &(rhi_graphics_pipeline_desc){.colors = {state}});
    canvas_rect(&c, c.whole, color, 0.5);
    image_fill(&c.expected, c.whole,
               ref_keep_channels(format, ref_blend(&state, color, ground, BLACK)));
    canvas_check_within(&c, kit_within_steps(format, ref_is_float(format) ? 4 : 2));
}

/* White covers pixel 0, and the leftmost sample of pixel 1: up to 8 samples, the standard patterns
 * have one in each column of the pixel. Above that, only whole pixels are compared. */
static void check_multisampled(kit *t, rhi_format format, uint32_t count) {
    kit_step(t, "drawing into %u samples of it", count);
    const rgba white = ref_keep_channels(format, WHITE), black = ref_keep_channels(format, BLACK);
    canvas c = canvas_begin(t, (canvas_desc){4, 1, format, .sample_count = count, .clear = black});
    uint8_t values[4][16];
    for (uint32_t i = 0; i < 4; i++)
        ref_encode_widest(format, white, values[i]);
    char program[32];
    use_program(&c, program, "texels", format, NULL);
    canvas_bind(&c, program,
                &(rhi_bind_group_desc){
                    .bindings = {{.buffer = kit_device_buffer(t, values, sizeof values)}}});
    canvas_draw_constants(c.list,
                          &(rect_constants){.box = {-1, -1, 0.5f / (float)count - 0.5f, 1}});
    rhi_cmd_end_pass(c.list);
    bool is_sampled = rhi_texture_get_desc(t->device, c.color)->usage & RHI_TEXTURE_SAMPLED;
    if (is_sampled)
        rhi_cmd_texture_barrier(c.list, c.color, RHI_STATE_COLOR_TARGET, RHI_STATE_SHADER_READ);
    kit_run(t, c.list);

    c.expected.pixels[0] = white;
    c.expected.pixels[1] = count <= 8 ? rgba_mix(black, white, 1.0 / count) : OPEN;
    if (c.resolved.id) {
        image actual =
            kit_read_image(t, (rhi_texture_region){.texture = c.resolved}, RHI_STATE_COLOR_TARGET);
        kit_check_image(t, &actual, &c.expected, kit_within_steps(format, 1));
    }
    for (uint32_t x = 0; is_sampled && x < (count <= 8 ? 2 : 1); x++) {
        kit_step(t, "fetching %u samples of it, of pixel %u", count, x);
        image samples = kit_fetch_samples(t, c.color, x, 0);
        double covered = 0;
        for (uint32_t i = 0; i < count; i++)
            covered += samples.pixels[i].v[0];
        CHECK_RANGE(covered, (x ? 1 : count) - 0.01, (x ? 1 : count) + 0.01);
    }
}

static void check_drawn(kit *t, rhi_format format) {
    kit_step(t, "drawing into it");
    ref_texture texels = random_texels(t, format, HEIGHT);
    canvas c = canvas_begin(t, (canvas_desc){WIDTH, HEIGHT, .format = format});
    c.expected = kit_decode(t, &texels, 0, 0);
    uint8_t values[WIDTH * HEIGHT][16];
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        ref_encode_widest(format, c.expected.pixels[i], values[i]);
    char program[32];
    use_program(&c, program, "texels", format, NULL);
    canvas_bind(&c, program,
                &(rhi_bind_group_desc){
                    .bindings = {{.buffer = kit_device_buffer(t, values, sizeof values)}}});
    canvas_rect(&c, c.whole, RGBA(WIDTH, 0, 0, 0), 0.5);
    canvas_check(&c);
}

static void check_attribute(kit *t, rhi_format format) {
    kit_step(t, "reading it as a vertex attribute");
    ref_texture texels = random_texels(t, format, 1);
    uint32_t size = rhi_format_describe(format)->block_bytes, offset = size < 4 ? size : 4;
    uint8_t(*vertices)[24] = kit_noise(t, WIDTH * sizeof *vertices);
    for (uint32_t i = 0; i < WIDTH; i++)
        memcpy(vertices[i] + offset, texels.bytes + i * size, size);
    canvas c = canvas_begin(t, (canvas_desc){WIDTH, 1, .format = ref_widest_format(format)});
    c.expected = kit_decode(t, &texels, 0, 0);
    char program[32];
    use_program(&c, program, "attribute", format,
                &(rhi_graphics_pipeline_desc){.attributes = {{format, .offset = offset}},
                                              .vertex_buffers = {{sizeof *vertices, true}}});
    rhi_cmd_set_vertex_buffer(c.list, 0, kit_device_buffer(t, vertices, WIDTH * sizeof *vertices),
                              0);
    rect_constants first = canvas_rect_constants(c.whole, (rhi_rect){0, 0, 1, 1}, BLACK, 0.5);
    rhi_cmd_push_constants(c.list, 0, &first, sizeof first);
    rhi_cmd_draw(c.list, 6, WIDTH, 0, 0);
    canvas_check_within(&c, reading_error(format));
}

static void uncompressed(kit *t) {
    rhi_format format = (rhi_format)t->variant;
    rhi_format_support support = rhi_device_get_format_support(t->device, format);
    bool is_color_target = support.caps & RHI_FORMAT_CAP_TARGET && !rhi_format_has_depth(format);
    if (!(support.caps & (RHI_FORMAT_CAP_SAMPLED | RHI_FORMAT_CAP_VERTEX)) && !is_color_target)
        kit_skip(t, "the backend reports neither textures nor attributes of this format");
    if (support.caps & RHI_FORMAT_CAP_SAMPLED)
        check_fetched(t, format);
    if (is_color_target)
        check_drawn(t, format);
    if (is_color_target && support.caps & RHI_FORMAT_CAP_BLEND)
        check_blended(t, format);
    for (uint32_t count = 2; is_color_target && count <= 64; count *= 2)
        if (support.sample_counts & count)
            check_multisampled(t, format, count);
    if (support.caps & RHI_FORMAT_CAP_VERTEX)
        check_attribute(t, format);
}

/* BC6H and BC7 decode exactly. Direct3D lets the others stray by one step and 3% of the distance
 * between the endpoints, which random blocks take to the limit. */
static tolerance block_error(rhi_format format) {
    const rhi_format_info *info = rhi_format_describe(format);
    tolerance allowed =
        kit_within((info->numeric == RHI_NUMERIC_SNORM ? 2 : 1) * (1.0 / 255 + 0.03));
    if (info->numeric == RHI_NUMERIC_FLOAT)
        allowed = kit_within(6.2e-5); /* Denormal halves may be flushed. */
    else if (rhi_format_without_srgb(format) == RHI_FORMAT_BC7_UNORM)
        allowed = kit_within(0.5 / 255);
    allowed.srgb = info->numeric == RHI_NUMERIC_SRGB;
    return allowed;
}

/* Of the last layer. */
static void check_blocks(kit *t, rhi_format format, uint32_t width, uint32_t height, uint32_t mips,
                         uint32_t layers) {
    mirror pair =
        kit_mirror(t, (rhi_texture_desc){.type = layers > 1 ? RHI_TEXTURE_2D_ARRAY : RHI_TEXTURE_2D,
                                         .format = format,
                                         .width = width,
                                         .height = height,
                                         .layer_count = layers,
                                         .mip_count = mips});
    for (uint32_t mip = 0; mip < pair.texels.mip_count; mip++) {
        kit_step(t, "mip %u of %ux%u", mip, width, height);
        image actual = kit_fetch(t, pair.texture, mip, layers - 1);
        image expected = kit_decode(t, &pair.texels, mip, layers - 1);
        kit_check_image(t, &actual, &expected, block_error(format));
    }
}

static void compressed(kit *t) {
    rhi_format format = (rhi_format)t->variant;
    if (!kit_needs_format(t, format, RHI_FORMAT_CAP_SAMPLED, 1))
        return;
    check_blocks(t, format, 128, 128, 1, 1);
    check_blocks(t, format, 20, 12, RHI_ALL_MIPS, 1);
    check_blocks(t, format, 4, 4, RHI_ALL_MIPS, 3);
}

static void by_kind(kit *t) {
    if (rhi_format_describe((rhi_format)t->variant)->block_edge > 1)
        compressed(t);
    else
        uncompressed(t);
    if (rhi_device_get_format_support(t->device, (rhi_format)t->variant).caps &
        RHI_FORMAT_CAP_FILTER)
        check_filtered(t, (rhi_format)t->variant);
}

/* Stencil formats can be neither copied nor filled; the depth and stencil stages have them. */
#define CASE(format) {.name = #format, by_kind, RHI_FORMAT_##format},
#define CASE_UNORM CASE
#define CASE_SNORM CASE
#define CASE_SRGB CASE
#define CASE_UINT CASE
#define CASE_SINT CASE
#define CASE_FLOAT CASE
#define CASE_DEPTH CASE
#define CASE_DEPTH_STENCIL(format)
#define FORMAT_CASE(name, bytes, edge, channels, numeric) CASE_##numeric(name)

static const kit_case cases[] = {RHI_FORMATS(FORMAT_CASE)};

KIT_STAGE(format, "every format does all that the backend claims for it", cases);
