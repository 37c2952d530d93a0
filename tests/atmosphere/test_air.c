// Billboards, halos, particles, fog, the sky and bloom.
#include "map_fixture.h"

#include <stdio.h>

// Unlike on a plane, the image's top row is at the bottom.
static void a_billboard_faces_the_eye_upside_down(void **state) {
    (void)state;
    write_material("sign", "Type='Translucent'", "Diffuse=quarters", "");
    SHOOT_MAP(.entities = "<PointLight Name='lamp' DiffuseColor='1 0.5 1 1'/>"
                          "<Billboard MaterialFile='sign.mat' BillboardSize='1.6 1.6' "
                          "Rotation='0 1.5 1' BillboardColor='1 1 0.25 1' ConnectLight='lamp'/>");
    ln_vec3 tint = {1, 0.5F, 0.25F};
    expect_quarters(times(BLUE, tint), tint, times(RED, tint), times(GREEN, tint));
    expect_at(0.85F, 0.5F, grey(0));
}

// Its Y lies along -X, and it turns about that to face the eye.
static void a_shaft_keeps_its_axis(void **state) {
    (void)state;
    write_material("shaft", "Type='Translucent'", "Diffuse=paint", "");
    SHOOT_MAP(.entities = "<Billboard MaterialFile='shaft.mat' BillboardType='Axis' "
                          "BillboardSize='0.4 1.8' Rotation='0 1.5 1.5707963'/>");
    expect_at(0.85F, 0.15F, PAINT);
    expect_at(0.15F, 0.25F, grey(0));
}

#define HALO(position)                                                      \
    "<Billboard MaterialFile='halo.mat' BillboardSize='9 9' IsHalo='true' " \
    "HaloSourceSize='0.4 0.4 0.4' BillboardType='FixedAxis' WorldPos='" position "'/>"

// The share is sampled, so it may be off by a few hundredths.
static void expect_halo(float share) {
    expect_encoded(4, 4, share > 0 && share < 1 ? 3 : 1, times(PAINT, grey(share)));
}

// Each picture is the first of its scene, so a frame of lag would show.
static void a_halo_fades_as_its_source_is_hidden(void **state) {
    (void)state;
    write_material("halo", "Type='Translucent' DepthTest='false'", "Diffuse=paint", "");
    SHOOT_MAP(.planes = WALL("clay", -1), .entities = HALO("0 0 0"));
    expect_halo(1);
    SHOOT_MAP(.planes = WALL("clay", 1), .entities = HALO("0 0 0"));
    expect_halo(0);
    SHOOT_MAP(.entities = HALO("1.1 0 0"));
    expect_halo(0.25F);
    fixture.draw.settings.msaa = 4;
    SHOOT_MAP(.planes = PANEL("clay", "-1 1 1", 1, 2), .entities = HALO("0.1 0 0"));
    expect_halo(0.75F);
    use_perspective((ln_vec3){0, 0, 3}, (ln_vec3){0}, PI / 4);
    SHOOT_MAP(.planes = PANEL("clay", "-1 0 1", 2, 1), .entities = HALO("0 0 0"));
    expect_halo(0.5F);
}

// One particle, born at once. After a second it has gone 1 right and 0.5 down, and is half way
// from white to red.
static void a_particle_is_where_its_motion_puts_it(void **state) {
    (void)state;
    write_material("spark", "Type='Translucent'", "Diffuse=quarters", "");
    write_text("spark.ps",
               "<ParticleSystem><ParticleEmitter Material='spark.mat' ParticlesPerSecond='1000' "
               "MinLifeSpan='2' MaxLifeSpan='2' MinStartVel='1 0 0' MaxStartVel='1 0 0' "
               "GravityType='Vector' GravityAcc='0 -1 0' MinStartSize='0.4 0' MaxStartSize='0.4 0' "
               "MinStartColor='1 1 1 1' MaxStartColor='1 1 1 1' StartRelSize='1' MiddleRelSize='1' "
               "EndRelSize='1' EndRelColor='1 0 0 1'/></ParticleSystem>");
    fixture.draw.moment.time = 1;
    SHOOT_MAP(.entities = "<ParticleSystem File='spark.ps' WorldPos='-0.5 0 0' Color='.8 1 1 1'/>");
    ln_vec3 tint = {0.8F, 0.5F, 0.5F};
    expect_at(0.3F, -0.3F, times(RED, tint));
    expect_at(0.7F, -0.7F, tint);
    expect_at(0.05F, -0.5F, grey(0));
}

static void fog_grows_with_depth_and_spares_the_sky(void **state) {
    (void)state;
    use_perspective((ln_vec3){0, 0, 5}, (ln_vec3){0}, PI / 2);
    SHOOT_MAP(.settings = "FogActive='true' FogColor='1 0 0 0.8' FogStart='2' FogEnd='6' "
                          "FogFalloffExp='2' SkyBoxActive='true' SkyBoxTexture='cube.tga' "
                          "SkyBoxColor='0.4 0.6 1 1'",
              .planes = PANEL("clay", "-9 0 0", 18, 9), .entities = DAYLIGHT);
    float amount = 0.8F * 0.75F * 0.75F;
    expect_at(0, -0.1F, weighted(CLAY, 1 - amount, RED, amount));
    expect_at(0.9F, -0.9F, weighted(CLAY, 1 - amount, RED, amount));
    expect_at(0, 0.3F, (ln_vec3){0.4F, 0.6F, 0});
}

