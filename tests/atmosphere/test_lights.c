// The game's light equation, on a wall at z = 0.
#include "map_fixture.h"

#include <stdio.h>

static ln_vec3 unit(ln_vec3 v) {
    return weighted(v, 1 / sqrtf(v.x * v.x + v.y * v.y + v.z * v.z), v, 0);
}

static float dot(ln_vec3 a, ln_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static ln_vec3 to_light(ln_vec3 light, float x, float y) {
    ln_vec2 point = pixel_center(column_at(x), row_at(y));
    return unit((ln_vec3){light.x - point.x, light.y - point.y, light.z});
}

// Of a light that is one metre out from the middle of the wall.
static ln_vec3 lambert(ln_vec3 color, float x, float y) {
    return times(color, grey(to_light((ln_vec3){0, 0, 1}, x, y).z));
}

// Red falls in four steps. Green and blue must not count.
static void write_steps(void) {
    write_image("steps", 4, 1, (uint32_t[]){0xff0000ff, 0xcc00ffff, 0x66ff00ff, 0x330000ff});
}

// The radius squared is 2.56, and the distances squared 1, 1.6 and 2.24: the middles of steps. By
// plain distance they would fall in later ones.
static void falloff_goes_by_squared_distance(void **state) {
    (void)state;
    write_steps();
    SHOOT_MAP(.planes = WALL("clay", 0),
              .entities = "<PointLight WorldPos='0 0 1' Radius='1.6' FalloffMap='steps.tga' "
                          "DiffuseColor='1 0.5 2 0'/>");
    ln_vec3 full = times(CLAY, (ln_vec3){1, 0.5F, 2});
    expect_at(0, 0, lambert(times(full, grey(0.8F)), 0, 0));
    expect_at(0.77F, 0, lambert(times(full, grey(0.4F)), 0.77F, 0));
    expect_at(0.79F, 0.79F, lambert(times(full, grey(0.2F)), 0.79F, 0.79F));
    expect_at(0.95F, 0.95F, grey(0));
}

// The normal leans right and, since green points down the image, down.
static void normal_and_specular_maps_shape_the_light(void **state) {
    (void)state;
    write_flat_image("leaning", 0xb0c0e0ff);
    write_flat_image("gloss", 0x993300ff);
    write_material("rough", "Type='SolidDiffuse'", "Diffuse=clay NMap=leaning Specular=gloss", "");
    SHOOT_MAP(.planes = WALL("rough", 0),
              .entities = "<PointLight WorldPos='0.5 -0.5 1' Radius='9' FalloffMap='white.tga' "
                          "DiffuseColor='1 1 1 0.5'/>");
    ln_vec3 normal = unit((ln_vec3){0xb0 - 127.5F, 127.5F - 0xc0, 0xe0 - 127.5F});
    for (int i = 0; i < 4; i++) {
        float x = i % 2 ? 0.7F : -0.7F, y = i / 2 ? 0.7F : -0.7F;
        ln_vec3 light = to_light((ln_vec3){0.5F, -0.5F, 1}, x, y);
        ln_vec3 halfway = unit(weighted(light, 1, (ln_vec3){0, 0, 1}, 1));
        float highlight = 0.5F * 0.6F * powf(dot(normal, halfway), exp2f(10 * 0.2F + 1));
        expect_at(x, y, weighted(CLAY, dot(normal, light), grey(1), highlight));
    }
}

#define SPOT(attributes) \
    "<SpotLight WorldPos='0 0 1' Radius='9' FalloffMap='white.tga' " attributes "/>"

// The tangent of half the angle is 0.4, so the pyramid meets the wall in a 1.6 by 0.8 rectangle.
static void a_gobo_s_top_row_falls_downwards(void **state) {
    (void)state;
    SHOOT_MAP(.planes = WALL("white", 0),
              .entities = SPOT("FOV='0.761013' Aspect='2' Gobo='quarters.tga'"));
    expect_at(-0.75F, -0.35F, lambert(RED, -0.75F, -0.35F));
    expect_at(0.75F, -0.35F, lambert(GREEN, 0.75F, -0.35F));
    expect_at(-0.4F, 0.2F, lambert(BLUE, -0.4F, 0.2F));
    expect_at(0.4F, 0.2F, lambert(grey(1), 0.4F, 0.2F));
    expect_at(0.85F, 0.2F, grey(0));
    expect_at(0.4F, 0.45F, grey(0));
}

// At these points (1 - cos) / (1 - cos 45) is 0, 0.37, 0.63 and 0.88.
static void a_plain_spot_follows_its_cone_map(void **state) {
    (void)state;
    write_steps();
    SHOOT_MAP(.planes = WALL("white", 0),
              .entities = SPOT("FOV='1.5707963' SpotFalloffMap='steps.tga'"));
    const float xs[] = {0, 0.51F, 0.71F, 0.9F}, levels[] = {1, 0.8F, 0.4F, 0.2F};
    for (int i = 0; i < 4; i++)
        expect_at(xs[i], 0, lambert(grey(levels[i]), xs[i], 0));
}

// The way to the light is +Z, which a quarter turn about Y makes +X.
static void a_cube_gobo_turns_with_its_light(void **state) {
    (void)state;
    SHOOT_MAP(.planes = WALL("white", 0),
              .entities = "<PointLight WorldPos='0 0 1' Radius='9' FalloffMap='white.tga' "
                          "Gobo='cube.tga' Rotation='0 1.5707963 0'/>");
    expect_at(0.1F, 0.1F, lambert(RED, 0.1F, 0.1F));
}

// The blocker covers x from 0.1 to 0.3 at half the light's height, so its shadow runs to 0.6.
static void only_spots_cast_shadows(void **state) {
    (void)state;
    const char *planes = WALL("white", 0) PANEL("clay", "0.1 1 0.5", 0.2, 2);
    SHOOT_MAP(.planes = planes, .entities = SPOT("FOV='1.5' Gobo='white.tga' CastShadows='true' "
                                                 "ShadowResolution='Low'"));
    expect_at(0.52F, 0, grey(0));
    expect_at(0.68F, 0, lambert(grey(1), 0.68F, 0));
    SHOOT_MAP(.planes = planes, .entities = "<PointLight WorldPos='0 0 1' Radius='9' "
                                            "FalloffMap='white.tga' CastShadows='true'/>");
    expect_at(0.52F, 0, lambert(grey(1), 0.52F, 0));
}

static void boxes_add_or_replace(void **state) {
    (void)state;
    SHOOT_MAP(.planes = WALL("clay", 0),
              .entities = "<BoxLight Size='9 9 9' DiffuseColor='.25 .25 .25 1' BlendFunc='0'/>"
                          "<BoxLight Size='2 9 9' DiffuseColor='.5 .5 .5 1' BlendFunc='0' "
                          "WorldPos='1 0 0' Rotation='0 0 1.5' Scale='3 3 3'/>"
                          "<BoxLight Size='9 2 9' DiffuseColor='1 0 0 1' WorldPos='0 1 0'/>");
    expect_quarters(times(CLAY, (ln_vec3){1.25F, 0.25F, 0.25F}),
                    times(CLAY, (ln_vec3){1.5F, 0.5F, 0.5F}), times(CLAY, grey(0.25F)),
                    times(CLAY, grey(0.5F)));
}

// As many as the Snake map has, all on one pixel.
static void hundreds_of_lights_all_count(void **state) {
    (void)state;
    static char lights[736 * 128];
    char *end = lights;
    for (int i = 0; i < 736; i++) {
        const char *light = i < 196 ? SPOT("Gobo='white.tga' FOV='0.2' DiffuseColor='.005 0 0 0'")
                                    : "<BoxLight Size='.2 .2 1' DiffuseColor='0 .0018 0 0'/>";
        end += snprintf(end, 128, "%s", light);
    }
    SHOOT_MAP(.planes = WALL("white", 0), .entities = lights);
    assert_int_equal(fixture.stats.visible_lights, 736);
    expect_encoded(SIDE / 2, SIDE / 2, 0.6F, (ln_vec3){196 * 0.005F, 540 * 0.0018F, 0});
}

int run_light_tests(void) {
    const struct CMUnitTest lights[] = {
        RENDER_TEST(falloff_goes_by_squared_distance),
        RENDER_TEST(normal_and_specular_maps_shape_the_light),
        RENDER_TEST(a_gobo_s_top_row_falls_downwards),
        RENDER_TEST(a_plain_spot_follows_its_cone_map),
        RENDER_TEST(a_cube_gobo_turns_with_its_light),
        RENDER_TEST(only_spots_cast_shadows),
        RENDER_TEST(boxes_add_or_replace),
        RENDER_TEST(hundreds_of_lights_all_count),
    };
    return cmocka_run_group_tests(lights, NULL, NULL);
}
