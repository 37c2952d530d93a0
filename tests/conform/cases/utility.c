#include "kit/canvas.h"

/* ---- Fills ---- */

typedef struct fill {
    uint32_t first, count, word; /* in words */
} fill;

/* Short and long runs, of which some repeat a word, with a word or more left alone between them.
 * The second list is likely to be the first again. */
static void fills(kit *t) {
    static const fill runs[] = {{1, 1, 0x01020304}, {3, 70, 0x01020304},       {80, 9, 0x01020304},
                                {90, 0, 5},         {100, 150001, 0xfedcba98}, {150200, 40000, 0},
                                {190201, 40000, 7}, {230202, 3, UINT32_MAX}};
    const size_t size = sizeof(uint32_t) * 230206;
    for (uint32_t round = 0; round < 2; round++) {
        uint32_t *expected = kit_noise(t, size);
        rhi_buffer buffer = kit_device_buffer(t, expected, size),
                   readback = kit_readback_buffer(t, 12);
        rhi_list *list = kit_list(t, (rhi_queue)t->variant);
        rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
        for (const fill *run = runs; run < runs + COUNT_OF(runs); run++) {
            rhi_cmd_fill_buffer(list, buffer, sizeof(uint32_t) * run->first,
                                sizeof(uint32_t) * run->count, run->word ^ round);
            for (uint32_t i = 0; i < run->count; i++)
                expected[run->first + i] = run->word ^ round;
        }
        rhi_cmd_fill_buffer(list, readback, 4, 4, 9);
        rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COPY_DEST, RHI_STATE_COMMON);
        kit_run(t, list);
        kit_check_buffer(t, buffer, expected, size);
        kit_check_buffer(t, readback, (const uint32_t[]){0, 9, 0}, 12);
    }
}

/* Through a pass, where bisecting a capture can see it. */
static void fill_feeds_a_picture(kit *t) {
    enum {
        SIDE = RHI_COPY_PITCH_ALIGNMENT / 4
    };
    const uint64_t half = RHI_COPY_PITCH_ALIGNMENT * SIDE / 2;
    rhi_buffer buffer = kit_device_buffer(t, NULL, 2 * half);
    rhi_texture texture = kit_texture(t, (rhi_texture_desc){.width = SIDE, .height = SIDE});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_fill_buffer(list, buffer, half, half, 0xff0000ff);
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COPY_DEST, RHI_STATE_COPY_SOURCE);
    rhi_cmd_texture_barrier(list, texture, RHI_STATE_UNDEFINED, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer_to_texture(list, &(rhi_texture_region){.texture = texture},
                                   &(rhi_buffer_texels){.buffer = buffer});
    rhi_cmd_texture_barrier(list, texture, RHI_STATE_COPY_DEST, RHI_STATE_SHADER_READ);
    canvas c = canvas_begin(t, (canvas_desc){SIDE, SIDE, .list = list});
    canvas_use(&c, "textured", NULL);
    canvas_bind(&c, "textured",
                &(rhi_bind_group_desc){
                    .bindings = {{.texture = texture, .sampler = kit_point_sampler(t)}}});
    canvas_rect(&c, c.whole, WHITE, 0.5);
    image_fill(&c.expected, (rhi_rect){0, SIDE / 2, SIDE, SIDE / 2}, RED);
    canvas_check(&c);
}

/* ---- Blits and mips ---- */

/* What `texel` adds to `pixel` along one axis, from the definitions of the three filters. */
static double weight(rhi_filter filter, uint32_t pixel, uint32_t dest_size, uint32_t texel,
                     uint32_t source_size) {
    double scale = (double)source_size / dest_size,
           centre = (pixel + 0.5) * source_size / dest_size;
    if (filter == RHI_FILTER_NEAREST)
        return texel == (uint32_t)centre;
    if (scale <= 1)
        return fmax(0, 1 - fabs(ref_clamp(centre - 0.5, 0, source_size - 1) - texel));
    double half = fmin(scale, RHI_MAX_BLIT_FOOTPRINT) / 2;
    return fmax(0, fmin(centre + half, texel + 1) - fmax(centre - half, texel)) / (2 * half);
}

