/* Objects that differ in one field, all alive at once. A cache whose key leaves that field out
 * gives the wrong one, and so does a backend that applies only what it thinks has changed. */
#include "kit/canvas.h"

/* ---- Pipelines ------------------------------------------------------------------------------ */

enum {
    COLUMNS = 8, /* for each face */
    ROWS = 128,
    REFERENCE = 0x5a
};

/* clang-format off */
#define PIPELINE_CHANGES(X) \
    X(raster.cull = RHI_CULL_BACK) X(raster.cull = RHI_CULL_FRONT) \
    X(raster.clockwise_front = true) \
    X(depth.compare = RHI_COMPARE_GREATER) X(depth.write = false) X(depth.bias = 1 << 21) \
    X(depth.bias_slope = 0) X(depth.bias_clamp = 0.002f) X(depth = (rhi_depth_state){0}) \
    X(stencil.front.compare = RHI_COMPARE_EQUAL) \
    X(stencil.front.fail = RHI_STENCIL_DECREMENT_CLAMP) \
    X(stencil.front.depth_fail = RHI_STENCIL_KEEP) \
    X(stencil.front.pass = RHI_STENCIL_ZERO) \
    X(stencil.back.compare = RHI_COMPARE_NOT_EQUAL) \
    X(stencil.back.fail = RHI_STENCIL_REPLACE) \
    X(stencil.back.depth_fail = RHI_STENCIL_INCREMENT_WRAP) \
    X(stencil.back.pass = RHI_STENCIL_KEEP) \
    X(stencil.read_mask = 0x0f) X(stencil.write_mask = 0x0e) X(stencil = (rhi_stencil_state){0}) \
    X(colors[0].color.source = RHI_FACTOR_DEST_COLOR) X(colors[0].color.dest = RHI_FACTOR_ZERO) \
    X(colors[0].color.op = RHI_BLEND_SUBTRACT) \
    X(colors[0].alpha.source = RHI_FACTOR_ONE) X(colors[0].alpha.dest = RHI_FACTOR_ONE) \
    X(colors[0].alpha.op = RHI_BLEND_SUBTRACT) \
    X(colors[0].preserve = RHI_CHANNEL_B) X(colors[0] = (rhi_color_state){0})
/* clang-format on */

static const rhi_graphics_pipeline_desc base_pipeline = {
    .depth = {RHI_COMPARE_LESS, .write = true, .bias_slope = 2, .bias_clamp = 0.03f},
    .stencil = {{RHI_COMPARE_LESS_EQUAL, RHI_STENCIL_INCREMENT_WRAP, RHI_STENCIL_INVERT,
                 RHI_STENCIL_REPLACE},
                {RHI_COMPARE_GREATER_EQUAL, RHI_STENCIL_DECREMENT_WRAP, RHI_STENCIL_ZERO,
                 RHI_STENCIL_INCREMENT_CLAMP},
                0xff,
                0xff},
    .colors = {
        {.color = {RHI_FACTOR_SOURCE_ALPHA, RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA, RHI_BLEND_ADD},
         .alpha = {RHI_FACTOR_SOURCE_ALPHA, RHI_FACTOR_SOURCE_ALPHA, RHI_BLEND_ADD}}}};

typedef struct pixel {
    rgba color;
    double depth;
    uint8_t stencil;
} pixel;

static pixel background(uint32_t x) {
    static const uint8_t stencils[] = {0x1c, REFERENCE, 0xa6, 0x5b};
    return (pixel){RGBA(0.2, 0.6, 0.4, 0.2), x % 2 ? 0.75 : 0.25, stencils[x / 2 % 4]};
}

/* The left half of a row is drawn counter-clockwise and the right half clockwise. In each, depth
 * rises from 0.5 by 1/256 a pixel. Any constant bias here is large enough to reach the clamp. */
