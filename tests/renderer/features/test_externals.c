// A game's own textures and vertices, in place of the scene's.
#include "user_passes.h"

// Of two texels, side by side.
static rhi_texture create_pair(rhi_format format, const uint8_t rgba[8]) {
    rhi_texture texture;
    rhi_texture_desc desc = {.format = format, .width = 2, .height = 1, .data = {rgba, 8}};
    OK(rhi_texture_create(fixture.device, &desc, &texture));
    return texture;
}

// An unlit material whose image is blue until `external` stands in for it.
static ln_material screen_material(ln_external_texture *external, ln_blend blend) {
    ln_texture texture = texels(1, (const uint8_t[]){0, 0, 255, 255});
    external->image = texture.image;
    fixture.draw.textures = external;
    fixture.draw.texture_count = 1;
    return MAKE(material, .shading = LN_SHADING_UNLIT, .blend = blend, .textures = {texture});
}

static void textures_are_shown_swapped_and_removed(void **state) {
    (void)state;
    const uint8_t rgba[] = {255, 0, 0, 255, 128, 128, 128, 255};
    ln_external_texture external = {.texture = create_pair(RHI_FORMAT_RGBA8_UNORM, rgba)};
    add_tile(screen_material(&external, LN_BLEND_OPAQUE), (ln_vec3){0, 1, 0}, 1);
    ln_texture texture = {external.image, .sampler.mag_filter = LN_FILTER_NEAREST};
    add_tile(MAKE(material, .shading = LN_SHADING_UNLIT, .textures = {texture}),
             (ln_vec3){0, -1, 0}, 1);
    for (int frame = 0; frame < 6; frame++) {
        // The debug view shows what the G-buffer has for the lighting.
        fixture.draw.settings.debug_view = frame % 2 ? LN_DEBUG_ALBEDO : LN_DEBUG_NONE;
        shoot();
        const ln_vec3 right[] = {grey(128.0F / 255), grey(from_srgb(128.0F / 255)), BLUE};
        for (int row = 16; row < SIDE; row += 32) {
            expect_pixel(16, row, frame < 4 ? RED : BLUE);
            expect_pixel(48, row, right[frame / 2]);
        }
        if (frame % 2 == 0)
            continue;
        rhi_texture_destroy(fixture.device, external.texture);
        external.texture = frame == 1 ? create_pair(RHI_FORMAT_RGBA8_SRGB, rgba) : (rhi_texture){0};
        fixture.draw.texture_count = frame == 1;
    }
}

// The camera at x = 10 sees a tile in its top left quarter.
static void a_screen_shows_a_view_of_the_same_frame(void **state) {
    (void)state;
    ln_external_texture external = {.texture =
                                        create_target(RHI_FORMAT_RGBA8_SRGB, RHI_TEXTURE_SAMPLED)};
    add_tile(screen_material(&external, LN_BLEND_OPAQUE), BLACK, 0.5F);
    ln_node watched = node_of(add_tile(unlit(CLAY), BLACK, 0.5F));
    const ln_view_desc views[] = {
        {{{10, 0, 5}, .lens.ortho_height = 2}, .target = external.texture},
        {.camera = fixture.draw.moment.view}};
    fixture.draw.views = views;
    fixture.draw.view_count = COUNT(views);
    for (int i = 0; use_pipeline(i); i++) {
        move_node(watched, (ln_vec3){i % 2 ? 10.5F : 9.5F, 0.5F, 0});
        shoot_into(fixture.renderer, &fixture.shots[i]);
        expect_color(&fixture.shots[i], 24, 24, i % 2 ? BLACK : CLAY);
        expect_color(&fixture.shots[i], 40, 24, i % 2 ? CLAY : BLACK);
        expect_color(&fixture.shots[i], 24, 40, BLACK);
    }
    rhi_texture_destroy(fixture.device, external.texture);
}

