/* SPIRV-Tools, for C. */
#ifndef SHADERC_SPIRV_TOOLS_H
#define SHADERC_SPIRV_TOOLS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spirv_rules {
    SPIRV_RULES_CORE, /* enough for the other steps to rely on its structure */
    SPIRV_RULES_VULKAN_WITH_SCALAR_LAYOUT,
    SPIRV_RULES_VULKAN,
} spirv_rules;

/* The first rule that the code breaks, or null. */
const char *spirv_find_fault(rhi_bytes code, spirv_rules rules);

rhi_bytes spirv_run_passes(rhi_bytes code, const char *const *flags);

/* As SPIR-V's specification spells it. */
const char *spirv_capability_name(uint32_t capability);

#ifdef __cplusplus
}
#endif
#endif