static pixel draw_pixel(const rhi_graphics_pipeline_desc *desc, uint32_t x, rgba color) {
    pixel p = background(x);
    bool is_front = (x < COLUMNS) != desc->raster.clockwise_front;
    if (desc->raster.cull == (is_front ? RHI_CULL_FRONT : RHI_CULL_BACK))
        return p;
    double bias = fmin(desc->depth.bias + desc->depth.bias_slope / 256.0, desc->depth.bias_clamp);
    double depth = 0.5 + (x % COLUMNS + 0.5) / 256 + bias;
    rhi_stencil_face face = is_front ? desc->stencil.front : desc->stencil.back;
    uint8_t read = desc->stencil.read_mask, write = desc->stencil.write_mask;
    bool passes_stencil = ref_compare(face.compare, REFERENCE & read, p.stencil & read);
    bool passes_depth = ref_compare(desc->depth.compare, depth, p.depth);
    rhi_stencil_op op = !passes_stencil ? face.fail : passes_depth ? face.pass : face.depth_fail;
    p.stencil = (uint8_t)((p.stencil & ~write) | (ref_stencil(op, p.stencil, REFERENCE) & write));
    if (passes_stencil && passes_depth) {
        p.color = ref_blend(&desc->colors[0], color, p.color, BLACK);
        p.depth = desc->depth.write ? depth : p.depth;
    }
    return p;
}

static void draw_row(canvas *c, uint32_t row, const rhi_graphics_pipeline_desc *desc,
                     pixel expected[2 * COLUMNS]) {
    const rgba color = RGBA(0.8, 0.8, 0.6, 0.6);
    for (uint32_t half = 0; half < 2; half++) {
        rect_constants constants = canvas_rect_constants(
            c->whole, (rhi_rect){half * COLUMNS, row, COLUMNS, 1}, color, 0.5);
        constants.depth[1] += COLUMNS / 256.0f;
        float bottom = constants.box[1];
        constants.box[1] = half ? constants.box[3] : bottom;
        constants.box[3] = half ? bottom : constants.box[3];
        canvas_draw_constants(c->list, &constants);
    }
    for (uint32_t x = 0; x < 2 * COLUMNS; x++)
        expected[x] = draw_pixel(desc, x, color);
}

static void draw_background(canvas *c) {
    canvas_use(c, "flat",
               &(rhi_graphics_pipeline_desc){
                   .depth = {RHI_COMPARE_ALWAYS, .write = true},
                   .stencil.front = {RHI_COMPARE_ALWAYS, .pass = RHI_STENCIL_REPLACE}});
    for (uint32_t x = 0; x < 2 * COLUMNS; x++) {
        rhi_cmd_set_stencil_reference(c->list, background(x).stencil);
        canvas_rect(c, (rhi_rect){x, 0, 1, ROWS}, background(x).color, background(x).depth);
    }
    rhi_cmd_set_stencil_reference(c->list, REFERENCE);
}