/* The regions' extents are all given. */
static void blit_on_cpu(image *dest, const image *source, const rhi_blit_desc *desc) {
    const rhi_texture_region *to = &desc->dest, *from = &desc->source;
    for (uint32_t pixel = 0; pixel < to->width * to->height; pixel++) {
        uint32_t x = pixel % to->width, y = pixel / to->width;
        rgba sum = TRANSPARENT_BLACK;
        for (uint32_t texel = 0; texel < from->width * from->height; texel++) {
            uint32_t u = texel % from->width, v = texel / from->width;
            double share = weight(desc->filter, x, to->width, u, from->width) *
                           weight(desc->filter, y, to->height, v, from->height);
            for (int i = 0; i < 4; i++)
                sum.v[i] += share * image_at(source, from->x + u, from->y + v)->v[i];
        }
        *image_at(dest, to->x + (desc->flip_x ? to->width - 1 - x : x),
                  to->y + (desc->flip_y ? to->height - 1 - y : y)) = sum;
    }
}

static void check_blit(kit *t, rhi_format dest_format, rhi_format source_format,
                       rhi_blit_desc desc) {
    rhi_texture_desc shape = {.type = RHI_TEXTURE_2D_ARRAY,
                              .format = source_format,
                              .width = 80,
                              .height = 40,
                              .layer_count = 2,
                              .mip_count = 2,
                              .usage = RHI_TEXTURE_BLIT_SOURCE};
    mirror source = kit_mirror(t, shape);
    shape.format = dest_format;
    shape.usage = RHI_TEXTURE_BLIT_DEST | RHI_TEXTURE_SAMPLED;
    mirror dest = kit_mirror(t, shape);
    desc.source.texture = source.texture;
    desc.dest.texture = dest.texture;
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(list, dest.texture, RHI_STATE_SHADER_READ, RHI_STATE_COLOR_TARGET);
    rhi_cmd_blit(list, &desc);
    kit_run(t, list);
    image texels = kit_decode(t, &source.texels, desc.source.mip, desc.source.layer);
    image expected = kit_decode(t, &dest.texels, desc.dest.mip, desc.dest.layer);
    blit_on_cpu(&expected, &texels, &desc);
    image actual = kit_read_image(
        t, (rhi_texture_region){dest.texture, desc.dest.mip, .layer = desc.dest.layer},
        RHI_STATE_COLOR_TARGET);
    kit_check_image(t, &actual, &expected,
                    dest_format == source_format && desc.dest.width == desc.source.width
                        ? kit_within(0)
                        : kit_within_steps(dest_format, 1));
}

static void blits(kit *t) {
    static const rhi_blit_desc descs[] = {
        {{.x = 3, .y = 5, .width = 31, .height = 22},
         {.x = 7, .y = 2, .width = 6, .height = 5},
         .flip_x = true},
        {{.mip = 1, .width = 40, .height = 20},
         {.layer = 1, .x = 9, .width = 66, .height = 7},
         .flip_y = true},
        {{.layer = 1, .x = 70, .y = 30, .width = 7, .height = 3},
         {.mip = 1, .y = 1, .width = 40, .height = 19},
         .flip_x = false},
        {{.x = 1, .y = 1, .width = 3, .height = 1}, {.width = 80, .height = 40}, .flip_x = false},
    };
    for (uint32_t i = 0; i < COUNT_OF(descs) && kit_needs_own_shaders(t, RHI_TEXTURE_BLIT_SOURCE);
         i++) {
        kit_step(t, "blit %u", i);
        rhi_blit_desc desc = descs[i];
        desc.filter = (rhi_filter)t->variant;
        check_blit(t, i % 2 ? RHI_FORMAT_RGBA8_SRGB : RHI_FORMAT_BGRA8_UNORM,
                   RHI_FORMAT_RGBA8_UNORM, desc);
    }
}

static void exact_blit(kit *t) {
    if (kit_needs_own_shaders(t, RHI_TEXTURE_BLIT_SOURCE))
        check_blit(t, RHI_FORMAT_RGBA32_FLOAT, RHI_FORMAT_RGBA32_FLOAT,
                   (rhi_blit_desc){{.x = 2, .width = 21, .height = 13},
                                   {.x = 50, .y = 9, .width = 21, .height = 13},
                                   .flip_y = true});
}

