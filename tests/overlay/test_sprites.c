#include "fixture.h"

#define TEST(name) static void name(void **state)
#define RED 0xFF0000FF
#define GREEN 0x00FF00FF
#define BLUE 0x0000FFFF
#define WHITE 0xFFFFFFFF
#define QUARTER_TURN 1.57079633F

static rhi_texture texture_of(uint32_t width, uint32_t height, const uint8_t *rgba) {
    rhi_texture texture;
    rhi_texture_desc desc = {
        .width = width, .height = height, .data = {rgba, (size_t)width * height * 4}};
    assert_int_equal(rhi_texture_create(fixture.device, &desc, &texture), RHI_OK);
    return texture;
}

// Red and green over blue and white.
static rhi_texture four_colors(void) {
    return texture_of(
        2, 2, (uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255});
}

static void expect_quarters(int x, int y, int width, int height, const uint32_t colors[4]) {
    for (int i = 0; i < 4; i++)
        expect_box(x + i % 2 * width / 2, y + i / 2 * height / 2, width / 2, height / 2, colors[i]);
}

TEST(rectangles_flips_scale_and_rotation) {
    (void)state;
    rhi_texture image = four_colors();
    const uint32_t upright[] = {RED, GREEN, BLUE, WHITE};
    begin((ln_sprites_desc){.filter = LN_FILTER_NEAREST});
    ADD(.texture = image, .dest = {1, 1, 0, 0});
    expect_quarters(1, 1, 2, 2, upright);
    ADD(.texture = image, .dest = {4, 1, 8, 4});
    expect_quarters(4, 1, 8, 4, upright);
    ADD(.texture = image, .source = {1, 0, 1, 2}, .dest = {14, 1, 3, 4}, .flip_y = true);
    expect_box(14, 1, 3, 2, WHITE);
    expect_box(14, 3, 3, 2, GREEN);
    ADD(.texture = image, .dest = {20, 1, 4, 4}, .flip_x = true);
    expect_quarters(20, 1, 4, 4, (uint32_t[]){GREEN, RED, WHITE, BLUE});
    ADD(.texture = image, .dest = {40, 10, 0, 0}, .pivot = {1, 0.5F}, .scale = {3, 2});
    expect_quarters(34, 8, 6, 4, upright);
    ADD(.texture = image, .dest = {10, 20, 8, 4}, .rotation = QUARTER_TURN);
    expect_quarters(6, 20, 4, 8, (uint32_t[]){BLUE, RED, WHITE, GREEN});
    ADD(.texture = image, .dest = {30, 20, 8, 4}, .pivot = {0.5F, 0.5F},
        .rotation = -202 * QUARTER_TURN);
    expect_quarters(26, 18, 8, 4, (uint32_t[]){WHITE, BLUE, GREEN, RED});
    ADD(.dest = {50, 20, 4, 4}, .scale = {LN_ZERO, LN_ZERO});
    end();
    check_picture();
    assert_int_equal(ln_sprites_stats(fixture.batch).sprites, 8);
    rhi_texture_destroy(fixture.device, image);
}

TEST(tints_and_blends) {
    (void)state;
    rhi_texture half = texture_of(1, 1, (uint8_t[]){100, 50, 0, 128});
    begin((ln_sprites_desc){0});
    ADD(.dest = {0, 0, 6, 1}, .tint = {0.4F, 0.4F, 0.4F, 1});
    ADD(.texture = half);
    ADD(.texture = half, .dest.x = 1, .premultiplied = true);
    ADD(.texture = half, .dest.x = 2, .blend = LN_SPRITE_ADD);
    ADD(.texture = half, .dest.x = 3, .blend = LN_SPRITE_OPAQUE);
    ADD(.texture = half, .dest.x = 4, .tint = {0.2F, 7, -1, 0.4F});
    ADD(.texture = half, .dest.x = 5, .tint = {1, 1, 1, 0});
    // Over a grey of 102, of which 51 shows through.
    const uint32_t blended[] = {0x654C33FF, 0x976533FF, 0x987F66FF,
                                0x643200FF, 0x565C52FF, 0x666666FF};
    memcpy(fixture.expected[0], blended, sizeof blended);
    end();
    check_picture();
    assert_int_equal(ln_sprites_stats(fixture.batch).draw_calls, 2);
    rhi_texture_destroy(fixture.device, half);
}

TEST(filtering_tiling_camera_and_scissor) {
    (void)state;
    rhi_texture ramp = texture_of(2, 1, (uint8_t[]){0, 0, 0, 255, 200, 0, 0, 255});
    for (int tile = 0; tile < 2; tile++) {
        begin((ln_sprites_desc){
            .tile = tile, .scroll = {10, 20}, .zoom = 2, .scissor = {0, 5, 999, 999}});
        ADD(.texture = ramp, .dest = {11, 22, 2, 1});
        const uint32_t reds[2][4] = {{0, 50, 150, 200}, {50, 50, 150, 150}};
        for (int i = 0; i < 4; i++)
            expect_box(2 + i, 5, 1, 1, reds[tile][i] << 24 | 255);
        end();
        check_picture();
    }
    rhi_texture_destroy(fixture.device, ramp);
}

