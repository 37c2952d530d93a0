#include "fixture.h"

sprite_fixture fixture;

static void count_complaint(void *user, const rhi_message *message) {
    if (message->severity > RHI_SEVERITY_INFO) {
        ++*(int *)user;
        print_error("%s\n", message->text);
    }
}

int open_fixture(void **state) {
    (void)state;
    rhi_device_desc device = {.validate = true,
                              .native_validation = true,
                              .messages = {count_complaint, &fixture.complaints}};
    rhi_texture_desc target = {.width = WIDTH, .height = HEIGHT, .usage = RHI_TEXTURE_TARGET};
    if (rhi_device_create(&device, &fixture.device) ||
        rhi_texture_create(fixture.device, &target, &fixture.target))
        return -1;
    fixture.batch = ln_sprite_batch_create(&(ln_sprite_batch_desc){fixture.device, 16}, NULL);
    return fixture.batch ? 0 : -1;
}

// A failed teardown would not fail the run.
int close_fixture(void **state) {
    (void)state;
    rhi_texture_destroy(fixture.device, fixture.target);
    ln_sprite_batch_destroy(fixture.batch);
    rhi_device_destroy(fixture.device);
    if (fixture.complaints)
        exit(EXIT_FAILURE);
    return 0;
}

void begin(ln_sprites_desc desc) {
    desc.target = fixture.target;
    desc.before = fixture.state;
    desc.after = RHI_STATE_COPY_SOURCE;
    desc.clear = true;
    desc.clear_color = (ln_color){0, 0, 0, 1};
    if (!ln_sprites_begin(fixture.batch, &desc, &fixture.error))
        fail_msg("%s", fixture.error.message);
    expect_box(0, 0, WIDTH, HEIGHT, 0x000000FF);
}

void end(void) {
    if (!ln_sprites_end(fixture.batch, &fixture.error))
        fail_msg("%s", fixture.error.message);
    fixture.state = RHI_STATE_COPY_SOURCE;
}

void expect_box(int x, int y, int width, int height, uint32_t rgba) {
    for (int row = y; row < y + height; row++)
        for (int column = x; column < x + width; column++)
            fixture.expected[row][column] = rgba;
}

void check_picture(void) {
    uint8_t pixels[HEIGHT][WIDTH][4];
    assert_int_equal(rhi_texture_read(fixture.device,
                                      &(rhi_texture_region){.texture = fixture.target},
                                      fixture.state, pixels, sizeof pixels),
                     RHI_OK);
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
        int x = i / 4 % WIDTH, y = i / 4 / WIDTH;
        const uint8_t *found = pixels[y][x];
        if (abs(found[i % 4] - (int)(fixture.expected[y][x] >> (24 - i % 4 * 8) & 255)) > 1)
            fail_msg("pixel %d, %d is %02X%02X%02X%02X, not %08X", x, y, found[0], found[1],
                     found[2], found[3], fixture.expected[y][x]);
    }
    assert_int_equal(fixture.complaints, 0);
}
