// The trees that rays search. A new or changed box goes into its tree in place, and a tree is built
// again only once rays have lost about as much time to its state as building takes.
#include "scene/raycast.h"

#include "base/maths.h"
#include "scene/instance.h"

void ln_triangle_tree_destroy(ln_triangle_tree *triangles) {
    if (!triangles)
        return;
    ln_box_tree_free(&triangles->tree);
    ln_array_free(&triangles->positions);
    free(triangles);
}

void ln_ray_cache_free(ln_ray_cache *cache) {
    for (uint32_t slot = 0; slot < cache->targets.count; slot++)
        ln_triangle_tree_destroy(cache->targets.items[slot].deformed);
    ln_array_free(&cache->targets);
    ln_box_tree_free(&cache->instances);
}

// ---- Instances ----

static float largest(ln_vec3 v) {
    return glm_max(fabsf(v.x), glm_max(fabsf(v.y), fabsf(v.z)));
}

float ln_rounding_margin(const ln_instance_record *instance) {
    float reach = glm_max(largest(instance->bounds.min), largest(instance->bounds.max));
    return 16 * FLT_EPSILON * glm_max(reach, largest(ln_column(&instance->world, 3)));
}

static ln_bounds box_of(const ln_instance_record *instance) {
    if (!instance || !instance->visible)
        return LN_EMPTY_BOUNDS;
    float margin = ln_rounding_margin(instance);
    ln_vec3 slack = {margin, margin, margin};
    return (ln_bounds){ln_subtract(instance->bounds.min, slack),
                       ln_add(instance->bounds.max, slack)};
}

static void rebuild_instances(ln_ray_cache *cache) {
    ln_box_tree *tree = &cache->instances;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tree->boxes.count; i++) {
        ln_tree_box box = tree->boxes.items[i];
        cache->targets.items[box.id].box = 0;
        if (box.bounds.min.x <= box.bounds.max.x)
            tree->boxes.items[kept++] = box;
    }
    tree->boxes.count = kept;
    ln_box_tree_build_for_rays(tree);
    for (uint32_t i = 0; i < kept; i++)
        cache->targets.items[tree->boxes.items[i].id].box = i + 1;
}

static bool follow_instances(ln_scene *scene) {
    ln_ray_cache *cache = &scene->rays;
    ln_box_tree *tree = &cache->instances;
    // A slot has at most one box.
    if (!ln_array_resize(&cache->targets, scene->instances.end) ||
        !ln_array_reserve(&tree->boxes, scene->instances.end))
        return false;
    // With so many changes, one pass over the tree costs less than a path for each.
    bool refit_all = scene->instances.revision - cache->seen > tree->boxes.count / 16;
    ln_changes changes = {.pool = &scene->instances, .seen = cache->seen};
    for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;) {
        const ln_instance_record *instance = ln_pool_at(&scene->instances, slot);
        ln_ray_target *target = &cache->targets.items[slot];
        if (!instance) {
            ln_triangle_tree_destroy(target->deformed);
            target->deformed = NULL;
        } else if (target->deformed) {
            target->deformed->moved = true;
        }
        if (target->box) {
            tree->boxes.items[target->box - 1].bounds = box_of(instance);
            if (!refit_all)
                ln_box_tree_refit_one(tree, target->box - 1);
        } else if (instance && instance->visible) {
            tree->boxes.items[tree->boxes.count++] = (ln_tree_box){box_of(instance), slot};
            target->box = tree->boxes.count;
        }
    }
    if (refit_all)
        ln_box_tree_refit(tree);
    // Changes that are yet to be evaluated will be met again.
    cache->seen = scene->seen.instances;
    return true;
}

ln_box_tree *ln_instance_tree(ln_scene *scene) {
    ln_ray_cache *cache = &scene->rays;
    if (cache->seen != scene->seen.instances && !follow_instances(scene))
        return NULL;
    if (ln_box_tree_is_worn(&cache->instances))
        rebuild_instances(cache);
    return &cache->instances;
}

// ---- Triangles ----

static ln_triangle_tree *create_triangles(const ln_mesh_desc *mesh, uint32_t position_count) {
    ln_triangle_tree *triangles = calloc(1, sizeof *triangles);
    if (!triangles || !ln_array_resize(&triangles->tree.boxes, mesh->index_count / 3) ||
        !ln_array_resize(&triangles->positions, position_count)) {
        ln_triangle_tree_destroy(triangles);
        return NULL;
    }
    for (uint32_t i = 0; i < triangles->tree.boxes.count; i++)
        triangles->tree.boxes.items[i].id = i;
    triangles->moved = true;
    return triangles;
}

static ln_triangle_tree *update_triangles(ln_triangle_tree *triangles, const ln_mesh_desc *mesh,
                                          const ln_vec3 *positions) {
    ln_box_tree *tree = &triangles->tree;
    if (triangles->moved) {
        for (uint32_t i = 0; i < tree->boxes.count; i++) {
            ln_tree_box *box = &tree->boxes.items[i];
            const uint32_t *corners = mesh->indices + 3 * (size_t)box->id;
            ln_bounds bounds = {positions[corners[0]], positions[corners[0]]};
            ln_bounds_include(&bounds, positions[corners[1]]);
            ln_bounds_include(&bounds, positions[corners[2]]);
            box->bounds = bounds;
        }
        ln_box_tree_refit(tree);
        triangles->moved = false;
    }
    if (ln_box_tree_is_worn(tree))
        ln_box_tree_build_for_rays(tree);
    return triangles;
}

ln_triangle_tree *ln_mesh_triangles(ln_scene *scene, uint32_t mesh) {
    ln_mesh_record *record = ln_pool_at(&scene->meshes, mesh);
    if (!record->triangles && !(record->triangles = create_triangles(&record->desc, 0)))
        return NULL;
    return update_triangles(record->triangles, &record->desc, record->desc.positions);
}

ln_triangle_tree *ln_world_triangles(ln_scene *scene, uint32_t instance) {
    if (scene->rays.seen != scene->seen.instances) // memory ran out, so `moved` is out of date
        return NULL;
    const ln_instance_record *record = ln_pool_at(&scene->instances, instance);
    const ln_mesh_desc *mesh = ln_mesh_get(scene, record->desc.mesh);
    uint64_t mesh_stamp = scene->meshes.stamps[ln_slot(record->desc.mesh.id)];
    ln_ray_target *target = &scene->rays.targets.items[instance];
    if (!target->deformed || target->deformed->mesh_stamp != mesh_stamp) {
        ln_triangle_tree_destroy(target->deformed);
        if (!(target->deformed = create_triangles(mesh, mesh->vertex_count)))
            return NULL;
        target->deformed->mesh_stamp = mesh_stamp;
    }
    ln_vec3 *positions = target->deformed->positions.items;
    if (target->deformed->moved)
        ln_instance_vertices(scene, record, positions);
    return update_triangles(target->deformed, mesh, positions);
}
