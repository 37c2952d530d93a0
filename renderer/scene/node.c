#include "base/maths.h"
#include "scene/objects.h"

enum {
    MAX_MORPH_WEIGHTS = 1 << 16
};

static const ln_transform unmoved = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
static const ln_vec3 no_scale = {LN_ZERO, 0, 0};

static bool complete_transform(ln_transform *transform) {
    LN_DEFAULT(transform->rotation, unmoved.rotation);
    LN_FILL(*transform, scale, unmoved.scale);
    transform->filled = LN_FILLED_PLAIN;
    return LN_FINITE_FROM(transform, position, scale);
}

static bool would_be_own_ancestor(const ln_scene *scene, uint32_t id, ln_node parent) {
    const ln_node_record *node = ln_pool_get(&scene->nodes, id);
    if (!node || node->desc.parent.id == parent.id)
        return false;
    if (!node->first_child)
        return parent.id == id;
    for (const ln_node_desc *above; (above = ln_node_get(scene, parent)); parent = above->parent)
        if (parent.id == id)
            return true;
    return false;
}

// Its matrix, then its weights three times: as described, as evaluated, and as clips add them up.
static size_t storage_floats(const ln_node_desc *desc) {
    return (desc->matrix ? 16 : 0) + 3 * (size_t)desc->morph_weight_count;
}

static void fill_storage(ln_node_record *node) {
    ln_node_desc *desc = &node->desc;
    float *at = node->storage;
    if (desc->matrix) {
        desc->matrix = memmove(at, desc->matrix, sizeof *desc->matrix);
        at += 16;
    }
    size_t count = desc->morph_weight_count;
    if (count && desc->morph_weights)
        memmove(at, desc->morph_weights, count * sizeof *at);
    else if (count)
        memset(at, 0, count * sizeof *at);
    desc->morph_weights = count ? at : NULL;
    node->morph_weights = count ? at + count : NULL;
}

static uint32_t store_node(ln_scene *scene, const uint32_t *id, ln_node_desc desc,
                           ln_error *error) {
    if (desc.morph_weight_count > MAX_MORPH_WEIGHTS)
        return ln_refuse(error, "node", desc.name, "it has too many morph weights");
    if (!complete_transform(&desc.transform) ||
        (desc.matrix && !ln_all_finite(desc.matrix, sizeof *desc.matrix)) ||
        (desc.morph_weights &&
         !ln_all_finite(desc.morph_weights, desc.morph_weight_count * sizeof(float))))
        return ln_refuse(error, "node", desc.name, "its transform or weights are not finite");
    if (id && would_be_own_ancestor(scene, *id, desc.parent))
        return ln_refuse(error, "node", desc.name, "it would be its own ancestor");

    const ln_node_record *old = id ? ln_pool_get(&scene->nodes, *id) : NULL;
    bool same_layout = old && !old->desc.matrix == !desc.matrix &&
                       old->desc.morph_weight_count == desc.morph_weight_count;
    float *storage = NULL;
    if (!same_layout && storage_floats(&desc) &&
        !(storage = calloc(storage_floats(&desc), sizeof *storage)))
        return ln_fail_memory(error);
    uint32_t stored = ln_object_store(scene, ln_kind_node, id, &desc, error);
    ln_node_record *node = ln_pool_get(&scene->nodes, stored);
    if (node) {
        if (!same_layout) {
            float *replaced = node->storage;
            node->storage = storage;
            storage = replaced;
        }
        fill_storage(node);
        if (!id)
            node->world = LN_IDENTITY;
        // Evaluation can't tell that weights which are now gone or new have changed.
        for (uint32_t slot = same_layout ? 0 : node->first_instance; slot;) {
            ln_pool_touch(&scene->instances, slot);
            slot = ((ln_instance_record *)ln_pool_at(&scene->instances, slot))->on_node.next;
        }
    }
    free(storage);
    return stored;
}

LN_DEFINE_VERBS(node, nodes)
LN_DEFINE_FIND(node, nodes)

static void leave_skins(ln_scene *scene, ln_node_record *node) {
    for (ln_joint_use *use = node->first_joint_use; use; use = use->next) {
        ln_skin_record *skin = ln_pool_at(&scene->skins, use->skin);
        ((ln_node *)skin->desc.joints)[use - skin->uses] = (ln_node){0};
        ln_pool_touch(&scene->skins, use->skin);
    }
}

// Leaves first, without recursion: a hierarchy may be deeper than the stack.
void ln_node_destroy(ln_scene *scene, ln_node node) {
    uint32_t at = node.id;
    while (ln_pool_slot(&scene->nodes, node.id)) {
        ln_node_record *record = ln_pool_get(&scene->nodes, at);
        if (record->first_child) {
            at = scene->nodes.ids[record->first_child];
            continue;
        }
        uint32_t parent = record->desc.parent.id;
        leave_skins(scene, record);
        free(record->storage);
        ln_object_remove(scene, ln_kind_node, at);
        at = parent;
    }
}

// Part by part: completing a copy and then comparing it whole takes twice as long, since each wide
// read has to wait for the narrow writes before it.
bool ln_node_set_transform(ln_scene *scene, ln_node node, const ln_transform *transform) {
    ln_node_record *record = ln_pool_get(&scene->nodes, node.id);
    if (!record || !LN_FINITE_FROM(transform, position, scale))
        return false;
    const ln_quat *rotation = &transform->rotation;
    const ln_vec3 *scale = &transform->scale;
    rotation = ln_is_unset(rotation, sizeof *rotation) ? &unmoved.rotation : rotation;
    if (ln_is_unset(scale, sizeof *scale))
        scale = transform->filled & LN_FILLED_PLAIN ? &no_scale : &unmoved.scale;

    ln_transform *stored = &record->desc.transform;
    bool changed = ln_update(&stored->position, &transform->position, sizeof stored->position);
    changed |= ln_update(&stored->rotation, rotation, sizeof *rotation);
    changed |= ln_update(&stored->scale, scale, sizeof *scale);
    if (changed || record->desc.matrix) {
        record->desc.matrix = NULL;
        ln_pool_touch(&scene->nodes, ln_slot(node.id));
    }
    return true;
}

ln_mat4 ln_node_world(const ln_scene *scene, ln_node node) {
    const ln_node_record *record = ln_pool_get(&scene->nodes, node.id);
    return record ? record->world : LN_IDENTITY;
}
