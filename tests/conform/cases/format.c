/* Each case tries every use that the backend claims for one format. */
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
    rhi_format_caps caps = rhi_device_get_format_support(t->device, format).caps;
    if (!(caps & (RHI_FORMAT_CAP_SAMPLED | RHI_FORMAT_CAP_VERTEX)))
        kit_skip(t, "the backend reports neither textures nor attributes of this format");
    if (caps & RHI_FORMAT_CAP_SAMPLED)
        check_fetched(t, format);
    if ((caps & RHI_FORMAT_CAP_TARGET) && !rhi_format_has_depth(format))
        check_drawn(t, format);
    if (caps & RHI_FORMAT_CAP_VERTEX)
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

static void check_blocks(kit *t, rhi_format format, uint32_t width, uint32_t height,
                         uint32_t mips) {
    mirror pair = kit_mirror(
        t,
        (rhi_texture_desc){.format = format, .width = width, .height = height, .mip_count = mips});
    for (uint32_t mip = 0; mip < pair.texels.mip_count; mip++) {
        kit_step(t, "mip %u of %ux%u", mip, width, height);
        image actual = kit_fetch(t, pair.texture, mip, 0);
        image expected = kit_decode(t, &pair.texels, mip, 0);
        kit_check_image(t, &actual, &expected, block_error(format));
    }
}

static void compressed(kit *t) {
    rhi_format format = (rhi_format)t->variant;
    if (!kit_needs_format(t, format, RHI_FORMAT_CAP_SAMPLED, 1))
        return;
    check_blocks(t, format, 128, 128, 1);
    check_blocks(t, format, 20, 12, RHI_ALL_MIPS);
    check_blocks(t, format, 4, 4, RHI_ALL_MIPS);
}

static void by_kind(kit *t) {
    if (rhi_format_describe((rhi_format)t->variant)->block_edge > 1)
        compressed(t);
    else
        uncompressed(t);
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

KIT_STAGE(format, "every format fetched, drawn into and read as an attribute", cases);
