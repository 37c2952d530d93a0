// Several views in a frame.
#include "support.h"

#define LEFT ((rhi_rect){0, 0, SIDE / 2, SIDE})
#define RIGHT ((rhi_rect){SIDE / 2, 0, SIDE / 2, SIDE})

static void use_views(const ln_view_desc *views, uint32_t count) {
    fixture.draw.views = views;
    fixture.draw.view_count = count;
}

// A wall, a tile that shadows it, a pane and a billboard, under a spot.
static void add_lit_scene(void) {
    add_tile(matte(with_alpha(CLAY, 1)), BLACK, 1);
    add_tile(matte((ln_color){0, 1, 0, 1}), (ln_vec3){0.3F, 0.2F, 0.5F}, 0.25F);
    add_tile(translucent(BLUE, 0.5F), (ln_vec3){-0.4F, -0.3F, 0.3F}, 0.3F);
    (void)MAKE(billboard, .node = node_at((ln_vec3){0.4F, -0.5F, 0.6F}, (ln_quat){0}),
               .material = translucent(RED, 0.5F), .size = {0.4F, 0.4F});
    (void)MAKE(light, .node = node_at((ln_vec3){0.5F, 0.5F, 2}, (ln_quat){0}), .intensity = 12,
               .kind = LN_LIGHT_SPOT, .cast_shadows = true, .shadow_size = 128);
}

// Also that the view shows something.
static void expect_as_drawn_alone(const picture *shot, const ln_view_desc *view) {
    static uint8_t alone[SIDE * SIDE][4];
    rhi_rect rect = view->viewport;
    ln_draw_desc draw = {.moment.view = view->camera,
                         .settings = view->settings ? *view->settings : fixture.draw.settings};
    assert_true(ln_renderer_draw_to_memory(fixture.renderer, &draw, rect.width, rect.height,
                                           alone[0], NULL));
    uint32_t varied = 0;
    for (uint32_t i = 0; i < rect.width * rect.height; i++) {
        const uint8_t *got = shot->pixels[rect.y + i / rect.width][rect.x + i % rect.width];
        if (memcmp(got, alone[i], 4) != 0)
            fail_msg("pixel %u, %u of the viewport at %u, %u is %d %d %d %d, not %d %d %d %d",
                     i % rect.width, i / rect.width, rect.x, rect.y, got[0], got[1], got[2], got[3],
                     alone[i][0], alone[i][1], alone[i][2], alone[i][3]);
        varied += memcmp(alone[i], alone[0], 4) != 0;
    }
    assert_true(varied > 20);
}

static void each_viewport_equals_its_view_drawn_alone(void **state) {
    (void)state;
    add_lit_scene();
    fixture.draw.settings.no_occlusion = fixture.draw.settings.no_bloom = false;
    fixture.draw.settings.bloom = 0.1F;
    ln_render_settings own = fixture.draw.settings;
    own.tonemap = LN_TONEMAP_ACES;
    own.exposure = 2;
    const ln_view_desc views[] = {
        {fixture.draw.moment.view, .viewport = {0, 0, 37, 29}},
        {ln_view_look_at((ln_vec3){2, 1, 3}, BLACK), .viewport = {37, 3, 27, 61}},
        {ln_view_look_at((ln_vec3){-2, 0, 2}, BLACK), {1, 30, 33, 31}, .settings = &own}};
    use_views(views, COUNT(views));
    for (int i = 0; use_pipeline(i); i++) {
        own.pipeline = i == 0 ? LN_PIPELINE_DEFERRED : LN_PIPELINE_FORWARD;
        shoot_into(fixture.renderer, &fixture.shots[i]);
        for (uint32_t v = 0; v < COUNT(views); v++)
            expect_as_drawn_alone(&fixture.shots[i], &views[v]);
    }
}

