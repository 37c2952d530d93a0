/* Specialisation constants, from a pipeline's desc to the words that a backend gets. */
#ifndef RHI_CONSTANTS_H
#define RHI_CONSTANTS_H

#include "context.h"

/* The shader's constant that `given` names, or null. */
const rhi_constant_info *rhi_constant_find(const rhi_shader_info *shader,
                                           const rhi_constant *given);

/* Sets shader->constants; otherwise fails against `call` and `label`. */
rhi_result rhi_constants_resolve(const rhi_context *context, const char *call, const char *label,
                                 const rhi_constant *given, uint32_t count, rhi_be_shader *shader);

#endif