/* Stencil cannot be read, so each value that is expected anywhere is painted where it is found. */
static image read_stencil(canvas *c, const pixel *expected, uint32_t count) {
    bool is_painted[256] = {false};
    c->list = kit_list(c->t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(c->list, c->depth, RHI_STATE_DEPTH_WRITE,
                            RHI_STATE_DEPTH_READ | RHI_STATE_SHADER_READ);
    canvas_resume(c, true);
    canvas_use(c, "flat",
               &(rhi_graphics_pipeline_desc){.stencil.front.compare = RHI_COMPARE_EQUAL});
    for (const pixel *p = expected; p < expected + count; p++) {
        rhi_cmd_set_stencil_reference(c->list, p->stencil);
        if (!is_painted[p->stencil])
            canvas_rect(c, c->whole, RGBA(p->stencil / 255.0, 0, 0, 1), 0.5);
        is_painted[p->stencil] = true;
    }
    canvas_finish(c);
    return kit_read_image(c->t, (rhi_texture_region){.texture = c->color}, RHI_STATE_COLOR_TARGET);
}

static void check_row(kit *t, const image *actual, uint32_t row, rgba expected[2 * COLUMNS],
                      double within) {
    kit_check_image(t, &(image){2 * COLUMNS, 1, image_at(actual, 0, row)},
                    &(image){2 * COLUMNS, 1, expected}, kit_within(within));
}

/* Even rows are drawn with the base pipeline, and odd ones each with one change to it. */
static void check_pipelines(kit *t) {
#define CHANGE_TEXT(change) #change,
    static const char *const changes[] = {PIPELINE_CHANGES(CHANGE_TEXT)};
    const uint32_t rows = 2 * COUNT_OF(changes) + 1;
    pixel(*expected)[2 * COLUMNS] = kit_allocate(t, rows * sizeof *expected);
    rhi_graphics_pipeline_desc *descs = kit_allocate(t, COUNT_OF(changes) * sizeof *descs);
    rhi_graphics_pipeline_desc *next = descs;
#define APPLY_CHANGE(change) *next = base_pipeline, next->change, next++;
    PIPELINE_CHANGES(APPLY_CHANGE)

    canvas c =
        canvas_begin(t, (canvas_desc){2 * COLUMNS, ROWS, .depth_format = kit_stencil_format(t)});
    draw_background(&c);
    rhi_pipeline base = canvas_use(&c, "flat", &base_pipeline);
    for (uint32_t row = 0; row < rows; row++) {
        if (row % 2)
            canvas_use(&c, "flat", &descs[row / 2]);
        else
            rhi_cmd_set_pipeline(c.list, base);
        draw_row(&c, row, row % 2 ? &descs[row / 2] : &base_pipeline, expected[row]);
    }
    canvas_finish(&c);
    image colors =
        kit_read_image(t, (rhi_texture_region){.texture = c.color}, RHI_STATE_COLOR_TARGET);
    image stencils = read_stencil(&c, expected[0], rows * 2 * COLUMNS);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(list, c.depth, RHI_STATE_DEPTH_READ | RHI_STATE_SHADER_READ,
                            RHI_STATE_SHADER_READ);
    kit_run(t, list);
    image depths = kit_fetch(t, c.depth, 0, 0);

    for (uint32_t row = 0; row < rows; row++) {
        rgba color[2 * COLUMNS], depth[2 * COLUMNS], stencil[2 * COLUMNS];
        for (uint32_t x = 0; x < 2 * COLUMNS; x++) {
            color[x] = expected[row][x].color;
            depth[x] = RGBA(expected[row][x].depth, NAN, NAN, NAN);
            stencil[x] = RGBA(expected[row][x].stencil / 255.0, 0, 0, 1);
        }
        const char *which = row % 2 ? "the pipeline with" : "the base pipeline, next to one with";
        const char *change = changes[row ? (row - 1) / 2 : 0];
        kit_step(t, "colour from %s %s", which, change);
        check_row(t, &colors, row, color, 2.0 / 255);
        kit_step(t, "depth from %s %s", which, change);
        check_row(t, &depths, row, depth, 1e-3);
        kit_step(t, "stencil, as red, from %s %s", which, change);
        check_row(t, &stencils, row, stencil, 0.5 / 255);
    }
}

static void pipelines_from_a_cache(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.depth_format = kit_stencil_format(t)});
    canvas_use(&c, "flat", &base_pipeline);
    canvas_finish(&c);
    size_t size = 0;
    OK(rhi_pipeline_cache_save(t->device, NULL, &size));
    void *bytes = kit_allocate(t, size);
    OK(rhi_pipeline_cache_save(t->device, bytes, &size));
    rhi_device_desc desc = kit_device_desc(t);
    desc.pipeline_cache = (rhi_bytes){bytes, size};
    kit_replace_device(t, &desc);
    check_pipelines(t);
}

