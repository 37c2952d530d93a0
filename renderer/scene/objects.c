#include "scene/objects.h"

#define KIND_ROW(noun, pool) {#noun, offsetof(ln_scene, pool), sizeof(ln_##noun##_desc)},
static const struct {
    const char *noun;
    size_t pool, desc_size;
} kinds[] = {LN_KINDS(KIND_ROW)};

// The members that refer to one owner form a list, so that a change to it reaches only them.
typedef struct relation {
    ln_kind member, owner;
    size_t reference, link; // in the member's record
    size_t first;           // in the owner's
} relation;

#define RELATION(member, field, link, owner, first)                                    \
    {                                                                                  \
        ln_kind_##member, ln_kind_##owner, offsetof(ln_##member##_desc, field),        \
            offsetof(ln_##member##_record, link), offsetof(ln_##owner##_record, first) \
    }

static const relation relations[] = {
    RELATION(node, parent, siblings, node, first_child),
    RELATION(instance, node, on_node, node, first_instance),
    RELATION(light, node, on_node, node, first_light),
    RELATION(camera, node, on_node, node, first_camera),
    RELATION(billboard, node, on_node, node, first_billboard),
    RELATION(emitter, node, on_node, node, first_emitter),
    RELATION(decal, node, on_node, node, first_decal),
    RELATION(fog_area, node, on_node, node, first_fog_area),
    RELATION(instance, mesh, of_mesh, mesh, first_instance),
    RELATION(instance, skin, of_skin, skin, first_instance),
};

#define RELATIONS_END (relations + LN_COUNT_OF(relations))

ln_pool *ln_kind_pool(const ln_scene *scene, ln_kind kind) {
    return (ln_pool *)((const char *)scene + kinds[kind].pool);
}

static void *field_at(const void *record, size_t offset) {
    return (char *)record + offset;
}

static uint32_t *reference_in(const relation *r, const void *desc) {
    return field_at(desc, r->reference);
}

static ln_link *link_of(ln_scene *scene, const relation *r, uint32_t slot) {
    return field_at(ln_pool_at(ln_kind_pool(scene, r->member), slot), r->link);
}

// The head of the list that the member belongs in, or NULL.
static uint32_t *list_of(ln_scene *scene, const relation *r, uint32_t slot) {
    void *member = ln_pool_at(ln_kind_pool(scene, r->member), slot);
    void *owner = ln_pool_get(ln_kind_pool(scene, r->owner), *reference_in(r, member));
    return owner ? field_at(owner, r->first) : NULL;
}

static void attach(ln_scene *scene, const relation *r, uint32_t slot) {
    uint32_t *first = list_of(scene, r, slot);
    if (!first)
        return;
    *link_of(scene, r, slot) = (ln_link){.next = *first};
    if (*first)
        link_of(scene, r, *first)->previous = slot;
    *first = slot;
}

static void detach(ln_scene *scene, const relation *r, uint32_t slot) {
    uint32_t *first = list_of(scene, r, slot);
    if (!first)
        return;
    ln_link link = *link_of(scene, r, slot);
    *(link.previous ? &link_of(scene, r, link.previous)->next : first) = link.next;
    if (link.next)
        link_of(scene, r, link.next)->previous = link.previous;
}

// Every desc but an instance's starts with its name.
static const char **name_in(ln_kind kind, const void *desc) {
    return kind == ln_kind_instance ? NULL : field_at(desc, 0);
}

static const char *copy_name(const char *name) {
    if (!name || !*name)
        return "";
    char *copy = malloc(strlen(name) + 1);
    return copy ? memcpy(copy, name, strlen(name) + 1) : NULL;
}

static void free_name(const char *name) {
    if (name && *name)
        free((void *)name);
}

static bool check_references(ln_scene *scene, ln_kind kind, const uint32_t *id, const void *desc,
                             ln_error *error) {
    if (id && !ln_pool_slot(ln_kind_pool(scene, kind), *id))
        return ln_fail_argument(error, "the %s's id is null or stale", kinds[kind].noun);
    for (const relation *r = relations; r < RELATIONS_END; r++) {
        uint32_t owner = r->member == kind ? *reference_in(r, desc) : 0;
        if (owner && !ln_pool_slot(ln_kind_pool(scene, r->owner), owner))
            return ln_fail_argument(error, "the %s refers to a %s that was destroyed",
                                    kinds[kind].noun, kinds[r->owner].noun);
    }
    return true;
}

uint32_t ln_object_store(ln_scene *scene, ln_kind kind, const uint32_t *id, const void *desc,
                         ln_error *error) {
    if (!check_references(scene, kind, id, desc, error))
        return 0;
    ln_pool *pool = ln_kind_pool(scene, kind);
    const char *old_name = "", *name = "";
    if (name_in(kind, desc)) {
        if (id)
            old_name = *name_in(kind, ln_pool_get(pool, *id));
        name = ln_name_or_empty(*name_in(kind, desc));
        name = strcmp(name, old_name) == 0 ? old_name : copy_name(name);
        if (!name)
            return ln_fail_memory(error);
    }
    uint32_t stored = id ? *id : ln_pool_add(pool), slot = ln_slot(stored);
    if (!stored) {
        free_name(name);
        return pool->live_count < LN_SLOT_MASK
                   ? ln_fail_memory(error)
                   : ln_fail_unsupported(error, "a scene holds at most %d of each kind of object",
                                         LN_SLOT_MASK);
    }

    void *record = ln_pool_at(pool, slot);
    for (const relation *r = relations; r < RELATIONS_END; r++) {
        if (r->member == kind && *reference_in(r, record) != *reference_in(r, desc)) {
            detach(scene, r, slot);
            *reference_in(r, record) = *reference_in(r, desc);
            attach(scene, r, slot);
        }
    }
    memcpy(record, desc, kinds[kind].desc_size);
    if (name_in(kind, record))
        *name_in(kind, record) = name;
    if (name != old_name)
        free_name(old_name);
    if (id)
        ln_pool_touch(pool, slot);
    return stored;
}

static void release_members(ln_scene *scene, const relation *r, void *owner) {
    ln_pool *members = ln_kind_pool(scene, r->member);
    for (uint32_t slot; (slot = *(uint32_t *)field_at(owner, r->first)) != 0;) {
        if (r->owner == ln_kind_node) {
            ln_object_remove(scene, r->member, members->ids[slot]);
        } else {
            detach(scene, r, slot);
            *reference_in(r, ln_pool_at(members, slot)) = 0;
            ln_pool_touch(members, slot);
        }
    }
}

void ln_object_remove(ln_scene *scene, ln_kind kind, uint32_t id) {
    ln_pool *pool = ln_kind_pool(scene, kind);
    void *record = ln_pool_get(pool, id);
    if (!record)
        return;
    for (const relation *r = relations; r < RELATIONS_END; r++) {
        if (r->owner == kind)
            release_members(scene, r, record);
        if (r->member == kind)
            detach(scene, r, ln_slot(id));
    }
    if (name_in(kind, record))
        free_name(*name_in(kind, record));
    ln_pool_remove(pool, id);
}

uint32_t ln_object_next(const ln_pool *pool, uint32_t after) {
    for (uint32_t slot = ln_slot(after) + 1; slot < pool->end; slot++)
        if (pool->ids[slot])
            return pool->ids[slot];
    return 0;
}

uint32_t ln_object_find(const ln_pool *pool, const char *name) {
    for (uint32_t id = 0; name && (id = ln_object_next(pool, id)) != 0;)
        if (strcmp(*(const char **)ln_pool_get(pool, id), name) == 0)
            return id;
    return 0;
}
