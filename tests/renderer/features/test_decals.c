// Projected decals. test_mirrors.c has one in a mirror.
#include "support.h"

static ln_node at(float x, float y, float z) {
    return node_at((ln_vec3){x, y, z}, (ln_quat){0});
}

// Red and green above blue and white.
static ln_material quarters(void) {
    const uint8_t rgba[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};
    return MAKE(material,
                .textures = {{image_of(2, 2, rgba), .sampler.mag_filter = LN_FILTER_NEAREST}});
}

static void a_decal_fills_its_box_upright(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    ln_node node = at(0.25F, 0.5F, 0);
    (void)MAKE(decal, .node = node, .material = quarters(), .size = {1, 0.5F, 1});
    for (int perspective = 0; perspective < 2; perspective++) {
        if (perspective)
            use_perspective((ln_vec3){0, 0, 1}, BLACK, PI / 2);
        shoot();
        for (int i = 0; i < SIDE * SIDE; i++) {
            int x = i % SIDE - 24, y = i / SIDE - 8;
            const ln_vec3 colors[] = {RED, GREEN, BLUE, grey(1)};
            bool inside = x >= 0 && x < 32 && y >= 0 && y < 16;
            expect_pixel(i % SIDE, i / SIDE, inside ? colors[y / 8 * 2 + x / 16] : CLAY);
        }
    }
    // Its X is now up, and twice as long.
    ln_transform turned_left = {.rotation = turned(Z_AXIS, PI / 2), .scale = {2, 1, 1}};
    assert_true(ln_node_set_transform(fixture.scene, node, &turned_left));
    shoot();
    expect_light(-0.2F, -0.9F, RED);
    expect_light(-0.2F, 0.9F, GREEN);
    expect_light(0.2F, -0.9F, BLUE);
    expect_light(0.3F, 0.5F, CLAY);
}

static void each_blend_mode_follows_its_formula(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    const ln_vec3 s = {0.2F, 0.4F, 0.6F}, d = CLAY;
    const struct {
        ln_blend blend;
        float alpha;
        ln_vec3 result;
    } cases[] = {{LN_BLEND_OPAQUE, 0.25F, s},
                 {LN_BLEND_CUTOUT, 0.4F, d},
                 {LN_BLEND_CUTOUT, 0.6F, s},
                 {LN_BLEND_ALPHA, 0.25F, weighted(s, 0.25F, d, 0.75F)},
                 {LN_BLEND_PREMULTIPLIED, 0.25F, weighted(s, 1, d, 0.75F)},
                 {LN_BLEND_ADD, 0.25F, weighted(s, 1, d, 1)},
                 {LN_BLEND_MULTIPLY, 0.25F, times(s, d)},
                 {LN_BLEND_MULTIPLY_2X, 0.25F, times(times(s, d), grey(2))}};
    for (int i = 0; i < (int)COUNT(cases); i++)
        (void)MAKE(decal, .node = at(pixel_center(8 * i + 4, 0).x, 0, 0), .size = grey(0.2F),
                   .color = {0.5F, 1, 1, cases[i].alpha},
                   .material = MAKE(material, .blend = cases[i].blend,
                                    .base_color = {2 * s.x, s.y, s.z, 1}));
    shoot();
    for (int i = 0; i < (int)COUNT(cases); i++)
        expect_pixel(8 * i + 4, 32, cases[i].result);
}

static void a_higher_order_lies_on_top(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    (void)MAKE(decal, .material = translucent(RED, 0.5F), .size = grey(0.5F), .order = INT32_MAX);
    (void)MAKE(decal, .material = unlit(BLUE), .size = grey(1.5F), .order = -3);
    (void)MAKE(decal, .material = unlit(GREEN));
    shoot();
    expect_light(0, 0, weighted(RED, 0.5F, GREEN, 0.5F));
    expect_light(0.4F, 0, GREEN);
    expect_light(0.6F, 0, BLUE);
}

static void the_newer_lies_on_top_even_in_a_reused_slot(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    ln_decal oldest = MAKE(decal, .material = unlit(RED));
    (void)MAKE(decal, .material = unlit(BLUE));
    ln_decal_destroy(fixture.scene, oldest);
    (void)MAKE(decal, .material = unlit(GREEN));
    shoot();
    expect_light(0, 0, GREEN);
}