static void wireframes_and_debug_views_keep_to_their_viewports(void **state) {
    (void)state;
    add_lit_scene();
    ln_render_settings settings[4];
    ln_view_desc views[4];
    use_views(views, COUNT(views));
    for (int i = 0; use_pipeline(i); i++) {
        for (uint32_t v = 0; v < COUNT(views); v++) {
            settings[v] = fixture.draw.settings;
            views[v] = (ln_view_desc){ln_view_look_at((ln_vec3){1, 1, 4}, BLACK),
                                      {v % 2 * 32, v / 2 * 32, 32, 32},
                                      .settings = &settings[v]};
        }
        settings[0].debug_view = LN_DEBUG_NORMALS;
        settings[1].wireframe.mode = LN_WIREFRAME_OVER;
        settings[2].wireframe.mode = LN_WIREFRAME_ALONE;
        settings[3].debug_view = LN_DEBUG_ALBEDO;
        shoot_into(fixture.renderer, &fixture.shots[i]);
        expect_near(color_at(&fixture.shots[i], 12, 12), 1.5F / 255, (ln_vec3){0.5F, 0.5F, 1});
        expect_color(&fixture.shots[i], 44, 44, CLAY);
        for (uint32_t v = 0; v < COUNT(views); v++)
            expect_as_drawn_alone(&fixture.shots[i], &views[v]);
    }
}

static void pixels_outside_the_viewports_are_kept_or_cleared(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    picture *shot = &fixture.shots[0];
    ln_view_desc view = {fixture.draw.moment.view, .viewport = LEFT};
    use_views(&view, 1);
    fixture.draw.target = create_target(RHI_FORMAT_RGBA8_UNORM, RHI_TEXTURE_STORAGE);
    for (int frame = 0; frame < 2; frame++) {
        draw_frame();
        fixture.draw.before = RHI_STATE_COLOR_TARGET;
        read_texture(fixture.draw.target, fixture.draw.before, shot, sizeof *shot);
        expect_color(shot, 31, 32, CLAY);
        expect_color(shot, 32, 32, frame ? CLAY : BLACK);
        assert_int_equal(shot->pixels[32][32][3], frame ? 255 : 0);
        view.viewport = RIGHT;
    }
    rhi_texture_destroy(fixture.device, fixture.draw.target);
}

static void a_picture_in_memory_keeps_nothing_of_the_last(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    shoot();
    for (int frame = 0; frame < 4; frame++) {
        const ln_view_desc view = {fixture.draw.moment.view, .viewport = frame % 2 ? RIGHT : LEFT};
        use_views(&view, 1);
        shoot();
        expect_pixel(31, 32, frame % 2 ? BLACK : CLAY);
        expect_pixel(32, 32, frame % 2 ? CLAY : BLACK);
    }
}

// No frame says what state the last one left the targets in.
static void views_have_targets_of_any_format_frame_after_frame(void **state) {
    (void)state;
    static ln_vec4 floats[SIDE][SIDE];
    add_wall(unlit(CLAY));
    const rhi_format formats[] = {RHI_FORMAT_RGBA8_SRGB, RHI_FORMAT_BGRA8_UNORM,
                                  RHI_FORMAT_RGBA32_FLOAT, RHI_FORMAT_RGBA32_FLOAT};
    const rhi_state states[] = {RHI_STATE_SHADER_READ, 0, RHI_STATE_COPY_SOURCE, 0};
    ln_render_settings hdr;
    ln_view_desc views[COUNT(formats)];
    for (uint32_t v = 0; v < COUNT(views); v++)
        views[v] = (ln_view_desc){.camera = fixture.draw.moment.view,
                                  .settings = v == 3 ? &hdr : NULL,
                                  .target = create_target(formats[v], RHI_TEXTURE_SAMPLED),
                                  .after = states[v]};
    use_views(views, COUNT(views));
    for (int i = 0; use_pipeline(i); i++) {
        hdr = fixture.draw.settings;
        hdr.tonemap = LN_TONEMAP_HDR;
        hdr.exposure = 4;
        views[0].viewport = i % 2 ? RIGHT : LEFT;
        draw_frame();
        picture *shot = &fixture.shots[0];
        read_texture(views[0].target, RHI_STATE_SHADER_READ, shot, sizeof *shot);
        expect_color(shot, 31, 32, i % 2 ? BLACK : CLAY);
        expect_color(shot, 32, 32, i % 2 ? CLAY : BLACK);
        read_texture(views[1].target, RHI_STATE_COLOR_TARGET, shot, sizeof *shot);
        expect_color(shot, 32, 32, (ln_vec3){CLAY.z, CLAY.y, CLAY.x});
        read_texture(views[2].target, RHI_STATE_COPY_SOURCE, floats, sizeof floats);
        expect_near(xyz(floats[32][32]), 1e-3F, encoded(CLAY));
        read_texture(views[3].target, RHI_STATE_COLOR_TARGET, floats, sizeof floats);
        expect_near(xyz(floats[32][32]), 4e-3F, times(CLAY, grey(4)));
    }
    for (uint32_t v = 0; v < COUNT(views); v++)
        rhi_texture_destroy(fixture.device, views[v].target);
}

