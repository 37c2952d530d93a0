#include "grid.h"

/* ---- Clears ---- */

static bool is_integer(rhi_format format) {
    rhi_numeric numeric = rhi_format_describe(format)->numeric;
    return numeric == RHI_NUMERIC_UINT || numeric == RHI_NUMERIC_SINT;
}

static double clamp(double value, double least, double most) {
    return isnan(value) ? 0 : value < least ? least : value > most ? most : value;
}

/* What a target of an integer or normalised format holds after a clear to `value`. */
static double cleared(rhi_format format, double value) {
    const rhi_format_info *info = rhi_format_describe(format);
    double values = ldexp(1, (int)(8 * info->block_bytes / info->channels));
    switch (info->numeric) {
    case RHI_NUMERIC_UINT: return clamp(trunc(value), 0, values - 1);
    case RHI_NUMERIC_SINT: return clamp(trunc(value), -values / 2, values / 2 - 1);
    case RHI_NUMERIC_SNORM: return clamp(value, -1, 1);
    default: return clamp(value, 0, 1);
    }
}

static void clear_out_of_range(kit *t) {
    static const float colors[][4] = {
        {(float)UINT32_MAX, (float)INT32_MIN, (float)INT32_MAX, 3},
        {(float)INT32_MAX, 4294967040.0f, -2147483520.0f, 2147483520.0f},
        {-1, (float)UINT32_MAX, 16777218, 1e30f},
        {INFINITY, -INFINITY, NAN, -1e30f},
        {NAN, 256, -129, 65536},
        {32768, -32769, 255, 128},
        {2.75f, -2.75f, 65535, -128},
    };
    for (rhi_format format = RHI_FORMAT_NONE + 1; format < RHI_FORMAT_COUNT; format++) {
        const rhi_format_info *info = rhi_format_describe(format);
        if (rhi_format_has_depth(format) || info->numeric == RHI_NUMERIC_FLOAT ||
            is_integer(format) != t->variant ||
            !(rhi_device_get_format_support(t->device, format).caps & RHI_FORMAT_CAP_TARGET))
            continue;
        for (uint32_t i = 0; i < COUNT_OF(colors); i++) {
            const float *color = colors[i];
            kit_step(t, "%s, colour %u", info->name, i);
            canvas c = canvas_begin(
                t,
                (canvas_desc){4, 3, format, .clear = RGBA(color[0], color[1], color[2], color[3])});
            image_fill(&c.expected, c.whole,
                       RGBA(cleared(format, color[0]), cleared(format, color[1]),
                            cleared(format, color[2]), cleared(format, color[3])));
            canvas_check(&c);
        }
    }
}

/* A backend may draw such a clear, which must leave the other targets, mips and layers alone. */
static void clear_among_others(kit *t) {
    const uint32_t mip = 1, layer = 2;
    const rhi_texture_usage usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED;
    mirror array = kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                                    .format = RHI_FORMAT_RG32_UINT,
                                                    .width = 10,
                                                    .height = 6,
                                                    .layer_count = 3,
                                                    .mip_count = 2,
                                                    .usage = usage});
    mirror kept = kit_mirror(t, (rhi_texture_desc){.width = 5, .height = 3, .usage = usage});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_texture signs = kit_target(
        t, list, (rhi_texture_desc){.format = RHI_FORMAT_R32_SINT, .width = 5, .height = 3});
    rhi_cmd_texture_barrier(list, array.texture, RHI_STATE_SHADER_READ, RHI_STATE_COLOR_TARGET);
    rhi_cmd_texture_barrier(list, kept.texture, RHI_STATE_SHADER_READ, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors = {{kept.texture, .load = RHI_LOAD_KEEP},
                                                         {array.texture, mip, layer,
                                                          .clear = {7, (float)UINT32_MAX}},
                                                         {signs, .clear = {(float)INT32_MAX}}}});
    rhi_cmd_end_pass(list);
    kit_run(t, list);

    uint32_t texels[5 * 3][2];
    for (uint32_t i = 0; i < COUNT_OF(texels); i++)
        memcpy(texels[i], (uint32_t[]){7, UINT32_MAX}, sizeof texels[i]);
    memcpy(array.texels.bytes + ref_texture_size(&array.texels) - sizeof texels, texels,
           sizeof texels);
    kit_check_mirror(t, &array, RHI_STATE_COLOR_TARGET);
    kit_check_mirror(t, &kept, RHI_STATE_COLOR_TARGET);
    image expected = kit_image(t, 5, 3, RGBA(INT32_MAX, 0, 0, 1));
    kit_check_texture(t, (rhi_texture_region){.texture = signs}, RHI_STATE_COLOR_TARGET, &expected);
}

static void draw_after_clear(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.format = RHI_FORMAT_RGBA32_UINT,
                                             .clear = RGBA(UINT32_MAX, 0, 5, UINT32_MAX)});
    canvas_use(&c, "far_ids", NULL);
    rhi_cmd_push_constants(c.list, 0, (uint32_t[]){3, 0, 9}, 3 * sizeof(uint32_t));
    rhi_cmd_draw(c.list, 3, 1, 3, 4);
    *image_at(&c.expected, 9, 4) = RGBA(3, 4, 3, 4);
    canvas_check(&c);
}

