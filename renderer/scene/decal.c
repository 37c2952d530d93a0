// Projected decals, as objects. The renderer places them from their nodes.
#include "base/maths.h"
#include "scene/objects.h"

static uint32_t store_decal(ln_scene *scene, const uint32_t *id, ln_decal_desc desc,
                            ln_error *error) {
    LN_FILL(desc, size, LN_ONES);
    LN_FILL(desc, color, LN_WHITE);
    LN_DEFAULT(desc.layers, 1);
    desc.filled = LN_FILLED_PLAIN;
    if (!LN_FINITE_FROM(&desc, size, color))
        return ln_refuse(error, "decal", desc.name, "a number is not finite");
    if (desc.size.x < 0 || desc.size.y < 0 || desc.size.z < 0)
        return ln_refuse(error, "decal", desc.name, "its size is negative");
    return ln_object_store(scene, ln_kind_decal, id, &desc, error);
}

LN_DEFINE_PLAIN_VERBS(decal, decals)
LN_DEFINE_FIND(decal, decals)
