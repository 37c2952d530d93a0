// Gobos and ramps, of any number and size, under today's shaders and one stored with release 1.0.
#include "fixture.h"

#include <stdio.h>

static const uint8_t white_texel[] = {255, 255, 255, 255};

static ln_image flat_image(uint32_t width, uint32_t height, ln_vec3 color) {
    uint8_t *texels = malloc((size_t)width * height * 4);
    const uint8_t texel[] = {(uint8_t)lroundf(color.x * 255), (uint8_t)lroundf(color.y * 255),
                             (uint8_t)lroundf(color.z * 255), 255};
    for (size_t i = 0; i < (size_t)width * height; i++)
        memcpy(texels + 4 * i, texel, 4);
    ln_image image = image_of(width, height, texels);
    free(texels);
    return image;
}

// Stored values are shown as they are, so a pixel is the product of its light's images.
static void add_white_wall(bool from_1_0) {
    set_environment((ln_environment){.color_space = LN_COLOR_DISPLAY});
    static char package[1 << 21];
    ln_material_desc desc = {.specular = LN_ZERO};
    if (from_1_0) {
        FILE *file = fopen(MATERIAL_OF_1_0, "rb");
        assert_non_null(file);
        desc.shader.size = fread(package, 1, sizeof package, file);
        desc.shader.package = package;
        fclose(file);
    }
    add_wall((ln_material){made(ln_material_create(fixture.scene, &desc, &fixture.error).id)});
}

// Each light has a pixel of its own, with a dark one between it and the next.
static int column_of(int light) {
    return light % (SIDE / 2) * 2;
}

static int row_of(int light) {
    return light / (SIDE / 2) * 2;
}

static ln_node node_over(int light, ln_quat rotation) {
    ln_vec2 at = pixel_center(column_of(light), row_of(light));
    return node_at((ln_vec3){at.x, at.y, 0.02F}, rotation);
}

static ln_vec3 color_of(int light) {
    return (ln_vec3){(float)(light % 11) / 10, (float)(light / 11 % 11) / 10,
                     floorf((float)light / 121) / 10};
}

static float level_of(int light) {
    return 1 - (float)(light % 7) / 15;
}

// Every spot has a gobo and a ramp of its own, of mixed sizes.
static void add_spots(int first, int end) {
    for (int i = first; i < end; i++) {
        (void)MAKE(light, .node = node_over(i, (ln_quat){0}), .kind = LN_LIGHT_SPOT,
                   .falloff = LN_FALLOFF_RAMP, .range = 0.03F, .near_plane = 0.001F,
                   .gobo = flat_image(i % 50 ? 1 : 37, i % 70 ? 1 : 130, color_of(i)),
                   .falloff_ramp = flat_image(i % 90 ? 1 : 300, 1, grey(level_of(i))));
    }
}

static void expect_spots(int count) {
    shoot();
    for (int i = 0; i < count; i++) {
        ln_vec3 color = color_of(i);
        float level = level_of(i);
        expect_encoded(column_of(i), row_of(i), 1.5F,
                       (ln_vec3){color.x * level, color.y * level, color.z * level});
    }
}

static void a_thousand_lights_each_have_their_own_images(void **state) {
    (void)state;
    add_white_wall(false);
    add_spots(0, 3);
    expect_spots(3);
    add_spots(3, 1024);
    expect_spots(1024);
}

static ln_vec3 face_color(int light, int face) {
    return (ln_vec3){(float)face / 5, (float)(light % 6) / 5, floorf((float)light / 6) / 15};
}

// Each is turned so that the way from the wall to the light, +Z, passes through another face.
static void add_cubes(int count) {
    const ln_vec3 x = {1, 0, 0}, y = {0, 1, 0};
    const ln_quat turns[] = {turned(y, PI / 2), turned(y, -PI / 2), turned(x, -PI / 2),
                             turned(x, PI / 2), turned(y, 0),       turned(y, PI)};
    for (int i = 0; i < count; i++) {
        uint8_t faces[6][4];
        for (int face = 0; face < 6; face++) {
            ln_vec3 color = face_color(i, face);
            faces[face][0] = (uint8_t)lroundf(color.x * 255);
            faces[face][1] = (uint8_t)lroundf(color.y * 255);
            faces[face][2] = (uint8_t)lroundf(color.z * 255);
            faces[face][3] = 255;
        }
        // At 0.02 m, the fade towards a range of 0.03 m leaves 1 - (2/3)^4 of the light.
        (void)MAKE(light, .node = node_over(i, turns[i % 6]), .range = 0.03F,
                   .intensity = PI * 0.02F * 0.02F / (1 - 16.0F / 81),
                   .gobo = MAKE(image, .width = 1, .height = 1, .cube = true, .pixels = faces,
                                .size = sizeof faces));
    }
}

static uint64_t bytes_in_use(void) {
    assert_int_equal(rhi_device_wait_idle(fixture.device), RHI_OK);
    rhi_memory_stats stats = rhi_device_get_memory_stats(fixture.device);
    return stats.memory[RHI_MEMORY_DEVICE].used_bytes;
}

