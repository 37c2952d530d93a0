/* The rays command: what its variants share. */
#ifndef BENCH_RAYS_H
#define BENCH_RAYS_H

#include "bench.h"

typedef struct triangle {
    float corners[3][3];
} triangle;

/* As in ray_records.glsl. */
typedef struct ray {
    float origin[3], t_min, direction[3], t_max;
} ray;

typedef struct ray_hit {
    float distance; /* below 0 for a miss */
    uint32_t primitive;
    float weights[2];
} ray_hit;

typedef struct ray_work {
    triangle *triangles;
    uint32_t triangle_count, ray_count;
} ray_work;

/* One way to find the closest hits of rays that are in device memory. */
typedef struct tracer tracer;
struct tracer {
    void (*set_rays)(tracer *self, const ray *rays);
    double (*trace)(tracer *self); /* gives the GPU's time in microseconds */
    void (*read_hits)(tracer *self, ray_hit *hits);
    void (*destroy)(tracer *self);
};

/* ---- ray_work.c ---- */

/* From --triangles, or else generated. */
ray_work ray_work_create(const options *given);

/* From a camera inside the triangles' bounds, in tiles of 8 by 4. */
void make_primary_rays(const ray_work *work, uint32_t side, ray *rays);

/* Turns each ray that hit into one that leaves its hit in a cosine-weighted direction. */
void make_diffuse_rays(const ray_work *work, const ray_hit *hits, ray *rays);

/* From 0 to 1. */
float next_random(uint32_t *state);

/* ---- raw_rays.c ---- */

/* The driver's ray pipeline, on a device of its own for this one's adapter; null if it has none. */
tracer *vulkan_tracer(rhi_device *device, const ray_work *work);

#endif
