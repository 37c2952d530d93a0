// The backends agree with one another, and the two pipelines too.
#include "fixture.h"
#include "showcase.h"

#include <lantern/load.h>

#include <stdio.h>

enum {
    WIDTH = 256,
    HEIGHT = 144,
    BYTES = WIDTH * HEIGHT * 4
};

typedef struct difference {
    double mean;  // in 255ths
    double close; // the share of pixels within 2
} difference;

static difference compare(const uint8_t *a, const uint8_t *b) {
    difference result = {0};
    int brightness = 0;
    for (int i = 0; i < BYTES; i += 4) {
        int worst = 0;
        for (int k = i; k < i + 3; k++) {
            int gap = abs(a[k] - b[k]);
            worst = gap > worst ? gap : worst;
            result.mean += gap / (3.0 * WIDTH * HEIGHT);
            brightness += a[k];
        }
        result.close += (worst <= 2) / (double)(WIDTH * HEIGHT);
    }
    // Two black pictures would agree too.
    assert_true(brightness > 3 * WIDTH * HEIGHT);
    print_message("mean %.4f, %.3f%% within 2\n", result.mean, 100 * result.close);
    return result;
}

static void draw(ln_renderer *renderer, ln_pipeline pipeline, uint8_t *pixels) {
    fixture.draw.settings.pipeline = pipeline;
    if (!ln_renderer_draw_to_memory(renderer, &fixture.draw, WIDTH, HEIGHT, pixels, &fixture.error))
        fail_msg("%s", fixture.error.message);
}

static uint8_t pictures[2][BYTES], other[BYTES];

static void expect_pipelines_to_agree(void) {
    fixture.draw.settings.tonemap = LN_TONEMAP_DEFAULT;
    draw(fixture.renderer, LN_PIPELINE_FORWARD, pictures[0]);
    draw(fixture.renderer, LN_PIPELINE_DEFERRED, pictures[1]);
    assert_true(compare(pictures[0], pictures[1]).mean <= 0.25);
}

static void the_pipelines_agree(void **state) {
    (void)state;
    build_showcase();
    expect_pipelines_to_agree();
}

static bool has_pass(const char *name) {
    ln_render_stats stats = ln_renderer_stats(fixture.renderer);
    bool found = false;
    for (uint32_t i = 0; i < stats.pass_count; i++)
        found |= strcmp(stats.passes[i].name, name) == 0;
    return found;
}

static void both_ways_to_fill_the_gbuffer_agree(void **state) {
    (void)state;
    build_showcase();
    fixture.draw.settings = (ln_render_settings){.gbuffer = LN_GBUFFER_RASTER, .time_passes = true};
    draw(fixture.renderer, LN_PIPELINE_DEFERRED, pictures[0]);
    assert_true(has_pass("g-buffer") && !has_pass("visibility"));
    fixture.draw.settings.gbuffer = LN_GBUFFER_COMPUTE;
    draw(fixture.renderer, LN_PIPELINE_DEFERRED, pictures[1]);
    assert_true(has_pass("visibility") && !has_pass("g-buffer"));
    assert_true(compare(pictures[0], pictures[1]).mean <= 0.5);
}

static void the_backends_agree_with_every_effect_on(void **state) {
    (void)state;
    build_showcase();
    fixture.draw.settings = (ln_render_settings){.bloom = 0.05F};
    draw(fixture.renderer, LN_PIPELINE_FORWARD, pictures[0]);
    draw(fixture.renderer, LN_PIPELINE_DEFERRED, pictures[1]);
    const char *name;
    for (uint32_t i = 0; (name = rhi_builtin_backend(i)) != NULL; i++) {
        if (strcmp(name, "null") == 0 ||
            strcmp(name, rhi_device_get_info(fixture.device)->backend) == 0)
            continue;
        ln_renderer_desc desc = {.scene = fixture.scene};
        assert_int_equal(rhi_device_create(&(rhi_device_desc){.backend = name}, &desc.device),
                         RHI_OK);
        ln_renderer *renderer = ln_renderer_create(&desc, NULL);
        for (ln_pipeline pipeline = LN_PIPELINE_FORWARD; pipeline <= LN_PIPELINE_DEFERRED;
             pipeline++) {
            draw(renderer, pipeline, other);
            print_message("%s: ", name);
            difference found = compare(pictures[pipeline], other);
            assert_true(found.mean <= 0.25 && found.close >= 0.995);
        }
        ln_renderer_destroy(renderer);
        rhi_device_destroy(desc.device);
    }
}

static void the_pipelines_agree_on_sponza(void **state) {
    (void)state;
    const char *data = getenv("LANTERN_TEST_DATA");
    if (!data)
        skip();
    char path[1024];
    snprintf(path, sizeof path, "%s/models/sponza/Sponza.gltf", data);
    ln_load_report *report = ln_load(fixture.scene, &(ln_load_desc){.path = path}, &fixture.error);
    assert_non_null(report);
    ln_load_report_destroy(report);
    (void)MAKE(light, .node = node_at((ln_vec3){-2, 3, 0}, (ln_quat){0}), .intensity = 60,
               .cast_shadows = true, .shadow_size = 256);
    set_environment((ln_environment){.ambient = grey(0.2F)});
    use_perspective((ln_vec3){-8, 2, -0.5F}, (ln_vec3){5, 3.5F, 0.5F}, 1.1F);
    expect_pipelines_to_agree();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(the_pipelines_agree),
        RENDER_TEST(both_ways_to_fill_the_gbuffer_agree),
        RENDER_TEST(the_backends_agree_with_every_effect_on),
        RENDER_TEST(the_pipelines_agree_on_sponza),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
