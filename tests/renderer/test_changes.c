// What a change costs, and what happens when things go wrong.
#include "fixture.h"

static const ln_color white = {1, 1, 1, 1};

static void fill_grid(ln_node *nodes, uint32_t count, ln_material material) {
    ln_mesh_desc square = square_desc();
    ln_mesh mesh = ln_mesh_create(fixture.scene, &square, NULL);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = i % 100, row = i / 100;
        nodes[i] = MAKE(node, .transform = {.position = {(float)column * 0.04F - 1.98F,
                                                         (float)row * 0.04F - 0.98F, 0},
                                            .scale = grey(0.015F)});
        (void)MAKE(instance, .node = nodes[i], .mesh = mesh, .material = material);
    }
}

static void instances_are_culled_batched_and_uploaded_when_they_change(void **state) {
    (void)state;
    enum {
        COUNT = 5000
    };
    static ln_node nodes[COUNT];
    fill_grid(nodes, COUNT, matte(white));
    shoot();
    assert_int_equal(fixture.stats.visible_instances, COUNT / 2);
    // Depth and colour.
    assert_int_equal(fixture.stats.draw_calls, 2);
    shoot();
    uint64_t steady = fixture.stats.uploaded_bytes;
    assert_true(steady < 2000);
    for (uint32_t i = 0; i < COUNT; i += 100)
        ln_node_set_transform(fixture.scene, nodes[i], &(ln_transform){.scale = grey(0.01F)});
    shoot();
    assert_int_equal(fixture.stats.visible_instances, COUNT / 2 + 50);
    assert_in_range(fixture.stats.uploaded_bytes - steady, 50 * 48, 50 * 100);
}

static void images_and_meshes_can_be_replaced_and_removed(void **state) {
    (void)state;
    ln_texture texture = texels(1, (const uint8_t[]){255, 0, 0, 255});
    ln_material material =
        MAKE(material, .shading = LN_SHADING_UNLIT, .base_color = {1, 0.5F, 1, 1},
             .textures[LN_TEXTURE_BASE_COLOR] = texture);
    add_wall(material);
    shoot();
    expect_light(0, 0, (ln_vec3){1, 0, 0});
    ln_image_desc green = {
        .width = 1, .height = 1, .pixels = (const uint8_t[]){0, 255, 0, 255}, .size = 4};
    assert_true(ln_image_set(fixture.scene, texture.image, &green, NULL));
    shoot();
    expect_light(0, 0, (ln_vec3){0, 0.5F, 0});
    ln_image_destroy(fixture.scene, texture.image);
    shoot();
    expect_light(0, 0, (ln_vec3){1, 0.5F, 1});

    // A far larger mesh makes the buffers grow, and the old one must come along.
    ln_mesh wall = ln_mesh_next(fixture.scene, (ln_mesh){0});
    ln_mesh sphere = sphere_mesh();
    shoot();
    expect_light(0.9F, 0.9F, (ln_vec3){1, 0.5F, 1});
    assert_true(ln_mesh_set(fixture.scene, wall, ln_mesh_get(fixture.scene, sphere), NULL));
    shoot();
    expect_light(0.9F, 0.9F, grey(0));
    expect_light(0.6F, 0.6F, (ln_vec3){1, 0.5F, 1});

    ln_material_destroy(fixture.scene, material);
    set_environment((ln_environment){.ambient = grey(0.25F)});
    shoot();
    expect_light(0, 0, grey(0.25F));
    ln_mesh_destroy(fixture.scene, wall);
    shoot();
    expect_light(0, 0, grey(0));
}

static void flipbooks_and_uv_motions_follow_the_time(void **state) {
    (void)state;
    const ln_image frames[] = {
        image_of(2, 1, (const uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255}),
        image_of(2, 1, (const uint8_t[]){0, 0, 255, 255, 255, 255, 255, 255})};
    ln_flipbook_desc book = {.frames = frames, .frame_count = 2, .frame_seconds = 2};
    ln_texture texture = {.image = ln_image_create_flipbook(fixture.scene, &book, NULL),
                          .sampler.mag_filter = LN_FILTER_NEAREST};
    add_wall(MAKE(material, .shading = LN_SHADING_UNLIT, .textures[LN_TEXTURE_BASE_COLOR] = texture,
                  .uv_motions = {{.kind = LN_UV_SCROLL, .speed = 0.5F}}));
    const ln_vec3 expected[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 0, 0}};
    for (int second = 4; second >= 0; second--) {
        fixture.draw.moment.time = second + 0.1;
        shoot();
        expect_light(-0.5F, 0, expected[second]);
    }
}