TEST(a_zoom_of_zero_shows_nothing) {
    (void)state;
    for (int shrunk = 0; shrunk < 2; shrunk++) {
        begin((ln_sprites_desc){.zoom = shrunk ? LN_ZERO : 0});
        ADD(.dest = {2, 2, 4, 4});
        if (!shrunk)
            expect_box(2, 2, 4, 4, WHITE);
        end();
        check_picture();
    }
}

// Each pair of four sprites overlaps in a pixel of its own, which shows who was drawn later.
TEST(orders) {
    (void)state;
    static const struct {
        ln_sprite_order order;
        int turns[4];
        uint32_t draws;
    } cases[] = {{LN_SPRITES_DEFERRED, {0, 1, 2, 3}, 4},
                 {LN_SPRITES_IMMEDIATE, {0, 1, 2, 3}, 16},
                 {LN_SPRITES_BY_TEXTURE, {0, 2, 1, 3}, 2},
                 {LN_SPRITES_BACK_TO_FRONT, {1, 3, 0, 2}, 2},
                 {LN_SPRITES_FRONT_TO_BACK, {1, 0, 3, 2}, 4}};
    static const float depths[] = {0, -2.5F, 1e9F, -0.0F};
    static const ln_color tints[] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}};
    static const uint32_t colors[] = {RED, GREEN, BLUE, WHITE};
    rhi_texture textures[] = {texture_of(1, 1, (uint8_t[]){255, 255, 255, 255}), {0}};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        ln_sprite_batch *small = fixture.batch;
        fixture.batch =
            ln_sprite_batch_create(&(ln_sprite_batch_desc){.device = fixture.device}, NULL);
        begin((ln_sprites_desc){.order = cases[c].order});
        for (int i = 0; i < 4; i++) {
            for (int other = 0; other < 4; other++) {
                int x = i < other ? i : other, y = i + other - x;
                ADD(.texture = textures[i % 2], .dest = {(float)x, (float)y, 1, 1},
                    .tint = tints[i], .depth = depths[i]);
                if (cases[c].turns[i] >= cases[c].turns[other])
                    expect_box(x, y, 1, 1, colors[i]);
            }
        }
        end();
        check_picture();
        assert_int_equal(ln_sprites_stats(fixture.batch).draw_calls, cases[c].draws);
        ln_sprite_batch_destroy(fixture.batch);
        fixture.batch = small;
    }
    rhi_texture_destroy(fixture.device, textures[0]);
}

TEST(immediate_sprites_mix_with_other_commands) {
    (void)state;
    assert_null(ln_sprites_list(fixture.batch));
    begin((ln_sprites_desc){.order = LN_SPRITES_IMMEDIATE});
    ADD(.dest = {0, 0, 8, 8});
    rhi_cmd_set_scissor(ln_sprites_list(fixture.batch), &(rhi_rect){2, 2, 3, 3});
    ADD(.dest = {0, 0, 8, 8}, .tint = {1, 0, 0, 1});
    expect_box(0, 0, 8, 8, WHITE);
    expect_box(2, 2, 3, 3, RED);
    end();
    check_picture();
}

// Adds a row of sprites, a few at a time, to what the target holds.
static void draw_row(ln_sprite_batch *batch, int y, int count) {
    ln_sprites_desc desc = {
        .target = fixture.target, .before = fixture.state, .after = fixture.state};
    assert_true(ln_sprites_begin(batch, &desc, NULL));
    for (int x = 0; x < count; x += 3) {
        ln_sprite three[3];
        for (int i = 0; i < 3; i++)
            three[i] = (ln_sprite){.dest = {(float)(x + i), (float)y, 1, 1}};
        ln_sprites_add(batch, three, 3);
    }
    assert_true(ln_sprites_end(batch, NULL));
    expect_box(0, y, count, 1, WHITE);
}

TEST(the_buffer_wraps_while_the_gpu_keeps_up_and_grows_when_it_does_not) {
    (void)state;
    ln_sprite_batch *batch =
        ln_sprite_batch_create(&(ln_sprite_batch_desc){fixture.device, 32}, NULL);
    begin((ln_sprites_desc){0});
    end();
    for (int y = 0; y < 12; y++) {
        draw_row(batch, y, 21);
        rhi_device_wait_idle(fixture.device);
    }
    assert_int_equal(ln_sprites_stats(batch).capacity, 32);

    // With the queue held up, a batch that waited would hang, and one that overwrote would show.
    rhi_fence gate;
    assert_int_equal(rhi_fence_create(fixture.device, NULL, &gate), RHI_OK);
    assert_int_equal(rhi_submit(fixture.device, &(rhi_submit_desc){.waits = {{gate, 1}}}), RHI_OK);
    for (int y = 12; y < HEIGHT; y++)
        draw_row(batch, y, 21);
    assert_true(ln_sprites_stats(batch).capacity > 32);
    rhi_fence_signal(fixture.device, gate, 1);
    check_picture();
    rhi_fence_destroy(fixture.device, gate);
    ln_sprite_batch_destroy(batch);
}

