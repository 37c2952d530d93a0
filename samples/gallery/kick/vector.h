/* Arithmetic on the renderer's own vectors. */
#ifndef KICK_VECTOR_H
#define KICK_VECTOR_H

#include <math.h>

#include <lantern/base.h>

/* a + b times */
static inline ln_vec3 plus(ln_vec3 a, ln_vec3 b, float times) {
    return (ln_vec3){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

static inline ln_vec3 minus(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ln_vec3 scaled(ln_vec3 a, float times) {
    return (ln_vec3){a.x * times, a.y * times, a.z * times};
}

static inline ln_vec3 lerp(ln_vec3 a, ln_vec3 b, float share) {
    return plus(a, minus(b, a), share);
}

static inline float dot(ln_vec3 a, ln_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ln_vec3 cross(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float length(ln_vec3 a) {
    return sqrtf(dot(a, a));
}

/* Zero stays zero. */
static inline ln_vec3 normalized(ln_vec3 a) {
    return scaled(a, 1 / (length(a) + 1e-12F));
}

static inline ln_vec3 transformed(const ln_mat4 *matrix, ln_vec3 point) {
    const float *m = matrix->m;
    return (ln_vec3){m[0] * point.x + m[4] * point.y + m[8] * point.z + m[12],
                     m[1] * point.x + m[5] * point.y + m[9] * point.z + m[13],
                     m[2] * point.x + m[6] * point.y + m[10] * point.z + m[14]};
}

static inline ln_mat4 translation(ln_vec3 by) {
    return (ln_mat4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, by.x, by.y, by.z, 1}};
}

static inline float saturate(float value) {
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

static inline float smoothstep(float from, float to, float value) {
    float share = saturate((value - from) / (to - from));
    return share * share * (3 - 2 * share);
}

#endif
