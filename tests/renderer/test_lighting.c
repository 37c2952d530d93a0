// Lights, the BRDF and image-based light, against values worked out here.
#include "fixture.h"

static const ln_color white = {1, 1, 1, 1};
static const ln_vec3 y_axis = {0, 1, 0};

static void a_sun_follows_lamberts_law(void **state) {
    (void)state;
    add_wall(matte((ln_color){0.8F, 0.4F, 0.1F, 1}));
    add_sun(PI / 3, 1.5F);
    shoot();
    expect_light(0, 0, (ln_vec3){0.6F, 0.3F, 0.075F});
}

static void points_and_spots_follow_gltf(void **state) {
    (void)state;
    add_wall(matte(white));
    ln_light_desc desc = {.node = node_at((ln_vec3){0, 0, 1}, (ln_quat){0}),
                          .intensity = 2,
                          .range = 1.3F,
                          .inner_angle = 0.2F,
                          .outer_angle = 0.6F};
    ln_light light = ln_light_create(fixture.scene, &desc, NULL);
    for (desc.kind = LN_LIGHT_POINT; desc.kind <= LN_LIGHT_SPOT; desc.kind++) {
        assert_true(ln_light_set(fixture.scene, light, &desc, NULL));
        shoot();
        for (int column = 0; column < SIDE; column++) {
            ln_vec2 p = pixel_center(column, 28);
            float distance = sqrtf(p.x * p.x + p.y * p.y + 1), cosine = 1 / distance;
            float window = fmaxf(1 - powf(distance / 1.3F, 4), 0);
            float cone = fminf(fmaxf((cosine - cosf(0.6F)) / (cosf(0.2F) - cosf(0.6F)), 0), 1);
            float light_level = 2 / PI * cosine * window / (distance * distance);
            expect_pixel(column, 28,
                         grey(light_level * (desc.kind == LN_LIGHT_SPOT ? cone * cone : 1)));
        }
    }
}

static void boxes_add_and_the_brightest_replacing_one_counts(void **state) {
    (void)state;
    add_wall(matte((ln_color){1, 0.5F, 1, 1}));
    ln_node left = node_at((ln_vec3){-0.25F, 0, 0.5F}, (ln_quat){0}),
            right = node_at((ln_vec3){0.25F, 0, 0}, (ln_quat){0});
    (void)MAKE(light, .kind = LN_LIGHT_BOX, .node = left, .color = grey(0.4F),
               .box_replaces = true);
    (void)MAKE(light, .kind = LN_LIGHT_BOX, .node = right, .color = grey(0.2F),
               .box_replaces = true);
    (void)MAKE(light, .kind = LN_LIGHT_BOX, .color = {0, 0, 0.3F}, .box_size = {0.2F, 2, 1});
    shoot();
    expect_light(-0.8F, 0, grey(0));
    expect_light(-0.5F, 0, (ln_vec3){0.4F, 0.2F, 0.4F});
    expect_light(0, 0, (ln_vec3){0.4F, 0.2F, 0.7F});
    expect_light(0.5F, 0, (ln_vec3){0.2F, 0.1F, 0.2F});
}

// Appendix B of the glTF specification, for a view along the normal.
static float ggx(float angle, float roughness, float f0) {
    float a2 = powf(roughness, 4), half = cosf(angle / 2), cosine = cosf(angle);
    float distribution = a2 / (PI * powf(half * half * (a2 - 1) + 1, 2));
    float visibility = 0.5F / (cosine + sqrtf(cosine * cosine * (1 - a2) + a2));
    return (f0 + (1 - f0) * powf(1 - half, 5)) * distribution * visibility * cosine;
}

static void highlights_follow_ggx(void **state) {
    (void)state;
    // So smooth that multiple scattering adds next to nothing.
    ln_material_desc desc = {.base_color = {0.9F, 0.6F, 0.2F, 1}, .metallic = 1, .roughness = 0.3F};
    ln_material material = ln_material_create(fixture.scene, &desc, NULL);
    add_wall(material);
    add_sun(0.3F, 1 / PI / 4);
    shoot();
    expect_light(
        0, 0,
        (ln_vec3){ggx(0.3F, 0.3F, 0.9F) / 4, ggx(0.3F, 0.3F, 0.6F) / 4, ggx(0.3F, 0.3F, 0.2F) / 4});

    desc = (ln_material_desc){.base_color = {0, 0, 0, 1},
                              .roughness = 0.3F,
                              .specular = 0.5F,
                              .specular_color = {1, 2, 4}};
    assert_true(ln_material_set(fixture.scene, material, &desc, NULL));
    shoot();
    expect_light(0, 0,
                 (ln_vec3){ggx(0.3F, 0.3F, 0.02F) / 4, ggx(0.3F, 0.3F, 0.04F) / 4,
                           ggx(0.3F, 0.3F, 0.08F) / 4});
}

