#define SPV_ENABLE_UTILITY_CODE
#include "spirv_module.h"

/* Gives the header's inline function its one external definition. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

spirv_module spirv_index(rhi_bytes code) {
    const uint32_t *words = code.data, *end = words + code.size / sizeof *words;
    spirv_module module = {
        .instructions = allocate((size_t)(end - words) * sizeof(instruction)),
        .definitions = allocate(words[SPIRV_HEADER_ID_BOUND] * sizeof(instruction *)),
    };
    module.end = module.instructions;
    uint32_t line = 0;
    for (words += SPIRV_HEADER_WORDS; words < end; words += *words >> SpvWordCountShift) {
        instruction current = {.op = (SpvOp)(*words & SpvOpCodeMask), .operands = words + 1};
        if (current.op == SpvOpLine) {
            line = current.operands[1];
            continue;
        }
        bool has_result, has_type;
        SpvHasResultAndType(current.op, &has_result, &has_type);
        current.type = has_type ? *current.operands++ : 0;
        current.result = has_result ? *current.operands++ : 0;
        current.operand_count = (*words >> SpvWordCountShift) - 1 - has_type - has_result;
        current.line = line;
        if (has_result)
            module.definitions[current.result] = module.end;
        *module.end++ = current;
    }
    return module;
}

const char *spirv_name(const spirv_module *module, uint32_t id) {
    for (const instruction *at = module->instructions; at < module->end; at++)
        if (at->op == SpvOpName && at->operands[0] == id)
            return (const char *)(at->operands + 1);
    return "";
}

uint32_t spirv_builtin(const spirv_module *module, SpvBuiltIn builtin) {
    for (const instruction *at = module->instructions; at < module->end; at++)
        if (at->op == SpvOpDecorate && at->operands[1] == SpvDecorationBuiltIn &&
            at->operands[2] == (uint32_t)builtin)
            return at->operands[0];
    return 0;
}

rhi_bytes spirv_finish(rhi_bytes code) {
    const uint32_t *words = code.data, *end = words + code.size / sizeof *words;
    buffer result = {0};
    append(&result, words, SPIRV_HEADER_WORDS * sizeof *words);
    for (words += SPIRV_HEADER_WORDS; words < end; words += *words >> SpvWordCountShift) {
        uint32_t op = *words & SpvOpCodeMask, first = *words;
        if (op == SpvOpLine || op == SpvOpNoLine || op == SpvOpString || op == SpvOpSource ||
            op == SpvOpSourceContinued || op == SpvOpSourceExtension || op == SpvOpModuleProcessed)
            continue;
        /* OpSMod takes the divisor's sign, and the `%` that it is translated to the dividend's. */
        if (op == SpvOpSMod)
            first = first - SpvOpSMod + SpvOpSRem;
        append(&result, &first, sizeof first);
        append(&result, words + 1, ((first >> SpvWordCountShift) - 1) * sizeof *words);
    }
    return (rhi_bytes){result.data, result.size};
}
