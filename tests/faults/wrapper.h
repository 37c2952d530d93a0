#ifndef FAULTS_WRAPPER_H
#define FAULTS_WRAPPER_H

#include "faults.h"

extern struct fault_wrapper {
    rhi_backend inner, table;
    fault planted;
} fault_wrapper;

#define INNER (fault_wrapper.inner)
#define PLANTED(name) (fault_wrapper.planted == FAULT_##name)

/* Each replaces some of the table's functions. */
void fault_wrap_objects(rhi_backend *table);
void fault_wrap_commands(rhi_backend *table);

/* These call the functions that they replace, and are used only for their own faults. */
void fault_wrap_meshes(rhi_backend *table);
void fault_wrap_shadows(rhi_backend *table);
void fault_wrap_state(rhi_backend *table);
void fault_wrap_caches(rhi_backend *table);
void fault_wrap_subgroups(rhi_backend *table);
void fault_wrap_slots(rhi_backend *table);
void fault_wrap_features(rhi_backend *table);
void fault_wrap_claims(rhi_backend *table);
void fault_wrap_rays(rhi_backend *table);
void fault_wrap_shaders(rhi_backend *table);

#endif
