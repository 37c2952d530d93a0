/* SPIRV-Tools, for C. */
#ifndef SHADERC_SPIRV_TOOLS_H
#define SHADERC_SPIRV_TOOLS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why Vulkan 1.3 would refuse the code, or null. */
const char *spirv_find_fault(rhi_bytes code, bool allows_any_block_layout);

rhi_bytes spirv_run_passes(rhi_bytes code, const char *const *flags);

/* As SPIR-V's specification spells it. */
const char *spirv_capability_name(uint32_t capability);

#ifdef __cplusplus
}
#endif
#endif