static void a_skipped_view_keeps_its_last_picture(void **state) {
    (void)state;
    ln_external_texture external = {.texture =
                                        create_target(RHI_FORMAT_RGBA8_SRGB, RHI_TEXTURE_SAMPLED)};
    add_tile(screen_material(&external, LN_BLEND_OPAQUE), BLACK, 0.5F);
    ln_node watched = node_of(add_tile(unlit(CLAY), BLACK, 0.5F));
    ln_view_desc views[] = {{{{10, 0, 5}, .lens.ortho_height = 2}, .target = external.texture},
                            {.camera = fixture.draw.moment.view}};
    fixture.draw.views = views;
    fixture.draw.view_count = COUNT(views);
    const struct {
        bool skip;
        float x;
        ln_vec3 left, right;
    } frames[] = {{true, 9.5F, BLACK, BLACK},
                  {false, 9.5F, CLAY, BLACK},
                  {true, 10.5F, CLAY, BLACK},
                  {true, 10.5F, CLAY, BLACK},
                  {false, 10.5F, BLACK, CLAY}};
    for (uint32_t i = 0; i < COUNT(frames); i++) {
        views[0].skip = frames[i].skip;
        move_node(watched, (ln_vec3){frames[i].x, 0.5F, 0});
        shoot_into(fixture.renderer, fixture.shots);
        expect_color(fixture.shots, 24, 24, frames[i].left);
        expect_color(fixture.shots, 40, 24, frames[i].right);
    }
    rhi_texture_destroy(fixture.device, external.texture);
}

// The screen is half the view's size, before a wall. Each frame that is kept adds a ring.
static void a_view_that_sees_its_own_screen_sees_the_last_frame(void **state) {
    (void)state;
    for (int i = 0; use_pipeline(i); i++) {
        reset_fixture(NULL);
        use_pipeline(i);
        ln_external_texture external = {
            .texture = create_target(RHI_FORMAT_RGBA8_SRGB, RHI_TEXTURE_SAMPLED)};
        add_wall(unlit(CLAY));
        add_tile(screen_material(&external, LN_BLEND_OPAQUE), (ln_vec3){0, 0, 1}, 0.5F);
        ln_view_desc view = {.camera = fixture.draw.moment.view, .target = external.texture};
        fixture.draw.views = &view;
        fixture.draw.view_count = 1;
        const int kept_frames[] = {0, 1, 2, 0};
        for (uint32_t frame = 0; frame < COUNT(kept_frames); frame++) {
            view.before = kept_frames[frame] ? RHI_STATE_SHADER_READ : RHI_STATE_UNDEFINED;
            draw_frame();
            picture *shot = &fixture.shots[0];
            read_texture(external.texture, RHI_STATE_SHADER_READ, shot, sizeof *shot);
            expect_color(shot, 8, 32, CLAY);
            expect_color(shot, 20, 32, kept_frames[frame] > 0 ? CLAY : BLACK);
            expect_color(shot, 26, 32, kept_frames[frame] > 1 ? CLAY : BLACK);
            expect_color(shot, 32, 32, BLACK);
        }
        rhi_texture_destroy(fixture.device, external.texture);
    }
}

typedef struct painted_texture {
    rhi_texture texture;
    rhi_state state;
    uint32_t opaque_half; // 0 for the left; the other is transparent
} painted_texture;

static void paint_halves(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                         void *user) {
    (void)view, (void)textures;
    painted_texture *painted = user;
    ln_resource texture =
        ln_graph_import_texture(graph, painted->texture, painted->state, RHI_STATE_SHADER_READ);
    painted->state = RHI_STATE_SHADER_READ;
    for (uint32_t half = 0; half < 2; half++)
        add_paint(graph, texture, LN_COLOR_FORMAT, 0,
                  (paint){{0, 1, 0, half == painted->opaque_half}, 0, {half * 32, 0, 32, SIDE}});
}

// The cut-out spans x from 0 to 1, and its shadow from -1 to 0.
static void a_hook_paints_a_cut_out_and_its_shadow_follows(void **state) {
    (void)state;
    painted_texture painted = {.texture = create_target(LN_COLOR_FORMAT, RHI_TEXTURE_SAMPLED)};
    ln_external_texture external = {.texture = painted.texture};
    add_tile(screen_material(&external, LN_BLEND_CUTOUT), (ln_vec3){0.5F, 0, 1}, 0.5F);
    add_wall(matte((ln_color){1, 1, 1, 1}));
    add_shadowing_sun(PI / 4);
    const ln_hook hook = {LN_BEFORE_VIEWS, paint_halves, &painted, 0};
    fixture.draw.hooks = &hook;
    fixture.draw.hook_count = 1;
    const ln_vec3 lit = grey(sqrtf(0.5F));
    for (; painted.opaque_half < 2; painted.opaque_half++) {
        shoot();
        for (int half = 0; half < 2; half++) {
            expect_pixel(40 + 16 * half, 32, half == (int)painted.opaque_half ? GREEN : lit);
            expect_pixel(8 + 16 * half, 32, half == (int)painted.opaque_half ? BLACK : lit);
        }
    }
    fixture.draw.texture_count = fixture.draw.hook_count = 0;
    shoot();
    expect_pixel(40, 32, BLUE);
    expect_pixel(8, 32, BLACK);
    rhi_texture_destroy(fixture.device, painted.texture);
}

