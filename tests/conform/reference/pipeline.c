/* Rasterisation, and the tests and blending that follow it. */
#include "reference.h"

/* The APIs keep at least four bits of a vertex's position below the pixel. */
static const double EDGE_DOUBT = 1.0 / 16;

typedef struct point {
    double x, y;
} point;

static double doubled_area(point a, point b, point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static rgba shade(const ref_vertex corners[3], const double weights[3], ref_shading shading) {
    rgba color = TRANSPARENT_BLACK;
    double total = 0;
    for (int i = 0; i < 3; i++) {
        double weight = shading == REF_FLAT     ? i == 0
                        : shading == REF_LINEAR ? weights[i]
                                                : weights[i] / corners[i].position[3];
        total += weight;
        for (int channel = 0; channel < 4; channel++)
            color.v[channel] += weight * corners[i].color[channel];
    }
    return rgba_mix(TRANSPARENT_BLACK, color, 1 / total);
}

void ref_draw_triangle(image *picture, const ref_vertex corners[3], ref_shading shading) {
    point at[3];
    for (int i = 0; i < 3; i++) {
        const float *clip = corners[i].position;
        at[i] = (point){(1.0 + clip[0] / clip[3]) * picture->width / 2,
                        (1.0 - clip[1] / clip[3]) * picture->height / 2};
    }
    double whole = doubled_area(at[0], at[1], at[2]);
    for (uint32_t y = 0; y < picture->height; y++) {
        for (uint32_t x = 0; x < picture->width; x++) {
            double weights[3], inset = INFINITY, depth = 0;
            for (int i = 0; i < 3; i++) {
                point from = at[(i + 1) % 3], to = at[(i + 2) % 3];
                weights[i] = doubled_area(from, to, (point){x + 0.5, y + 0.5}) / whole;
                inset = fmin(inset, weights[i] * fabs(whole) / hypot(to.x - from.x, to.y - from.y));
                depth += weights[i] * corners[i].position[2] / corners[i].position[3];
            }
            if (inset >= -EDGE_DOUBT && depth >= 0 && depth <= 1)
                *image_at(picture, x, y) =
                    inset <= EDGE_DOUBT ? OPEN : shade(corners, weights, shading);
        }
    }
}

bool ref_compare(rhi_compare compare, double incoming, double stored) {
    switch (compare) {
    case RHI_COMPARE_NEVER: return false;
    case RHI_COMPARE_LESS: return incoming < stored;
    case RHI_COMPARE_EQUAL: return incoming == stored;
    case RHI_COMPARE_LESS_EQUAL: return incoming <= stored;
    case RHI_COMPARE_GREATER: return incoming > stored;
    case RHI_COMPARE_NOT_EQUAL: return incoming != stored;
    case RHI_COMPARE_GREATER_EQUAL: return incoming >= stored;
    default: return true;
    }
}

uint8_t ref_stencil(rhi_stencil_op op, uint8_t stored, uint8_t reference) {
    switch (op) {
    case RHI_STENCIL_ZERO: return 0;
    case RHI_STENCIL_REPLACE: return reference;
    case RHI_STENCIL_INCREMENT_CLAMP: return (uint8_t)(stored + (stored < 255));
    case RHI_STENCIL_DECREMENT_CLAMP: return (uint8_t)(stored - (stored > 0));
    case RHI_STENCIL_INVERT: return (uint8_t)~stored;
    case RHI_STENCIL_INCREMENT_WRAP: return (uint8_t)(stored + 1);
    case RHI_STENCIL_DECREMENT_WRAP: return (uint8_t)(stored - 1);
    default: return stored;
    }
}

static double blend_factor(rhi_blend_factor factor, double fallback, int channel, rgba source,
                           rgba dest, rgba constant) {
    switch (factor) {
    case RHI_FACTOR_ZERO: return 0;
    case RHI_FACTOR_ONE: return 1;
    case RHI_FACTOR_SOURCE_COLOR: return source.v[channel];
    case RHI_FACTOR_ONE_MINUS_SOURCE_COLOR: return 1 - source.v[channel];
    case RHI_FACTOR_SOURCE_ALPHA: return source.v[3];
    case RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA: return 1 - source.v[3];
    case RHI_FACTOR_DEST_COLOR: return dest.v[channel];
    case RHI_FACTOR_ONE_MINUS_DEST_COLOR: return 1 - dest.v[channel];
    case RHI_FACTOR_DEST_ALPHA: return dest.v[3];
    case RHI_FACTOR_ONE_MINUS_DEST_ALPHA: return 1 - dest.v[3];
    case RHI_FACTOR_CONSTANT: return constant.v[channel];
    case RHI_FACTOR_ONE_MINUS_CONSTANT: return 1 - constant.v[channel];
    case RHI_FACTOR_SOURCE_ALPHA_SATURATE:
        return channel == 3 ? 1 : fmin(source.v[3], 1 - dest.v[3]);
    default: return fallback;
    }
}

rgba ref_blend(const rhi_color_state *state, rgba source, rgba dest, rgba constant) {
    rgba result = dest;
    for (int i = 0; i < 4; i++) {
        const rhi_blend *blend = i < 3 ? &state->color : &state->alpha;
        double from = source.v[i] * blend_factor(blend->source, 1, i, source, dest, constant);
        double onto = dest.v[i] * blend_factor(blend->dest, 0, i, source, dest, constant);
        const double by_op[] = {
            [RHI_BLEND_ADD] = from + onto,
            [RHI_BLEND_SUBTRACT] = from - onto,
            [RHI_BLEND_REVERSE_SUBTRACT] = onto - from,
            [RHI_BLEND_MIN] = fmin(source.v[i], dest.v[i]),
            [RHI_BLEND_MAX] = fmax(source.v[i], dest.v[i]),
        };
        if (!(state->preserve >> i & 1))
            result.v[i] = by_op[blend->op];
    }
    return result;
}

/* The step is `value * scale + shift`; squaring it gives any number of rounds quickly. */
uint32_t ref_churn(uint32_t value, uint32_t rounds) {
    for (uint32_t scale = 1664525, shift = 1013904223; rounds; rounds >>= 1) {
        if (rounds & 1)
            value = value * scale + shift;
        shift *= scale + 1;
        scale *= scale;
    }
    return value;
}

/* The generator's period is 2^32. */
uint32_t ref_unchurn(uint32_t value, uint32_t rounds) {
    return ref_churn(value, 0 - rounds);
}