/* Each mip is judged by the one that the GPU made above it, so that roundings do not add up. */
static void check_mips(kit *t, const mirror *pair, rhi_texture_range made, rhi_state after) {
    const ref_texture *texels = &pair->texels;
    for (uint32_t layer = 0; layer < texels->layer_count; layer++) {
        image above = {0};
        for (uint32_t mip = 0; mip < texels->mip_count; mip++) {
            kit_step(t, "mip %u, layer %u", mip, layer);
            bool is_in_range = layer - made.first_layer < made.layer_count &&
                               mip - made.first_mip < made.mip_count;
            image actual =
                kit_read_image(t, (rhi_texture_region){pair->texture, mip, .layer = layer},
                               is_in_range ? after : RHI_STATE_SHADER_READ);
            image expected = kit_decode(t, texels, mip, layer);
            if (is_in_range && mip > made.first_mip)
                blit_on_cpu(
                    &expected, &above,
                    &(rhi_blit_desc){.dest = {.width = actual.width, .height = actual.height},
                                     .source = {.width = above.width, .height = above.height}});
            kit_check_image(t, &actual, &expected, kit_within_steps(texels->format, 1));
            above = actual;
        }
    }
}

static void mips_after_an_upload(kit *t) {
    if (!kit_needs_own_shaders(t, RHI_TEXTURE_GENERATES_MIPS))
        return;
    rhi_texture_desc desc = {.format = RHI_FORMAT_RGBA8_SRGB,
                             .width = 45,
                             .height = 14,
                             .mip_count = 6,
                             .usage = RHI_TEXTURE_GENERATES_MIPS};
    mirror pair = {kit_texture(t, desc), ref_texture_shape(&desc)};
    pair.texels.bytes = kit_noise(t, ref_texture_size(&pair.texels));
    OK(rhi_texture_upload(
        t->device, &(rhi_texture_upload_desc){
                       .region.texture = pair.texture,
                       .data = {pair.texels.bytes, sizeof(uint32_t) * desc.width * desc.height}}));
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_generate_mips(list, &(rhi_mips_desc){.texture = pair.texture});
    kit_run(t, list);
    check_mips(t, &pair, (rhi_texture_range){0, 6, 0, 1}, RHI_STATE_SHADER_READ);
}

static void mips_of_a_range(kit *t) {
    if (!kit_needs_own_shaders(t, RHI_TEXTURE_GENERATES_MIPS))
        return;
    const rhi_texture_range range = {1, 3, 2, 3};
    mirror pair = kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_CUBE,
                                                   .width = 22,
                                                   .height = 22,
                                                   .mip_count = 5,
                                                   .usage = RHI_TEXTURE_GENERATES_MIPS});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_barriers(list,
                     &(rhi_barrier){.texture = pair.texture,
                                    .range = range,
                                    .before = RHI_STATE_SHADER_READ,
                                    .after = RHI_STATE_COLOR_TARGET},
                     1);
    rhi_cmd_generate_mips(list, &(rhi_mips_desc){pair.texture, range, RHI_STATE_COLOR_TARGET,
                                                 RHI_STATE_COLOR_TARGET, RHI_STATE_COPY_SOURCE});
    kit_run(t, list);
    check_mips(t, &pair, range, RHI_STATE_COPY_SOURCE);
}

/* ---- Depth resolves ---- */

/* Both slopes of depth cross the target, so that no one sample is always the least. */
static rhi_texture draw_depth_samples(kit *t, rhi_list *list, rhi_texture_desc shape) {
    rhi_texture texture = kit_target(t, list, shape);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.depth.texture = texture});
    rhi_cmd_set_pipeline(list, kit_pipeline(t, &(rhi_graphics_pipeline_desc){
                                                   .shader = kit_shader(t, "depth_only"),
                                                   .depth_format = shape.format,
                                                   .depth = {RHI_COMPARE_GREATER, .write = true},
                                                   .sample_count = shape.sample_count}));
    canvas_draw_constants(list, &(rect_constants){.box = {-1, -1, 1, 1}, .depth = {0.1f, 0.9f}});
    canvas_draw_constants(list, &(rect_constants){.box = {-1, -1, 1, 1}, .depth = {0.9f, 0.1f}});
    rhi_cmd_end_pass(list);
    rhi_cmd_texture_barrier(list, texture, RHI_STATE_DEPTH_WRITE, RHI_STATE_SHADER_READ);
    return texture;
}

