// Translucent and Water materials.
#include "map_fixture.h"

#define SPRITE(material, attributes) \
    "<Billboard MaterialFile='" material ".mat' BillboardType='FixedAxis' " attributes "/>"

// Each on a plane (top) and a billboard (bottom). On the right, a fog hides half of both.
static void each_blend_mode_follows_its_formula(void **state) {
    (void)state;
    const float a = PAINT_ALPHA;
    // The result is `added` + `kept` times what is behind.
    const struct {
        const char *head;
        ln_vec3 added, kept;
    } modes[] = {
        {"Type='Translucent' BlendMode='Add'", PAINT, grey(1)},
        {"Type='Translucent' BlendMode='Mul'", grey(0), PAINT},
        {"Type='Translucent' BlendMode='MulX2'", grey(0), times(PAINT, grey(2))},
        {"Type='Translucent' BlendMode='Alpha'", times(PAINT, grey(a)), grey(1 - a)},
        {"Type='Translucent' BlendMode='PremulAlpha'", PAINT, grey(1 - a)},
    };
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        write_material("veil", modes[i].head, "Diffuse=paint", "");
        SHOOT_MAP(.planes = WALL("clay", 0) PANEL("veil", "-1 1 1", 2, 1),
                  .entities = DAYLIGHT SPRITE(
                      "veil",
                      "WorldPos='0 -0.5 1' BillboardSize='2 1'") "<FogArea WorldPos='1 0 3' "
                                                                 "Scale='2 9 1' End='0.1' Color='1 "
                                                                 "0 0 0.5'/>");
        ln_vec3 clear = weighted(modes[i].added, 1, times(modes[i].kept, CLAY), 1);
        ln_vec3 wall = weighted(CLAY, 0.5F, RED, 0.5F);
        ln_vec3 faded =
            weighted(weighted(modes[i].added, 1, times(modes[i].kept, wall), 1), 0.5F, wall, 0.5F);
        expect_quarters(clear, faded, clear, faded);
    }
}

static void a_faint_alpha_adds_nothing(void **state) {
    (void)state;
    write_image("faint", 2, 1, (uint32_t[]){0x33669902, 0x33669903});
    write_material("veil", "Type='Translucent'", "Diffuse=faint", "");
    SHOOT_MAP(.planes = WALL("veil", 0));
    expect_quarters(grey(0), PAINT, grey(0), PAINT);
}

static void planes_and_sprites_sort_together(void **state) {
    (void)state;
    write_material("veil", "Type='Translucent' BlendMode='Alpha'", "Diffuse=paint", "");
    write_material("ink", "Type='Translucent' BlendMode='Alpha'", "Diffuse=white", "");
    SHOOT_MAP(.planes = WALL("veil", 2) WALL("clay", 0.5),
              .entities = DAYLIGHT SPRITE(
                  "ink", "WorldPos='0 0 3' BillboardColor='1 0 0 0.5' BillboardSize='2 2'")
                  SPRITE("ink", "WorldPos='0 0 1' BillboardColor='0 0 1 0.5' BillboardSize='2 2'")
                      SPRITE("ink", "WorldPos='0 0 0' BillboardSize='2 2'"));
    ln_vec3 behind = weighted(weighted(CLAY, 0.5F, BLUE, 0.5F), 0.6F, PAINT, 0.4F);
    expect_at(0, 0, weighted(behind, 0.5F, RED, 0.5F));
}

// The light gives 0.8 (1 - 1 / 4), and the box 0.15.
static void the_light_level_dims(void **state) {
    (void)state;
    write_material("veil", "Type='Translucent'", "Diffuse=paint", "AffectedByLightLevel=true");
    SHOOT_MAP(.planes = WALL("veil", 0),
              .entities = "<PointLight WorldPos='0 0 1' Radius='4' DiffuseColor='.1 .8 .2 1'/>"
                          "<BoxLight DiffuseColor='.15 0 0 1'/>");
    expect_at(0.7F, 0.7F, times(PAINT, grey(0.75F)));
}

// The pane is turned 30 degrees, so the view is reflected 60 degrees towards +X.
static void a_reflection_adds_to_any_blend(void **state) {
    (void)state;
    write_material("glass", "Type='Translucent' BlendMode='Mul'", "Diffuse=paint CubeMap=cube",
                   "FrenselBias=0.25 FrenselPow=1 RimLightMul=2 RimLightPow=2");
    SHOOT_MAP(.planes = WALL("clay", -1) "<Plane Material='glass.mat' WorldPos='-1 1 1' "
                                         "Rotation='1.5707963 0.5235988 0' EndCorner='2 0 2'/>",
              .entities = DAYLIGHT);
    float grazing = 1 - cosf(PI / 6);
    float share = 0.25F + 0.75F * grazing + 2 * grazing * grazing;
    expect_at(0, 0, weighted(times(CLAY, PAINT), 1, RED, share));
}

