// What happens to the light on its way to the target: fog, bloom, tone maps, anti-aliasing, and the
// debug views.
#include "fixture.h"

static ln_material unlit(ln_color color) {
    return MAKE(material, .shading = LN_SHADING_UNLIT, .base_color = color);
}

static float aces(float c) {
    // Both of the fit's matrices leave greys as they are.
    c /= 0.6F;
    return powf((c * (c + 0.0245786F) - 0.000090537F) /
                    (c * (0.983729F * c + 0.432951F) + 0.238081F),
                1 / 2.2F);
}

static float hable(float x) {
    const float a = 0.15F, b = 0.5F, c = 0.1F, d = 0.2F, e = 0.02F, f = 0.3F;
    return (x * (a * x + c * b) + d * e) / (x * (a * x + b) + d * f) - e / f;
}

static void tone_maps_follow_their_curves_after_exposure(void **state) {
    (void)state;
    add_wall(unlit((ln_color){0.3F, 0.3F, 0.3F, 1}));
    fixture.draw.settings.exposure = 2;
    const float expected[] = {[LN_TONEMAP_DEFAULT] = aces(0.6F),
                              [LN_TONEMAP_NONE] = to_srgb(0.6F),
                              [LN_TONEMAP_ACES] = aces(0.6F),
                              [LN_TONEMAP_UNCHARTED2] = to_srgb(hable(1.2F) / hable(11.2F)),
                              [LN_TONEMAP_REINHARD] = to_srgb(0.6F / 1.6F)};
    for (ln_tonemap tonemap = 0; tonemap <= LN_TONEMAP_REINHARD; tonemap++) {
        fixture.draw.settings.tonemap = tonemap;
        shoot();
        expect_encoded(32, 32, 1, grey(expected[tonemap]));
    }
}

static void an_srgb_target_gets_the_same_bytes(void **state) {
    (void)state;
    add_wall(unlit((ln_color){0.5F, 0.05F, 0.9F, 1}));
    rhi_texture_desc desc = {
        .format = RHI_FORMAT_BGRA8_SRGB, .width = 5, .height = 3, .usage = RHI_TEXTURE_TARGET};
    assert_int_equal(rhi_texture_create(fixture.device, &desc, &fixture.draw.target), RHI_OK);
    assert_true(ln_renderer_draw(fixture.renderer, &fixture.draw, NULL));
    fixture.draw.before = RHI_STATE_COLOR_TARGET;
    assert_true(ln_renderer_draw(fixture.renderer, &fixture.draw, NULL));
    uint8_t pixels[3][5][4];
    rhi_texture_region all = {.texture = fixture.draw.target};
    assert_int_equal(
        rhi_texture_read(fixture.device, &all, RHI_STATE_COLOR_TARGET, pixels, sizeof pixels),
        RHI_OK);
    rhi_texture_destroy(fixture.device, fixture.draw.target);
    assert_in_range(pixels[1][2][0], 242, 244);
    assert_in_range(pixels[1][2][1], 62, 64);
    assert_in_range(pixels[1][2][2], 187, 188);
    assert_int_equal(pixels[1][0][3], 0);
}

static void fog_takes_surfaces_and_leaves_the_sky(void **state) {
    (void)state;
    add_square(matte((ln_color){1, 1, 1, 1}), (ln_transform){.position.x = 1});
    add_sun(0, 0.5F);
    set_environment(
        (ln_environment){.sky_color = {0, 0, 0.25F, 1}, .fog = {{1, 0, 0, 0.8F}, 1, 9, 2}});
    shoot();
    expect_light(0.5F, 0, (ln_vec3){0.6F, 0.4F, 0.4F});
    expect_light(-0.5F, 0, (ln_vec3){0, 0, 0.25F});
}

static float total_light(const picture *shot, int channel) {
    float sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += from_srgb(channel_of(shot, i, channel));
    return sum;
}

static void bloom_spreads_light_and_glow_adds_to_it(void **state) {
    (void)state;
    ln_material_desc desc = {
        .base_color = {0, 0.5F, 0, 1}, .shading = LN_SHADING_UNLIT, .emissive = {0.5F, 0, 0}};
    ln_material material = ln_material_create(fixture.scene, &desc, NULL);
    add_square(material, (ln_transform){.scale = grey(0.25F)});
    const float plain = 16 * 16 * 0.5F;
    fixture.draw.settings.no_bloom = false;
    fixture.draw.settings.bloom = 0.5F;
    shoot();
    assert_true(fixture.shots[0].pixels[32][42][1] > 20);
    assert_float_equal(total_light(&fixture.shots[0], 1), plain, 3);

    fixture.draw.settings.bloom = 0;
    desc.glow = 0.5F;
    assert_true(ln_material_set(fixture.scene, material, &desc, NULL));
    shoot();
    for (int pipeline = 0; pipeline < 2; pipeline++) {
        assert_true(fixture.shots[pipeline].pixels[32][42][0] > 20 &&
                    fixture.shots[pipeline].pixels[32][42][1] == 0);
        assert_float_equal(total_light(&fixture.shots[pipeline], 0), 1.5F * plain, 4);
    }
}

