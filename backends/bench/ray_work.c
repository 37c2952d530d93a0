/* The triangles and the rays of the rays command. */
#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include <os/file.h>

#include "rays.h"

enum {
    GENERATED_TRIANGLES = 2000
};

float next_random(uint32_t *state) {
    *state = *state * 747796405U + 2891336453U;
    uint32_t bits = (*state >> ((*state >> 28) + 4) ^ *state) * 277803737U;
    return (float)((bits >> 22 ^ bits) >> 8) / (1 << 24);
}

static void read_triangles(const char *path, ray_work *work) {
    FILE *file = rhi_file_open(path);
    if (!file)
        bench_fail(EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    size_t most = RHI_MAX_RAY_TRIANGLES * sizeof(triangle);
    work->triangles = bench_allocate(most + 1);
    size_t size = fread(work->triangles, 1, most + 1, file);
    fclose(file);
    if (!size || size % sizeof(triangle))
        bench_fail(EXIT_USAGE, "%s must hold from 1 to %d triangles of nine floats each", path,
                   RHI_MAX_RAY_TRIANGLES);
    work->triangle_count = (uint32_t)(size / sizeof(triangle));
}

ray_work ray_work_create(const options *given) {
    ray_work work = {.ray_count = given->side * given->side};
    if (given->triangles) {
        read_triangles(given->triangles, &work);
        return work;
    }
    work.triangle_count = GENERATED_TRIANGLES;
    work.triangles = bench_allocate(GENERATED_TRIANGLES * sizeof(triangle));
    uint32_t state = 1;
    for (uint32_t i = 0; i < 3 * GENERATED_TRIANGLES; i++) {
        float centre = 10 * next_random(&state);
        for (int corner = 0; corner < 3; corner++)
            work.triangles[i / 3].corners[corner][i % 3] = centre + next_random(&state);
    }
    return work;
}

void make_primary_rays(const ray_work *work, uint32_t side, ray *rays) {
    /* Low down, and looking along x: in Sponza, down the length of the atrium. */
    static const float place[3] = {0.25F, 0.25F, 0.5F};
    ray first = {.t_max = FLT_MAX};
    for (int axis = 0; axis < 3; axis++) {
        float low = FLT_MAX, high = -FLT_MAX;
        for (uint32_t i = 0; i < 3 * work->triangle_count; i++) {
            low = fminf(low, work->triangles[i / 3].corners[i % 3][axis]);
            high = fmaxf(high, work->triangles[i / 3].corners[i % 3][axis]);
        }
        first.origin[axis] = low + place[axis] * (high - low);
    }
    for (uint32_t i = 0; i < work->ray_count; i++) {
        uint32_t tile = i / 32, x = tile % (side / 8) * 8 + i % 8,
                 y = tile / (side / 8) * 4 + i / 8 % 4;
        rays[i] = first;
        rays[i].direction[0] = 0.7F;
        rays[i].direction[1] = 0.5F - ((float)y + 0.5F) / (float)side;
        rays[i].direction[2] = ((float)x + 0.5F) / (float)side - 0.5F;
    }
}

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void make_diffuse_rays(const ray_work *work, const ray_hit *hits, ray *rays) {
    uint32_t state = 2;
    for (uint32_t i = 0; i < work->ray_count; i++) {
        if (hits[i].distance < 0 || hits[i].primitive >= work->triangle_count)
            continue;
        const triangle *hit = &work->triangles[hits[i].primitive];
        const float *a = hit->corners[0], *b = hit->corners[1], *c = hit->corners[2];
        float normal[3];
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3;
            normal[axis] = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
        }
        float scale = copysignf(1 / sqrtf(dot(normal, normal)), -dot(normal, rays[i].direction));
        /* The normal plus a point on the unit sphere. */
        float z = 2 * next_random(&state) - 1, turn = 6.2831853F * next_random(&state);
        float sphere[3] = {sqrtf(1 - z * z) * cosf(turn), sqrtf(1 - z * z) * sinf(turn), z};
        for (int axis = 0; axis < 3 && isfinite(scale); axis++) {
            rays[i].origin[axis] +=
                hits[i].distance * (rays[i].direction[axis] + 1e-4F * scale * normal[axis]);
            rays[i].direction[axis] = scale * normal[axis] + 0.999F * sphere[axis];
        }
    }
}
