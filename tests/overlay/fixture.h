// A target and a batch on $LANTERN_BACKEND, with validation on, and the picture that is expected.
#ifndef TESTS_OVERLAY_FIXTURE_H
#define TESTS_OVERLAY_FIXTURE_H

#include <lantern/font.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Not square, so that mixing up the axes shows.
enum {
    WIDTH = 64,
    HEIGHT = 32
};

typedef struct sprite_fixture {
    rhi_device *device;
    ln_sprite_batch *batch;
    rhi_texture target;
    rhi_state state;
    ln_error error;
    uint32_t expected[HEIGHT][WIDTH]; // 0xRRGGBBAA
    int complaints;
} sprite_fixture;

extern sprite_fixture fixture;

int open_fixture(void **state);
int close_fixture(void **state);

// Supplies the target and its states. Clears it, and `expected`, to opaque black.
void begin(ln_sprites_desc desc);
#define ADD(...) ln_sprites_add(fixture.batch, &(ln_sprite){__VA_ARGS__}, 1)
void end(void);

void expect_box(int x, int y, int width, int height, uint32_t rgba);
// Every pixel, to within 1 in 255.
void check_picture(void);

#endif
