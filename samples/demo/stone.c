/* Masonry: walls, vault webs, paving and dressed stone. */
#include "assets.h"
#include "material.h"
#include "noise.h"

typedef struct block {
    double edge; /* distance to the nearest joint, in texture widths */
    double u, v; /* within the block, from 0 to 1 */
    int column, row;
} block;

/* Courses of blocks of uneven length. */
static block block_at(double u, double v, int columns, int rows, double unevenness) {
    block found = {.row = (int)(v * rows), .v = fraction(v * rows)};
    double x =
        fraction(u + (found.row * 0.5 + 0.4 * unevenness * chance(found.row, 0, 1)) / columns) *
        columns;
    double start = 0, end = 0;
    for (found.column = 0; found.column < columns; found.column++) {
        start = end;
        end = found.column + 1;
        if (found.column + 1 < columns)
            end += unevenness * (chance(found.column, found.row, 2) - 0.5);
        if (x < end)
            break;
    }
    found.u = (x - start) / (end - start);
    double across = fmin(x - start, end - x) / columns, down = fmin(found.v, 1 - found.v) / rows;
    double corner = 0.012, a = fmax(corner - across, 0), b = fmax(corner - down, 0);
    found.edge = a > 0 && b > 0 ? corner - sqrt(a * a + b * b) : fmin(across, down);
    return found;
}

static texel masonry(double u, double v, block stone, double joint, double variety) {
    double tone = chance(stone.column, stone.row, 3), hue = chance(stone.column, stone.row, 4);
    /* Each block is cut from another part of the rock. */
    double rock = clouds(u + tone, v + hue, 12, 5, 5), grain = noise(u, v, 200, 200, 6);
    double chips = clouds(u, v, 28, 3, 7);
    double face = ramp(joint * 0.3, joint * 1.9, stone.edge - joint * 1.8 * fmax(chips, -0.1));
    double pits = ramp(0.5, 0.85, noise(u + hue, v, 90, 130, 8) + 0.5 * rock - 0.15);
    double tilt = (stone.u - 0.5) * (tone - 0.5) + (stone.v - 0.5) * (hue - 0.5);

    vec color = mix(VEC(0.60, 0.59, 0.57), VEC(0.66, 0.60, 0.51), hue);
    double shade = 1 + variety * (tone - 0.6) + 0.27 * rock + 0.06 * grain - 0.2 * pits;
    shade *= 0.86 + 0.14 * ramp(0, joint * 7, stone.edge);
    return (texel){
        .color = mix(scale(VEC(0.29, 0.27, 0.25), 1 + 0.3 * chips), scale(color, shade), face),
        .depth = 1 - face * (0.72 + 0.2 * rock + 0.3 * tilt + 0.02 * grain - 0.1 * pits),
        .specular = face * (0.1 + 0.08 * rock),
        .gloss = 0.3,
    };
}

static texel wall(double u, double v) {
    texel t = masonry(u, v, block_at(u, v, 5, 10, 0.7), 0.0028, 0.36);
    double damp = ramp(-0.1, 0.9, 0.6 * noise(u, v, 22, 2, 9) + clouds(u, v, 3, 2, 10));
    t.color = mix(t.color, VEC(t.color.x * 0.62, t.color.y * 0.68, t.color.z * 0.64), damp);
    t.specular += 0.15 * damp;
    return t;
}

static texel web(double u, double v) {
    texel t = masonry(u, v, block_at(u, v, 6, 16, 0.5), 0.003, 0.3);
    t.color = scale(t.color, 0.85 + 0.2 * clouds(u, v, 3, 2, 11));
    return t;
}

static texel paving(double u, double v) {
    texel t = masonry(u, v, block_at(u, v, 5, 7, 0.8), 0.003, 0.42);
    double wet = ramp(-0.25, 0.35, clouds(u, v, 3, 4, 12));
    double crack =
        ramp(0.02, 0, fabs(clouds(u, v, 5, 4, 15))) * ramp(0.1, 0.5, noise(u, v, 6, 6, 16));
    t.depth += 0.25 * crack;
    t.specular = ramp(0.8, 0.4, t.depth) * (0.3 + 0.7 * wet);
    t.gloss = 0.34 + 0.18 * wet;
    t.color = scale(t.color, 0.9 - 0.22 * wet - 0.3 * crack);
    return t;
}

/* Shafts and ribs: fine stone in drums, with bed joints alone. */
static texel dressed_stone(double u, double v) {
    block drum = {.row = (int)(v * 4), .u = 0.5, .v = 0.5};
    drum.edge = (0.5 - fabs(fraction(v * 4) - 0.5)) / 4;
    texel t = masonry(u, v, drum, 0.0028, 0.22);
    t.color = scale(t.color, 1.1 + 0.1 * noise(u, v, 18, 2, 13));
    return t;
}

static texel mosaic(double u, double v) {
    double a = (u + v) * 4, b = (u - v + 1) * 4;
    double edge = fmin(0.5 - fabs(fraction(a) - 0.5), 0.5 - fabs(fraction(b) - 0.5));
    double face = ramp(0.01, 0.05, edge);
    vec glaze = ((int)a + (int)b) % 2 ? VEC(0.16, 0.27, 0.3) : VEC(0.32, 0.42, 0.42);
    return (texel){.color = scale(glaze, (0.5 + 0.5 * face) * (1 + 0.3 * clouds(u, v, 8, 3, 14))),
                   .depth = 1 - face,
                   .specular = 0.2,
                   .gloss = 0.5};
}

void make_stone(void) {
    static const solid solids[] = {
        {.name = "wall", .texel_at = wall, .side = 1024, .relief = 0.007},
        {.name = "paving", .texel_at = paving, .side = 1024, .relief = 0.008},
        {.name = "web", .texel_at = web, .side = 512, .relief = 0.006},
        {.name = "dressed_stone", .texel_at = dressed_stone, .side = 512, .relief = 0.01},
        {.name = "mosaic", .texel_at = mosaic, .side = 256, .relief = 0.008, .has_parallax = true},
    };
    for (size_t i = 0; i < COUNT_OF(solids); i++)
        bake_solid(&solids[i]);
}