static void layers_hide_things_but_not_their_shadows(void **state) {
    (void)state;
    const uint32_t layer = 1U << 31;
    add_tile(matte((ln_color){1, 1, 1, 1}), BLACK, 2);
    add_shadowing_sun(PI / 4);
    // Its shadow falls at x = -0.25.
    (void)MAKE(instance, .mesh = square_mesh(), .material = unlit(RED), .layers = layer,
               .node = MAKE(node, .transform = {{0.25F, 0.75F, 0.5F}, .scale = grey(0.2F)}));
    (void)MAKE(billboard, .node = node_at((ln_vec3){0, 0.25F, 1}, (ln_quat){0}), .layers = layer,
               .material = translucent(GREEN, 1), .size = {0.3F, 0.3F});
    (void)MAKE(emitter, .node = node_at((ln_vec3){0, -0.25F, 1}, (ln_quat){0}), .layers = layer,
               .material = translucent(BLUE, 1), .min_size = {0.15F, 0.15F});
    (void)MAKE(decal, .node = node_at((ln_vec3){0, -0.75F, 0}, (ln_quat){0}), .layers = layer,
               .material = unlit(CLAY), .size = grey(0.3F));
    fixture.draw.moment.time = 0.5;
    ln_view_desc views[] = {{fixture.draw.moment.view, LEFT, .layers = 1},
                            {fixture.draw.moment.view, RIGHT, .layers = 0}};
    use_views(views, COUNT(views));
    shoot();
    const ln_vec3 lit = grey(sqrtf(0.5F));
    for (int left = 0; left < SIDE; left += SIDE / 2) {
        expect_pixel(left + 8, 8, BLACK);
        expect_pixel(left + 24, 8, left ? RED : lit);
        expect_pixel(left + 16, 24, left ? GREEN : lit);
        expect_pixel(left + 16, 40, left ? BLUE : lit);
        expect_pixel(left + 16, 56, left ? times(CLAY, lit) : lit);
    }
    views[0].layers = layer;
    shoot();
    expect_pixel(24, 8, RED);
    expect_pixel(16, 24, GREEN);
    expect_pixel(16, 56, BLACK);
}

static void sprites_face_each_view(void **state) {
    (void)state;
    (void)MAKE(billboard, .node = node_at((ln_vec3){0, 0.5F, 0}, (ln_quat){0}),
               .material = translucent(GREEN, 1), .size = {0.5F, 0.5F});
    (void)MAKE(emitter, .node = node_at((ln_vec3){0, -0.5F, 0}, (ln_quat){0}),
               .material = translucent(BLUE, 1), .min_size = {0.25F, 0.25F});
    fixture.draw.moment.time = 0.5;
    const ln_view_desc views[] = {
        {{{5, 0, 0}, turned(Y_AXIS, PI / 2), {.ortho_height = 2}}, .viewport = LEFT},
        {{{0, 0, -5}, turned(Y_AXIS, PI), {.ortho_height = 2}}, .viewport = RIGHT}};
    use_views(views, COUNT(views));
    shoot();
    for (int column = 0; column < SIDE; column++) {
        bool inside = column % 32 >= 8 && column % 32 < 24;
        expect_pixel(column, 16, inside ? GREEN : BLACK);
        expect_pixel(column, 48, inside ? BLUE : BLACK);
    }
}