// The normal's x is 0.6, and the depth 4: a shift of a quarter of the screen, which is 0.5.
static void refraction_shifts_only_what_is_behind(void **state) {
    (void)state;
    write_flat_image("slanted", 0xcc80e5ff);
    write_material("lens", "Type='Translucent' BlendMode='Mul'", "Diffuse=white NMap=slanted",
                   "Refraction=true RefractionScale=1.6667");
    write_material("flame", "Type='Translucent'", "Diffuse=paint", "");
    for (fixture.draw.settings.msaa = 1; fixture.draw.settings.msaa <= 4;
         fixture.draw.settings.msaa *= 4) {
        SHOOT_MAP(.planes = WALL("quarters", 0) WALL("lens", 1) PANEL("clay", "0 0 2", 1, 1),
                  .entities =
                      DAYLIGHT SPRITE("flame", "WorldPos='0 0.9 0.5' BillboardSize='2 0.2'"));
        expect_at(-0.68F, 0.5F, RED);
        expect_at(-0.32F, 0.5F, GREEN);
        expect_at(-0.32F, -0.5F, BLUE);
        expect_at(-0.32F, 0.9F, weighted(GREEN, 1, PAINT, 1));
    }
}

#define FLOOR(material, y)                                                            \
    "<Plane Material='" material ".mat' WorldPos='-9 " #y " -9' EndCorner='18 0 18' " \
    "Corner1UV='0 1' Corner2UV='0 0' Corner3UV='1 0' Corner4UV='1 1'/>"
#define STILL_WATER "RefractionScale=0 FrenselBias=0.3 FrenselPow=2 "

// Clay, seen through the water at y = 0, and the reflection of what is at `source`.
static void expect_reflection(ln_vec3 source, ln_vec3 color) {
    ln_vec2 at = on_screen((ln_vec3){source.x, -source.y, source.z});
    ln_vec2 center = pixel_center(column_at(at.x), row_at(at.y));
    float slope = tanf(fixture.draw.moment.view.lens.fov / 2);
    float x = center.x * slope, y = center.y * slope;
    float grazing = 1 + y / sqrtf(x * x + y * y + 1);
    expect_at(at.x, at.y, weighted(times(CLAY, PAINT), 1, color, 0.3F + 0.7F * grazing * grazing));
}

static void look_over_water(void) {
    use_perspective((ln_vec3){0, 1, 4}, (ln_vec3){0, 1, 0}, PI / 2);
}

// The sunken wall must not block the mirror's view, although it is in the way.
static void water_mirrors_what_is_above_it(void **state) {
    (void)state;
    look_over_water();
    write_material("water", "Type='Water'", "Diffuse=paint", STILL_WATER);
    write_material("flame", "Type='Translucent'", "Diffuse=clay", "");
    SHOOT_MAP(.settings = "SkyBoxActive='true' SkyBoxColor='0.2 0.2 0.2 1'",
              .planes = FLOOR("water", 0) FLOOR("clay", -0.1) PANEL("quarters", "-1 2 0", 2, 2)
                  PANEL("white", "-2 -0.2 3.5", 4, 2),
              .entities = DAYLIGHT SPRITE("flame", "WorldPos='2.5 1 0' BillboardSize='1 1'"));
    expect_reflection((ln_vec3){-0.5F, 1.5F, 0}, RED);
    expect_reflection((ln_vec3){0.5F, 1.5F, 0}, GREEN);
    expect_reflection((ln_vec3){-0.5F, 0.5F, 0}, BLUE);
    expect_reflection((ln_vec3){-2.5F, 1, 0}, grey(0.2F));
    expect_reflection((ln_vec3){2.5F, 1, 0}, weighted(grey(0.2F), 1, CLAY, 1));
}

