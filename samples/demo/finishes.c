/* The solid materials of the furnishings: wood, metal, wax, cloth and ivy. */
#include "assets.h"
#include "material.h"
#include "noise.h"

static const vec CRIMSON = {0.56, 0.07, 0.08}, THREAD_GOLD = {0.9, 0.68, 0.28},
                 INDIGO = {0.09, 0.11, 0.26};

static texel oak(double u, double v) {
    double plank = chance((int)(u * 5), 0, 30), gap = ramp(0.44, 0.5, fabs(fraction(u * 5) - 0.5));
    double grain = 0.6 * noise(u + 0.01 * noise(u, v + plank, 4, 4, 31), v + plank, 70, 3, 32) +
                   0.4 * noise(u, v, 128, 12, 33);
    return (texel){
        .color = scale(VEC(0.56, 0.39, 0.24), (0.8 + 0.3 * plank + 0.22 * grain) * (1 - 0.7 * gap)),
        .depth = 0.3 - 0.12 * grain + 0.6 * gap,
        .specular = 0.22,
        .gloss = 0.36};
}

static texel iron(double u, double v) {
    double dents = clouds(u, v, 8, 3, 34);
    return (texel){.color = mix(grey(0.12), VEC(0.24, 0.14, 0.09), ramp(0, 0.6, dents)),
                   .depth = 0.5 + 0.4 * dents,
                   .specular = 0.35,
                   .gloss = 0.4};
}

static texel brass(double u, double v) {
    double tarnish = ramp(-0.2, 0.7, clouds(u, v, 6, 3, 35));
    return (texel){.color = mix(VEC(0.58, 0.42, 0.16), VEC(0.28, 0.22, 0.11), tarnish),
                   .depth = tarnish,
                   .specular = 0.9 - 0.5 * tarnish,
                   .gloss = 0.45,
                   .mask = 1 - 0.7 * tarnish};
}

/* The top of the image is the lit end of a candle. */
static texel wax(double u, double v) {
    double drips = noise(u, v, 12, 2, 36);
    return (texel){.color = {0.7, 0.63, 0.5},
                   .depth = 0.5 + 0.4 * drips,
                   .specular = 0.15,
                   .gloss = 0.3,
                   .glow = scale(VEC(0.75, 0.46, 0.16), 0.15 + ramp(0.85, 0.2, v + 0.06 * drips))};
}

static texel embers(double u, double v) {
    double lumps = fabs(clouds(u, v, 6, 3, 37));
    return (texel){.color = grey(0.08),
                   .depth = 1 - lumps,
                   .glow = scale(VEC(1.2, 0.42, 0.06), ramp(0.3, 0, lumps))};
}

static texel woven(double u, double v, vec dye) {
    double pile = noise(u, v, 200, 200, 38), wear = clouds(u, v, 5, 3, 39);
    return (texel){.color = scale(dye, 0.92 + 0.1 * pile + 0.18 * wear), .depth = 0.5 + 0.3 * pile};
}

/* A runner, which repeats along v. */
static texel carpet(double u, double v) {
    double x = fabs(u - 0.5), y = fabs(v - 0.5);
    double star = hypot(x, y) * (1 + 0.14 * cos(8 * atan2(y, x))),
           trellis = fabs(fraction((x + y) * 8) - 0.5) + fabs(fraction((x - y) * 8) - 0.5);
    vec dye = trellis < 0.2 ? mix(CRIMSON, THREAD_GOLD, 0.5) : CRIMSON;
    if (star < 0.23)
        dye = star > 0.21 || star < 0.04 || fabs(star - 0.12) < 0.012 ? THREAD_GOLD
              : star > 0.12                                           ? INDIGO
                                                                      : CRIMSON;
    if (x > 0.35)
        dye = fabs(x - 0.415) + fabs(fraction(v * 10) - 0.5) / 10 < 0.032 ||
                      fabs(fabs(x - 0.415) - 0.056) < 0.009
                  ? THREAD_GOLD
                  : INDIGO;
    return woven(u, v, dye);
}