/* The buffers are set once, and each row of points is drawn with another layout of them. */
static void vertex_layouts(kit *t) {
    static const struct {
        rhi_vertex_attribute attribute;
        rhi_vertex_buffer_layout buffer;
    } layouts[] = {
        {{RHI_FORMAT_R32_UINT, 0, 0}, {8, false}},  {{RHI_FORMAT_RG16_UINT, 0, 0}, {8, false}},
        {{RHI_FORMAT_R32_UINT, 4, 0}, {8, false}},  {{RHI_FORMAT_R32_UINT, 0, 1}, {8, false}},
        {{RHI_FORMAT_R32_UINT, 0, 0}, {12, false}}, {{RHI_FORMAT_R32_UINT, 0, 0}, {8, true}}};
    canvas c = canvas_begin(t, (canvas_desc){32, 16, .format = RHI_FORMAT_RGBA32_UINT});
    uint8_t *bytes[2];
    for (uint32_t slot = 0; slot < 2; slot++)
        rhi_cmd_set_vertex_buffer(c.list, slot,
                                  kit_device_buffer(t, bytes[slot] = kit_noise(t, 384), 384), 0);
    for (uint32_t row = 0; row < 2 * COUNT_OF(layouts) - 1; row++) {
        uint32_t number = row % 2 ? row / 2 + 1 : 0;
        rhi_vertex_attribute attribute = layouts[number].attribute;
        rhi_vertex_buffer_layout buffer = layouts[number].buffer;
        rhi_graphics_pipeline_desc desc = {.attributes = {attribute},
                                           .topology = RHI_TOPOLOGY_POINTS};
        desc.vertex_buffers[attribute.buffer] = buffer;
        canvas_use(&c, "role_attribute", &desc);
        rhi_cmd_set_viewport(c.list, &(rhi_viewport){0, (float)row, 32, 4});
        rhi_cmd_push_constants(c.list, 0, ((uint32_t[2]){0, 0}), 8);
        rhi_cmd_draw(c.list, 32, 1, 0, 0);
        for (uint32_t x = 0; x < 32; x++)
            *image_at(&c.expected, x, row) =
                ref_decode(attribute.format, bytes[attribute.buffer] + attribute.offset +
                                                 (buffer.per_instance ? 0 : x * buffer.stride));
    }
    canvas_check(&c);
}

static void target_formats(kit *t) {
    const canvas_desc descs[] = {{.format = RHI_FORMAT_RGBA8_UNORM},
                                 {.format = RHI_FORMAT_RGBA8_SRGB},
                                 {.format = RHI_FORMAT_BGRA8_UNORM},
                                 {.format = RHI_FORMAT_RGBA16_FLOAT},
                                 {.sample_count = 4},
                                 {.depth_format = RHI_FORMAT_D16_UNORM},
                                 {.depth_format = RHI_FORMAT_D32_FLOAT},
                                 {.depth_format = kit_stencil_format(t)}};
    for (uint32_t i = 0; i < COUNT_OF(descs); i++) {
        kit_step(t, "targets %u", i);
        canvas c = canvas_begin(t, descs[i]);
        canvas_use(&c, "flat", NULL);
        canvas_paint(&c, (rhi_rect){3, 2, 9, 7}, RGBA(0.75, 0.5, 0.25, 1), 0.5);
        canvas_check(&c);
    }
}

/* ---- Passes --------------------------------------------------------------------------------- */

