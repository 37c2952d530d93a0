// What is particular to Amnesia's materials.
#ifndef LANTERN_PASSES_AMNESIA_MATERIALS_H
#define LANTERN_PASSES_AMNESIA_MATERIALS_H

#include "resident/resident.h"

// Its blended surfaces read the depth buffer, and so can write neither it nor its stencil.
static inline bool ln_amnesia_reads_depth(const ln_material_desc *desc) {
    return desc->shading > LN_SHADING_AMNESIA_SOLID && !desc->shader.size;
}

// Each changes what was worked out for any material.
void ln_amnesia_traits(const ln_resolved_material *material, ln_material_traits *traits);
void ln_amnesia_pack(const ln_resolved_material *material, const ln_material_traits *traits,
                     struct ln_gpu_material *packed);

#endif
