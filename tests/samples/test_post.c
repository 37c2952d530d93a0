// The post sample's TAA and depth of field, on unlit rectangles whose pictures can be worked out.
#include "fixture.h"
#include "post/dof.h"
#include "post/taa.h"

// The camera is at the origin with a right angle of view, so at this distance a metre is a pixel.
#define FOCUS (SIDE / 2.0F)

static taa anti_aliasing;
static dof lens;
static float light[SIDE][SIDE]; // the green of the last picture, linear and not clamped

static int open_effects(void **state) {
    return open_fixture(state) || taa_create(&anti_aliasing, fixture.device) != RHI_OK ||
           dof_create(&lens, fixture.device) != RHI_OK;
}

static int close_effects(void **state) {
    taa_destroy(&anti_aliasing);
    dof_destroy(&lens);
    return close_fixture(state);
}

static int reset(void **state) {
    reset_fixture(state);
    set_environment((ln_environment){.sky_color = {0, 0, 0, 1}});
    fixture.draw.moment.view = (ln_view){.lens = {.fov = PI / 2, .near_plane = 1}};
    fixture.draw.settings.tonemap = LN_TONEMAP_HDR;
    taa_reset(&anti_aliasing);
    lens.focus = FOCUS;
    lens.aperture = 0;
    return 0;
}

// Its centre, from the picture's, and its half extents are in pixels.
static ln_transform card(float x, float y, float half_width, float half_height, float distance) {
    float k = distance / FOCUS;
    return (ln_transform){{x * k, y * k, -distance}, .scale = {half_width * k, half_height * k, 1}};
}

static ln_material shade(float value) {
    return MAKE(material, .shading = LN_SHADING_UNLIT, .base_color = {value, value, value, 1});
}

// Leaves the top left corner of a larger picture in `light`.
static void draw_at(uint32_t side, bool with_taa) {
    static ln_color pixels[2 * SIDE * 2 * SIDE];
    ln_view_desc view = {.camera = fixture.draw.moment.view};
    if (with_taa)
        assert_int_equal(taa_begin_frame(&anti_aliasing, side, side, &view), RHI_OK);
    lens.frame = anti_aliasing.frame;
    const ln_hook hooks[] = {dof_hook(&lens), taa_hook(&anti_aliasing)};
    ln_draw_desc draw = fixture.draw;
    draw.views = &view;
    draw.view_count = 1;
    draw.hooks = hooks;
    draw.hook_count = with_taa ? 2 : 1;
    rhi_texture_desc target = {.format = RHI_FORMAT_RGBA32_FLOAT,
                               .width = side,
                               .height = side,
                               .usage = RHI_TEXTURE_TARGET};
    assert_int_equal(rhi_texture_create(fixture.device, &target, &draw.target), RHI_OK);
    made(ln_renderer_draw(fixture.renderer, &draw, &fixture.error));
    assert_int_equal(rhi_texture_read(fixture.device, &(rhi_texture_region){.texture = draw.target},
                                      RHI_STATE_COLOR_TARGET, pixels, sizeof *pixels * side * side),
                     RHI_OK);
    rhi_texture_destroy(fixture.device, draw.target);
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        light[i / SIDE][i % SIDE] = pixels[i / SIDE * side + i % SIDE].g;
}

static void converge(uint32_t side) {
    for (int frame = 0; frame < 16; frame++)
        draw_at(side, true);
}

// ---- TAA ----

#define TILT 0.3F
#define HALF_SIDE 18.0F

static ln_node add_tilted_square(float value) {
    ln_transform transform = card(0, 0, HALF_SIDE, HALF_SIDE, FOCUS);
    transform.rotation = turned((ln_vec3){0, 0, 1}, TILT);
    return add_square(shade(value), transform);
}

// The mean difference, over the pixels that the square's edge crosses, from 256 samples a pixel.
// It compares after Reinhard's curve, as a screen would show it.
static float edge_error(float value, float centre_x) {
    float sum = 0, count = 0;
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
        int column = pixel % SIDE, row = pixel / SIDE, inside = 0;
        for (int i = 0; i < 256; i++) {
            int across = i % 16, down = i / 16;
            float x = (float)column + ((float)across + 0.5F) / 16 - FOCUS - centre_x;
            float y = FOCUS - (float)row - ((float)down + 0.5F) / 16;
            inside += fabsf(x * cosf(TILT) + y * sinf(TILT)) < HALF_SIDE &&
                      fabsf(y * cosf(TILT) - x * sinf(TILT)) < HALF_SIDE;
        }
        float seen = light[row][column] / (1 + light[row][column]) * (1 + value) / value;
        if (inside > 0 && inside < 256) {
            sum += fabsf(seen - (float)inside / 256);
            count++;
        }
    }
    return sum / count;
}