// The camera looks down, so it sees neither the panel nor its light.
static void the_mirror_has_lights_of_its_own(void **state) {
    (void)state;
    use_perspective((ln_vec3){0, 2, 2}, (ln_vec3){0}, PI / 6);
    write_material("water", "Type='Water'", "Diffuse=paint", "RefractionScale=0 FrenselBias=1");
    SHOOT_MAP(.planes = FLOOR("water", 0) PANEL("white", "-1 3 -2", 2, 2),
              .entities = "<BoxLight WorldPos='-1 2 -2' Size='2 1 1' DiffuseColor='0 .8 0 0'/>");
    expect_at(-0.2F, 0, (ln_vec3){0, 0.8F, 0});
    expect_at(0.2F, 0, grey(0));
}

// The camera looks over the low wall at both sources. The mirror's eye sees only the left one.
static void halos_are_hidden_in_the_mirror_too(void **state) {
    (void)state;
    look_over_water();
    write_material("water", "Type='Water'", "Diffuse=paint", STILL_WATER);
    write_material("halo", "Type='Translucent' DepthTest='false'", "Diffuse=clay", "");
    SHOOT_MAP(.planes = FLOOR("water", 0) FLOOR("clay", -0.1) PANEL("paint", "0 0.8 1", 3, 0.8)
                  PANEL("paint", "-3 2 -0.3", 3, 2),
              .entities = "<BoxLight WorldPos='0 -1 0' Size='99 1.9 99'/>" SPRITE(
                  "halo",
                  "WorldPos='-1 1 0' BillboardSize='1 1' IsHalo='true' HaloSourceSize='.1 .1 .1'")
                  SPRITE("halo", "WorldPos='1 1 0' BillboardSize='1 1' IsHalo='true' "
                                 "HaloSourceSize='.1 .1 .1'"));
    expect_at(0.25F, 0, CLAY);
    expect_reflection((ln_vec3){-1, 1, 0}, CLAY);
    expect_reflection((ln_vec3){1, 1, 0}, grey(0));
}

static void water_may_reflect_a_cube_or_nothing(void **state) {
    (void)state;
    const char *planes = FLOOR("water", 0) FLOOR("clay", -0.1);
    const ln_vec3 ahead = {0, 1, 0}, yellow = {1, 1, 0};
    look_over_water();
    write_material("water", "Type='Water'", "Diffuse=paint CubeMap=cube", STILL_WATER);
    SHOOT_MAP(.planes = planes, .entities = DAYLIGHT);
    expect_reflection(ahead, yellow);
    write_material("water", "Type='Water'", "Diffuse=paint CubeMap=cube",
                   STILL_WATER "ReflectionFadeStart=0.5 ReflectionFadeEnd=1.5");
    SHOOT_MAP(.planes = planes, .entities = DAYLIGHT);
    expect_reflection(ahead, grey(0));
    write_material("water", "Type='Water'", "Diffuse=paint", STILL_WATER "HasReflection=false");
    SHOOT_MAP(.settings = "SkyBoxActive='true'", .planes = planes, .entities = DAYLIGHT);
    expect_reflection(ahead, grey(0));
}

// Drift alone moves U by 0.2. With a frequency of 0, wobble moves it by 0.2 sin 16 more: -0.06.
static void waves_move_the_water_s_texture(void **state) {
    (void)state;
    write_material("water", "Type='Water'", "Diffuse=quarters",
                   "RefractionScale=0 HasReflection=false WaveSpeed=2 WaveAmplitude=5 WaveFreq=0");
    fixture.draw.moment.time = 10;
    SHOOT_MAP(.planes = WALL("white", 0) WALL("water", 1), .entities = DAYLIGHT);
    float edge = -2 * (0.2F + 0.2F * sinf(16));
    expect_at(edge - 0.16F, 0.8F, RED);
    expect_at(edge + 0.16F, 0.8F, GREEN);
}

int run_translucent_tests(void) {
    const struct CMUnitTest translucents[] = {
        RENDER_TEST(each_blend_mode_follows_its_formula),
        RENDER_TEST(a_faint_alpha_adds_nothing),
        RENDER_TEST(planes_and_sprites_sort_together),
        RENDER_TEST(the_light_level_dims),
        RENDER_TEST(a_reflection_adds_to_any_blend),
        RENDER_TEST(refraction_shifts_only_what_is_behind),
        RENDER_TEST(water_mirrors_what_is_above_it),
        RENDER_TEST(the_mirror_has_lights_of_its_own),
        RENDER_TEST(water_may_reflect_a_cube_or_nothing),
        RENDER_TEST(waves_move_the_water_s_texture),
        RENDER_TEST(halos_are_hidden_in_the_mirror_too),
    };
    return cmocka_run_group_tests(translucents, NULL, NULL);
}
