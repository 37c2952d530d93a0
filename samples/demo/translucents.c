/* Everything that is blended: sprites, decals, glass and water. */
#include "assets.h"
#include "material.h"
#include "noise.h"

enum {
    FRAMES = 6
};

/* 0 in the middle of the image, and 1 at the middle of its sides. */
static double from_middle(double u, double v) {
    return 2 * hypot(u - 0.5, v - 0.5);
}

static rgba glow(double u, double v) {
    double r = from_middle(u, v);
    return (rgba){grey(ramp(1, 0.3, r) / (1 + 22 * r * r)), 1};
}

/* A billboard shows its image upside down, so the wick is at the top. */
static rgba flame(double u, double v, double phase) {
    double height = saturate((v - 0.06) / (0.84 + 0.08 * cos(4 * PI * phase)));
    double across = fabs(u - 0.5 - 0.1 * height * height * sin(2 * PI * phase + 3 * height));
    double heat = ramp(1, 0.15, across / (0.001 + 0.42 * sin(PI * pow(height, 0.6))));
    return (rgba){{1.8 * heat, 1.15 * heat * sqrt(heat), 0.7 * heat * heat * ramp(1, 0.3, height)},
                  1};
}

static rgba fire(double u, double v) {
    double r = from_middle(0.5 + (u - 0.5) * (1.9 - v) + 0.12 * noise(u, v, 3, 4, 50), v);
    double heat = ramp(1, 0.1, r) * (0.75 + 0.5 * noise(u, v, 8, 3, 51));
    return (rgba){{heat, 0.5 * heat * sqrt(heat), 0.16 * heat * heat}, 1};
}

/* The window is at the bottom of the image. */
static rgba shaft(double u, double v) {
    double rays = 0.55 + 0.38 * noise(u, 0, 11, 1, 52) + 0.2 * noise(u, 0, 37, 1, 53);
    return (rgba){grey(rays * ramp(0.46, 0.28, fabs(u - 0.5)) * ramp(1, 0.86, v) * ramp(0, 0.3, v) *
                       (0.4 + 0.6 * v) * (0.9 + 0.2 * noise(u, v, 4, 5, 54))),
                  1};
}

static rgba raindrop(double u, double v) {
    return (rgba){grey(ramp(0.5, 0, fabs(u - 0.5)) * ramp(0.5, 0.1, fabs(v - 0.5))), 1};
}

static rgba ripple(double u, double v) {
    double r = from_middle(u, v);
    return (rgba){grey(ramp(0.1, 0, fabs(r - 0.85)) + 0.4 * ramp(0.1, 0, fabs(r - 0.55))), 1};
}

static rgba mist(double u, double v) {
    double density = ramp(1, 0, from_middle(u, v)) * (0.7 + 0.5 * clouds(u, v, 4, 3, 55));
    return (rgba){grey(density), density};
}

static rgba cobweb(double u, double v) {
    double r = hypot(u, 1 - v), spoke = fraction(atan2(u, 1 - v) * 4.4),
           sag = r * (1 + 0.06 * sin(PI * spoke));
    double threads = fmax(ramp(0.012, 0, fmin(spoke, 1 - spoke) * r / 4.4),
                          0.7 * ramp(0.16, 0, fabs(fraction(sag * 13) - 0.5)));
    return (rgba){grey(0.7),
                  (0.08 + 0.5 * threads) * ramp(0.95, 0.6, r + 0.2 * noise(u, v, 5, 5, 56))};
}

static rgba rivulets(double u, double v) {
    double trickle = ramp(0.2, 0.9, noise(u + 0.01 * noise(u, v, 8, 12, 57), v, 36, 3, 58));
    return (rgba){grey(0.49 + 0.14 * trickle), 1};
}

static rgba crystal(double u, double v) {
    return (rgba){mix(VEC(0.7, 0.86, 1), grey(1), 0.5 + 0.5 * noise(u, v, 4, 4, 59)), 1};
}

static rgba damp(double u, double v) {
    double soaked = ramp(0.95, 0.3, from_middle(u, v) + 0.35 * clouds(u, v, 5, 4, 60)) *
                    ramp(1, 0.8, from_middle(u, v));
    return (rgba){mix(grey(1), VEC(0.5, 0.55, 0.58), soaked), 1};
}

static rgba moss(double u, double v) {
    double tufts = clouds(u, v, 10, 4, 61);
    return (rgba){scale(VEC(0.2, 0.3, 0.12), 1 + tufts),
                  0.9 * ramp(0.6, 0.3, from_middle(u, v) - 0.6 * tufts) *
                      ramp(1, 0.8, from_middle(u, v))};
}

static rgba fallen_leaves(double u, double v) {
    int column = (int)(u * 12), row = (int)(v * 12);
    vec at = turn(VEC(fraction(u * 12) - 0.3 - 0.4 * chance(column, row, 62), 0,
                      fraction(v * 12) - 0.3 - 0.4 * chance(column, row, 63)),
                  6 * chance(column, row, 64));
    bool is_there = chance(column, row, 65) > 0.15 + 0.85 * from_middle(u, v);
    return (rgba){mix(VEC(0.3, 0.15, 0.06), VEC(0.66, 0.4, 0.1), chance(column, row, 66)),
                  is_there * ramp(0, 0.05, 0.17 - 2 * at.x * at.x - fabs(at.z))};
}

