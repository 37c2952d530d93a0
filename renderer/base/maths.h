// cglm, on the public value types.
#ifndef LANTERN_BASE_MATHS_H
#define LANTERN_BASE_MATHS_H

#include <lantern/base.h>

#ifndef CGLM_ALL_UNALIGNED
#define CGLM_ALL_UNALIGNED
#endif
#include <cglm/mat4.h>
#include <cglm/quat.h>

#include <float.h>
#include <math.h>

#define LN_PI 3.14159265358979323846f
#define LN_IDENTITY ((ln_mat4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}})
#define LN_EMPTY_BOUNDS ((ln_bounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})
#define LN_UNIT_CUBE ((ln_bounds){{-0.5F, -0.5F, -0.5F}, {0.5F, 0.5F, 0.5F}})
// An ln_mat4, as cglm's functions take it.
#define LN_GLM(matrix) ((vec4 *)(matrix).m)

static inline ln_vec3 ln_add(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ln_vec3 ln_subtract(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ln_vec3 ln_scale(ln_vec3 v, float factor) {
    return (ln_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline float ln_dot(ln_vec3 a, ln_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ln_vec3 ln_cross(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// False, leaving `v` alone, when it has no direction.
static inline bool ln_normalize(ln_vec3 *v) {
    double length = sqrt((double)v->x * v->x + (double)v->y * v->y + (double)v->z * v->z);
    if (!(length > 0 && length <= DBL_MAX))
        return false;
    double inverse = 1 / length;
    *v = (ln_vec3){(float)(v->x * inverse), (float)(v->y * inverse), (float)(v->z * inverse)};
    return true;
}

// Some unit vector at right angles to a unit vector.
static inline ln_vec3 ln_perpendicular(ln_vec3 v) {
    ln_vec3 result = ln_cross(fabsf(v.y) < 0.9f ? (ln_vec3){0, 1, 0} : (ln_vec3){0, 0, -1}, v);
    ln_normalize(&result);
    return result;
}

// Zero times infinity or NaN is NaN. The four sums become one vector.
static inline bool ln_all_finite(const void *floats, size_t size) {
    const float *values = floats;
    size_t count = size / sizeof(float), whole = count / 4 * 4;
    float sums[4] = {0}, rest = 0;
    for (size_t i = 0; i < whole; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += values[i + lane] * 0;
    for (size_t i = whole; i < count; i++)
        rest += values[i] * 0;
    return (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest == 0;
}

static inline ln_vec3 ln_column(const ln_mat4 *matrix, size_t column) {
    const float *m = matrix->m + 4 * column;
    return (ln_vec3){m[0], m[1], m[2]};
}

static inline ln_vec3 ln_transform_point(const ln_mat4 *matrix, ln_vec3 p) {
    const float *m = matrix->m;
    return (ln_vec3){m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12],
                     m[1] * p.x + m[5] * p.y + m[9] * p.z + m[13],
                     m[2] * p.x + m[6] * p.y + m[10] * p.z + m[14]};
}

static inline ln_mat4 ln_multiply(const ln_mat4 *a, const ln_mat4 *b) {
    ln_mat4 product;
    glm_mat4_mul(LN_GLM(*a), LN_GLM(*b), LN_GLM(product));
    return product;
}

static inline ln_mat4 ln_inverse(const ln_mat4 *matrix) {
    ln_mat4 inverse;
    glm_mat4_inv(LN_GLM(*matrix), LN_GLM(inverse));
    return inverse;
}

// The first three rows of a matrix.
static inline void ln_matrix_rows(const ln_mat4 *matrix, ln_vec4 rows[3]) {
    const float *m = matrix->m;
    for (int i = 0; i < 3; i++)
        rows[i] = (ln_vec4){m[i], m[4 + i], m[8 + i], m[12 + i]};
}

// Those of its inverse. False if it has none.
static inline bool ln_inverse_rows(const ln_mat4 *matrix, ln_vec4 rows[3]) {
    ln_mat4 inverse = ln_inverse(matrix);
    ln_matrix_rows(&inverse, rows);
    return ln_all_finite(rows, 3 * sizeof *rows);
}

static inline ln_bounds ln_bounds_union(ln_bounds a, ln_bounds b) {
    return (ln_bounds){
        {glm_min(a.min.x, b.min.x), glm_min(a.min.y, b.min.y), glm_min(a.min.z, b.min.z)},
        {glm_max(a.max.x, b.max.x), glm_max(a.max.y, b.max.y), glm_max(a.max.z, b.max.z)}};
}

static inline void ln_bounds_include(ln_bounds *bounds, ln_vec3 point) {
    *bounds = ln_bounds_union(*bounds, (ln_bounds){point, point});
}

ln_bounds ln_bounds_transform(ln_bounds bounds, const ln_mat4 *matrix);

// Zero is zero here, not a default. The rotation needn't have unit length.
ln_mat4 ln_compose(const ln_transform *transform);
// Shear is lost, and a mirror goes into the X scale.
ln_transform ln_decompose(const ln_mat4 *matrix);
// Right-handed unit axes that keep the matrix's Z, and its Y as nearly as they can.
void ln_orthonormal_axes(const ln_mat4 *matrix, ln_vec3 axes[3]);
ln_quat ln_rotation_of(const ln_mat4 *matrix);

#endif
