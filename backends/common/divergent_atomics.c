/* vkd3d 2.1 drops NonUniformResourceIndex from atomics, so a driver may change one thread's
 * resource for all of them. This marks every texel pointer into an array without a length. */
#include "spirv_patch.h"

static bool mark_atomics(spirv_patch *patch) {
    bool *is_unbounded = patch->ids, found = false; /* such an array, or what leads to or from it */
    const uint32_t *first_decoration = NULL;
    EACH_INSTRUCTION (at, patch->start, patch->end) {
        uint32_t op = opcode(at);
        if (op == OP_DECORATE && !first_decoration)
            first_decoration = at;
        if (op == OP_TYPE_RUNTIME_ARRAY || op == OP_TYPE_POINTER)
            is_unbounded[id_at(patch, at, 1)] =
                op == OP_TYPE_RUNTIME_ARRAY || is_unbounded[id_at(patch, at, 3)];
        if (op == OP_VARIABLE || op == OP_ACCESS_CHAIN)
            is_unbounded[id_at(patch, at, 2)] =
                is_unbounded[id_at(patch, at, op == OP_VARIABLE ? 1 : 3)];
        found |= op == OP_IMAGE_TEXEL_POINTER && is_unbounded[id_at(patch, at, 3)];
    }
    if (!found || !first_decoration)
        return false;
    EMIT(patch, OP_CAPABILITY, CAPABILITY_NON_UNIFORM);
    EMIT(patch, OP_CAPABILITY, CAPABILITY_NON_UNIFORM_STORAGE_IMAGES);
    EMIT(patch, OP_CAPABILITY, CAPABILITY_NON_UNIFORM_STORAGE_TEXELS);
    put(patch, patch->start, (size_t)(first_decoration - patch->start));
    EACH_INSTRUCTION (at, first_decoration, patch->end) {
        if (opcode(at) != OP_IMAGE_TEXEL_POINTER || !is_unbounded[id_at(patch, at, 3)])
            continue;
        EMIT(patch, OP_DECORATE, word(at, 2), DECORATION_NON_UNIFORM);
        EMIT(patch, OP_DECORATE, word(at, 3), DECORATION_NON_UNIFORM);
    }
    put(patch, first_decoration, (size_t)(patch->end - first_decoration));
    return true;
}

const spirv_patcher rhi_divergent_atomics = {sizeof(bool), mark_atomics};
