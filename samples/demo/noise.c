#include "noise.h"

#include <stdint.h>

#include "vector.h"

double chance(int a, int b, int seed) {
    uint32_t bits =
        (uint32_t)a * 0x9e3779b1u + (uint32_t)b * 0x85ebca77u + (uint32_t)(seed + 1) * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return (bits ^ bits >> 16) / 4294967296.0;
}

double noise(double u, double v, int across, int down, int seed) {
    double x = fraction(u) * across, y = fraction(v) * down;
    int left = (int)x, top = (int)y;
    int right = left + 1 < across ? left + 1 : 0, bottom = top + 1 < down ? top + 1 : 0;
    double s = ramp(0, 1, x - left), t = ramp(0, 1, y - top);
    double above = chance(left, top, seed) * (1 - s) + chance(right, top, seed) * s;
    double below = chance(left, bottom, seed) * (1 - s) + chance(right, bottom, seed) * s;
    return 2 * (above * (1 - t) + below * t) - 1;
}

double clouds(double u, double v, int cells, int octaves, int seed) {
    double sum = 0, strength = 0.6;
    for (int octave = 0; octave < octaves; octave++) {
        /* The shift keeps the octaves' lattices from lining up. */
        sum += strength * noise(u + 0.137 * octave, v + 0.291 * octave, cells << octave,
                                cells << octave, seed + 31 * octave);
        strength *= 0.6;
    }
    return sum;
}
