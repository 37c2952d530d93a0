/* Every format that a backend claims, through shaders that name none. */
#include "kit/kit.h"

enum {
    TEXELS = 16,
    SCALARS = 3,
};

typedef enum texel_use {
    FETCH_BUFFER,
    LOAD_BUFFER,
    STORE_BUFFER,
    LOAD_TEXTURE,
    STORE_TEXTURE,
} texel_use;

static const struct {
    const char *program;
    rhi_format_caps caps;
} uses[] = {
    [FETCH_BUFFER] = {"fetch_any_buffer", RHI_FORMAT_CAP_READONLY_TEXEL_BUFFER},
    [LOAD_BUFFER] = {"load_any_buffer", RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER},
    [STORE_BUFFER] = {"store_any_buffer", RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER},
    [LOAD_TEXTURE] = {"load_any_texture", RHI_FORMAT_CAP_STORAGE | RHI_FORMAT_CAP_SAMPLED},
    [STORE_TEXTURE] = {"store_any_texture", RHI_FORMAT_CAP_STORAGE | RHI_FORMAT_CAP_SAMPLED},
};

static ref_texture random_row(kit *t, rhi_format format) {
    ref_texture row =
        ref_texture_shape(&(rhi_texture_desc){.format = format, .width = TEXELS, .height = 1});
    row.bytes = kit_noise(t, ref_texture_size(&row));
    ref_make_ordinary(format, row.bytes, ref_texture_size(&row));
    return row;
}

/* A resource with these texels, in the state that the case's program needs. */
static rhi_binding bind_row(kit *t, rhi_list *list, const ref_texture *row) {
    size_t size = ref_texture_size(row);
    if (t->variant >= LOAD_TEXTURE) {
        rhi_texture texture =
            kit_texture(t, (rhi_texture_desc){.format = row->format,
                                              .width = TEXELS,
                                              .height = 1,
                                              .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE,
                                              .data = {row->bytes, size}});
        rhi_cmd_texture_barrier(list, texture, RHI_STATE_SHADER_READ, RHI_STATE_SHADER_WRITE);
        return (rhi_binding){.texture = texture};
    }
    uint8_t *bytes = kit_noise(t, RHI_BINDING_ALIGNMENT + size);
    memcpy(bytes + RHI_BINDING_ALIGNMENT, row->bytes, size);
    rhi_buffer buffer = kit_device_buffer(t, bytes, RHI_BINDING_ALIGNMENT + size);
    if (t->variant != FETCH_BUFFER)
        rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    return (rhi_binding){.buffer = buffer, .offset = RHI_BINDING_ALIGNMENT, .format = row->format};
}