static void depth_resolves(kit *t) {
    if (!kit_needs_own_shaders(t, RHI_TEXTURE_BLIT_SOURCE))
        return;
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_texture source = draw_depth_samples(t, list,
                                            (rhi_texture_desc){.format = RHI_FORMAT_D32_FLOAT,
                                                               .width = 4,
                                                               .height = 2,
                                                               .sample_count = 4,
                                                               .usage = RHI_TEXTURE_BLIT_SOURCE});
    rhi_texture dest = kit_target(t, list,
                                  (rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                                     .format = RHI_FORMAT_D32_FLOAT,
                                                     .width = 8,
                                                     .height = 4,
                                                     .layer_count = 3,
                                                     .mip_count = 2,
                                                     .usage = RHI_TEXTURE_BLIT_DEST});
    for (rhi_depth_resolve mode = 0; mode <= RHI_RESOLVE_MAX; mode++)
        rhi_cmd_resolve_depth(list, &(rhi_depth_resolve_desc){dest, 1, mode, source, mode});
    kit_run(t, list);
    image expected[] = {kit_image(t, 4, 2, BLACK), kit_image(t, 4, 2, WHITE),
                        kit_image(t, 4, 2, BLACK)};
    for (uint32_t i = 0; i < 4 * 2; i++) {
        image samples = kit_fetch_samples(t, source, i % 4, i / 4);
        double least = 1, most = 0;
        for (uint32_t sample = 0; sample < samples.width; sample++) {
            least = fmin(least, samples.pixels[sample].v[0]);
            most = fmax(most, samples.pixels[sample].v[0]);
        }
        CHECK_RANGE(most - least, 0.05, 0.2); /* depth changes by 0.2 across a pixel */
        expected[RHI_RESOLVE_FIRST_SAMPLE].pixels[i] = RGBA(samples.pixels[0].v[0], 0, 0, 1);
        expected[RHI_RESOLVE_MIN].pixels[i] = RGBA(least, 0, 0, 1);
        expected[RHI_RESOLVE_MAX].pixels[i] = RGBA(most, 0, 0, 1);
    }
    for (rhi_depth_resolve mode = 0; mode <= RHI_RESOLVE_MAX; mode++) {
        kit_step(t, "mode %u", mode);
        image actual =
            kit_read_image(t, (rhi_texture_region){dest, 1, .layer = mode}, RHI_STATE_DEPTH_WRITE);
        kit_check_image(t, &actual, &expected[mode], kit_within(0));
    }
}

/* The resolved depth is above 0.75 only in the outer quarters, at its highest sample. */
static void resolve_keeps_stencil(kit *t) {
    if (!kit_needs_own_shaders(t, RHI_TEXTURE_BLIT_SOURCE))
        return;
    canvas c = canvas_begin(t, (canvas_desc){4, 2, .clear = BLACK});
    rhi_cmd_end_pass(c.list);
    rhi_texture_desc shape = {
        .format = kit_stencil_format(t), .width = 4, .height = 2, .usage = RHI_TEXTURE_BLIT_DEST};
    c.desc.depth_format = shape.format;
    c.depth = kit_target(t, c.list, shape);
    rhi_cmd_begin_pass(c.list, &(rhi_pass_desc){.depth = {c.depth, .clear_stencil = 9}});
    rhi_cmd_end_pass(c.list);
    shape.sample_count = 4;
    shape.usage = RHI_TEXTURE_BLIT_SOURCE;
    rhi_texture source = draw_depth_samples(t, c.list, shape);
    rhi_cmd_texture_barrier(c.list, c.depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_DEPTH_WRITE);
    rhi_cmd_resolve_depth(
        c.list, &(rhi_depth_resolve_desc){c.depth, .source = source, .mode = RHI_RESOLVE_MAX});
    rhi_cmd_texture_barrier(c.list, c.depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_DEPTH_WRITE);
    canvas_resume(&c, false);
    canvas_use(&c, "flat",
               &(rhi_graphics_pipeline_desc){.depth.compare = RHI_COMPARE_GREATER,
                                             .stencil.front.compare = RHI_COMPARE_EQUAL});
    rhi_cmd_set_stencil_reference(c.list, 9);
    canvas_rect(&c, c.whole, GREEN, 0.75);
    image_fill(&c.expected, (rhi_rect){1, 0, 2, 2}, GREEN);
    canvas_check(&c);
}

/* ---- Clears of storage ---- */