/* Each pass differs from the first in one target, or in one target's mip or layer. */
static void passes(kit *t) {
    enum {
        PLACES = 4,
        PASSES = 3 * (PLACES - 1) + 1
    };
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_texture_region places[3][PLACES]; /* of two colour targets and depth */
    double latest[3][PLACES];
    for (uint32_t kind = 0; kind < 3; kind++) {
        rhi_texture_desc desc = {.type = RHI_TEXTURE_2D_ARRAY,
                                 .format = kind == 2 ? RHI_FORMAT_D32_FLOAT : RHI_FORMAT_R32_FLOAT,
                                 .width = 8,
                                 .height = 8,
                                 .layer_count = 2};
        rhi_texture first = kit_target(t, list, desc);
        places[kind][0] = (rhi_texture_region){.texture = first};
        places[kind][1] = (rhi_texture_region){first, .layer = 1};
        places[kind][2] = (rhi_texture_region){.texture = kit_target(t, list, desc)};
        desc.width = desc.height = 16, desc.mip_count = 2;
        places[kind][3] = (rhi_texture_region){kit_target(t, list, desc), .mip = 1};
    }
    rhi_pipeline pipeline = kit_pipeline(
        t, &(rhi_graphics_pipeline_desc){
               .shader = kit_shader(t, "targets"),
               .colors = {{.format = RHI_FORMAT_R32_FLOAT}, {.format = RHI_FORMAT_R32_FLOAT}},
               .depth_format = RHI_FORMAT_D32_FLOAT,
               .depth = {RHI_COMPARE_ALWAYS, .write = true}});
    for (uint32_t i = 0; i < PASSES; i++) {
        float value = (float)(i + 1) / 16;
        rhi_texture_region at[3];
        for (uint32_t kind = 0; kind < 3; kind++) {
            uint32_t place = i && (i - 1) % 3 == kind ? (i + 2) / 3 : 0;
            rhi_state state = kind == 2 ? RHI_STATE_DEPTH_WRITE : RHI_STATE_COLOR_TARGET;
            at[kind] = places[kind][place];
            latest[kind][place] = kind == 2 ? value : (kind + 1) / 8.0 * value;
            rhi_cmd_texture_barrier(list, at[kind].texture, state, state);
        }
        rhi_cmd_begin_pass(
            list, &(rhi_pass_desc){.colors = {{at[0].texture, at[0].mip, .layer = at[0].layer},
                                              {at[1].texture, at[1].mip, .layer = at[1].layer}},
                                   .depth = {at[2].texture, at[2].mip, .layer = at[2].layer}});
        rhi_cmd_set_pipeline(list, pipeline);
        canvas_draw_constants(list, &(rect_constants){{-1, -1, 1, 1}, {value}, {value, value}});
        rhi_cmd_end_pass(list);
    }
    kit_run(t, list);
    for (uint32_t i = 0; i < 3 * PLACES; i++) {
        uint32_t kind = i / PLACES;
        kit_step(t, "place %u of %s", i % PLACES,
                 kind == 2 ? "depth"
                 : kind    ? "colour 1"
                           : "colour 0");
        image expected = kit_image(t, 8, 8, RGBA(latest[kind][i % PLACES], 0, 0, 1));
        image actual = kit_read_image(t, places[kind][i % PLACES],
                                      kind == 2 ? RHI_STATE_DEPTH_WRITE : RHI_STATE_COLOR_TARGET);
        kit_check_image(t, &actual, &expected, kit_within(1e-6));
    }
}

/* ---- Views and bind groups ------------------------------------------------------------------ */

static void views(kit *t) {
    static const rhi_texture_range ranges[] = {{1, 2, 0, 6}, {0, 2, 0, 6}, {1, 1, 0, 6},
                                               {1, 2, 6, 6}, {1, 2, 0, 1}, {1, 2, 0, 6}};
    const rhi_texture_desc desc = {
        .type = RHI_TEXTURE_CUBE_ARRAY, .width = 4, .height = 4, .layer_count = 12, .mip_count = 3};
    mirror pairs[2] = {kit_mirror(t, desc), kit_mirror(t, desc)};
    for (uint32_t i = 0; i < 2 * COUNT_OF(ranges); i++) {
        const mirror *pair = &pairs[i / COUNT_OF(ranges)];
        rhi_texture_range range = ranges[i % COUNT_OF(ranges)];
        rhi_binding binding = {.texture = pair->texture, .range = range};
        kit_step(t, "%u mips from %u, and %u layers from %u", range.mip_count, range.first_mip,
                 range.layer_count, range.first_layer);
        uint32_t side = 4 >> range.first_mip;
        image actual = kit_probe(t, "probe_size", binding, &(probe){.lod = 0}, 1, 1);
        image expected = kit_image(t, 1, 1, RGBA(side, side, range.layer_count, range.mip_count));
        kit_check_image(t, &actual, &expected, kit_within(0));

        /* The view's first texel, through each type that the range can be seen as. */
        const char *programs[] = {"probe_array", range.layer_count == 1 ? "probe_2d" : "probe_cube",
                                  range.layer_count == 1 ? "probe_2d" : "probe_cube_array"};
        expected.pixels[0] = ref_texel(&pair->texels, range.first_mip, range.first_layer, 0, 0, 0);
        for (uint32_t j = 0; j < COUNT_OF(programs); j++) {
            probe corner = {.at = {0.125f, 0.125f}};
            if (j && range.layer_count == 6)
                ref_cube_direction(0, 0.125, 0.125, corner.at);
            actual = kit_probe(t, programs[j], binding, &corner, 1, 1);
            kit_check_image(t, &actual, &expected, kit_within(1e-4));
        }
    }
}

