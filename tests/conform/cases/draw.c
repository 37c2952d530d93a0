#include "kit/canvas.h"

static canvas flat_canvas(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "flat", NULL);
    return c;
}

/* A lopsided triangle, counter-clockwise unless `clockwise`, in a square of 16 pixels at `x`. */
static void make_triangle(const canvas *c, double x, bool clockwise, rgba color,
                          ref_vertex corners[3]) {
    corners[0] = canvas_vertex(c, x + 1.25, 2.25, color);
    corners[clockwise ? 2 : 1] = canvas_vertex(c, x + 3.75, 21.25, color);
    corners[clockwise ? 1 : 2] = canvas_vertex(c, x + 14.75, 6.75, color);
}

static void first_triangle(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "mesh", NULL);
    ref_vertex corners[3];
    make_triangle(&c, 0, false, GREEN, corners);
    canvas_draw_vertices(&c, corners, 3);
    ref_draw_triangle(&c.expected, corners, REF_FLAT);
    canvas_check(&c);
}

static void rectangles(kit *t) {
    canvas c = flat_canvas(t);
    for (uint32_t i = 0; i < 12; i++)
        canvas_paint(&c, (rhi_rect){2 * i, i, 7, 9}, kit_random_color(t), 0.5);
    canvas_check(&c);
}

static void unchecked(kit *t) {
    kit_turn_off_validation(t);
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    static const uint16_t indices[] = {5, 5, 5, 0, 1, 2, 3, 4, 5};
    rhi_buffer index_buffer = kit_upload_buffer(t, indices, sizeof indices);
    for (uint32_t i = 0; i < 3; i++) {
        canvas_use(&c, "mesh", NULL); /* which has another layout */
        ref_vertex corners[3];
        make_triangle(&c, 6 * i, false, kit_random_color(t), corners);
        canvas_draw_vertices(&c, corners, 3);
        ref_draw_triangle(&c.expected, corners, REF_FLAT);

        canvas_use(&c, "flat", NULL);
        canvas_paint(&c, (rhi_rect){2 * i, 3 * i, 7, 2}, kit_random_color(t), 0.5);
        rhi_rect box = {9 * i, 20, 5, 3};
        rect_constants constants = canvas_rect_constants(c.whole, box, GREEN, 0.5);
        rhi_cmd_push_constants(c.list, 0, &constants, sizeof constants);
        rhi_cmd_set_index_buffer(c.list, index_buffer, 0, RHI_INDEX_UINT16);
        rhi_cmd_draw_indexed(c.list, 6, 1, 3, 0, 0);
        image_fill(&c.expected, box, GREEN);
    }
    canvas_check(&c);
}

static void viewport(kit *t) {
    canvas c = flat_canvas(t);
    rhi_cmd_set_viewport(c.list, &(rhi_viewport){3, 2, 16, 12});
    canvas_rect(&c, c.whole, RED, 0.5);
    canvas_rect(&c, (rhi_rect){4, 2, 8, 6}, GREEN, 0.5);
    image_fill(&c.expected, (rhi_rect){3, 2, 16, 12}, RED);
    image_fill(&c.expected, (rhi_rect){5, 3, 4, 3}, GREEN);
    canvas_check(&c);
}

/* A jittered or scaled viewport lies between pixels. The rectangle is a quarter of
 * it in from each side, from (7.75, 6.25) to (15.75, 12.75). */
static void viewport_fractions(kit *t) {
    canvas c = flat_canvas(t);
    rhi_cmd_set_viewport(c.list, &(rhi_viewport){3.75f, 3, 16, 13});
    canvas_rect(&c, (rhi_rect){8, 6, 16, 12}, GREEN, 0.5);
    image_fill(&c.expected, (rhi_rect){8, 6, 8, 7}, GREEN);
    kit_step(t, "a viewport that starts within a pixel");
    canvas_check(&c);

    c = flat_canvas(t); /* From (9.21875, 5.75) to (21.65625, 11.75). */
    rhi_cmd_set_viewport(c.list, &(rhi_viewport){3, 2.75f, 24.875f, 12});
    canvas_rect(&c, (rhi_rect){8, 6, 16, 12}, GREEN, 0.5);
    image_fill(&c.expected, (rhi_rect){9, 6, 13, 6}, GREEN);
    kit_step(t, "a viewport whose width is not whole");
    canvas_check(&c);
}

