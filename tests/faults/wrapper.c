#include "wrapper.h"

#include <string.h>

struct fault_wrapper fault_wrapper;

fault fault_find(const char *name) {
#define FAULT_NAME(name, mistake) #name,
    static const char *const names[] = {FAULTS(FAULT_NAME)};
    fault found = FAULT_none;
    while (found < FAULT_COUNT && strcmp(names[found], name) != 0)
        found++;
    return found;
}

const rhi_backend *fault_wrap(const rhi_backend *inner, fault planted) {
    fault_wrapper = (struct fault_wrapper){.planted = planted};
    memcpy(&INNER, inner, inner->size < sizeof INNER ? inner->size : sizeof INNER);
    rhi_backend *table = &fault_wrapper.table;
    *table = INNER;
    table->size = sizeof *table;
    table->name = "faulty";
    fault_wrap_objects(table);
    fault_wrap_commands(table);
#define OR_PLANTED(name, mistake) || PLANTED(name)
    if (false MESH_FAULTS(OR_PLANTED))
        fault_wrap_meshes(table);
    if (false SHADOW_FAULTS(OR_PLANTED))
        fault_wrap_shadows(table);
    if (false STATE_FAULTS(OR_PLANTED))
        fault_wrap_state(table);
    if (false CACHE_FAULTS(OR_PLANTED))
        fault_wrap_caches(table);
    if (false SUBGROUP_FAULTS(OR_PLANTED))
        fault_wrap_subgroups(table);
    if (false SLOT_FAULTS(OR_PLANTED))
        fault_wrap_slots(table);
    if (false FEATURE_FAULTS(OR_PLANTED))
        fault_wrap_features(table);
    if (false CLAIM_FAULTS(OR_PLANTED))
        fault_wrap_claims(table);
    if (false RAY_FAULTS(OR_PLANTED))
        fault_wrap_rays(table);
    if (false SHADER_FAULTS(OR_PLANTED))
        fault_wrap_shaders(table);
    return table;
}
