#include "kit/canvas.h"

/* Stores random texels through a view of `range`; the rest of the texture must not change. */
static void check_store(kit *t, const char *program, rhi_texture_desc desc,
                        rhi_texture_range range) {
    desc.usage = RHI_TEXTURE_STORAGE | RHI_TEXTURE_SAMPLED;
    mirror pair = kit_mirror(t, desc);
    ref_texture *texels = &pair.texels;
    rhi_format format = rhi_format_without_srgb(texels->format);
    uint32_t size[2] = {rhi_mip_extent(desc.width, range.first_mip),
                        rhi_mip_extent(desc.height, range.first_mip)};
    bool is_3d = desc.type == RHI_TEXTURE_3D;
    uint32_t slices = is_3d ? rhi_mip_extent(desc.depth, range.first_mip) : range.layer_count;

    uint32_t count = size[0] * size[1] * slices, bytes = rhi_format_describe(format)->block_bytes;
    uint8_t *values = kit_allocate(t, count * 16);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slice = i / (size[0] * size[1]);
        uint8_t *texel =
            ref_texel_address(texels, range.first_mip, is_3d ? 0 : range.first_layer + slice,
                              i % size[0], i / size[0] % size[1], is_3d ? slice : 0);
        memcpy(texel, kit_noise(t, bytes), bytes);
        ref_make_ordinary(format, texel, bytes);
        ref_encode_widest(format, ref_decode(format, texel), values + 16 * i);
    }
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(list, pair.texture, RHI_STATE_SHADER_READ, RHI_STATE_SHADER_WRITE);
    kit_record_job(t, list,
                   &(kit_job){program,
                              {{.buffer = kit_device_buffer(t, values, count * 16)},
                               {.texture = pair.texture, .range = range}},
                              RHI_BYTES(size),
                              size[0],
                              size[1],
                              slices});
    kit_run(t, list);
    for (uint32_t i = 0; i < texels->mip_count * texels->layer_count; i++) {
        rhi_texture_region level = {pair.texture, i % texels->mip_count,
                                    .layer = i / texels->mip_count};
        kit_step(t, "mip %u, layer %u", level.mip, level.layer);
        image expected = kit_decode(t, texels, level.mip, level.layer);
        kit_check_texture(t, level, RHI_STATE_SHADER_WRITE, &expected);
    }
}

static void store_format(kit *t) {
    rhi_format format = (rhi_format)t->variant, bound = rhi_format_without_srgb(format);
    if (!kit_needs_format(t, format, RHI_FORMAT_CAP_STORAGE | RHI_FORMAT_CAP_SAMPLED, 1))
        return;
    char program[48];
    snprintf(program, sizeof program, "store_%s", rhi_format_describe(bound)->name);
    check_store(t, program, (rhi_texture_desc){.format = format, .width = 9, .height = 5},
                (rhi_texture_range){.layer_count = 1});
}

static const rhi_texture_desc layered = {
    .type = RHI_TEXTURE_2D_ARRAY, .width = 10, .height = 6, .layer_count = 4, .mip_count = 2};

static void one_mip_of_one_layer(kit *t) {
    check_store(t, "store_RGBA8_UNORM", layered, (rhi_texture_range){1, 1, 2, 1});
}

static void layer_range(kit *t) {
    check_store(t, "store_array", layered, (rhi_texture_range){0, 1, 1, 2});
}

static void cube_as_array(kit *t) {
    check_store(t, "store_array",
                (rhi_texture_desc){.type = RHI_TEXTURE_CUBE, .width = 4, .height = 4},
                (rhi_texture_range){.layer_count = 6});
}

static void volume_mip(kit *t) {
    check_store(t, "store_3d",
                (rhi_texture_desc){
                    .type = RHI_TEXTURE_3D, .width = 8, .height = 6, .depth = 6, .mip_count = 2},
                (rhi_texture_range){.first_mip = 1});
}

static void most_images(kit *t) {
    mirror pairs[RHI_MAX_STORAGE_TEXTURES];
    kit_job job = {.program = "most_images"};
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++) {
        pairs[i] =
            kit_mirror(t, (rhi_texture_desc){.format = RHI_FORMAT_R32_UINT,
                                             .width = 8,
                                             .height = 4,
                                             .usage = RHI_TEXTURE_STORAGE | RHI_TEXTURE_SAMPLED});
        job.bindings[i].texture = pairs[i].texture;
        rhi_cmd_texture_barrier(list, pairs[i].texture, RHI_STATE_SHADER_READ,
                                RHI_STATE_SHADER_WRITE);
        uint32_t *words = (uint32_t *)pairs[i].texels.bytes;
        for (uint32_t j = 0; j < 32; j++)
            words[i == 7 ? j % 8 : j] += i + 1;
    }
    kit_record_job(t, list, &job);
    kit_run(t, list);
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++)
        kit_check_mirror(t, &pairs[i], RHI_STATE_SHADER_WRITE);
}

/* The scissor keeps to one triangle, since pixels on a shared edge may be shaded twice. */
static void from_fragments(kit *t) {
    const rhi_rect area = {3, 2, 7, 5};
    uint32_t rows[CANVAS_HEIGHT] = {0};
    rhi_buffer counts = kit_device_buffer(t, rows, sizeof rows);
    mirror marks =
        kit_mirror(t, (rhi_texture_desc){.width = CANVAS_WIDTH,
                                         .height = CANVAS_HEIGHT,
                                         .usage = RHI_TEXTURE_STORAGE | RHI_TEXTURE_SAMPLED});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_buffer_barrier(list, counts, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_texture_barrier(list, marks.texture, RHI_STATE_SHADER_READ, RHI_STATE_SHADER_WRITE);
    canvas c = canvas_begin(t, (canvas_desc){.list = list});
    canvas_use(&c, "fragment_store", NULL);
    canvas_bind(
        &c, "fragment_store",
        &(rhi_bind_group_desc){.bindings = {{.buffer = counts}, {.texture = marks.texture}}});
    rhi_cmd_set_scissor(list, &area);
    canvas_rect(&c, c.whole, RED, 0.5);
    image_fill(&c.expected, area, RED);
    canvas_check(&c);

    list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_buffer_barrier(list, counts, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    kit_run(t, list);
    for (uint32_t y = area.y; y < area.y + area.height; y++)
        rows[y] = area.width;
    kit_check_buffer(t, counts, rows, sizeof rows);
    image expected = kit_decode(t, &marks.texels, 0, 0);
    image_fill(&expected, area, BLUE);
    kit_check_texture(t, (rhi_texture_region){.texture = marks.texture}, RHI_STATE_SHADER_WRITE,
                      &expected);
}

#define STORE(format) \
    { .name = #format, store_format, RHI_FORMAT_##format }

static const kit_case cases[] = {
    STORE(RGBA8_UNORM),
    STORE(RGBA8_SRGB),
    STORE(RGBA8_SNORM),
    STORE(RGBA8_UINT),
    STORE(RGBA16_FLOAT),
    STORE(RGBA16_SINT),
    STORE(R32_FLOAT),
    STORE(R32_UINT),
    STORE(RGBA32_FLOAT),
    {.name = "one-mip-of-one-layer", one_mip_of_one_layer},
    {.name = "range-of-layers", layer_range},
    {.name = "cube-as-an-array", cube_as_array},
    {.name = "mip-of-a-volume", volume_mip},
    {.name = "eight-images-load-store-and-atomics", most_images},
    {.name = "written-by-fragments", from_fragments},
};

KIT_STAGE(storage, "shaders write textures", cases);