static void viewport_clips(kit *t) {
    canvas c = flat_canvas(t);
    rhi_cmd_set_viewport(c.list, &(rhi_viewport){8, 6, 16, 12});
    canvas_draw_constants(c.list, &(rect_constants){{-3, -3, 3, 3}, {0, 1, 0, 1}, {0.5f, 0.5f}});
    image_fill(&c.expected, (rhi_rect){8, 6, 16, 12}, GREEN);
    canvas_check(&c);
}

static void viewport_overhangs(kit *t) {
    canvas c = flat_canvas(t);
    rhi_cmd_set_viewport(c.list, &(rhi_viewport){-8, -4, 64, 48});
    canvas_rect(&c, (rhi_rect){6, 3, 5, 4}, GREEN, 0.5);
    image_fill(&c.expected, (rhi_rect){4, 2, 10, 8}, GREEN);
    canvas_check(&c);
}

static void scissor(kit *t) {
    static const rhi_rect scissors[] = {{5, 2, 9, 6}, {20, 15, 12, 9}, {7, 7, 0, 0}, {0, 23, 1, 1}};
    canvas c = flat_canvas(t);
    for (uint32_t i = 0; i < COUNT_OF(scissors); i++) {
        rgba color = kit_random_color(t);
        rhi_cmd_set_scissor(c.list, &scissors[i]);
        canvas_rect(&c, c.whole, color, 0.5);
        image_fill(&c.expected, scissors[i], color);
    }
    canvas_check(&c);
}

static void state_outlives_pipeline(kit *t) {
    canvas c = flat_canvas(t);
    rhi_cmd_set_viewport(c.list, &(rhi_viewport){4, 2, 16, 12});
    rhi_cmd_set_scissor(c.list, &(rhi_rect){10, 1, 20, 8});
    canvas_use(&c, "varyings", NULL);
    canvas_rect(&c, c.whole, GREEN, 0.5);
    image_fill(&c.expected, (rhi_rect){10, 2, 10, 7}, GREEN);
    canvas_next_pass(&c);
    canvas_use(&c, "flat", NULL);
    canvas_paint(&c, (rhi_rect){1, 15, 30, 8}, BLUE, 0.5);
    canvas_check(&c);
}

static void culling(kit *t) {
    rhi_raster_state raster = {.cull = (rhi_cull)(t->variant / 2),
                               .clockwise_front = t->variant % 2};
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "mesh_facing", &(rhi_graphics_pipeline_desc){.raster = raster});
    for (int clockwise = 0; clockwise < 2; clockwise++) {
        bool front = clockwise == raster.clockwise_front;
        ref_vertex corners[3];
        make_triangle(&c, 16 * clockwise, clockwise, RED, corners);
        canvas_draw_vertices(&c, corners, 3);
        make_triangle(&c, 16 * clockwise, clockwise, front ? RED : BLUE, corners);
        if (raster.cull != (front ? RHI_CULL_FRONT : RHI_CULL_BACK))
            ref_draw_triangle(&c.expected, corners, REF_FLAT);
    }
    canvas_check(&c);
}

static void shading(kit *t) {
    static const char *const programs[] = {"mesh", "mesh_linear", "mesh_flat"};
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, programs[t->variant], NULL);
    ref_vertex corners[] = {canvas_vertex(&c, 1, 1, RED), canvas_vertex(&c, 4, 23, GREEN),
                            canvas_vertex(&c, 31, 8, BLUE)};
    for (int i = 0; i < 4; i++) {
        corners[1].position[i] *= 4;
        corners[2].position[i] *= 2;
    }
    canvas_draw_vertices(&c, corners, 3);
    ref_draw_triangle(&c.expected, corners, (ref_shading)t->variant);
    canvas_check_within(&c, kit_within(1.5 / 255));
}

