// A device, a scene and a renderer that a program's tests share, on $LANTERN_BACKEND, with the
// RHI's validation on. Each test starts with an empty scene, seen by an orthographic camera that
// looks down -Z at the square from -1 to 1, with no tone mapping, anti-aliasing or occlusion.
#ifndef TESTS_RENDERER_FIXTURE_H
#define TESTS_RENDERER_FIXTURE_H

#include <lantern/renderer.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define PI 3.14159265F

enum {
    SIDE = 64
};

typedef struct picture {
    uint8_t pixels[SIDE][SIDE][4];
} picture;

typedef struct render_fixture {
    rhi_device *device;
    ln_scene *scene;
    ln_renderer *renderer;
    ln_draw_desc draw;
    ln_error error;
    picture shots[3];      // by ln_pipeline, then deferred with LN_GBUFFER_COMPUTE
    ln_render_stats stats; // of the first of them
    int complaints;
} render_fixture;

extern render_fixture fixture;

int open_fixture(void **state);
int close_fixture(void **state);
int reset_fixture(void **state);
#define RENDER_TEST(name) cmocka_unit_test_setup(name, reset_fixture)

// Fails the test if an object wasn't made.
uint32_t made(uint32_t id);
#define MAKE(kind, ...) \
    ((ln_##kind){made(  \
        ln_##kind##_create(fixture.scene, &(ln_##kind##_desc){__VA_ARGS__}, &fixture.error).id)})

ln_quat turned(ln_vec3 axis, float angle);
ln_node node_at(ln_vec3 position, ln_quat rotation);
ln_image image_of(uint32_t width, uint32_t height, const uint8_t *rgba);
// A texture of one row of texels, not filtered.
ln_texture texels(uint32_t count, const uint8_t *rgba);
// From -1 to 1 in X and Y, facing +Z, with UV (0, 0) at the top left.
ln_mesh_desc square_desc(void);
ln_mesh sphere_mesh(void);
ln_node add_square(ln_material material, ln_transform transform);
// A square that fills the view.
ln_node add_wall(ln_material material);
// One that reflects nothing specularly.
ln_material matte(ln_color color);
// Shines down -Z, turned about Y, so that a white surface facing it shows `brightness`.
ln_light add_sun(float angle, float brightness);
void set_environment(ln_environment environment);
void use_perspective(ln_vec3 eye, ln_vec3 target, float fov);

void shoot_into(ln_renderer *renderer, picture *shot);
// Takes a picture with each pipeline, and each way to fill the G-buffer.
void shoot(void);

// The centre of a pixel, in the default view.
ln_vec2 pixel_center(int column, int row);
int column_at(float x);
int row_at(float y);
float to_srgb(float linear);
float from_srgb(float value);
ln_vec3 grey(float value);

// From 0 to 1, of the pixel at an index that counts along the rows.
float channel_of(const picture *shot, int index, int channel);

// In all three pictures. Values run from 0 to 1, and the tolerance is in 255ths.
void expect_encoded_at(int column, int row, ln_vec3 color, float tolerance, const char *file,
                       int line);
#define expect_encoded(column, row, tolerance, ...) \
    expect_encoded_at(column, row, __VA_ARGS__, tolerance, __FILE__, __LINE__)
ln_vec3 encoded(ln_vec3 linear);
#define expect_pixel(column, row, ...) expect_encoded(column, row, 1.5F, encoded(__VA_ARGS__))
#define expect_light(x, y, ...) expect_pixel(column_at(x), row_at(y), __VA_ARGS__)

#endif
