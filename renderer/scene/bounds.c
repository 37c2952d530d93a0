// The bounds of the whole scene. They grow as instances move, and are worked out anew only when an
// instance that reached one of their faces draws back. Even then, a run of instances is read only
// if it has changed and its old box reaches beyond all the others.
#include "scene/instance.h"

#include "base/maths.h"

enum {
    RUN_LENGTH = 64
};

ln_bounds ln_scene_bounds(const ln_scene *scene) {
    return scene->bounds.runs.count ? scene->bounds.whole : LN_EMPTY_BOUNDS;
}

bool ln_bounds_reserve(ln_scene *scene) {
    ln_scene_extent *bounds = &scene->bounds;
    uint32_t count = scene->instances.end / RUN_LENGTH + 1;
    if (!ln_array_reserve(&bounds->runs, count))
        return false;
    bounds->whole = ln_scene_bounds(scene);
    while (bounds->runs.count < count)
        bounds->runs.items[bounds->runs.count++] = (ln_run_bounds){.box = LN_EMPTY_BOUNDS};
    return true;
}

static bool contains(const ln_bounds *outer, const ln_bounds *inner) {
    return outer->min.x <= inner->min.x && outer->min.y <= inner->min.y &&
           outer->min.z <= inner->min.z && outer->max.x >= inner->max.x &&
           outer->max.y >= inner->max.y && outer->max.z >= inner->max.z;
}

static void include(ln_bounds *outer, const ln_bounds *inner) {
    if (!contains(outer, inner))
        *outer = ln_bounds_union(*outer, *inner);
}

// Whether `before` reached a face of `whole` that `after` doesn't.
static bool draws_back(const ln_bounds *whole, const ln_bounds *before, const ln_bounds *after) {
    return (before->min.x <= whole->min.x && after->min.x > whole->min.x) ||
           (before->min.y <= whole->min.y && after->min.y > whole->min.y) ||
           (before->min.z <= whole->min.z && after->min.z > whole->min.z) ||
           (before->max.x >= whole->max.x && after->max.x < whole->max.x) ||
           (before->max.y >= whole->max.y && after->max.y < whole->max.y) ||
           (before->max.z >= whole->max.z && after->max.z < whole->max.z);
}

void ln_bounds_move(ln_scene *scene, uint32_t slot, const ln_bounds *before,
                    const ln_bounds *after) {
    ln_scene_extent *bounds = &scene->bounds;
    ln_run_bounds *run = &bounds->runs.items[slot / RUN_LENGTH];
    // A slot that has been freed or reused no longer knows its box, which was within its run's.
    bounds->loose |= draws_back(&bounds->whole, before ? before : &run->box, after);
    run->loose = true;
    run->box = ln_bounds_union(run->box, *after);
    include(&bounds->whole, after);
}

static void tighten_run(ln_scene *scene, uint32_t index) {
    ln_bounds box = LN_EMPTY_BOUNDS;
    for (uint32_t slot = index * RUN_LENGTH; slot < (index + 1) * RUN_LENGTH; slot++) {
        const ln_instance_record *instance = ln_pool_at(&scene->instances, slot);
        if (instance && instance->visible)
            box = ln_bounds_union(box, instance->bounds);
    }
    scene->bounds.runs.items[index] = (ln_run_bounds){.box = box};
}

void ln_bounds_tighten(ln_scene *scene) {
    ln_scene_extent *bounds = &scene->bounds;
    if (!bounds->loose)
        return;
    ln_run_bounds *runs = bounds->runs.items;
    ln_bounds whole = LN_EMPTY_BOUNDS;
    for (uint32_t i = 0; i < bounds->runs.count; i++)
        if (!runs[i].loose)
            include(&whole, &runs[i].box);
    for (uint32_t i = 0; i < bounds->runs.count; i++) {
        if (runs[i].loose && !contains(&whole, &runs[i].box)) {
            tighten_run(scene, i);
            include(&whole, &runs[i].box);
        }
    }
    bounds->whole = whole;
    bounds->loose = false;
}