/* Culled and flat, so that it shows each triangle's winding and first vertex. */
static void triangle_strip(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "mesh_flat",
               &(rhi_graphics_pipeline_desc){.topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
                                             .raster.cull = RHI_CULL_BACK});
    ref_vertex strip[7];
    for (uint32_t i = 0; i < COUNT_OF(strip); i++)
        strip[i] = canvas_vertex(&c, 1 + 5 * i, i % 2 ? 21 : 2, kit_random_color(t));
    canvas_draw_vertices(&c, strip, COUNT_OF(strip));
    for (uint32_t i = 0; i + 2 < COUNT_OF(strip); i++)
        ref_draw_triangle(&c.expected, strip + i, REF_FLAT);
    canvas_check(&c);
}

static void shared_edges(kit *t) {
    static const double rim[9][2] = {{0, 0},     {0, 12.5}, {0, 24}, {12.5, 24}, {32, 24},
                                     {32, 12.5}, {32, 0},   {25, 0}, {0, 0}};
    canvas c = canvas_begin(t, (canvas_desc){.clear = TRANSPARENT_BLACK});
    rhi_blend add = {RHI_FACTOR_ONE, RHI_FACTOR_ONE, RHI_BLEND_ADD};
    canvas_use(&c, "mesh", &(rhi_graphics_pipeline_desc){.colors = {{.color = add, .alpha = add}}});
    rgba once = RGBA(0.4, 0.4, 0.4, 0.4);
    ref_vertex fan[24];
    for (uint32_t i = 0; i < 8; i++) {
        fan[3 * i] = canvas_vertex(&c, 12.5, 12.5, once);
        fan[3 * i + 1] = canvas_vertex(&c, rim[i][0], rim[i][1], once);
        fan[3 * i + 2] = canvas_vertex(&c, rim[i + 1][0], rim[i + 1][1], once);
    }
    canvas_draw_vertices(&c, fan, 24);
    image_fill(&c.expected, c.whole, once);
    canvas_check(&c);
}

/* All four edges run through pixel centres, at positions that are exact in floats. */
static void fill_rule(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){16, 16, .clear = BLACK});
    canvas_use(&c, "mesh", NULL);
    ref_vertex corners[6];
    for (uint32_t i = 0; i < 6; i++)
        corners[i] =
            canvas_vertex(&c, 0x16 >> i & 1 ? 11.5 : 2.5, 0x34 >> i & 1 ? 3.5 : 9.5, GREEN);
    canvas_draw_vertices(&c, corners, 6);
    image_fill(&c.expected, (rhi_rect){2, 3, 9, 6}, GREEN);
    canvas_check(&c);
}

/* A level or upright line between pixel centres. Its end pixels are left open. */
static void expect_line(canvas *c, const uint32_t from[2], const uint32_t to[2], rgba color) {
    rhi_rect line = {from[0] < to[0] ? from[0] : to[0], from[1] < to[1] ? from[1] : to[1], 1, 1};
    line.width += from[0] + to[0] - 2 * line.x;
    line.height += from[1] + to[1] - 2 * line.y;
    image_fill(&c->expected, line, color);
    *image_at(&c->expected, from[0], from[1]) = *image_at(&c->expected, to[0], to[1]) = OPEN;
}

/* Index 0xffff names a vertex like any other. */
static void no_restart_index(kit *t) {
    static const uint16_t indices[] = {7, 0, 1, 0xffff, 2};
    static const uint32_t path[4][2] = {{4, 3}, {4, 15}, {20, 15}, {20, 3}};
    bool is_line = t->variant == RHI_TOPOLOGY_LINE_STRIP;
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "mesh", &(rhi_graphics_pipeline_desc){.topology = (rhi_topology)t->variant});
    ref_vertex *vertices = kit_allocate(t, 0x10000 * sizeof *vertices);
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t *at = path[is_line ? i : i ^ i >> 1];
        vertices[indices[1 + i]] =
            canvas_vertex(&c, at[0] + 0.5 * is_line, at[1] + 0.5 * is_line, GREEN);
        if (is_line && i < 3)
            expect_line(&c, path[i], path[i + 1], GREEN);
    }
    rhi_cmd_set_vertex_buffer(c.list, 0, kit_upload_buffer(t, vertices, 0x10000 * sizeof *vertices),
                              0);
    rhi_cmd_set_index_buffer(c.list, kit_upload_buffer(t, indices, sizeof indices), 0,
                             RHI_INDEX_UINT16);
    rhi_cmd_draw_indexed(c.list, 4, 1, 1, 0, 0);
    if (!is_line)
        image_fill(&c.expected, (rhi_rect){4, 3, 16, 12}, GREEN);
    canvas_check(&c);
}

