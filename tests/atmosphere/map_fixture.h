// Writes a small mod to disk, loads its map into the fixture, and takes its picture with both
// pipelines. Expected colours are worked out in the tests, from the game's formulas.
#ifndef TESTS_ATMOSPHERE_MAP_FIXTURE_H
#define TESTS_ATMOSPHERE_MAP_FIXTURE_H

#include "fixture.h"

// A plane facing +Z, with UV (0, 0) at its top left corner, which is at `corner`.
#define PANEL(material, corner, width, height)                                           \
    "<Plane Material='" material ".mat' WorldPos='" corner "' Rotation='1.5707963 0 0' " \
    "StartCorner='0 0 0' EndCorner='" #width " 0 " #height "' Corner1UV='0 1' "          \
    "Corner2UV='0 0' Corner3UV='1 0' Corner4UV='1 1'/>"
// One that fills the fixture's view.
#define WALL(material, z) PANEL(material, "-1 1 " #z, 2, 2)
// Shows every albedo as it is.
#define DAYLIGHT "<BoxLight Size='99 99 99'/>"

// The images that every test has: white, clay and paint are flat. `quarters` is red and green above
// blue and white. Each has a SolidDiffuse material of its name.
#define CLAY ((ln_vec3){0.4F, 0.6F, 0.2F})
#define PAINT ((ln_vec3){0.2F, 0.4F, 0.6F})
#define PAINT_ALPHA 0.4F
#define RED ((ln_vec3){1, 0, 0})
#define GREEN ((ln_vec3){0, 1, 0})
#define BLUE ((ln_vec3){0, 0, 1})

// XML for each part of a map. Any may be NULL.
typedef struct map_parts {
    const char *settings; // attributes of MapData
    const char *objects, *planes, *decals, *entities;
} map_parts;

void write_text(const char *name, const char *text);
// Rows from the top, as 0xRRGGBBAA. Each texel becomes 4x4, so that filtering leaves it a middle.
void write_image(const char *name, int columns, int rows, const uint32_t *texels);
void write_flat_image(const char *name, uint32_t texel);
// Its faces are red, cyan, green, magenta, blue and yellow: the axis, or its complement.
void write_cube(const char *name);
// `head` holds attributes of Main. `units` and `variables` are lists like "Name=value Other=value".
void write_material(const char *name, const char *head, const char *units, const char *variables);

// Replaces the scene, leaving the view and the settings.
void load_map(map_parts parts);
#define SHOOT_MAP(...) (load_map((map_parts){__VA_ARGS__}), shoot())

// Where a point falls, in either kind of view, as long as that looks down -Z.
ln_vec2 on_screen(ln_vec3 point);
#define expect_at(x, y, ...) expect_encoded(column_at(x), row_at(y), 1.5F, __VA_ARGS__)
#define expect_quarters(top_left, top_right, bottom_left, bottom_right)  \
    (expect_at(-0.5F, 0.5F, top_left), expect_at(0.5F, 0.5F, top_right), \
     expect_at(-0.5F, -0.5F, bottom_left), expect_at(0.5F, -0.5F, bottom_right))

ln_vec3 times(ln_vec3 a, ln_vec3 b);
// a x + b y
ln_vec3 weighted(ln_vec3 a, float x, ln_vec3 b, float y);

int run_air_tests(void);
int run_light_tests(void);
int run_surface_tests(void);
int run_translucent_tests(void);

#endif