static void clears(kit *t) {
    static const struct {
        rhi_format format;
        rgba given, stored;
    } colors[] = {
        {RHI_FORMAT_RGBA8_UNORM, {{0.2, -1, 7, NAN}}, {{0.2, 0, 1, 0}}},
        {RHI_FORMAT_RGBA8_SRGB, {{0.5, 0.002, 1, 0.4}}, {{0.5, 0.002, 1, 0.4}}},
        {RHI_FORMAT_RGBA16_FLOAT, {{-2.5, 384, 0.125, 0}}, {{-2.5, 384, 0.125, 0}}},
        {RHI_FORMAT_RGBA8_SINT, {{-200, 200, -3.9, 5}}, {{-128, 127, -3, 5}}},
        {RHI_FORMAT_RGBA32_UINT, {{0xdeadbeef, 1e20, -1, 1}}, {{0xdeadbeef, UINT32_MAX, 0, 1}}},
    };
    bool is_volume = t->variant == RHI_TEXTURE_3D;
    const rhi_texture_range range = {1, 0, !is_volume, 0};
    for (uint32_t i = 0; i < COUNT_OF(colors) && kit_needs_own_shaders(t, RHI_TEXTURE_CLEARABLE);
         i++) {
        mirror pair =
            kit_mirror(t, (rhi_texture_desc){.type = (rhi_texture_type)t->variant,
                                             .format = colors[i].format,
                                             .width = 38,
                                             .height = 18,
                                             .depth = is_volume ? 6 : 1,
                                             .layer_count = is_volume ? 1 : 3,
                                             .mip_count = 3,
                                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_CLEARABLE});
        rhi_list *list = kit_list(t, is_volume ? RHI_QUEUE_COMPUTE : RHI_QUEUE_GRAPHICS);
        rhi_storage_clear_desc desc = {pair.texture, .range = range};
        memcpy(desc.color, colors[i].given.v, sizeof desc.color);
        rhi_cmd_texture_barrier(list, pair.texture, RHI_STATE_SHADER_READ, RHI_STATE_SHADER_WRITE);
        rhi_cmd_clear_storage(list, &desc);
        kit_run(t, list);
        for (uint32_t part = 0; part < 3 * pair.texels.layer_count; part++) {
            uint32_t mip = part % 3, layer = part / 3;
            kit_step(t, "%s, mip %u, layer %u", rhi_format_describe(colors[i].format)->name, mip,
                     layer);
            image expected = kit_decode(t, &pair.texels, mip, layer);
            if (mip >= range.first_mip && layer >= range.first_layer)
                image_fill(&expected, (rhi_rect){0, 0, expected.width, expected.height},
                           colors[i].stored);
            kit_check_texture(t, (rhi_texture_region){pair.texture, mip, .layer = layer},
                              RHI_STATE_SHADER_WRITE, &expected);
        }
    }
}

/* ---- The budget ---- */

/* Other programs change the driver's figures, so only their bounds are known. */
static void budget(kit *t) {
    const uint64_t size = 32 << 20;
    rhi_buffer buffer = kit_buffer(t, (rhi_buffer_desc){.size = size});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_fill_buffer(list, buffer, 0, size, 1); /* a driver may count only what was touched */
    kit_run(t, list);
    rhi_memory_budget now = rhi_device_get_memory_budget(t->device);
    CHECK_RANGE(now.used_bytes, (double)size, INFINITY);
    if (now.from_driver)
        CHECK_RANGE(now.budget_bytes, (double)size, 0x1p44);
    else
        CHECK_EQUAL(now.budget_bytes, t->info->adapter.memory_bytes);
}

static const kit_case cases[] = {
    {.name = "fills-on-the-graphics-queue", fills, RHI_QUEUE_GRAPHICS},
    {.name = "fills-on-the-compute-queue", fills, RHI_QUEUE_COMPUTE},
    {.name = "fills-on-the-copy-queue", fills, RHI_QUEUE_COPY},
    {.name = "filled-words-become-a-picture", fill_feeds_a_picture},
    {.name = "linear-blits", blits, RHI_FILTER_LINEAR},
    {.name = "nearest-blits", blits, RHI_FILTER_NEAREST},
    {.name = "unscaled-blit-is-exact", exact_blit},
    {.name = "odd-srgb-mips-after-an-upload", mips_after_an_upload},
    {.name = "mips-of-some-faces", mips_of_a_range},
    {.name = "depth-resolve-modes", depth_resolves},
    {.name = "depth-resolve-keeps-stencil", resolve_keeps_stencil},
    {.name = "clear-layers", clears, RHI_TEXTURE_2D_ARRAY, RHI_FEATURE_FORMATLESS_STORES},
    {.name = "clear-volumes", clears, RHI_TEXTURE_3D, RHI_FEATURE_FORMATLESS_STORES},
    {.name = "budget-counts-a-buffer", budget},
};

KIT_STAGE(utility, "fills, blits, mips, depth resolves, clears of storage and the budget", cases);