/* A backend that sets a view's mips and layers on the texture itself can hold only one of them. */
static void views_in_one_group(kit *t) {
    static const rhi_texture_range others[] = {{1, 1, 0, 1}, {0, 1, 1, 1}};
    mirror pair = kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                                   .format = RHI_FORMAT_R32_FLOAT,
                                                   .width = 4,
                                                   .height = 1,
                                                   .layer_count = 2,
                                                   .mip_count = 2});
    rhi_binding first = {
        .texture = pair.texture, .range = {0, 1, 0, 1}, .sampler = kit_point_sampler(t)};
    float expected[COUNT_OF(others)][4] = {{0}};
    rhi_buffer results = kit_device_buffer(t, NULL, sizeof expected);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    kit_bind_job(t, list, &(kit_job){"material", .bindings = {{.buffer = results}}});
    for (uint32_t i = 0; i < COUNT_OF(others); i++) {
        rhi_bind_group_desc group = {
            .shader = kit_shader(t, "material"),
            .group = 1,
            .bindings = {{.buffer = kit_device_buffer(t, NULL, 16)}, first, first}};
        group.bindings[2].range = others[i];
        rhi_cmd_set_bind_group(list, kit_group(t, &group), NULL, 0);
        rhi_cmd_push_constants(list, 0, &i, 4);
        rhi_cmd_buffer_barrier(list, results, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
        rhi_cmd_dispatch(list, 1, 1, 1);
        rhi_cmd_buffer_barrier(list, results, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
        uint32_t mip = others[i].first_mip;
        expected[i][2] = (float)ref_texel(&pair.texels, 0, 0, 3, 0, 0).v[0];
        expected[i][3] =
            (float)ref_texel(&pair.texels, mip, others[i].first_layer, 3 >> mip, 0, 0).v[0];
    }
    kit_run(t, list);
    kit_check_buffer(t, results, expected, sizeof expected);
}

static void bound_sizes(kit *t) {
    uint32_t *words = kit_noise(t, 4096), amount = 7;
    rhi_buffer buffer = kit_device_buffer(t, words, 4096);
    for (uint32_t size = 16; size <= 4096; size *= 16) {
        kit_run_job(
            t, &(kit_job){"count", {{buffer, .size = size}}, RHI_BYTES(amount), .x = size / 4});
        for (uint32_t i = 0; i < size / 4; i++)
            words[i] += amount;
    }
    kit_check_buffer(t, buffer, words, 4096);
}

/* Each round's objects are likely to get the addresses and numbers of the last round's. */
static void successors(kit *t) {
    rhi_shader shader = kit_shader(t, "textured");
    for (uint32_t round = 0; round < 6; round++) {
        kit_step(t, "round %u", round);
        uint32_t *texels = kit_noise(t, 8), width = 4 + round % 3;
        uint16_t indices[6] = {0, 1, 2, 3, 4, 5};
        if (round % 3 == 2)
            memset(indices, 0, sizeof indices);
        rhi_address address = round % 2 ? RHI_ADDRESS_CLAMP : RHI_ADDRESS_REPEAT;
        rhi_channels preserve = round % 2 ? RHI_CHANNEL_G : 0;
        rhi_binding picture = {.offset = 0};
        rhi_texture target;
        rhi_buffer buffer;
        rhi_bind_group group;
        rhi_pipeline pipeline;
        OK(rhi_texture_create(t->device,
                              &(rhi_texture_desc){.width = 2, .height = 1, .data = {texels, 8}},
                              &picture.texture));
        OK(rhi_texture_create(
            t->device,
            &(rhi_texture_desc){.width = width, .height = 1, .usage = RHI_TEXTURE_TARGET},
            &target));
        OK(rhi_sampler_create(t->device,
                              &(rhi_sampler_desc){.min_filter = RHI_FILTER_NEAREST,
                                                  .mag_filter = RHI_FILTER_NEAREST,
                                                  .address_u = address},
                              &picture.sampler));
        OK(rhi_buffer_create(
            t->device, &(rhi_buffer_desc){.usage = RHI_BUFFER_INDEX, .data = RHI_BYTES(indices)},
            &buffer));
        OK(rhi_bind_group_create(
            t->device, &(rhi_bind_group_desc){.shader = shader, .bindings = {picture}}, &group));
        OK(rhi_graphics_pipeline_create(
            t->device,
            &(rhi_graphics_pipeline_desc){
                .shader = shader, .colors = {{RHI_FORMAT_RGBA8_UNORM, .preserve = preserve}}},
            &pipeline));

        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_texture_barrier(list, target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
        rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = target});
        rhi_cmd_set_pipeline(list, pipeline);
        rhi_cmd_set_bind_group(list, group, NULL, 0);
        rhi_cmd_set_index_buffer(list, buffer, 0, RHI_INDEX_UINT16);
        rect_constants constants = {{-1, -1, 1, 1}, {(float)width / 2, 1}, {0, 0}};
        rhi_cmd_push_constants(list, 0, &constants, sizeof constants);
        rhi_cmd_draw_indexed(list, 6, 1, 0, 0, 0);
        rhi_cmd_end_pass(list);
        kit_run(t, list);
        image expected = kit_image(t, width, 1, TRANSPARENT_BLACK);
        for (uint32_t x = 0; indices[1] && x < width; x++) {
            uint32_t texel = texels[address == RHI_ADDRESS_CLAMP ? x > 0 : x % 2];
            expected.pixels[x] = ref_decode(RHI_FORMAT_RGBA8_UNORM, (const uint8_t *)&texel);
            expected.pixels[x].v[1] *= !preserve;
        }
        kit_check_texture(t, (rhi_texture_region){.texture = target}, RHI_STATE_COLOR_TARGET,
                          &expected);

        rhi_pipeline_destroy(t->device, pipeline);
        rhi_bind_group_destroy(t->device, group);
        rhi_buffer_destroy(t->device, buffer);
        rhi_sampler_destroy(t->device, picture.sampler);
        rhi_texture_destroy(t->device, target);
        rhi_texture_destroy(t->device, picture.texture);
        OK(rhi_device_wait_idle(t->device));
    }
}