/* ---- High vertex and instance numbers ---- */

enum {
    FAR = 6000000,
    FAR_VERTICES = 6,
    FAR_INSTANCES = 2,

    WITH_IDS = 1 << 0,
    WITH_TAGS = 1 << 1,
    INDIRECTLY = 1 << 2,
};

/* Its element N is N, from `first` on for as many as a draw reads. */
static rhi_buffer far_tags(kit *t, uint32_t first) {
    uint32_t tags[FAR_VERTICES];
    for (uint32_t i = 0; i < FAR_VERTICES; i++)
        tags[i] = first + i;
    uint64_t offset = first * sizeof *tags;
    rhi_buffer buffer =
        kit_buffer(t, (rhi_buffer_desc){.size = offset + sizeof tags, .usage = RHI_BUFFER_VERTEX});
    OK(rhi_buffer_upload(t->device, buffer, offset, RHI_BYTES(tags)));
    return buffer;
}

static canvas begin_far(kit *t, uint32_t ways) {
    canvas c = canvas_begin(t, (canvas_desc){.format = RHI_FORMAT_RGBA32_UINT});
    if (!(ways & WITH_TAGS)) {
        canvas_use(&c, "far_ids", NULL);
        return c;
    }
    canvas_use(&c, ways & WITH_IDS ? "far_both" : "far_tags",
               &(rhi_graphics_pipeline_desc){
                   .attributes = {{RHI_FORMAT_R32_UINT, 0, 0}, {RHI_FORMAT_R32_UINT, 0, 1}},
                   .vertex_buffers[1].per_instance = true});
    rhi_buffer tags = far_tags(t, FAR);
    rhi_cmd_set_vertex_buffer(c.list, 0, tags, 0);
    rhi_cmd_set_vertex_buffer(c.list, 1, tags, 0);
    return c;
}

/* For the next draw, which starts at this vertex and instance. */
static void expect_far(canvas *c, uint32_t column, uint32_t vertex, uint32_t instance) {
    rhi_cmd_push_constants(c->list, 0, (uint32_t[]){vertex, instance, column}, 3 * sizeof vertex);
    for (uint32_t x = 0; x < FAR_VERTICES / 3; x++) {
        for (uint32_t y = 0; y < FAR_INSTANCES; y++)
            *image_at(&c->expected, column + x, y) =
                RGBA(vertex + 3 * x, instance + y, vertex + 3 * x, instance + y);
    }
}

static void set_indices_from(canvas *c, uint32_t first, rhi_index_type type) {
    uint32_t wide[FAR_VERTICES];
    uint16_t narrow[FAR_VERTICES];
    for (uint32_t i = 0; i < FAR_VERTICES; i++)
        narrow[i] = (uint16_t)(wide[i] = first + i);
    rhi_bytes bytes = type == RHI_INDEX_UINT16 ? RHI_BYTES(narrow) : RHI_BYTES(wide);
    rhi_cmd_set_index_buffer(c->list, kit_device_buffer(c->t, bytes.data, bytes.size), 0, type);
}

/* Reaches `vertex` as a first vertex, a base, an index, and an index that a base lowers. */
static void draw_far(kit *t, uint32_t ways, uint32_t vertex, uint32_t instance) {
    canvas c = begin_far(t, ways);
    expect_far(&c, 0, vertex, instance);
    const rhi_draw_args plain = {FAR_VERTICES, FAR_INSTANCES, vertex, instance};
    if (ways & INDIRECTLY)
        rhi_cmd_draw_indirect(
            c.list,
            &(rhi_indirect_desc){kit_device_buffer(t, &plain, sizeof plain), .draw_count = 1});
    else
        rhi_cmd_draw(c.list, FAR_VERTICES, FAR_INSTANCES, vertex, instance);

    const int32_t bases[] = {(int32_t)(vertex < INT32_MAX ? vertex - 60000 : INT32_MAX), 0, -FAR};
    for (uint32_t i = 0; i < COUNT_OF(bases); i++) {
        uint32_t index = vertex - (uint32_t)bases[i];
        set_indices_from(&c, index, index < UINT16_MAX ? RHI_INDEX_UINT16 : RHI_INDEX_UINT32);
        expect_far(&c, 3 + 3 * i, vertex, instance);
        const rhi_draw_indexed_args args = {FAR_VERTICES, FAR_INSTANCES, 0, bases[i], instance};
        if (ways & INDIRECTLY)
            rhi_cmd_draw_indexed_indirect(
                c.list,
                &(rhi_indirect_desc){kit_device_buffer(t, &args, sizeof args), .draw_count = 1});
        else
            rhi_cmd_draw_indexed(c.list, FAR_VERTICES, FAR_INSTANCES, 0, bases[i], instance);
    }
    canvas_check(&c);
}

static void millions(kit *t) {
    draw_far(t, t->variant, FAR, FAR);
}

