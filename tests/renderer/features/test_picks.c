// Picking by pixel.
#include "support.h"

static void pick(ln_pick *picks, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        picks[i].hit.instance.id = UINT32_MAX;
    fixture.draw.picks = picks;
    fixture.draw.pick_count = count;
    shoot_into(fixture.renderer, &fixture.shots[0]);
}

#define expect_hit(got, ...)                                        \
    do {                                                            \
        const ln_hit wanted = __VA_ARGS__;                          \
        assert_int_equal((got).instance.id, wanted.instance.id);    \
        expect_near((got).position, 2e-3F, wanted.position);        \
        expect_near((got).normal, 2e-3F, wanted.normal);            \
        assert_float_equal((got).distance, wanted.distance, 2e-3F); \
    } while (0)

static void a_pick_gives_the_point_under_a_pixels_centre(void **state) {
    (void)state;
    ln_instance slope = MAKE(instance, .node = node_at(BLACK, turned(Y_AXIS, PI / 4)),
                             .mesh = square_mesh(), .material = unlit(CLAY));
    const ln_vec3 normal = {sqrtf(0.5F), 0, sqrtf(0.5F)};
    const ln_vec2 at = pixel_center(38, 24);
    const ln_view ortho = fixture.draw.moment.view;
    ln_pick picks[] = {{.x = 38, .y = 24}, {.x = 63, .y = 63}};
    for (int i = 0; use_pipeline(i); i++) {
        fixture.draw.moment.view = ortho;
        pick(picks, COUNT(picks));
        expect_hit(picks[0].hit, {slope, {at.x, at.y, -at.x}, normal, 5 + at.x});
        expect_hit(picks[1].hit, {.distance = 0});

        // The ray (x t, y t, 2 - t) meets the plane x + z = 0.
        use_wide_camera();
        float t = 2 / (1 - at.x);
        pick(picks, COUNT(picks));
        ln_vec3 ray = {at.x * t, at.y * t, -t};
        expect_hit(picks[0].hit, {slope, {ray.x, ray.y, 2 - t}, normal, sqrtf(dot(ray, ray))});
        expect_hit(picks[1].hit, {.distance = 0});
    }
}

static void add_skinned_square(void) {
    ln_mesh_desc square = square_desc();
    const ln_vertex_joints foot = {{0}, {1}}, top = {{1}, {1}}, weights[] = {foot, foot, top, top};
    square.joints = weights;
    const ln_node joints[] = {node_at((ln_vec3){1, -0.5F, -0.5F}, (ln_quat){0}),
                              node_at((ln_vec3){1.5F, -1, -1}, (ln_quat){0})};
    (void)MAKE(instance, .mesh = ln_mesh_create(fixture.scene, &square, NULL),
               .material = unlit(BLUE), .skin = MAKE(skin, .joints = joints, .joint_count = 2));
}

static void picks_agree_with_rays(void **state) {
    (void)state;
    enum {
        GRID = 9
    };
    ln_texture half = texels(2, (const uint8_t[]){255, 255, 255, 255, 0, 0, 0, 0});
    half.sampler.min_filter = LN_FILTER_NEAREST;
    add_tile(
        MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_CUTOUT, .textures = {half}),
        (ln_vec3){-0.6F, 0.7F, 0.5F}, 0.6F);
    (void)MAKE(instance, .mesh = sphere_mesh(), .material = unlit(RED),
               .node = MAKE(node, .transform = {{0, 0.8F, -1}, .scale = {1.2F, 0.9F, 0.7F}}));
    add_tile(translucent(GREEN, 0.5F), (ln_vec3){-0.9F, -0.8F, 0}, 0.55F);
    add_skinned_square();
    // From behind: the first is culled, and the second is hit on its back.
    add_square(unlit(CLAY), (ln_transform){{0, 0, 1}, .rotation = turned(Y_AXIS, PI)});
    add_square(MAKE(material, .shading = LN_SHADING_UNLIT, .double_sided = true),
               (ln_transform){{0, -1, -2}, turned(Y_AXIS, 3), .scale = {-2, 1, 1}});
    ln_pick picks[GRID * GRID];
    for (uint32_t i = 0; i < COUNT(picks); i++)
        picks[i] = (ln_pick){.x = 3 + i % GRID * 7, .y = 3 + i / GRID * 7};
    for (int ortho = 0; ortho < 2; ortho++) {
        use_perspective((ln_vec3){0.3F, 0.2F, 3}, BLACK, 1);
        fixture.draw.moment.view.lens.ortho_height = ortho ? 3.3F : 0;
        use_pipeline(2 * ortho);
        pick(picks, COUNT(picks));
        uint32_t different = 0;
        for (uint32_t i = 0; i < COUNT(picks); i++) {
            ln_ray ray = ln_view_ray(&fixture.draw.moment.view, (float)picks[i].x + 0.5F,
                                     (float)picks[i].y + 0.5F, SIDE, SIDE);
            ln_hit hit;
            ln_scene_raycast(fixture.scene, &ray, &hit);
            expect_hit(picks[i].hit, hit);
            uint32_t first = 0;
            while (picks[first].hit.instance.id != hit.instance.id)
                first++;
            different += first == i;
        }
        assert_int_equal(different, 6); // five instances and the sky
    }
}

static void a_pick_passes_through_the_holes_of_a_cut_out(void **state) {
    (void)state;
    ln_texture half = texels(2, (const uint8_t[]){255, 255, 255, 255, 0, 0, 0, 0});
    ln_instance cutout = add_tile(
        MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_CUTOUT, .textures = {half}),
        Z_AXIS, 1);
    ln_instance wall = add_tile(unlit(CLAY), BLACK, 1);
    ln_pick picks[] = {{.x = 31, .y = 9}, {.x = 32, .y = 9}};
    pick(picks, COUNT(picks));
    assert_int_equal(picks[0].hit.instance.id, cutout.id);
    assert_int_equal(picks[1].hit.instance.id, wall.id);
}

static void a_pick_asks_the_last_view_at_its_pixel(void **state) {
    (void)state;
    ln_instance back = add_tile(unlit(CLAY), BLACK, 1);
    ln_instance front = MAKE(instance, .node = node_at(Z_AXIS, (ln_quat){0}), .layers = 2,
                             .mesh = square_mesh(), .material = unlit(RED));
    const ln_view_desc views[] = {{fixture.draw.moment.view, {0, 0, 32, 32}, .layers = 0},
                                  {fixture.draw.moment.view, {16, 24, 32, 32}, .layers = 1}};
    fixture.draw.views = views;
    fixture.draw.view_count = COUNT(views);
    ln_pick picks[] = {{.x = 15, .y = 24}, {.x = 16, .y = 24}, {.x = 48, .y = 24}};
    pick(picks, COUNT(picks));
    expect_hit(picks[0].hit, {front, {-1.0F / 32, -17.0F / 32, 1}, Z_AXIS, 4});
    expect_hit(picks[1].hit, {back, {-31.0F / 32, 31.0F / 32, 0}, Z_AXIS, 5});
    expect_hit(picks[2].hit, {.distance = 0});
}

int run_pick_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_pick_gives_the_point_under_a_pixels_centre),
        RENDER_TEST(picks_agree_with_rays),
        RENDER_TEST(a_pick_passes_through_the_holes_of_a_cut_out),
        RENDER_TEST(a_pick_asks_the_last_view_at_its_pixel),
    };
    return cmocka_run_group_tests_name("picks", tests, NULL, NULL);
}