static void expect_refusal(ln_draw_desc draw, ln_result code, const char *words) {
    picture unused;
    ln_error error = {0};
    assert_false(ln_renderer_draw_to_memory(fixture.renderer, &draw, SIDE, SIDE,
                                            &unused.pixels[0][0][0], &error));
    assert_int_equal(error.code, code);
    assert_non_null(strstr(error.message, words));
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    expect_refusal((ln_draw_desc){.settings.msaa = 3}, LN_ERROR_INVALID_ARGUMENT, "msaa");
    expect_refusal((ln_draw_desc){.settings.msaa = 256}, LN_ERROR_UNSUPPORTED, "256 samples");
    expect_refusal((ln_draw_desc){.settings.exposure = -1}, LN_ERROR_INVALID_ARGUMENT, "exposure");
    expect_refusal((ln_draw_desc){.moment.view.position.x = NAN}, LN_ERROR_INVALID_ARGUMENT,
                   "finite");
    expect_refusal((ln_draw_desc){.moment.view.lens.fov = 45}, LN_ERROR_INVALID_ARGUMENT,
                   "field of view");
    expect_refusal((ln_draw_desc){.moment.view.lens = {.near_plane = 2, .far_plane = 1}},
                   LN_ERROR_INVALID_ARGUMENT, "near plane");
    assert_false(ln_renderer_draw(fixture.renderer, &fixture.draw, &fixture.error));
    assert_non_null(strstr(fixture.error.message, "target"));
    // Everything zero, on an empty scene, is fine.
    fixture.draw = (ln_draw_desc){0};
    shoot();
    assert_int_equal(fixture.shots[0].pixels[0][0][3], 0);
}

#define FADE(kind, id, change)                                        \
    do {                                                              \
        ln_##kind##_desc desc = *ln_##kind##_get(fixture.scene, id);  \
        change;                                                       \
        assert_true(ln_##kind##_set(fixture.scene, id, &desc, NULL)); \
    } while (0)

// A NaN anywhere would spread through the bloom and the occlusion.
static void what_fades_to_zero_is_gone(void **state) {
    (void)state;
    fixture.draw.settings.bloom = 1e-4F;
    fixture.draw.settings.no_bloom = fixture.draw.settings.no_occlusion = false;
    set_environment((ln_environment){.ambient = grey(0.25F)});
    add_wall(matte((ln_color){1, 1, 1, 1}));
    ln_node red = add_square(matte((ln_color){1, 0, 0, 1}), (ln_transform){.position.z = 1});
    (void)MAKE(fog_area, .node = red, .fog = {.color = {0, 0, 1, 1}, .end = 0.1F});
    (void)MAKE(billboard, .node = red, .facing = LN_BILLBOARD_FIXED);
    ln_light sun = MAKE(light, .node = red, .kind = LN_LIGHT_DIRECTIONAL, .intensity = PI / 2,
                        .cast_shadows = true, .shadow_size = 64);
    ln_light spot = MAKE(light, .node = node_at((ln_vec3){0, 0, 2}, (ln_quat){0}),
                         .kind = LN_LIGHT_SPOT, .cast_shadows = true, .shadow_size = 64);
    FADE(node, red, desc.transform.scale = grey(0));
    FADE(light, spot, desc.outer_angle = 0);
    shoot();
    for (int i = 0; i < SIDE; i++)
        expect_pixel(i, i, grey(0.75F));
    FADE(light, sun, desc.intensity = 0);
    shoot();
    expect_light(0, 0, grey(0.25F));
}

static void any_uv_motion_may_be_the_only_one(void **state) {
    (void)state;
    add_wall(MAKE(material, .shading = LN_SHADING_UNLIT,
                  .textures[LN_TEXTURE_BASE_COLOR] =
                      texels(2, (const uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255}),
                  .uv_motions[2] = {.kind = LN_UV_SCROLL, .speed = 0.5F}));
    fixture.draw.moment.time = 1;
    shoot();
    expect_light(-0.5F, 0, (ln_vec3){0, 1, 0});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(bad_arguments_are_named),
        RENDER_TEST(images_and_meshes_can_be_replaced_and_removed),
        RENDER_TEST(flipbooks_and_uv_motions_follow_the_time),
        RENDER_TEST(instances_are_culled_batched_and_uploaded_when_they_change),
        RENDER_TEST(what_fades_to_zero_is_gone),
        RENDER_TEST(any_uv_motion_may_be_the_only_one),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