static void only_opaque_surfaces_in_the_box_that_face_it_are_marked(void **state) {
    (void)state;
    ln_material clay = unlit(CLAY), green = unlit(GREEN);
    (void)MAKE(decal, .node = at(0, 0.5F, 0), .material = green, .size = {2, 0.8F, 1});
    const float depths[] = {-0.55F, -0.45F, 0.45F, 0.55F};
    for (int i = 0; i < 4; i++)
        add_tile(clay, (ln_vec3){-0.8F + 0.3F * (float)i, 0.5F, depths[i]}, 0.12F);
    add_tile(translucent(RED, 1), (ln_vec3){0.4F, 0.5F, 0}, 0.12F);
    add_tile(clay, (ln_vec3){0, -1, 0}, 1);
    const float angles[] = {PI / 4, PI / 2, PI};
    for (int i = 0; i < 3; i++)
        (void)MAKE(
            decal, .material = green, .size = grey(0.3F),
            .node = node_at((ln_vec3){0.5F * (float)(i - 1), -0.5F, 0}, turned(X_AXIS, angles[i])));
    shoot();
    for (int i = 0; i < 4; i++)
        expect_light(-0.8F + 0.3F * (float)i, 0.5F, i == 1 || i == 2 ? GREEN : CLAY);
    expect_light(0.4F, 0.5F, RED);
    expect_light(0.8F, 0.5F, BLACK);
    for (int i = 0; i < 3; i++)
        expect_light(0.5F * (float)(i - 1), -0.5F, i == 0 ? GREEN : CLAY);
}

static void a_decal_is_lit_like_its_surface(void **state) {
    (void)state;
    const ln_shading shadings[] = {LN_SHADING_PBR, LN_SHADING_GOURAUD, LN_SHADING_UNLIT};
    for (int i = 0; i < 3; i++)
        add_tile(
            MAKE(material, .shading = shadings[i], .base_color = {0, 0, 1, 1}, .specular = LN_ZERO),
            (ln_vec3){0.6F * (float)(i - 1), 0, 0}, 0.25F);
    (void)MAKE(decal, .material = unlit(CLAY), .size = {2, 0.2F, 1});
    add_sun(PI / 3, 1);
    shoot();
    for (int i = 0; i < 3; i++) {
        ln_vec3 light = grey(shadings[i] == LN_SHADING_UNLIT ? 1 : 0.5F);
        expect_light(0.6F * (float)(i - 1), 0, times(CLAY, light));
        expect_light(0.6F * (float)(i - 1), 0.2F, times(BLUE, light));
    }
}

static void the_camera_may_be_inside_the_box(void **state) {
    (void)state;
    use_wide_camera();
    add_tile(unlit(CLAY), BLACK, 2);
    (void)MAKE(decal, .material = quarters(), .size = {2, 2, 10});
    for (uint32_t samples = 1; samples <= 4; samples *= 4) {
        fixture.draw.settings.msaa = samples;
        shoot();
        expect_pixel(18, 18, RED);
        expect_pixel(45, 45, grey(1));
        expect_pixel(13, 18, CLAY);
    }
}

static void a_flat_hidden_or_destroyed_decal_leaves_no_mark(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    ln_material green = unlit(GREEN);
    ln_decal decal = MAKE(decal, .material = green);
    (void)MAKE(decal, .material = green, .size = {1, 1, 0});
    (void)MAKE(decal, .material = green, .size = {0, 1, 1});
    (void)MAKE(decal, .material = green, .node = MAKE(node, .transform.scale = {1, 0, 1}));
    (void)MAKE(decal, .material = green, .node = MAKE(node, .hidden = true));
    shoot();
    expect_light(0, 0, GREEN);
    ln_decal_destroy(fixture.scene, decal);
    shoot();
    for (int i = 0; i < SIDE * SIDE; i++)
        expect_pixel(i % SIDE, i / SIDE, CLAY);
}

int run_decal_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_decal_fills_its_box_upright),
        RENDER_TEST(each_blend_mode_follows_its_formula),
        RENDER_TEST(a_higher_order_lies_on_top),
        RENDER_TEST(the_newer_lies_on_top_even_in_a_reused_slot),
        RENDER_TEST(only_opaque_surfaces_in_the_box_that_face_it_are_marked),
        RENDER_TEST(a_decal_is_lit_like_its_surface),
        RENDER_TEST(the_camera_may_be_inside_the_box),
        RENDER_TEST(a_flat_hidden_or_destroyed_decal_leaves_no_mark),
    };
    return cmocka_run_group_tests_name("decals", tests, NULL, NULL);
}