static ln_image panorama(ln_vec3 (*radiance)(ln_vec3 direction)) {
    enum {
        WIDTH = 128,
        HEIGHT = 64
    };
    static ln_color pixels[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            float polar = PI * ((float)row + 0.5F) / HEIGHT;
            float longitude = 2 * PI * (((float)column + 0.5F) / WIDTH - 0.5F);
            ln_vec3 c = radiance((ln_vec3){sinf(polar) * cosf(longitude), cosf(polar),
                                           sinf(polar) * sinf(longitude)});
            pixels[row][column] = (ln_color){c.x, c.y, c.z, 1};
        }
    }
    return MAKE(image, .format = LN_IMAGE_RGBA32F, .width = WIDTH, .height = HEIGHT,
                .pixels = pixels, .size = sizeof pixels);
}

static ln_vec3 furnace(ln_vec3 direction) {
    (void)direction;
    return grey(0.5F);
}

// White things neither lose nor gain light, so they vanish: at any roughness, metal or not, and in
// each other's shade.
static void white_spheres_vanish_in_a_furnace(void **state) {
    (void)state;
    ln_image image = panorama(furnace);
    set_environment((ln_environment){.light = image, .sky = image});
    ln_mesh sphere = sphere_mesh();
    for (int i = 0; i < 15; i++) {
        int column = i % 5, row = i / 5;
        ln_transform place = {
            .position = {(float)(column - 2) * 0.38F, (float)(row - 1) * 0.45F, 0},
            .scale = grey(0.26F)};
        (void)MAKE(instance, .node = MAKE(node, .transform = place), .mesh = sphere,
                   .material = MAKE(material, .roughness = ln_exact((float)column / 4),
                                    .metallic = (float)row / 2));
    }
    fixture.draw.settings.no_occlusion = false;
    shoot();
    assert_int_equal(fixture.stats.visible_instances, 15);
    for (int i = 0; i < SIDE * SIDE; i++)
        expect_encoded(i % SIDE, i / SIDE, 1, encoded(grey(0.5F)));
}

// The same, lit by suns spread over the hemisphere. Without multiple scattering it would be 0.16.
static void rough_metal_keeps_the_energy_of_direct_light(void **state) {
    (void)state;
    enum {
        SUNS = 200
    };
    add_wall(MAKE(material, .metallic = 1));
    for (int i = 0; i < SUNS; i++)
        add_sun(acosf(((float)i + 0.5F) / SUNS), 2 * 0.5F / SUNS);
    shoot();
    expect_light(0, 0, grey(0.5F));
}

static ln_vec3 half_spaces(ln_vec3 d) {
    return (ln_vec3){d.x > 0, d.y > 0, d.z > 0};
}

static void the_environment_lights_and_shows_from_the_right_sides(void **state) {
    (void)state;
    ln_image image = panorama(half_spaces);
    set_environment((ln_environment){.light = image, .light_intensity = 0.8F, .sky = image});
    ln_material material = matte(white);
    (void)MAKE(instance, .mesh = sphere_mesh(), .material = material);
    shoot();
    for (int column = 6; column < SIDE - 6; column += 3) {
        ln_vec2 p = pixel_center(column, 20);
        float z = sqrtf(1 - p.x * p.x - p.y * p.y);
        expect_encoded(column, 20, 2.5F,
                       encoded((ln_vec3){0.4F * (1 + p.x), 0.4F * (1 + p.y), 0.4F * (1 + z)}));
    }

    assert_true(ln_material_set(fixture.scene, material,
                                &(ln_material_desc){.metallic = 1, .roughness = LN_ZERO}, NULL));
    use_perspective((ln_vec3){0, 0, 3}, (ln_vec3){0}, 0.9F);
    shoot();
    expect_light(0.2F, -0.2F, (ln_vec3){0.8F, 0, 0.8F});
    expect_light(-0.2F, 0.2F, (ln_vec3){0, 0.8F, 0.8F});
    expect_light(0.9F, 0.9F, (ln_vec3){1, 1, 0});
    expect_light(0.9F, -0.9F, (ln_vec3){1, 0, 0});
}

