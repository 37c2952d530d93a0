// What ln_scene_raycast keeps between rays. Nothing is made until a ray needs it, and it only saves
// time: a ray has the same answer without it, as it must when memory runs out.
#ifndef LANTERN_SCENE_RAYCAST_H
#define LANTERN_SCENE_RAYCAST_H

#include "base/box_tree.h"

// Boxes around a mesh's triangles: in its own space, or in the world for one instance of it.
typedef struct ln_triangle_tree {
    ln_box_tree tree;
    uint64_t mesh_stamp;         // an instance's: the mesh that it was made from
    bool moved;                  // since its boxes were made
    LN_ARRAY(ln_vec3) positions; // an instance's
} ln_triangle_tree;

typedef struct ln_ray_target {
    uint32_t box; // its index in the tree of instances, plus 1
    ln_triangle_tree *deformed;
} ln_ray_target;

typedef struct ln_ray_cache {
    ln_box_tree instances;
    LN_ARRAY(ln_ray_target) targets; // by instance slot
    uint64_t seen;                   // the instances' revision, as of an evaluation
} ln_ray_cache;

void ln_triangle_tree_destroy(ln_triangle_tree *triangles);
void ln_ray_cache_free(ln_ray_cache *cache);

// ---- ray_cache.c. Each is up to date, or NULL when memory runs out. ----

// The ids are slots.
ln_box_tree *ln_instance_tree(ln_scene *scene);
// The ids are triangles' numbers. Each takes a slot.
ln_triangle_tree *ln_mesh_triangles(ln_scene *scene, uint32_t mesh);
ln_triangle_tree *ln_world_triangles(ln_scene *scene, uint32_t instance);

struct ln_instance_record;
// How far rounding may have moved its vertices in the world.
float ln_rounding_margin(const struct ln_instance_record *instance);

// ---- cutout.c ----

// Whether a triangle of the instance's mesh has a hole at the point with these vertex weights.
bool ln_is_cut_out(const ln_scene *scene, const struct ln_instance_record *instance,
                   const uint32_t corners[3], const float weights[3]);

#endif