// Each pass is longer, so its quads must move when the buffer wraps or grows beneath them.
TEST(sorted_sprites_survive_wrapping_and_growth) {
    (void)state;
    ln_sprite_batch *small = fixture.batch;
    fixture.batch = ln_sprite_batch_create(&(ln_sprite_batch_desc){fixture.device, 40}, NULL);
    for (int count = 20; count < 3000; count += count / 2) {
        float nearest[WIDTH] = {0};
        begin((ln_sprites_desc){.order = LN_SPRITES_BACK_TO_FRONT});
        for (int i = 0; i < count; i++) {
            int x = i % WIDTH, level = i % 251;
            float depth = -1 - (float)((uint32_t)i * 2654435761U >> 8);
            ADD(.dest = {(float)x, 0, 1, 1}, .tint = {(float)level / 255, 0, 0, 1}, .depth = depth);
            if (depth <= nearest[x]) {
                nearest[x] = depth;
                expect_box(x, 0, 1, 1, (uint32_t)level << 24 | 255);
            }
        }
        end();
        check_picture();
        assert_int_equal(ln_sprites_stats(fixture.batch).draw_calls, 1);
    }
    ln_sprite_batch_destroy(fixture.batch);
    fixture.batch = small;
}

TEST(a_hundred_thousand_sprites_take_a_handful_of_draws) {
    (void)state;
    enum {
        COUNT = 100000
    };
    ln_sprite *sprites = calloc(COUNT, sizeof *sprites);
    assert_non_null(sprites);
    begin((ln_sprites_desc){0});
    for (int i = 0; i < COUNT; i++) {
        int x = i % WIDTH, y = i / WIDTH % HEIGHT, level = i % 251;
        sprites[i] =
            (ln_sprite){.dest = {(float)x, (float)y, 1, 1}, .tint = {(float)level / 255, 0, 0, 1}};
        expect_box(x, y, 1, 1, (uint32_t)level << 24 | 255);
    }
    ln_sprites_add(fixture.batch, sprites, COUNT);
    end();
    check_picture();
    assert_in_range(ln_sprites_stats(fixture.batch).draw_calls, 1, 2);
    free(sprites);
}

TEST(mistakes_are_reported_and_leave_the_batch_usable) {
    (void)state;
    ln_error error;
    assert_null(ln_sprite_batch_create(&(ln_sprite_batch_desc){0}, &error));
    assert_false(ln_sprites_end(fixture.batch, &error));
    assert_false(ln_sprites_begin(fixture.batch, &(ln_sprites_desc){0}, &error));
    rhi_texture image = four_colors();
    assert_false(ln_sprites_begin(fixture.batch, &(ln_sprites_desc){.target = image}, &error));
    begin((ln_sprites_desc){0});
    assert_false(
        ln_sprites_begin(fixture.batch, &(ln_sprites_desc){.target = fixture.target}, &error));
    ADD(.texture = image, .dest.x = -9);
    end();

    rhi_texture_destroy(fixture.device, image);
    begin((ln_sprites_desc){0});
    ADD(.dest = {0, 0, 4, 4});
    ADD(.texture = image);
    assert_false(ln_sprites_end(fixture.batch, &error));
    assert_int_equal(error.code, LN_ERROR_INVALID_ARGUMENT);
    check_picture();

    begin((ln_sprites_desc){0});
    ADD(.dest = {1, 2, 3, 4});
    expect_box(1, 2, 3, 4, WHITE);
    end();
    check_picture();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rectangles_flips_scale_and_rotation),
        cmocka_unit_test(filtering_tiling_camera_and_scissor),
        cmocka_unit_test(a_zoom_of_zero_shows_nothing),
        cmocka_unit_test(orders),
        cmocka_unit_test(immediate_sprites_mix_with_other_commands),
        cmocka_unit_test(the_buffer_wraps_while_the_gpu_keeps_up_and_grows_when_it_does_not),
        cmocka_unit_test(sorted_sprites_survive_wrapping_and_growth),
        cmocka_unit_test(a_hundred_thousand_sprites_take_a_handful_of_draws),
        cmocka_unit_test(tints_and_blends),
        cmocka_unit_test(mistakes_are_reported_and_leave_the_batch_usable),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