// The error in how much of each pixel a slanted edge covers.
static float coverage_error(const picture *shot, float angle) {
    float error = 0;
    for (int i = 8 * SIDE; i < 56 * SIDE; i++) {
        ln_vec2 p = pixel_center(i % SIDE, i / SIDE);
        float inside = (p.x * cosf(angle) + p.y * sinf(angle)) * SIDE / 2;
        error += fabsf(channel_of(shot, i, 3) - fminf(fmaxf(inside + 0.5F, 0), 1));
    }
    return error;
}

static void both_pipelines_smooth_edges(void **state) {
    (void)state;
    const float angle = 0.3F;
    add_square(unlit((ln_color){1, 1, 1, 1}),
               (ln_transform){.position = {2 * cosf(angle), 2 * sinf(angle), 0},
                              .rotation = turned((ln_vec3){0, 0, 1}, angle),
                              .scale = grey(2)});
    shoot();
    float jagged = coverage_error(&fixture.shots[0], angle);
    fixture.draw.settings.msaa = 4;
    shoot();
    assert_true(coverage_error(&fixture.shots[LN_PIPELINE_FORWARD], angle) < 0.4F * jagged);
    assert_true(coverage_error(&fixture.shots[LN_PIPELINE_DEFERRED], angle) < 0.4F * jagged);
}

static void debug_views_show_what_they_name(void **state) {
    (void)state;
    add_square(matte((ln_color){0.5F, 0.2F, 0.1F, 1}),
               (ln_transform){.rotation = turned((ln_vec3){0, 1, 0}, PI / 6)});
    (void)MAKE(light, .node = node_at((ln_vec3){0.5F, 0.75F, 0}, (ln_quat){0}),
               .kind = LN_LIGHT_SPOT, .range = 0.4F, .cast_shadows = true);
    fixture.draw.settings.debug_view = LN_DEBUG_ALBEDO;
    shoot();
    expect_light(0, 0, (ln_vec3){0.5F, 0.2F, 0.1F});
    fixture.draw.settings.debug_view = LN_DEBUG_NORMALS;
    shoot();
    expect_encoded(32, 32, 1, (ln_vec3){0.75F, 0.5F, 0.5F + sqrtf(3) / 4});
    fixture.draw.settings.debug_view = LN_DEBUG_DEPTH;
    shoot();
    expect_encoded(32, 32, 1, grey(1 - 5 / 5.5F));
    fixture.draw.settings.debug_view = LN_DEBUG_LIGHTS;
    shoot();
    expect_light(0.5F, 0.75F, (ln_vec3){0, 0, 1});
    expect_light(-0.5F, 0, grey(0));
    fixture.draw.settings.debug_view = LN_DEBUG_SHADOWS;
    shoot();
    assert_in_range(fixture.shots[0].pixels[32][32][0], 30, 225);
}

static void the_framing_view_faces_a_sheet(void **state) {
    (void)state;
    ln_node node = add_wall(unlit((ln_color){1, 1, 1, 1}));
    const ln_vec3 axes[] = {{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}};
    for (int i = 0; i < 3; i++) {
        ln_node_set_transform(fixture.scene, node,
                              &(ln_transform){.rotation = turned(axes[i], PI / 2)});
        assert_true(ln_scene_evaluate(fixture.scene, &fixture.draw.moment, NULL));
        fixture.draw.moment.view = ln_view_framing(ln_scene_bounds(fixture.scene), 1);
        shoot();
        expect_light(0.85F, -0.85F, grey(1));
        expect_light(0.95F, 0, grey(0));
    }
}

static void passes_are_timed_and_share_memory(void **state) {
    (void)state;
    add_wall(matte((ln_color){1, 1, 1, 1}));
    set_environment((ln_environment){.ambient = grey(1)});
    fixture.draw.settings =
        (ln_render_settings){.time_passes = true, .bloom = 0.1F, .thread_count = 4};
    shoot();
    ln_render_stats stats = ln_renderer_stats(fixture.renderer);
    assert_true(stats.target_bytes < stats.target_bytes_unaliased);
    if (!(rhi_device_get_info(fixture.device)->features & RHI_FEATURE_TIMESTAMPS))
        skip();
    const char *names[] = {"uploads",  "visibility", "materials", "ssao",         "ssao blur",
                           "lighting", "bloom",      "tone map",  "anti-aliasing"};
    assert_int_equal(stats.pass_count, sizeof names / sizeof names[0]);
    for (uint32_t i = 0; i < stats.pass_count; i++)
        assert_string_equal(stats.passes[i].name, names[i]);
    assert_true(stats.gpu_ms > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(tone_maps_follow_their_curves_after_exposure),
        RENDER_TEST(an_srgb_target_gets_the_same_bytes),
        RENDER_TEST(fog_takes_surfaces_and_leaves_the_sky),
        RENDER_TEST(bloom_spreads_light_and_glow_adds_to_it),
        RENDER_TEST(both_pipelines_smooth_edges),
        RENDER_TEST(debug_views_show_what_they_name),
        RENDER_TEST(the_framing_view_faces_a_sheet),
        RENDER_TEST(passes_are_timed_and_share_memory),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
