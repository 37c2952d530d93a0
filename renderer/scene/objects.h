// The verbs that every kind of object shares: names, ids, and references to nodes, meshes and
// skins.
#ifndef LANTERN_SCENE_OBJECTS_H
#define LANTERN_SCENE_OBJECTS_H

#include "base/error.h"
#include "scene/scene_data.h"

#include <string.h>

// Objects come before those that they refer to.
#define LN_KINDS(X)          \
    X(instance, instances)   \
    X(light, lights)         \
    X(camera, cameras)       \
    X(billboard, billboards) \
    X(emitter, emitters)     \
    X(decal, decals)         \
    X(fog_area, fog_areas)   \
    X(lamp, lamps)           \
    X(clip, clips)           \
    X(skin, skins)           \
    X(node, nodes)           \
    X(mesh, meshes)          \
    X(material, materials)   \
    X(image, images)

#define LN_KIND_CONSTANT(noun, pool) ln_kind_##noun,
typedef enum ln_kind {
    LN_KINDS(LN_KIND_CONSTANT) LN_KIND_COUNT
} ln_kind;

ln_pool *ln_kind_pool(const ln_scene *scene, ln_kind kind);

// Copies a checked desc and its name into the object `id`, or into a new one if `id` is NULL.
// Returns the id, or 0 with nothing changed. Whatever else the desc points to is the caller's job.
uint32_t ln_object_store(ln_scene *scene, ln_kind kind, const uint32_t *id, const void *desc,
                         ln_error *error);
// The caller has freed all that the record owns but its name. What is placed on a node goes with
// it, and references to a mesh or skin become null. A node must have no children.
void ln_object_remove(ln_scene *scene, ln_kind kind, uint32_t id);
uint32_t ln_object_next(const ln_pool *pool, uint32_t after);
uint32_t ln_object_find(const ln_pool *pool, const char *name);

// A moment in a scene's history: what was created after it can be destroyed again.
typedef struct ln_scene_mark {
    uint64_t revisions[LN_KIND_COUNT];
    ln_environment environment;
    ln_hand_lantern hand_lantern;
} ln_scene_mark;

ln_scene_mark ln_scene_mark_now(const ln_scene *scene);
void ln_scene_roll_back(ln_scene *scene, const ln_scene_mark *mark);
uint64_t ln_scene_triangles_since(const ln_scene *scene, const ln_scene_mark *mark);

// Negative zero, which is how a desc says "really zero", is not unset.
static inline bool ln_is_unset(const void *field, size_t size) {
    static const unsigned char zeros[64];
    const unsigned char *bytes = field;
    for (; size > sizeof zeros; size -= sizeof zeros, bytes += sizeof zeros)
        if (memcmp(bytes, zeros, sizeof zeros) != 0)
            return false;
    return memcmp(bytes, zeros, size) == 0;
}

static inline bool ln_same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

// Copies, and says whether that changed anything.
static inline bool ln_update(void *stored, const void *value, size_t size) {
    if (ln_same_bits(stored, value, size))
        return false;
    memcpy(stored, value, size);
    return true;
}

#define LN_DEFAULT(field, ...) \
    (ln_is_unset(&(field), sizeof(field)) ? (void)((field) = (__VA_ARGS__)) : (void)0)

// The bits of an ln_filled. Each says that some members hold values, so their zeros are zero.
enum {
    LN_FILLED_PLAIN = 1 << 0, // those whose default is always filled in
    // Each of these has a default only some of the time.
    LN_FILLED_SKY_COLOR = 1 << 1,
    LN_FILLED_RANGE = 1 << 2,
    LN_FILLED_FIRST_TEXTURE =
        1 << 3, // and a bit for each later slot: those that come with its image
};

// A zero is stored as LN_ZERO, which keeps its meaning in a saved scene and in any other desc.
static inline void ln_keep_zero(void *floats, size_t size, bool is_filled) {
    if (is_filled && ln_is_unset(floats, size))
        *(float *)floats = LN_ZERO;
}

#define LN_KEEP_ZERO(owner, bit, member) \
    ln_keep_zero(&(owner).member, sizeof(owner).member, (owner).filled &(bit))

// LN_DEFAULT, for a member of floats that a user may want to be zero.
#define LN_FILL(owner, member, ...) \
    (LN_KEEP_ZERO(owner, LN_FILLED_PLAIN, member), LN_DEFAULT((owner).member, __VA_ARGS__))

#define LN_ONES ((ln_vec3){1, 1, 1})
#define LN_WHITE ((ln_color){1, 1, 1, 1})

// Whether the floats from field `first` to field `last` of a desc are all finite.
#define LN_FINITE_FROM(desc, first, last) \
    ln_all_finite(&(desc)->first,         \
                  (size_t)((const char *)(&(desc)->last + 1) - (const char *)&(desc)->first))

#define LN_DEFINE_GET(noun, pool)                                                    \
    const ln_##noun##_desc *ln_##noun##_get(const ln_scene *scene, ln_##noun noun) { \
        return ln_pool_get(&scene->pool, (noun).id);                                 \
    }

#define LN_DEFINE_NEXT(noun, pool)                                       \
    ln_##noun ln_##noun##_next(const ln_scene *scene, ln_##noun after) { \
        return (ln_##noun){ln_object_next(&scene->pool, after.id)};      \
    }

#define LN_DEFINE_FIND(noun, pool)                                        \
    ln_##noun ln_##noun##_find(const ln_scene *scene, const char *name) { \
        return (ln_##noun){ln_object_find(&scene->pool, name)};           \
    }

// Create, set, get and next, around a static store_NOUN(scene, id or NULL, desc by value, error).
#define LN_DEFINE_VERBS(noun, pool)                                                                \
    ln_##noun ln_##noun##_create(ln_scene *scene, const ln_##noun##_desc *desc, ln_error *error) { \
        return (ln_##noun){store_##noun(scene, NULL, *desc, error)};                               \
    }                                                                                              \
    bool ln_##noun##_set(ln_scene *scene, ln_##noun noun, const ln_##noun##_desc *desc,            \
                         ln_error *error) {                                                        \
        return store_##noun(scene, &(noun).id, *desc, error) != 0;                                 \
    }                                                                                              \
    LN_DEFINE_GET(noun, pool)                                                                      \
    LN_DEFINE_NEXT(noun, pool)

// The same and destroy, for a record that owns nothing but its name.
#define LN_DEFINE_PLAIN_VERBS(noun, pool)                       \
    LN_DEFINE_VERBS(noun, pool)                                 \
    void ln_##noun##_destroy(ln_scene *scene, ln_##noun noun) { \
        ln_object_remove(scene, ln_kind_##noun, (noun).id);     \
    }

static inline const char *ln_name_or_empty(const char *name) {
    return name ? name : "";
}

// Fails with "NOUN 'NAME': TEXT".
static inline bool ln_refuse(ln_error *error, const char *noun, const char *name,
                             const char *text) {
    return ln_fail_argument(error, "%s '%s': %s", noun, ln_name_or_empty(name), text);
}

#endif
