/* An index over the SPIR-V that glslang has just made, for looking at its instructions. */
#ifndef SHADERC_SPIRV_MODULE_H
#define SHADERC_SPIRV_MODULE_H

#include "base.h"

#include <spirv.h>

enum {
    SPIRV_HEADER_WORDS = 5,
    SPIRV_HEADER_ID_BOUND = 3,
};

typedef struct instruction {
    SpvOp op;
    uint32_t type, result;    /* 0 if it has none */
    const uint32_t *operands; /* those after the type and the result */
    uint32_t operand_count;
    uint32_t line; /* of the last OpLine in its function, or 0 */
} instruction;

typedef struct spirv_module {
    instruction *instructions, *end;
    const instruction **definitions; /* by id */
} spirv_module;

spirv_module spirv_index(rhi_bytes code);

/* "" if it has none. */
const char *spirv_name(const spirv_module *module, uint32_t id);

/* The variable that is decorated as `builtin`, or 0. */
uint32_t spirv_builtin(const spirv_module *module, SpvBuiltIn builtin);

/* The code as it is shipped: without paths and lines, and with one meaning of `%`. */
rhi_bytes spirv_finish(rhi_bytes code);

/* The code with each uint(i) made ~uint(~i), and int(u) likewise. vkd3d takes two casts of one
 * value for the same cast, so that uint(i) beside float(i) gives the float's bits. */
rhi_bytes spirv_isolate_sign_casts(rhi_bytes code);

/* The code with each -x made x * -1. vkd3d carries a negation into the instruction that uses it,
 * even one that takes the float's bits as an integer. */
rhi_bytes spirv_multiply_to_negate(rhi_bytes code);

/* The code with its 2D and cube images made arrays, for Direct3D (layered_images.c). */
rhi_bytes spirv_layer_images(rhi_bytes code);

#endif