static void a_cube_serves_as_sky_and_as_light(void **state) {
    (void)state;
    uint8_t faces[6][16 * 16][4] = {0};
    for (int i = 0; i < 16 * 16; i++) {
        faces[0][i][0] = faces[4][i][1] = 255;
        // The top half of -Z.
        faces[5][i][2] = i < 8 * 16 ? 255 : 0;
    }
    ln_image cube =
        MAKE(image, .cube = true, .width = 16, .height = 16, .pixels = faces, .size = sizeof faces);
    set_environment((ln_environment){.light = cube, .sky = cube});
    add_square(matte(white), (ln_transform){.scale = grey(0.5F)});
    use_perspective((ln_vec3){0, 0, 3}, (ln_vec3){0}, 1);
    shoot();
    expect_light(0.8F, 0.5F, (ln_vec3){0, 0, 1});
    expect_light(0.8F, -0.5F, grey(0));
    // The form factors from a cube's centre to the face ahead, and to one beside.
    float ahead = 4 / PI * sqrtf(0.5F) * atanf(sqrtf(0.5F));
    expect_encoded(32, 32, 3, encoded((ln_vec3){(1 - ahead) / 4, ahead, 0}));
}

// Beside a tall wall, half of the sky is hidden; far from it, none.
static void occlusion_finds_half_the_sky_in_a_crease(void **state) {
    (void)state;
    ln_material dark = matte((ln_color){0.02F, 0.02F, 0.02F, 1});
    add_square(dark, (ln_transform){.position = {-2, 0, 2},
                                    .rotation = turned(y_axis, PI / 4),
                                    .scale = grey(2 * sqrtf(2))});
    add_square(dark, (ln_transform){.position = {2, 0, 2},
                                    .rotation = turned(y_axis, -PI / 4),
                                    .scale = grey(2 * sqrtf(2))});
    set_environment((ln_environment){.ambient = grey(20)});
    fixture.draw.settings.no_occlusion = false;
    fixture.draw.settings.occlusion_radius = 0.3F;
    shoot();
    expect_light(0.9F, 0, grey(0.4F));
    for (int pipeline = 0; pipeline < 2; pipeline++) {
        float open = from_srgb(fixture.shots[pipeline].pixels[32][32][0] / 255.0F) / 0.4F;
        assert_true(open > 0.48F && open < 0.68F);
    }
    fixture.draw.settings.occlusion_radius = 0;
    shoot();
    assert_true(from_srgb(fixture.shots[0].pixels[32][32][0] / 255.0F) < 0.3F);
    fixture.draw.settings.occlusion_radius = LN_ZERO;
    shoot();
    expect_light(0, 0, grey(0.4F));
}

// A mirror floor shows the sky, except where a wall that stands on it is in the way.
static void reflections_are_blocked_along_their_direction(void **state) {
    (void)state;
    ln_material mirror =
        MAKE(material, .base_color = {0.1F, 0.1F, 0.1F, 1}, .metallic = 1, .roughness = LN_ZERO);
    add_square(mirror,
               (ln_transform){.rotation = turned((ln_vec3){1, 0, 0}, -PI / 4), .scale = grey(3)});
    add_square(matte(white), (ln_transform){.position = {-1, 0, 0},
                                            .rotation = turned((ln_vec3){1, 0, 0}, PI / 4),
                                            .scale = grey(1)});
    set_environment((ln_environment){.ambient = grey(4)});
    fixture.draw.settings.no_occlusion = false;
    shoot();
    // Schlick's reflectance at 45 degrees.
    float reflectance = 0.1F + 0.9F * powf(1 - sqrtf(0.5F), 5);
    expect_light(0.5F, -0.1F, grey(4 * reflectance));
    for (int pipeline = 0; pipeline < 2; pipeline++)
        assert_true(from_srgb(fixture.shots[pipeline].pixels[row_at(-0.1F)][16][0] / 255.0F) <
                    reflectance);
}

static float random_between(uint32_t *seed, float low, float high) {
    *seed = *seed * 1664525 + 1013904223;
    return low + (high - low) * (float)(*seed >> 8) / (1 << 24);
}

// The clusters may drop no light: every pixel is the sum over all of them, some behind the eye.
static void thousands_of_lights_all_count(void **state) {
    (void)state;
    enum {
        COUNT = 3000
    };
    static ln_vec4 lights[COUNT];
    add_square(matte(white), (ln_transform){.position = {0, -1, 0},
                                            .rotation = turned((ln_vec3){1, 0, 0}, -PI / 2),
                                            .scale = grey(40)});
    uint32_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        ln_vec4 *l = &lights[i];
        l->x = random_between(&seed, -9, 9);
        l->y = random_between(&seed, -0.7F, 0);
        l->z = random_between(&seed, -16, 2);
        l->w = i % 100 ? 1.2F : 6;
        (void)MAKE(
            light,
            .node = node_at((ln_vec3){l->x, l->y, l->z}, turned((ln_vec3){1, 0, 0}, -PI / 2)),
            .kind = i % 2 ? LN_LIGHT_SPOT : LN_LIGHT_POINT, .intensity = 0.05F, .range = l->w);
    }
    use_perspective((ln_vec3){0}, (ln_vec3){0, 0, -1}, PI / 2);
    shoot();
    assert_in_range(fixture.stats.visible_lights, 1500, COUNT - 100);
    for (int pixel = 34 * SIDE; pixel < SIDE * SIDE; pixel++) {
        ln_vec2 p = pixel_center(pixel % SIDE, pixel / SIDE);
        float sum = 0, x = -p.x / p.y, z = 1 / p.y;
        for (int i = 0; i < COUNT; i++) {
            ln_vec4 l = lights[i];
            float squared = (l.x - x) * (l.x - x) + (l.y + 1) * (l.y + 1) + (l.z - z) * (l.z - z);
            float reach = squared / (l.w * l.w), cosine = (l.y + 1) / sqrtf(squared);
            float cone = i % 2 ? fmaxf(cosine - sqrtf(0.5F), 0) / (1 - sqrtf(0.5F)) : 1;
            sum += 0.05F / PI * cosine * cone * cone * fmaxf(1 - reach * reach, 0) / squared;
        }
        expect_pixel(pixel % SIDE, pixel / SIDE, grey(sum));
    }
}

