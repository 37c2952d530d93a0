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

static bool is_integer_type(const spirv_module *module, uint32_t id) {
    const instruction *type = module->definitions[id];
    if (type->op == SpvOpTypeVector)
        type = module->definitions[type->operands[0]];
    return type->op == SpvOpTypeInt;
}

rhi_bytes spirv_isolate_sign_casts(rhi_bytes code) {
    spirv_module module = spirv_index(code);
    const uint32_t *words = code.data, *end = words + code.size / sizeof *words;
    uint32_t bound = words[SPIRV_HEADER_ID_BOUND];
    buffer result = {0};
    append(&result, words, SPIRV_HEADER_WORDS * sizeof *words);
    for (words += SPIRV_HEADER_WORDS; words < end; words += *words >> SpvWordCountShift) {
        if ((*words & SpvOpCodeMask) != SpvOpBitcast || !is_integer_type(&module, words[1]) ||
            !is_integer_type(&module, module.definitions[words[3]]->type)) {
            append(&result, words, (*words >> SpvWordCountShift) * sizeof *words);
            continue;
        }
        const uint32_t invert = 4 << SpvWordCountShift | SpvOpNot;
        const uint32_t steps[3][4] = {{invert, module.definitions[words[3]]->type, bound, words[3]},
                                      {*words, words[1], bound + 1, bound},
                                      {invert, words[1], words[2], bound + 1}};
        append(&result, steps, sizeof steps);
        bound += 2;
    }
    ((uint32_t *)result.data)[SPIRV_HEADER_ID_BOUND] = bound;
    return (rhi_bytes){result.data, result.size};
}

rhi_bytes spirv_multiply_to_negate(rhi_bytes code) {
    const uint32_t minus_one_bits = 0xbf800000;
    spirv_module module = spirv_index(code);
    const uint32_t *words = code.data, *end = words + code.size / sizeof *words;
    uint32_t minus_one = words[SPIRV_HEADER_ID_BOUND];
    buffer result = {0};
    append(&result, words, SPIRV_HEADER_WORDS * sizeof *words);
    ((uint32_t *)result.data)[SPIRV_HEADER_ID_BOUND]++;
    for (words += SPIRV_HEADER_WORDS; words < end; words += *words >> SpvWordCountShift) {
        uint32_t op = *words & SpvOpCodeMask;
        if (op == SpvOpFNegate) {
            bool is_vector = module.definitions[words[1]]->op == SpvOpTypeVector;
            const uint32_t product[] = {5 << SpvWordCountShift |
                                            (is_vector ? SpvOpVectorTimesScalar : SpvOpFMul),
                                        words[1], words[2], words[3], minus_one};
            append(&result, product, sizeof product);
            continue;
        }
        append(&result, words, (*words >> SpvWordCountShift) * sizeof *words);
        if (op == SpvOpTypeFloat) {
            const uint32_t constant[] = {4 << SpvWordCountShift | SpvOpConstant, words[1],
                                         minus_one, minus_one_bits};
            append(&result, constant, sizeof constant);
        }
    }
    return (rhi_bytes){result.data, result.size};
}