/* A backend that shares equal objects must count their users. */
static void equal_object_is_destroyed(kit *t) {
    mirror pair = kit_mirror(t, (rhi_texture_desc){.width = CANVAS_WIDTH, .height = CANVAS_HEIGHT});
    rhi_shader shader = kit_shader(t, "textured");
    rhi_graphics_pipeline_desc pipeline_desc = {.shader = shader,
                                                .colors[0].format = RHI_FORMAT_RGBA8_UNORM};
    rhi_sampler_desc sampler_desc = {.min_filter = RHI_FILTER_NEAREST,
                                     .mag_filter = RHI_FILTER_NEAREST};
    rhi_pipeline doomed_pipeline;
    rhi_sampler doomed_sampler;
    rhi_bind_group doomed_group;
    OK(rhi_graphics_pipeline_create(t->device, &pipeline_desc, &doomed_pipeline));
    OK(rhi_sampler_create(t->device, &sampler_desc, &doomed_sampler));
    rhi_bind_group_desc group_desc = {
        .shader = shader,
        .bindings = {{.texture = pair.texture, .sampler = kit_sampler(t, sampler_desc)}}};
    OK(rhi_bind_group_create(t->device, &group_desc, &doomed_group));
    rhi_pipeline pipeline = kit_pipeline(t, &pipeline_desc);
    rhi_bind_group group = kit_group(t, &group_desc);
    rhi_pipeline_destroy(t->device, doomed_pipeline);
    rhi_sampler_destroy(t->device, doomed_sampler);
    rhi_bind_group_destroy(t->device, doomed_group);
    OK(rhi_device_wait_idle(t->device));

    /* These may take the slots that have come free. */
    group_desc.bindings[0].texture =
        kit_mirror(t, (rhi_texture_desc){.width = 1, .height = 1}).texture;
    group_desc.bindings[0].sampler =
        kit_sampler(t, (rhi_sampler_desc){.address_u = RHI_ADDRESS_CLAMP});
    kit_group(t, &group_desc);

    canvas c = canvas_begin(t, (canvas_desc){0});
    rhi_cmd_set_pipeline(c.list, pipeline);
    rhi_cmd_set_bind_group(c.list, group, NULL, 0);
    canvas_rect(&c, c.whole, RGBA(3, 3, 0, 0), 0.5);
    for (uint32_t y = 0; y < CANVAS_HEIGHT; y++)
        for (uint32_t x = 0; x < CANVAS_WIDTH; x++)
            *image_at(&c.expected, x, y) = ref_texel(&pair.texels, 0, 0, (3 * x + 1) % CANVAS_WIDTH,
                                                     (3 * y + 1) % CANVAS_HEIGHT, 0);
    canvas_check(&c);
}