static void edges_come_near_to_supersampling_however_bright(void **state) {
    const float values[] = {0.2F, 200};
    for (int i = 0; i < 2; i++) {
        reset(state);
        add_tilted_square(values[i]);
        draw_at(SIDE, false);
        float aliased = edge_error(values[i], 0);
        converge(SIDE);
        assert_true(aliased > 0.15F);
        assert_true(edge_error(values[i], 0) < aliased / 4);
    }
}

// Clamping alone would remove the trail. Only the right motion vectors also keep the edges smooth.
static void a_moving_object_stays_smooth_and_leaves_no_trail(void **state) {
    (void)state;
    ln_node node = add_tilted_square(0.5F);
    ln_transform transform = ln_node_get(fixture.scene, node)->transform;
    for (int frame = 0; frame < 16; frame++) {
        transform.position.x = 2 * (float)frame - 24;
        ln_node_set_transform(fixture.scene, node, &transform);
        draw_at(SIDE, true);
    }
    assert_true(edge_error(0.5F, 6) < 0.09F);
    // Along the middle row, the square now starts at 32 + 6 - 18 / cos(TILT) = 19.2.
    for (int column = 0; column < 18; column++)
        assert_float_equal(light[SIDE / 2][column], 0, 0.002);
    assert_float_equal(light[SIDE / 2][21], 0.5, 0.005);
}

static void the_history_survives_a_resize(void **state) {
    (void)state;
    add_tilted_square(0.5F);
    draw_at(SIDE, false);
    float aliased = edge_error(0.5F, 0);
    converge(SIDE * 3 / 2);
    draw_at(SIDE, true);
    assert_true(edge_error(0.5F, 0) < aliased / 2);
}

// ---- Depth of field ----

enum {
    LARGE = 2 * SIDE, // which allows circles of 4 pixels' radius, and has its centre at SIDE
};

// Where a card's centre must be for it to lie in the middle of the corner that `light` holds.
#define CORNER -FOCUS / 2, FOCUS / 2

// A disc of radius r spreads an edge so that the light beyond it adds up to 2 r / 3 pi. A thin lens
// gives r = aperture |1 - focus / distance| / 2 on the plane in focus, where a metre is two pixels.
static void an_edge_spreads_by_the_circle_of_a_thin_lens(void **state) {
    const float distances[] = {FOCUS / 2, FOCUS * 0.6F, FOCUS, FOCUS * 3, FOCUS * 20};
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        reset(state);
        lens.aperture = 3.6F;
        add_square(shade(0.1F), card(CORNER, 8, 8, distances[i]));
        // In front, it spreads over a sharp wall. Otherwise the wall is as blurred as it is.
        add_square(shade(LN_ZERO), card(0, 0, SIDE, SIDE, fmaxf(distances[i] * 1.001F, FOCUS)));
        draw_at(LARGE, false);
        float spilt = 0, lost = 0;
        for (int row = 22; row < 42; row++) {
            for (int step = 0; step < 8; step++) {
                spilt += (light[row][48 + step] + light[row][15 - step]) / 0.1F / 40;
                lost += (0.2F - light[row][47 - step] - light[row][16 + step]) / 0.1F / 40;
            }
        }
        float expected = 2 * lens.aperture * fabsf(1 - FOCUS / distances[i]) / (3 * PI);
        assert_float_equal(spilt, expected, 0.12F * expected + 0.005F);
        assert_float_equal(lost, expected, 0.12F * expected + 0.005F);
    }
}

static void a_sharp_subject_and_its_blurred_background_do_not_mix(void **state) {
    const float values[][2] = {{50, 0.1F}, {0.1F, 50}};
    for (int i = 0; i < 2; i++) {
        reset(state);
        lens.aperture = 4;
        add_square(shade(values[i][0]), card(CORNER, 8, 8, FOCUS));
        add_square(shade(values[i][1]), card(0, 0, SIDE, SIDE, 20 * FOCUS));
        draw_at(LARGE, false);
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
            int column = pixel % SIDE, row = pixel / SIDE;
            float expected = values[i][column < 16 || column >= 48 || row < 16 || row >= 48];
            assert_float_equal(light[row][column], expected, 0.01F * expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_come_near_to_supersampling_however_bright),
        cmocka_unit_test_setup(a_moving_object_stays_smooth_and_leaves_no_trail, reset),
        cmocka_unit_test_setup(the_history_survives_a_resize, reset),
        cmocka_unit_test(an_edge_spreads_by_the_circle_of_a_thin_lens),
        cmocka_unit_test(a_sharp_subject_and_its_blurred_background_do_not_mix),
    };
    return cmocka_run_group_tests(tests, open_effects, close_effects);
}
