/* Points, directions and colours. Doubles keep literals and loop counters free of casts. */
#ifndef DEMO_VECTOR_H
#define DEMO_VECTOR_H

#include <math.h>

#define PI 3.14159265358979323846

typedef struct vec {
    double x, y, z;
} vec;

#define VEC(x, y, z) ((vec){x, y, z})
#define XYZ(v) (v).x, (v).y, (v).z

static inline vec grey(double level) {
    return VEC(level, level, level);
}
static inline vec add(vec a, vec b) {
    return VEC(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline vec subtract(vec a, vec b) {
    return VEC(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline vec scale(vec a, double by) {
    return VEC(a.x * by, a.y * by, a.z * by);
}
static inline vec advance(vec from, vec direction, double by) {
    return add(from, scale(direction, by));
}
static inline vec mix(vec a, vec b, double share) {
    return advance(a, subtract(b, a), share);
}
static inline double dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline vec cross(vec a, vec b) {
    return VEC(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double length(vec a) {
    return sqrt(dot(a, a));
}
static inline vec unit(vec a) {
    return scale(a, 1 / fmax(length(a), 1e-12));
}

/* About +Y. */
static inline vec turn(vec a, double yaw) {
    return VEC(a.x * cos(yaw) + a.z * sin(yaw), a.y, a.z * cos(yaw) - a.x * sin(yaw));
}

static inline double saturate(double x) {
    return x < 0 ? 0 : x > 1 ? 1 : x;
}
static inline double fraction(double x) {
    return x - floor(x);
}

/* Eases from 0 at `from` to 1 at `to`, which may be the lower one. */
static inline double ramp(double from, double to, double x) {
    double t = saturate((x - from) / (to - from));
    return t * t * (3 - 2 * t);
}

#endif