/* ---- Devices -------------------------------------------------------------------------------- */

static void devices(kit *t) {
    kit *kits[2] = {t, kit_second_device(t)};
    for (uint32_t round = 0; round < 2; round++) {
        canvas canvases[2];
        mirror pairs[2];
        for (uint32_t i = 0; i < 2; i++) {
            pairs[i] = kit_mirror(kits[i], (rhi_texture_desc){.width = 4, .height = 4});
            canvases[i] = canvas_begin(kits[i], (canvas_desc){.clear = kit_random_color(t)});
            canvas_use(&canvases[i], "flat", NULL);
        }
        for (uint32_t i = 0; i < 8; i++)
            canvas_paint(&canvases[i % 2], (rhi_rect){3 * i, i, 5, 9}, kit_random_color(t), 0.5);
        for (uint32_t i = 0; i < 2; i++) {
            kit_step(kits[i], "device %u of two", i + 1);
            canvas_check(&canvases[i]);
            image actual = kit_fetch(kits[i], pairs[i].texture, 0, 0);
            image expected = kit_decode(t, &pairs[i].texels, 0, 0);
            kit_check_image(kits[i], &actual, &expected, kit_within(1e-4));
        }
    }
}

static const kit_case cases[] = {
    {.name = "pipeline-states", check_pipelines},
    {.name = "pipelines-from-a-saved-cache", pipelines_from_a_cache, 0, RHI_FEATURE_PIPELINE_CACHE},
    {.name = "vertex-layouts", vertex_layouts},
    {.name = "target-formats", target_formats},
    {.name = "passes", passes},
    {.name = "views-of-one-texture", views},
    {.name = "two-views-in-one-group", views_in_one_group},
    {.name = "sizes-of-a-bound-buffer", bound_sizes},
    {.name = "successors-of-destroyed-objects", successors},
    {.name = "an-equal-object-is-destroyed", equal_object_is_destroyed},
    {.name = "devices", devices},
};

KIT_STAGE(twin, "objects that are nearly alike stay distinct", cases);