#define FOG_AREA(attributes) \
    "<FogArea Color='1 0 0 1' Start='0.5' End='5.5' FalloffExp='1' " attributes "/>"

static void expect_fog(float x, float y, float depth) {
    float amount = fmaxf(depth - 0.5F, 0) / 5;
    expect_at(x, y, weighted(CLAY, 1 - amount, RED, amount));
}

// The eye is at z = 5. A quarter turn about Y makes each area's X its depth.
static void a_fog_area_counts_the_depth_within_it(void **state) {
    (void)state;
    SHOOT_MAP(.planes = WALL("clay", 0),
              .entities = DAYLIGHT FOG_AREA(
                  "WorldPos='-.5 .5 3' Scale='2 .6 .6' Rotation='0 1.5707963 0'")
                  FOG_AREA("WorldPos='.5 .5 3' Scale='.6 .6 2' ShownBacksideWhenOutside='false'")
                      FOG_AREA("WorldPos='-.5 -.5 6' Scale='.6 .6 8'") FOG_AREA(
                          "WorldPos='.5 -.5 6' Scale='.6 .6 8' ShownBacksideWhenInside='false'")
                          FOG_AREA("WorldPos='0 0 -1' Scale='.2 .2 5'"));
    expect_fog(-0.5F, 0.5F, 2);
    expect_fog(0.5F, 0.5F, 4);
    expect_fog(-0.5F, -0.5F, 3);
    expect_fog(0.5F, -0.5F, 5);
    expect_fog(0, 0, 1.5F);
    expect_fog(0, 0.5F, 0);

    // This ray leaves through the side, at a depth of 1 / 0.39.
    use_perspective((ln_vec3){0, 0, 5}, (ln_vec3){0}, PI / 2);
    SHOOT_MAP(.planes = PANEL("clay", "-9 9 0", 18, 18),
              .entities = DAYLIGHT FOG_AREA("WorldPos='0 0 2' Scale='2 9 4'"));
    expect_fog(0.39F, 0, 1 / pixel_center(column_at(0.39F), 0).x - 1);
}

static void shoot_two_fogs(const char *red, const char *blue, bool swapped) {
    char areas[2][128], entities[320];
    const char *fog = "Start='0' End='4' FalloffExp='1'";
    snprintf(areas[swapped], sizeof *areas, "<FogArea Color='1 0 0 1' %s %s/>", fog, red);
    snprintf(areas[!swapped], sizeof *areas, "<FogArea Color='0 0 1 1' %s %s/>", fog, blue);
    snprintf(entities, sizeof entities, DAYLIGHT "%s%s", areas[0], areas[1]);
    SHOOT_MAP(.planes = WALL("clay", 0), .entities = entities);
}

// Each hides half of what is behind it.
static void fog_areas_go_by_depth_in_any_order(void **state) {
    (void)state;
    for (int swapped = 0; swapped < 2; swapped++) {
        // The red one is the nearer along this ray, although its centre is much the farther.
        shoot_two_fogs("WorldPos='40 0 3.5' Scale='99 9 2'", "WorldPos='0 0 1' Scale='9 9 2'",
                       swapped);
        expect_at(0, 0, weighted(weighted(CLAY, 0.5F, BLUE, 0.5F), 0.5F, RED, 0.5F));
        shoot_two_fogs("WorldPos='0 0 2' Scale='9 9 2'", "WorldPos='0 0 2' Scale='9 9 2'", swapped);
        expect_at(0, 0, weighted(CLAY, 0.25F, weighted(RED, 0.5F, BLUE, 0.5F), 0.75F));
    }
}

// Far from an edge the blurred picture is the picture. Near one, light spills over.
static void bloom_adds_the_square_times_the_brightness(void **state) {
    (void)state;
    fixture.draw.settings.no_bloom = false;
    SHOOT_MAP(.planes = PANEL("clay", "-1 1 0", 1, 2), .entities = DAYLIGHT);
    float brightness = 0.3F * CLAY.x + 0.58F * CLAY.y + 0.12F * CLAY.z;
    expect_at(-0.7F, 0, weighted(CLAY, 1, times(CLAY, CLAY), brightness));
    expect_at(0.7F, 0, grey(0));
    assert_in_range(fixture.shots[0].pixels[SIDE / 2][SIDE / 2][1], 2, 8);
}

int run_air_tests(void) {
    const struct CMUnitTest air[] = {
        RENDER_TEST(a_billboard_faces_the_eye_upside_down),
        RENDER_TEST(a_shaft_keeps_its_axis),
        RENDER_TEST(a_halo_fades_as_its_source_is_hidden),
        RENDER_TEST(a_particle_is_where_its_motion_puts_it),
        RENDER_TEST(fog_grows_with_depth_and_spares_the_sky),
        RENDER_TEST(a_fog_area_counts_the_depth_within_it),
        RENDER_TEST(bloom_adds_the_square_times_the_brightness),
        RENDER_TEST(fog_areas_go_by_depth_in_any_order),
    };
    return cmocka_run_group_tests(air, NULL, NULL);
}