static rgba caustics(double u, double v, double phase) {
    double drift = 0.015 * sin(2 * PI * (phase + 3 * v)),
           crest = fabs(noise(u + drift, v + 0.015 * cos(2 * PI * (phase + 2 * u)), 12, 18, 67));
    return (rgba){grey(0.48 + 0.22 * ramp(0.25, 0, crest)), 1};
}

static rgba water(double u, double v) {
    return (rgba){scale(VEC(0.26, 0.36, 0.42), 1 + 0.05 * noise(u, v, 4, 4, 68)), 1};
}

static rgba wavelets(double u, double v) {
    return (rgba){advance(grey(0.5),
                          unit(VEC(0.1 * clouds(u, v, 6, 2, 69), 0.1 * clouds(u, v, 6, 2, 70), 1)),
                          0.5),
                  1};
}

typedef struct blended {
    material desc;
    int side;
    rgba (*still)(double u, double v);
    rgba (*moving)(double u, double v, double phase); /* phase runs from 0 to 1 over the frames */
    double phase;
} blended;

static rgba blended_color(double u, double v, const void *context) {
    const blended *of = context;
    return of->still ? of->still(u, v) : of->moving(u, v, of->phase);
}

static void make_blended(blended made) {
    save_material(&made.desc);
    if (made.still)
        paint(made.desc.name, made.desc.diffuse_format, made.side, made.side, blended_color, &made);
    for (int frame = 0; made.moving && frame < FRAMES; frame++) {
        char name[64];
        snprintf(name, sizeof name, "%s%02d", made.desc.name, frame + 1);
        made.phase = (double)frame / FRAMES;
        paint(name, made.desc.diffuse_format, made.side, made.side, blended_color, &made);
    }
}

#define SPRITE(sprite_name, blend_mode)                                  \
    .name = (sprite_name), .type = "Translucent", .blend = (blend_mode), \
    .diffuse_format = DDS_RGBA, .clamps = true
#define DECAL(decal_name, blend_mode)                                                        \
    .name = (decal_name), .type = "Decal", .blend = (blend_mode), .diffuse_format = DDS_BC3, \
    .clamps = true
#define WAVELETS TEXTURE_UNIT(NMap, "wavelets.dds")

void make_translucents(void) {
    static const blended all[] = {
        {{SPRITE("glow", "Add")}, 128, .still = glow},
        {{SPRITE("flame", "Add"), .frame_mode = "Oscillate", .frame_seconds = 0.09},
         32,
         .moving = flame},
        {{SPRITE("fire", "Add")}, 64, .still = fire},
        {{SPRITE("shaft", "Add"), .uv_motions = UV_MOTION(Sin, X, 0.35, 0.03)},
         128,
         .still = shaft},
        {{SPRITE("raindrop", "Add")}, 16, .still = raindrop},
        {{SPRITE("ripple", "Add")}, 64, .still = ripple},
        {{SPRITE("mist", "PremulAlpha")}, 64, .still = mist},
        {{SPRITE("cobweb", "Alpha"), .variables = VARIABLE(AffectedByLightLevel, true)},
         128,
         .still = cobweb},
        {{DECAL("damp", "Mul")}, 128, .still = damp},
        {{DECAL("moss", "Alpha")}, 256, .still = moss},
        {{DECAL("fallen_leaves", "Alpha")}, 256, .still = fallen_leaves},
        {{DECAL("caustics", "MulX2"), .frame_mode = "Loop", .frame_seconds = 0.16},
         128,
         .moving = caustics},
        {{.name = "rivulets",
          .type = "Translucent",
          .blend = "MulX2",
          .diffuse_format = PNG_RGBA,
          .uv_motions = UV_MOTION(Translate, Y, -0.12, 0)},
         128,
         .still = rivulets},
        {{.name = "crystal",
          .type = "Translucent",
          .blend = "Mul",
          .units = WAVELETS TEXTURE_UNIT(CubeMap, "surroundings.dds"),
          .variables = VARIABLE(Refraction, true) VARIABLE(RefractionScale, 0.1)
              VARIABLE(FrenselPow, 2) VARIABLE(RimLightMul, 0.8) VARIABLE(RimLightPow, 3),
          .uv_motions = UV_MOTION(Rotate, Z, 0.1, 0)},
         32,
         .still = crystal},
        {{.name = "water",
          .type = "Water",
          .units = WAVELETS,
          .variables =
              VARIABLE(RefractionScale, 0.035) VARIABLE(FrenselBias, 0.62) VARIABLE(FrenselPow, 2)
                  VARIABLE(WaveSpeed, 1.2) VARIABLE(WaveAmplitude, 0.4) VARIABLE(WaveFreq, 0.6)},
         32,
         .still = water},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        make_blended(all[i]);
    paint("wavelets", DDS_RGBA, 128, 128, blended_color, &(blended){.still = wavelets});
}