// On stored values, with the falloff read by squared distance.
static void amnesias_materials_follow_the_games_equation(void **state) {
    (void)state;
    set_environment((ln_environment){.color_space = LN_COLOR_DISPLAY});
    uint8_t ramp[256][4];
    for (int i = 0; i < 256; i++)
        memset(ramp[i], 255 - i, 4);
    add_wall(MAKE(material, .shading = LN_SHADING_AMNESIA_SOLID,
                  .textures[LN_TEXTURE_BASE_COLOR] = texels(1, (const uint8_t[]){153, 102, 51, 0}),
                  .textures[LN_TEXTURE_SPECULAR] = texels(1, (const uint8_t[]){204, 102, 0, 255}),
                  .textures[LN_TEXTURE_EMISSIVE] = texels(1, (const uint8_t[]){0, 0, 51, 255})));
    (void)MAKE(light, .node = node_at((ln_vec3){0, 0, 1}, (ln_quat){0}), .falloff = LN_FALLOFF_RAMP,
               .range = 2, .color = {1, 0.5F, 1}, .specular = 0.5F,
               .falloff_ramp = image_of(256, 1, ramp[0]));
    shoot();
    for (int column = 0; column < SIDE; column++) {
        ln_vec2 p = pixel_center(column, 30);
        float squared = p.x * p.x + p.y * p.y + 1, cosine = 1 / sqrtf(squared),
              falloff = 1 - squared / 4;
        float highlight = 0.5F * 0.8F * powf(sqrtf((1 + cosine) / 2), powf(2, 10 * 0.4F + 1));
        expect_encoded(column, 30, 1.5F,
                       (ln_vec3){(0.6F * cosine + highlight) * falloff,
                                 0.5F * (0.4F * cosine + highlight) * falloff,
                                 (0.2F * cosine + highlight) * falloff + 0.2F});
    }
}

// Two boxes, far out of view, light the wall's right corners. The left ones stay dark.
static void gouraud_takes_light_from_vertices_out_of_view(void **state) {
    (void)state;
    add_square(MAKE(material, .shading = LN_SHADING_GOURAUD), (ln_transform){.scale = grey(4)});
    for (int i = 0; i < 2; i++)
        (void)MAKE(light, .node = node_at((ln_vec3){4, i ? 4 : -4, 0}, (ln_quat){0}),
                   .kind = LN_LIGHT_BOX);
    (void)MAKE(light, .node = node_at((ln_vec3){9, 0, 0}, (ln_quat){0}), .kind = LN_LIGHT_BOX);
    shoot();
    assert_int_equal(fixture.stats.visible_lights, 2);
    for (int column = 0; column < SIDE; column += 9)
        expect_pixel(column, 20, grey((pixel_center(column, 20).x + 4) / 8));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_sun_follows_lamberts_law),
        RENDER_TEST(points_and_spots_follow_gltf),
        RENDER_TEST(boxes_add_and_the_brightest_replacing_one_counts),
        RENDER_TEST(highlights_follow_ggx),
        RENDER_TEST(white_spheres_vanish_in_a_furnace),
        RENDER_TEST(rough_metal_keeps_the_energy_of_direct_light),
        RENDER_TEST(the_environment_lights_and_shows_from_the_right_sides),
        RENDER_TEST(a_cube_serves_as_sky_and_as_light),
        RENDER_TEST(occlusion_finds_half_the_sky_in_a_crease),
        RENDER_TEST(reflections_are_blocked_along_their_direction),
        RENDER_TEST(thousands_of_lights_all_count),
        RENDER_TEST(amnesias_materials_follow_the_games_equation),
        RENDER_TEST(gouraud_takes_light_from_vertices_out_of_view),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
