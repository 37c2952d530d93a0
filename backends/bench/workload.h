/* The picture that every variant draws: one triangle a draw, each covering a pixel of its own. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <rhi/rhi.h>

enum {
    TARGET_EXTENT = 256,
    TARGET_BYTES = TARGET_EXTENT * TARGET_EXTENT * 4,
    DEFAULT_DRAWS = 50000,
    MAX_DRAWS = TARGET_EXTENT * TARGET_EXTENT,
    SHAPE_COUNT = 4,
    MATERIAL_COUNT = 64,
    DRAWS_PER_MATERIAL = 8,
    PIPELINE_COUNT = 4,
    DRAWS_PER_PIPELINE = 1000,
};

typedef struct draw_constants {
    float to_x[4], to_y[4], color[4], bias[4];
} draw_constants;

typedef struct material {
    float tint[4];
    uint8_t padding[RHI_BINDING_ALIGNMENT - 16];
} material;

typedef struct workload {
    draw_constants constants[MAX_DRAWS];
    rhi_batch_draw draws[MAX_DRAWS];
    uint32_t draw_count; /* a multiple of DRAWS_PER_MATERIAL */
    material materials[MATERIAL_COUNT];
    float vertices[SHAPE_COUNT * 3][3];
    uint16_t indices[SHAPE_COUNT * 3];
} workload;

static inline uint32_t material_of(uint32_t draw) {
    return draw / DRAWS_PER_MATERIAL % MATERIAL_COUNT;
}

static inline uint32_t pipeline_of(uint32_t draw) {
    return draw / DRAWS_PER_PIPELINE % PIPELINE_COUNT;
}

/* The pipelines differ in which channel they leave unwritten. Bit 0 is red in every API. */
static inline uint32_t channels_written(uint32_t pipeline) {
    return RHI_CHANNEL_ALL & ~(1u << pipeline);
}

/* Free it with free. */
workload *workload_create(uint32_t draw_count);

/* The place of the first byte of an RGBA8 picture that is wrong, or -1, and what belongs there. */
int32_t workload_find_error(const workload *work, const uint8_t *pixels, uint8_t *expected);

#endif