enum {
    ROWS = 4 * sizeof(ln_vertex) / sizeof(ln_vec4)
};

// The vertices are the sum of the other two.
typedef struct moved_mesh {
    rhi_buffer rest, offsets, vertices;
} moved_mesh;

static void move_vertices(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                          void *user) {
    (void)view, (void)textures;
    const moved_mesh *mesh = user;
    add_sum(graph, ln_graph_import_buffer(graph, mesh->rest),
            ln_graph_import_buffer(graph, mesh->offsets),
            ln_graph_import_buffer(graph, mesh->vertices), ROWS);
}

// The mesh's own vertices are out of view. The GPU's are turned to face the sun.
static void check_external_vertices(bool in_hook) {
    add_wall(matte((ln_color){1, 1, 1, 1}));
    add_shadowing_sun(PI / 4);
    ln_mesh mesh = square_mesh();
    (void)MAKE(instance, .mesh = mesh, .material = matte(with_alpha(CLAY, 1)),
               .node = MAKE(node, .transform = {{0.5F, 5, 1}, .scale = grey(0.25F)}));
    ln_vertex rows[4];
    for (int i = 0; i < 4; i++) {
        ln_vec3 p = ln_mesh_get(fixture.scene, mesh)->positions[i];
        const float c = sqrtf(0.5F);
        rows[i] = (ln_vertex){{p.x * c, p.y, -p.x * c, 7}, {c, 0, c, 7}, {c, 0, -c, 1}};
    }
    moved_mesh moved = {create_storage(RHI_BYTES(rows)), create_storage(RHI_BYTES(rows)),
                        create_storage(RHI_BYTES(rows))};
    const ln_hook hook = {LN_BEFORE_VIEWS, move_vertices, &moved, 0};
    ln_external_vertices external = {mesh, moved.vertices, .vertex_count = 4};
    fixture.draw.hooks = &hook;
    fixture.draw.vertices = &external;
    const float heights[] = {5, 0.5F, -0.5F, 5, 0.5F, -3};
    for (uint32_t frame = 0; frame < COUNT(heights); frame++) {
        float offset = (heights[frame] - 5) * 4;
        for (int i = 0; i < 4; i++)
            rows[i] = (ln_vertex){.position.y = offset};
        OK(rhi_buffer_upload(fixture.device, moved.offsets, 0, RHI_BYTES(rows)));
        if (!in_hook)
            submit_sum(moved.rest, moved.offsets, moved.vertices, ROWS);
        external.bounds = (ln_bounds){{-1, offset - 1, -1}, {1, offset + 1, 1}};
        fixture.draw.vertices_count = offset != 0;
        fixture.draw.hook_count = in_hook && offset != 0;
        shoot();
        assert_int_equal(fixture.stats.visible_instances, fabsf(heights[frame]) < 1 ? 2 : 1);
        for (int side = -1; side <= 1; side += 2) {
            float y = 0.5F * (float)side;
            expect_light(0.5F, y, heights[frame] == y ? CLAY : grey(sqrtf(0.5F)));
            expect_light(-0.5F, y, heights[frame] == y ? BLACK : grey(sqrtf(0.5F)));
        }
    }
    fixture.draw.vertices_count = fixture.draw.hook_count = 0;
    fixture.draw.moment.view.position.y = 5;
    shoot();
    expect_light(0.5F, 0, times(CLAY, grey(sqrtf(0.5F))));
    rhi_buffer_destroy(fixture.device, moved.rest);
    rhi_buffer_destroy(fixture.device, moved.offsets);
    rhi_buffer_destroy(fixture.device, moved.vertices);
}

static void vertices_come_from_an_earlier_submission(void **state) {
    (void)state;
    check_external_vertices(false);
}

static void vertices_come_from_a_hook(void **state) {
    (void)state;
    check_external_vertices(true);
}

int run_external_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(textures_are_shown_swapped_and_removed),
        RENDER_TEST(a_screen_shows_a_view_of_the_same_frame),
        RENDER_TEST(a_skipped_view_keeps_its_last_picture),
        RENDER_TEST(a_view_that_sees_its_own_screen_sees_the_last_frame),
        RENDER_TEST(a_hook_paints_a_cut_out_and_its_shadow_follows),
        RENDER_TEST(vertices_come_from_an_earlier_submission),
        RENDER_TEST(vertices_come_from_a_hook),
    };
    return cmocka_run_group_tests_name("external resources", tests, NULL, NULL);
}