static void lines_and_points(kit *t) {
    static const uint32_t path[4][2] = {{2, 3}, {25, 3}, {25, 18}, {9, 18}};
    rhi_topology topology = (rhi_topology)t->variant;
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "mesh_flat", &(rhi_graphics_pipeline_desc){.topology = topology});
    ref_vertex vertices[4];
    for (uint32_t i = 0; i < 4; i++) {
        rgba color = kit_random_color(t);
        vertices[i] = canvas_vertex(&c, path[i][0] + 0.5, path[i][1] + 0.5, color);
        if (topology == RHI_TOPOLOGY_POINTS)
            *image_at(&c.expected, path[i][0], path[i][1]) = color;
        else if (i < 3 && (topology == RHI_TOPOLOGY_LINE_STRIP || i % 2 == 0))
            expect_line(&c, path[i], path[i + 1], color);
    }
    canvas_draw_vertices(&c, vertices, 4);
    canvas_check(&c);
}

static void wireframe(kit *t) {
    static const uint32_t path[3][2] = {{3, 20}, {3, 2}, {21, 2}};
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    ref_vertex corners[3];
    rhi_pipeline filled = canvas_use(&c, "mesh", NULL);
    canvas_use(&c, "mesh", &(rhi_graphics_pipeline_desc){.raster.wireframe = true});
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = canvas_vertex(&c, path[i][0] + 0.5, path[i][1] + 0.5, GREEN);
    canvas_draw_vertices(&c, corners, 3);
    expect_line(&c, path[0], path[1], GREEN);
    expect_line(&c, path[1], path[2], GREEN);
    for (uint32_t i = 0; i <= 18; i++) /* the slanted edge */
        image_fill(&c.expected, (rhi_rect){2 + i, 20 - i, 3, 1}, OPEN);

    /* Wireframes are culled as triangles are, and the next pipeline fills again. */
    make_triangle(&c, 16, true, RED, corners);
    canvas_use(&c, "mesh",
               &(rhi_graphics_pipeline_desc){.raster = {RHI_CULL_BACK, .wireframe = true}});
    canvas_draw_vertices(&c, corners, 3);
    rhi_cmd_set_pipeline(c.list, filled);
    const ref_vertex corner[3] = {canvas_vertex(&c, 8, 23, BLUE), canvas_vertex(&c, 16, 23, BLUE),
                                  canvas_vertex(&c, 16, 14, BLUE)};
    canvas_draw_vertices(&c, corner, 3);
    ref_draw_triangle(&c.expected, corner, REF_FLAT);
    canvas_check(&c);
}

static void depth_clipping(kit *t) {
    canvas c = flat_canvas(t);
    canvas_draw_constants(c.list, &(rect_constants){{-1, -1, 1, 1}, {0, 1, 0, 1}, {-1, 3}});
    image_fill(&c.expected, (rhi_rect){8, 0, 8, CANVAS_HEIGHT}, GREEN);
    canvas_check(&c);
}

static void frag_coord(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.format = RHI_FORMAT_RGBA32_FLOAT});
    canvas_use(&c, "frag_coord", NULL);
    canvas_draw_constants(c.list, &(rect_constants){{-1, -1, 1, 1}, .depth = {0.25f, 0.75f}});
    for (uint32_t y = 0; y < CANVAS_HEIGHT; y++)
        for (uint32_t x = 0; x < CANVAS_WIDTH; x++)
            *image_at(&c.expected, x, y) = RGBA(x + 0.5, y + 0.5, 0.25 + (x + 0.5) / 64, 1);
    canvas_check_within(&c, kit_within(1e-5));
}

