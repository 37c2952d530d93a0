#include "base/maths.h"
#include "scene/objects.h"

enum {
    MAX_JOINTS = UINT16_MAX + 1
};

static bool copy_skin(const ln_scene *scene, ln_skin_record *skin, ln_error *error) {
    ln_skin_desc *desc = &skin->desc;
    size_t count = desc->joint_count;
    if (!desc->joints || count == 0 || count > MAX_JOINTS)
        return ln_refuse(error, "skin", desc->name, "it needs 1 to 65536 joints");
    if (desc->inverse_binds && !ln_all_finite(desc->inverse_binds, count * sizeof(ln_mat4)))
        return ln_refuse(error, "skin", desc->name, "an inverse bind matrix is not finite");
    for (size_t i = 0; i < count; i++)
        if (!ln_node_get(scene, desc->joints[i]))
            return ln_refuse(error, "skin", desc->name, "a joint is null or stale");

    ln_mat4 *binds = ln_arena_new(&skin->storage, ln_mat4, count);
    skin->matrices = ln_arena_new(&skin->storage, ln_mat4, count);
    skin->uses = ln_arena_new(&skin->storage, ln_joint_use, count);
    desc->joints = ln_arena_copy(&skin->storage, desc->joints, count * sizeof(ln_node));
    if (!binds || !skin->matrices || !skin->uses || !desc->joints)
        return ln_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        binds[i] = desc->inverse_binds ? desc->inverse_binds[i] : LN_IDENTITY;
    desc->inverse_binds = binds;
    return true;
}

ln_skin ln_skin_create(ln_scene *scene, const ln_skin_desc *desc, ln_error *error) {
    ln_skin_record copy = {.desc = *desc};
    ln_skin skin = {0};
    if (copy_skin(scene, &copy, error))
        skin.id = ln_object_store(scene, ln_kind_skin, NULL, &copy.desc, error);
    ln_skin_record *record = ln_pool_get(&scene->skins, skin.id);
    if (!record) {
        ln_arena_free(&copy.storage);
        return skin;
    }
    copy.desc = record->desc;
    *record = copy;
    for (uint32_t i = 0; i < copy.desc.joint_count; i++) {
        ln_node_record *node = ln_pool_get(&scene->nodes, copy.desc.joints[i].id);
        copy.uses[i] = (ln_joint_use){.next = node->first_joint_use, .skin = ln_slot(skin.id)};
        if (node->first_joint_use)
            node->first_joint_use->previous = &copy.uses[i];
        node->first_joint_use = &copy.uses[i];
    }
    return skin;
}

LN_DEFINE_GET(skin, skins)
LN_DEFINE_FIND(skin, skins)
LN_DEFINE_NEXT(skin, skins)

void ln_skin_destroy(ln_scene *scene, ln_skin skin) {
    ln_skin_record *record = ln_pool_get(&scene->skins, skin.id);
    if (!record)
        return;
    for (uint32_t i = 0; i < record->desc.joint_count; i++) {
        ln_node_record *node = ln_pool_get(&scene->nodes, record->desc.joints[i].id);
        const ln_joint_use *use = &record->uses[i];
        if (!node)
            continue;
        *(use->previous ? &use->previous->next : &node->first_joint_use) = use->next;
        if (use->next)
            use->next->previous = use->previous;
    }
    ln_arena_free(&record->storage);
    ln_object_remove(scene, ln_kind_skin, skin.id);
}