static void billions(kit *t) {
    draw_far(t, t->variant, 2000000001, 2100000000);
    kit_step(t, "past 31 bits");
    draw_far(t, t->variant, 4000000001u, 4200000000u);
}

/* A first batch takes millions of records, and draws nothing. */
static void batch_after_millions(kit *t) {
    const size_t skipped = FAR * sizeof(uint32_t);
    rhi_batch_space space = {.buffer =
                                 kit_buffer(t, (rhi_buffer_desc){.size = skipped + 256,
                                                                 .usage = RHI_BUFFER_INDIRECT,
                                                                 .memory = RHI_MEMORY_UPLOAD})};
    const void *records = kit_allocate(t, skipped);
    canvas c = begin_far(t, WITH_IDS);
    set_indices_from(&c, 0, RHI_INDEX_UINT16);
    expect_far(&c, 0, FAR, FAR);
    rhi_cmd_draw_batch(
        c.list, &space,
        &(rhi_batch_desc){
            &(rhi_batch_draw){.instance_count = FAR}, 1, sizeof(uint32_t), {records, skipped}});
    rhi_cmd_draw_batch(c.list, &space,
                       &(rhi_batch_desc){&(rhi_batch_draw){FAR_VERTICES, FAR_INSTANCES, 0, FAR},
                                         1,
                                         sizeof(uint32_t),
                                         {records, FAR_INSTANCES * sizeof(uint32_t)}});
    canvas_check(&c);
}

/* ---- Offsets into an index buffer ---- */

/* Each offset serves an indirect draw, a direct one and a batch. The buffer's zeros draw nothing.
 */
static void index_offsets(kit *t) {
    static const uint32_t first_indices[] = {1, 70001, 128, 0x30000, 333};
    const rhi_index_type type = t->variant;
    const uint32_t size = type == RHI_INDEX_UINT16 ? 2 : 4, total = 0x30000 + GRID_VERTICES;
    grid *g = grid_begin(t, true, NULL);
    uint8_t *bytes = kit_allocate(t, total * size);
    for (uint32_t i = 0; i < COUNT_OF(first_indices); i++) {
        for (uint32_t n = 0; n < GRID_VERTICES; n++) {
            uint16_t narrow = (uint16_t)g->indices[n];
            memcpy(bytes + (first_indices[i] + n) * size,
                   size == 2 ? (void *)&narrow : (void *)&g->indices[n], size);
        }
    }
    const rhi_buffer buffers[] = {kit_device_buffer(t, bytes, total * size),
                                  kit_upload_buffer(t, bytes, total * size)};
    rhi_batch_space space = {.buffer = kit_upload_buffer(t, NULL, 256)};
    rhi_list *list = g->canvas.list;
    for (uint32_t i = 0; i < COUNT_OF(first_indices); i++) {
        rhi_cmd_set_index_buffer(list, buffers[i % 2], first_indices[i] * size, type);
        const rhi_draw_indexed_args args[] = {{6, 2, 18 * i, 0, 10}, {3, 1, 18 * i + 6, 0, 13}};
        rhi_cmd_draw_indexed_indirect(
            list, &(rhi_indirect_desc){kit_device_buffer(t, args, sizeof args), .draw_count = 2});
        grid_expect_indexed(g, args[0]);
        grid_expect_indexed(g, args[1]);
        grid_draw_indexed(g, (rhi_draw_indexed_args){3, 1, 18 * i + 9, 0, 15});
        rhi_cmd_draw_batch(
            list, &space,
            &(rhi_batch_desc){&(rhi_batch_draw){6, 1, 18 * i + 12, 0}, 1, sizeof i, RHI_BYTES(i)});
        grid_expect_indexed(g, (rhi_draw_indexed_args){6, 1, 18 * i + 12, 0, i});
    }
    canvas_check(&g->canvas);
}

static const kit_case cases[] = {
    {.name = "clear-integers", clear_out_of_range, true},
    {.name = "clear-normalised", clear_out_of_range, false},
    {.name = "clear-integers-among-other-targets", clear_among_others},
    {.name = "draw-after-an-integer-clear", draw_after_clear},
    {.name = "millions-from-buffers", millions, WITH_TAGS},
    {.name = "millions-from-buffers-indirect", millions, WITH_TAGS | INDIRECTLY},
    {.name = "millions-both-ways", millions, WITH_TAGS | WITH_IDS},
    {.name = "millions-both-ways-indirect", millions, WITH_TAGS | WITH_IDS | INDIRECTLY},
    {.name = "millions-without-buffers", millions, WITH_IDS},
    {.name = "millions-in-a-batch", batch_after_millions},
    {.name = "billions", billions, WITH_IDS},
    {.name = "billions-indirect", billions, WITH_IDS | INDIRECTLY},
    {.name = "index-offsets-16", index_offsets, RHI_INDEX_UINT16},
    {.name = "index-offsets-32", index_offsets, RHI_INDEX_UINT32},
};

KIT_STAGE(extreme, "values at the ends of their ranges", cases);