static void derivatives(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.format = RHI_FORMAT_RGBA32_FLOAT});
    mirror unused = kit_mirror(t, (rhi_texture_desc){.width = 1, .height = 1});
    canvas_use(&c, "derivatives", NULL);
    canvas_bind(&c, "derivatives",
                &(rhi_bind_group_desc){
                    .bindings = {{.texture = unused.texture, .sampler = kit_point_sampler(t)}}});
    canvas_rect(&c, c.whole, RGBA(CANVAS_WIDTH * 2, CANVAS_HEIGHT * 3, 0, 0), 0.5);
    image_fill(&c.expected, c.whole, RGBA(2, 0, 0, 3));
    canvas_check_within(&c, kit_within(1e-3));
}

static void discard(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "checkered", NULL);
    canvas_rect(&c, c.whole, GREEN, 0.5);
    for (uint32_t y = 0; y < CANVAS_HEIGHT; y++)
        for (uint32_t x = y % 2; x < CANVAS_WIDTH; x += 2)
            *image_at(&c.expected, x, y) = GREEN;
    canvas_check(&c);
}

static void unused_varyings(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "varyings", NULL);
    canvas_paint(&c, (rhi_rect){3, 4, 20, 10}, kit_random_color(t), 0.5);
    canvas_check(&c);
}

static void into_a_mip(kit *t) {
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_texture_desc desc = {
        .type = RHI_TEXTURE_2D_ARRAY, .width = 64, .height = 48, .layer_count = 3, .mip_count = 3};
    rhi_texture texture = kit_target(t, list, desc);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors = {{texture, .mip = 1, .layer = 2}}});
    canvas c = {.t = t,
                .desc.format = RHI_FORMAT_RGBA8_UNORM,
                .list = list,
                .whole = {0, 0, 32, 24},
                .expected = kit_image(t, 32, 24, TRANSPARENT_BLACK)};
    canvas_use(&c, "flat", NULL);
    canvas_paint(&c, (rhi_rect){2, 3, 11, 5}, GREEN, 0.5);
    canvas_finish(&c);
    kit_check_texture(t, (rhi_texture_region){texture, .mip = 1, .layer = 2},
                      RHI_STATE_COLOR_TARGET, &c.expected);
}

/* The same four vertices, with pipelines that differ only in how they are joined. */
static void topologies_in_turn(kit *t) {
    static const uint32_t path[4][2] = {{1, 1}, {13, 1}, {13, 13}, {1, 13}};
    static const rhi_topology turns[] = {RHI_TOPOLOGY_TRIANGLES,  RHI_TOPOLOGY_TRIANGLE_STRIP,
                                         RHI_TOPOLOGY_LINE_STRIP, RHI_TOPOLOGY_LINES,
                                         RHI_TOPOLOGY_POINTS,     RHI_TOPOLOGY_TRIANGLES};
    canvas c = canvas_begin(t, (canvas_desc){128, 16, .clear = BLACK});
    for (uint32_t turn = 0; turn < COUNT_OF(turns); turn++) {
        rhi_topology topology = turns[turn];
        canvas_use(&c, "mesh_flat", &(rhi_graphics_pipeline_desc){.topology = topology});
        uint32_t at[4][2];
        ref_vertex vertices[4];
        for (uint32_t i = 0; i < 4; i++) {
            at[i][0] = path[i][0] + 16 * turn, at[i][1] = path[i][1];
            vertices[i] = canvas_vertex(&c, at[i][0] + 0.5, at[i][1] + 0.5, GREEN);
        }
        canvas_draw_vertices(&c, vertices, 4);
        for (uint32_t i = 0; i < 4; i++) {
            if (topology == RHI_TOPOLOGY_POINTS)
                *image_at(&c.expected, at[i][0], at[i][1]) = GREEN;
            else if (topology == RHI_TOPOLOGY_LINE_STRIP
                         ? i < 3
                         : topology == RHI_TOPOLOGY_LINES && i % 2 == 0)
                expect_line(&c, at[i], at[i + 1], GREEN);
            else if (topology == RHI_TOPOLOGY_TRIANGLE_STRIP
                         ? i < 2
                         : topology == RHI_TOPOLOGY_TRIANGLES && i == 0)
                ref_draw_triangle(&c.expected, vertices + i, REF_FLAT);
        }
    }
    canvas_check(&c);
}