static void check_format(kit *t, rhi_format format) {
    static const rhi_format fillers[SCALARS] = {RHI_FORMAT_R32_FLOAT, RHI_FORMAT_R32_SINT,
                                                RHI_FORMAT_R32_UINT};
    bool stores = t->variant == STORE_BUFFER || t->variant == STORE_TEXTURE;
    rhi_numeric numeric = rhi_format_describe(format)->numeric;
    uint32_t scalar = numeric == RHI_NUMERIC_UINT   ? RHI_SCALAR_UINT
                      : numeric == RHI_NUMERIC_SINT ? RHI_SCALAR_SINT
                                                    : RHI_SCALAR_FLOAT;
    ref_texture row = random_row(t, format), wide = random_row(t, ref_widest_format(format));
    ref_texture moved = stores ? random_row(t, format) : row;
    image expected = kit_decode(t, &moved, 0, 0);
    for (uint32_t i = 0; stores && i < TEXELS; i++)
        ref_encode_widest(format, expected.pixels[i], wide.bytes + 16 * i);

    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_buffer values = kit_device_buffer(t, wide.bytes, 16 * TEXELS);
    kit_job job = {uses[t->variant].program, {{.buffer = values}}, .push = RHI_BYTES(scalar)};
    for (uint32_t kind = RHI_SCALAR_FLOAT; kind <= RHI_SCALAR_UINT; kind++) {
        ref_texture filler = random_row(t, fillers[kind - RHI_SCALAR_FLOAT]);
        job.bindings[kind] = bind_row(t, list, kind == scalar ? &row : &filler);
    }
    rhi_binding used = job.bindings[scalar];
    rhi_cmd_buffer_barrier(list, values, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    kit_record_job(t, list, &job);
    rhi_cmd_buffer_barrier(list, values, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    if (t->variant == STORE_BUFFER)
        rhi_cmd_buffer_barrier(list, used.buffer, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    kit_run(t, list);

    if (t->variant == STORE_TEXTURE) {
        kit_check_texture(t, (rhi_texture_region){.texture = used.texture}, RHI_STATE_SHADER_WRITE,
                          &expected);
        return;
    }
    ref_texture *result = stores ? &row : &wide;
    OK(rhi_buffer_read(t->device, stores ? used.buffer : values, stores ? used.offset : 0,
                       result->bytes, ref_texture_size(result)));
    image actual = kit_decode(t, result, 0, 0);
    kit_check_image(t, &actual, &expected, kit_within_steps(format, stores ? 1 : 0.25));
}

static void every_format(kit *t) {
    if (!kit_needs_code(t, uses[t->variant].program))
        return;
    for (rhi_format format = RHI_FORMAT_NONE + 1; format < RHI_FORMAT_COUNT; format++) {
        rhi_format_caps caps = rhi_device_get_format_support(t->device, format).caps;
        kit_step(t, "%s", rhi_format_describe(format)->name);
        if ((caps & uses[t->variant].caps) == uses[t->variant].caps &&
            format == rhi_format_without_srgb(format))
            check_format(t, format);
    }
}

static void promised_formats(kit *t) {
    const rhi_format_caps both =
        RHI_FORMAT_CAP_READONLY_TEXEL_BUFFER | RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER;
    static const rhi_format promised[] = {
        RHI_FORMAT_R32_UINT,    RHI_FORMAT_R32_SINT,    RHI_FORMAT_R32_FLOAT,
        RHI_FORMAT_RGBA8_UNORM, RHI_FORMAT_RGBA8_UINT,  RHI_FORMAT_RGBA8_SINT,
        RHI_FORMAT_RGBA16_UINT, RHI_FORMAT_RGBA16_SINT, RHI_FORMAT_RGBA16_FLOAT,
        RHI_FORMAT_RGBA32_UINT, RHI_FORMAT_RGBA32_SINT, RHI_FORMAT_RGBA32_FLOAT};
    for (uint32_t i = 0; i < COUNT_OF(promised); i++) {
        kit_step(t, "%s", rhi_format_describe(promised[i])->name);
        CHECK_EQUAL(rhi_device_get_format_support(t->device, promised[i]).caps & both, both);
    }
}

enum {
    BUFFERS = RHI_FEATURE_TEXEL_BUFFERS
};

static const kit_case cases[] = {
    {.name = "promised-formats-of-buffers", promised_formats, 0, BUFFERS},
    {.name = "every-format-is-fetched-from-buffers", every_format, FETCH_BUFFER, BUFFERS},
    {.name = "formatless-stores-to-textures",
     every_format,
     STORE_TEXTURE,
     RHI_FEATURE_FORMATLESS_STORES},
    {.name = "formatless-loads-from-textures",
     every_format,
     LOAD_TEXTURE,
     RHI_FEATURE_FORMATLESS_LOADS},
    {.name = "formatless-stores-to-buffers",
     every_format,
     STORE_BUFFER,
     BUFFERS | RHI_FEATURE_FORMATLESS_STORES},
    {.name = "formatless-loads-from-buffers",
     every_format,
     LOAD_BUFFER,
     BUFFERS | RHI_FEATURE_FORMATLESS_LOADS},
};

KIT_STAGE(texel, "the formats of texel buffers and of formatless storage", cases);
