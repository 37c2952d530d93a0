/* Brings a graphics pipeline's desc to the one spelling that backend.h promises. */
#ifndef RHI_PIPELINE_DESC_H
#define RHI_PIPELINE_DESC_H

#include "phrases.h"

/* Why no backend could index its tables with this desc, with the fix; or null. */
const char *rhi_pipeline_desc_problem(const rhi_graphics_pipeline_desc *desc,
                                      const rhi_shader_info *shader, rhi_phrase *room);

/* For a desc that has no such problem. */
void rhi_pipeline_desc_fill(rhi_graphics_pipeline_desc *desc, const rhi_shader_info *shader);

static inline bool rhi_blend_is_off(rhi_blend filled) {
    return filled.source == RHI_FACTOR_ONE && filled.dest == RHI_FACTOR_ZERO &&
           filled.op == RHI_BLEND_ADD;
}

#endif