/* A backend that merges neighbouring draws must not join their strips. */
static void strips_end_with_their_draw(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.clear = BLACK});
    canvas_use(&c, "mesh_flat",
               &(rhi_graphics_pipeline_desc){.topology = RHI_TOPOLOGY_TRIANGLE_STRIP});
    ref_vertex strips[8];
    for (uint32_t i = 0; i < 8; i++)
        strips[i] = canvas_vertex(&c, 2 + 3.5 * (i - i % 2), i % 2 ? 20 : 4, GREEN);
    rhi_cmd_set_vertex_buffer(c.list, 0, kit_upload_buffer(t, strips, sizeof strips), 0);
    rhi_cmd_draw(c.list, 4, 1, 0, 0);
    rhi_cmd_draw(c.list, 4, 1, 4, 0);
    image_fill(&c.expected, (rhi_rect){2, 4, 7, 16}, GREEN);
    image_fill(&c.expected, (rhi_rect){16, 4, 7, 16}, GREEN);
    canvas_check(&c);
}

static const kit_case cases[] = {
    {.name = "first-triangle-has-y-up", first_triangle},
    {.name = "push-constants-for-each-draw", rectangles},
    {.name = "without-validation", unchecked},
    {.name = "viewport-off-centre", viewport},
    {.name = "viewport-between-pixels", viewport_fractions},
    {.name = "viewport-clips", viewport_clips},
    {.name = "viewport-overhangs-the-target", viewport_overhangs},
    {.name = "scissor-off-centre-and-empty", scissor},
    {.name = "viewport-and-scissor-last-for-the-pass", state_outlives_pipeline},
    {.name = "front-facing", culling, 2 * RHI_CULL_NONE},
    {.name = "front-facing-clockwise", culling, 2 * RHI_CULL_NONE + 1},
    {.name = "cull-back", culling, 2 * RHI_CULL_BACK},
    {.name = "cull-back-clockwise", culling, 2 * RHI_CULL_BACK + 1},
    {.name = "cull-front", culling, 2 * RHI_CULL_FRONT},
    {.name = "cull-front-clockwise", culling, 2 * RHI_CULL_FRONT + 1},
    {.name = "interpolation-in-perspective", shading, REF_PERSPECTIVE},
    {.name = "interpolation-on-screen", shading, REF_LINEAR},
    {.name = "first-vertex-provokes", shading, REF_FLAT},
    {.name = "triangle-strip", triangle_strip},
    {.name = "strips-have-no-restart-index", no_restart_index, RHI_TOPOLOGY_TRIANGLE_STRIP},
    {.name = "line-strips-have-no-restart-index", no_restart_index, RHI_TOPOLOGY_LINE_STRIP},
    {.name = "shared-edges-are-drawn-once", shared_edges},
    {.name = "top-and-left-edges-are-inside", fill_rule},
    {.name = "lines", lines_and_points, RHI_TOPOLOGY_LINES},
    {.name = "line-strip", lines_and_points, RHI_TOPOLOGY_LINE_STRIP},
    {.name = "points", lines_and_points, RHI_TOPOLOGY_POINTS},
    {.name = "wireframe", wireframe, .needs = RHI_FEATURE_WIREFRAME},
    {.name = "clips-depth-to-0-and-1", depth_clipping},
    {.name = "fragment-position-from-top-left", frag_coord},
    {.name = "derivatives-point-right-and-down", derivatives},
    {.name = "discard", discard},
    {.name = "unused-varyings", unused_varyings},
    {.name = "into-one-mip-of-one-layer", into_a_mip},
    {.name = "topologies-in-turn", topologies_in_turn},
    {.name = "strips-end-with-their-draw", strips_end_with_their_draw},
};

KIT_STAGE(draw, "pipelines, and which pixels a primitive covers", cases);