// Of the frame that brings in a mesh, a texture and a spot.
static ln_render_stats stats_of_a_new_scene(uint32_t view_count) {
    static const uint8_t pixels[256 * 256 * 4];
    reset_fixture(NULL);
    add_lit_scene();
    (void)MAKE(instance, .mesh = sphere_mesh(),
               .node = MAKE(node, .transform = {{0, 0, -1}, .scale = grey(0.5F)}),
               .material = MAKE(material, .shading = LN_SHADING_UNLIT,
                                .textures = {{.image = image_of(256, 256, pixels)}}));
    const ln_view_desc views[] = {{fixture.draw.moment.view, .viewport = LEFT},
                                  {ln_view_look_at((ln_vec3){0, 1, 5}, BLACK), .viewport = RIGHT}};
    use_views(views, view_count);
    shoot_into(fixture.renderer, &fixture.shots[0]);
    return ln_renderer_stats(fixture.renderer);
}

static void views_share_shadow_maps_and_uploads(void **state) {
    (void)state;
    ln_render_stats one = stats_of_a_new_scene(1), two = stats_of_a_new_scene(2);
    assert_true(one.shadow_maps == 1 && two.shadow_maps == 1 && two.shadow_maps_drawn == 1);
    assert_int_equal(two.visible_instances, 2 * one.visible_instances);
    // A view has some uniforms and light lists of its own. The sphere's positions alone are more.
    assert_true(one.uploaded_bytes > 256 * 256 * 4);
    assert_true(two.uploaded_bytes < one.uploaded_bytes + 33 * 33 * sizeof(ln_vec3));
}

static ln_vec3 color_of(uint32_t view) {
    return (ln_vec3){(float)(view % 8) / 8, (float)(view >> 3) / 4, 1};
}

static void a_frame_has_32_views(void **state) {
    (void)state;
    ln_view_desc views[LN_MAX_VIEWS];
    ln_mesh mesh = square_mesh();
    ln_material white = matte((ln_color){1, 1, 1, 1});
    add_shadowing_sun(0);
    for (uint32_t v = 0; v < LN_MAX_VIEWS; v++) {
        ln_vec3 place = {3 * (float)v, 0, 0};
        (void)MAKE(instance, .node = node_at(place, (ln_quat){0}), .mesh = mesh, .material = white,
                   .color = with_alpha(color_of(v), 1), .layers = 1U << v);
        views[v] = (ln_view_desc){{{place.x, 0, 5}, .lens.ortho_height = 2},
                                  {v % 8 * 8, v / 8 * 16, 8, 16},
                                  .layers = 1U << v};
    }
    use_views(views, LN_MAX_VIEWS);
    shoot();
    for (uint32_t v = 0; v < LN_MAX_VIEWS; v++)
        expect_pixel((int)views[v].viewport.x + 4, (int)views[v].viewport.y + 8, color_of(v));
}

int run_view_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(each_viewport_equals_its_view_drawn_alone),
        RENDER_TEST(wireframes_and_debug_views_keep_to_their_viewports),
        RENDER_TEST(pixels_outside_the_viewports_are_kept_or_cleared),
        RENDER_TEST(a_picture_in_memory_keeps_nothing_of_the_last),
        RENDER_TEST(views_have_targets_of_any_format_frame_after_frame),
        RENDER_TEST(layers_hide_things_but_not_their_shadows),
        RENDER_TEST(sprites_face_each_view),
        RENDER_TEST(views_share_shadow_maps_and_uploads),
        RENDER_TEST(a_frame_has_32_views),
    };
    return cmocka_run_group_tests_name("views", tests, NULL, NULL);
}
