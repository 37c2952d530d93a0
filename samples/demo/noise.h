/* Repeatable randomness. */
#ifndef DEMO_NOISE_H
#define DEMO_NOISE_H

/* From 0 to 1. */
double chance(int a, int b, int seed);

/* About -1 to 1. It tiles over the unit square, with that many cells across and down. */
double noise(double u, double v, int across, int down, int seed);

/* Octaves of noise, each twice as fine as the last and 0.6 times as strong. */
double clouds(double u, double v, int cells, int octaves, int seed);

#endif
