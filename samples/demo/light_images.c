/* The sky, and the other images that stand for light: reflections, a cube gobo and a falloff. */
#include "assets.h"
#include "image.h"
#include "noise.h"

static vec night_sky(vec direction) {
    double moon = dot(direction, unit(VEC(-0.42, 0.62, -0.66))), halo = pow(fmax(moon, 0), 7);
    double spread = 0.16 / (fabs(direction.y) + 0.35); /* clouds lie on a shallow dome */
    double cloud = ramp(-0.45, 0.5, clouds(direction.x * spread, direction.z * spread, 10, 5, 80));
    vec clear = advance(VEC(0.07, 0.11, 0.22), VEC(0.1, 0.14, 0.2), halo);
    vec lit = advance(VEC(0.16, 0.21, 0.31), VEC(0.32, 0.36, 0.4), halo);
    vec sky = add(mix(clear, lit, cloud), grey(ramp(0.9982, 0.9992, moon) * (1 - 0.5 * cloud)));
    return mix(VEC(0.08, 0.11, 0.18), sky, ramp(-0.02, 0.3, direction.y));
}

/* The hall in a polished thing: a row of cold windows, and candlelight below them. */
static vec surroundings(vec direction) {
    double bearing = atan2(direction.x, direction.z);
    double windows = ramp(0.5, 0.8, cos(7 * bearing)) * ramp(0.3, 0.2, fabs(direction.y - 0.35));
    double candles = ramp(0.6, 1, sin(3 * bearing)) * ramp(0.3, 0, fabs(direction.y));
    return advance(advance(VEC(0.08, 0.08, 0.1), VEC(0.35, 0.5, 0.8), windows), VEC(0.9, 0.55, 0.2),
                   candles);
}

/* Rings of quatrefoils, cut through a lantern's shade. */
static vec piercings(vec direction) {
    double latitude = asin(direction.y) * 3.2, holes = round(20 * cos(round(latitude) / 3.2));
    double x = fabs(fraction(atan2(direction.x, direction.z) / (2 * PI) * holes) - 0.5),
           y = fabs(latitude - round(latitude));
    return grey(0.28 + 0.72 * ramp(0.21, 0.13, fmin(hypot(x - 0.19, y), hypot(x, y - 0.19))));
}

/* Steeper than the game's own, so that a flame has a bright core. u is the distance squared. */
static rgba flame_falloff(double u, double v, const void *context) {
    (void)v, (void)context;
    return (rgba){grey(pow(saturate(1.004 - 1.01 * u), 1.5) / (1 + 5 * u)), 1};
}

void make_light_images(void) {
    paint_cube("night_sky", DDS_RGBA, 256, night_sky);
    paint_cube("surroundings", DDS_BC1, 32, surroundings);
    paint_cube("piercings", TGA_RGBA, 128, piercings);
    paint("flame_falloff", TGA_RGBA, 256, 1, flame_falloff, NULL);
}
