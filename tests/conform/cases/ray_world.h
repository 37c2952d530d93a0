/* A ray scene beside its copy in host memory, against which hits are checked triangle by triangle.
 */
#ifndef CONFORM_RAY_WORLD_H
#define CONFORM_RAY_WORLD_H

#include "kit/kit.h"

enum {
    WORLD_MESHES = 4,
    WORLD_GEOMETRIES = 3,
};

/* SPIR-V's ray flags. */
enum {
    RAY_OPAQUE = 1,
    RAY_NO_OPAQUE = 2,
    RAY_FIRST_HIT = 4,
    RAY_CULL_BACK = 16,
    RAY_CULL_FRONT = 32,
    RAY_CULL_OPAQUE = 64,
    RAY_CULL_NO_OPAQUE = 128,
};

/* As in ray.inc. */
typedef struct ray {
    float origin[3], t_min, direction[3], t_max;
    uint32_t flags, mask, spare[2];
} ray;

typedef struct ray_hit {
    float position[3], distance, weights[2];
    uint32_t found, is_front, instance, custom_index, geometry, primitive;
} ray_hit;

typedef struct triangle {
    float corners[3][3];
} triangle;

typedef struct world_mesh {
    rhi_ray_mesh handle;
    uint32_t index, geometry_count;
    rhi_ray_geometry geometries[WORLD_GEOMETRIES];
    triangle *triangles[WORLD_GEOMETRIES];
} world_mesh;

typedef struct world {
    kit *t;
    rhi_ray_scene scene;
    world_mesh meshes[WORLD_MESHES];
    uint32_t mesh_count;
    rhi_ray_instance *instances; /* the mapping of the scene's buffer */
    uint32_t first, count;       /* of the last build */
} world;

world *world_create(kit *t, uint32_t max_triangles, uint32_t max_instances);

/* The caller describes the next of `meshes`, and this creates it. */
void world_add_mesh(world *w);

/* Adds one of a single geometry without indices. */
world_mesh *world_add_triangles(world *w, triangle *triangles, uint32_t count);

/* Records the builds of every mesh, and then of the scene. */
void world_build(world *w, rhi_list *list, uint32_t first, uint32_t count);

/* Records the tracing of a multiple of 64 rays. The buffer of their hits ends in COMMON. */
rhi_buffer world_trace(const world *w, rhi_list *list, const ray *rays, uint32_t count);
ray_hit *read_hits(kit *t, rhi_buffer hits, uint32_t count);

/* Each hit must be real, and nothing may clearly come before it. Gives how many rays hit. */
uint32_t world_check(const world *w, const ray *rays, const ray_hit *hits, uint32_t count);

void place_point(const rhi_ray_instance *instance, const float own[3], double placed[3]);

#endif