// A texture may take 64 KiB however small it is, and each of the 90 cubes is one.
static void small_cubes_take_little_memory(bool from_1_0) {
    add_white_wall(from_1_0);
    shoot();
    uint64_t before = bytes_in_use();
    add_cubes(90);
    shoot();
    for (int i = 0; i < 90; i++)
        expect_encoded(column_of(i), row_of(i), 1.5F, face_color(i, i % 6));
    assert_true(bytes_in_use() < before + (16 << 20));
}

static void cube_gobos_show_each_face_and_take_little_memory(void **state) {
    (void)state;
    small_cubes_take_little_memory(false);
}

static void so_they_do_under_a_shader_from_1_0(void **state) {
    (void)state;
    small_cubes_take_little_memory(true);
}

static void a_shader_from_1_0_reads_its_images_or_the_draw_fails(void **state) {
    (void)state;
    add_white_wall(true);
    add_spots(0, 2);
    expect_spots(2);
    add_spots(2, 8);
    expect_spots(8);
    add_spots(8, 600);
    picture shot;
    assert_false(ln_renderer_draw_to_memory(fixture.renderer, &fixture.draw, SIDE, SIDE,
                                            shot.pixels[0][0], &fixture.error));
    assert_int_equal(fixture.error.code, LN_ERROR_UNSUPPORTED);
    assert_non_null(strstr(fixture.error.message, "600 ramps and 600 gobos"));
}

static ln_light add_projector(ln_image gobo, float half_width) {
    const float height = 1000;
    return MAKE(light, .node = node_at((ln_vec3){0, 0, height}, (ln_quat){0}),
                .kind = LN_LIGHT_SPOT, .falloff = LN_FALLOFF_RAMP, .range = 2 * height,
                .outer_angle = atanf(half_width / height), .gobo = gobo,
                .falloff_ramp = image_of(1, 1, white_texel));
}

// The view shows the middle 64 of its 2,048 columns, one to a pixel.
static void a_large_gobo_keeps_its_detail(void **state) {
    (void)state;
    add_white_wall(false);
    static uint8_t stripes[2048][4];
    for (int i = 0; i < 2048; i += 2)
        memset(stripes[i], 255, 4);
    add_projector(image_of(2048, 1, stripes[0]), 32);
    shoot();
    for (int column = 0; column < SIDE; column++)
        expect_encoded(column, 20, 3, grey(column % 2 ? 0 : 1));
}

static void animated_and_replaced_gobos_follow_their_images(void **state) {
    (void)state;
    add_white_wall(false);
    ln_image frames[12];
    for (uint32_t i = 0; i < 12; i++)
        frames[i] = flat_image(1 + 5 * i, 40 - 3 * i, color_of(40 * (int)i));
    ln_flipbook_desc flipbook = {.frames = frames, .frame_count = 12};
    add_projector(ln_image_create_flipbook(fixture.scene, &flipbook, NULL), 1);
    for (int step = 0; step < 14; step++) {
        fixture.draw.moment.time = step + 0.5;
        shoot();
        expect_encoded(0, 0, 1.5F, color_of(40 * (step % 12)));
        expect_encoded(SIDE - 1, SIDE - 1, 1.5F, color_of(40 * (step % 12)));
    }
    assert_int_equal(fixture.stats.dispatches, 1); // the tone map: a second round copies nothing

    const uint8_t black_then_white[] = {0, 0, 0, 255, 255, 255, 255, 255};
    ln_image_desc ramp = {.width = 2, .height = 1, .pixels = black_then_white, .size = 8};
    assert_true(ln_image_set(fixture.scene, frames[1], &ramp, NULL));
    shoot();
    for (int column = 0; column < SIDE; column++)
        expect_encoded(column, 9, 1.5F, grey(fmaxf(pixel_center(column, 9).x + 0.5F, 0)));
}

static void a_point_light_shows_a_flat_gobo_on_every_side(void **state) {
    (void)state;
    add_white_wall(false);
    const ln_vec3 orange = {1, 0.6F, 0.2F};
    (void)MAKE(light, .node = node_over(0, (ln_quat){0}), .falloff = LN_FALLOFF_RAMP,
               .falloff_ramp = image_of(1, 1, white_texel), .gobo = flat_image(3, 2, orange));
    shoot();
    expect_encoded(0, 0, 1.5F, orange);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(cube_gobos_show_each_face_and_take_little_memory),
        RENDER_TEST(so_they_do_under_a_shader_from_1_0),
        RENDER_TEST(a_thousand_lights_each_have_their_own_images),
        RENDER_TEST(a_large_gobo_keeps_its_detail),
        RENDER_TEST(animated_and_replaced_gobos_follow_their_images),
        RENDER_TEST(a_point_light_shows_a_flat_gobo_on_every_side),
        RENDER_TEST(a_shader_from_1_0_reads_its_images_or_the_draw_fails),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