/* A lantern in a ring of rays. Coordinates are in banner widths from its flame. */
static bool is_in_emblem(double x, double y) {
    double radius = hypot(x, y);
    bool cage = x < 0.13 && fabs(y) < 0.17 && (x > 0.1 || fabs(y) > 0.135);
    bool roof = y > 0.17 && x < (0.29 - y) * 1.4, foot = y < -0.17 && y > -0.21 && x < 0.16;
    bool flame = y > -0.1 && x < 0.055 * sin(PI * sqrt(saturate((0.1 + y) / 0.2)));
    bool rays = radius > 0.29 && radius < 0.32 + 0.06 * cos(16 * atan2(y, x));
    return cage || roof || foot || flame || rays;
}

static texel banner(double u, double v) {
    double x = fabs(u - 0.5), y = v * BANNER_LENGTH / BANNER_WIDTH,
           tail = (BANNER_LENGTH / BANNER_WIDTH - 0.5 + x - y) * 0.7;
    double hem = fmin(fmin(0.5 - x, y), tail);
    bool is_gold = fabs(hem - 0.05) < 0.018 || is_in_emblem(x, 0.95 - y) ||
                   fabs(y - 1.75 + x * 0.8) < 0.04 || fabs(y - 1.92 + x * 0.8) < 0.02;
    texel t = woven(u, v, is_gold ? THREAD_GOLD : scale(CRIMSON, 1.15));
    t.mask = ramp(-0.02, 0.02, tail);
    return t;
}

/* Trails of leaves that hang from the top of the image. */
static texel ivy(double u, double v) {
    enum {
        TRAILS = 7,
        LEAVES = 26
    };
    texel t = {.color = {0.13, 0.22, 0.1}, .depth = 1, .specular = 0.3, .gloss = 0.45};
    for (int trail = 0; trail < TRAILS; trail++) {
        double reach = LEAVES * (0.35 + 0.6 * chance(trail, 0, 40));
        for (int leaf = (int)(v * LEAVES) - 1; leaf <= (int)(v * LEAVES) + 1 && leaf < reach;
             leaf++) {
            double x = (u - (trail + 1.0) / (TRAILS + 1) - 0.09 * (chance(trail, leaf, 41) - 0.5)) *
                       LEAVES / 2.4;
            double y = v * LEAVES - leaf - 0.5,
                   rim = hypot(x, y) / (0.6 + 0.11 * cos(5 * atan2(x, y)));
            t.mask = fmax(t.mask, ramp(1.25, 0.75, rim));
            if (rim < 1) {
                t.color = scale(VEC(0.27, 0.42, 0.19), 0.7 + 0.7 * chance(trail, leaf, 42));
                t.depth = 0.3 + 0.4 * rim;
            }
        }
    }
    return t;
}

void make_finishes(void) {
    static const solid solids[] = {
        {.name = "oak", .texel_at = oak, .side = 256, .relief = 0.006},
        {.name = "iron", .texel_at = iron, .side = 64, .relief = 0.01},
        {.name = "brass", .texel_at = brass, .side = 64, .relief = 0.002, .reflects = true},
        {.name = "wax", .texel_at = wax, .side = 64, .relief = 0.02, .glows = true},
        {.name = "embers", .texel_at = embers, .side = 64, .relief = 0.05, .glows = true},
        {.name = "carpet", .texel_at = carpet, .side = 512, .relief = 0.001},
        {.name = "banner", .texel_at = banner, .side = 256, .relief = 0.001, .is_cut_out = true},
        {.name = "ivy", .texel_at = ivy, .side = 256, .relief = 0.01, .is_cut_out = true},
    };
    for (size_t i = 0; i < COUNT_OF(solids); i++)
        bake_solid(&solids[i]);
}
