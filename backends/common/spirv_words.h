/* For the backends' patches to SPIR-V, which work on its words. */
#ifndef RHI_BACKENDS_SPIRV_WORDS_H
#define RHI_BACKENDS_SPIRV_WORDS_H

#include <stdint.h>

/* From the SPIR-V specification. */
enum {
    MAGIC = 0x07230203,
    VERSION_WORD = 1,
    BOUND_WORD = 3,
    HEADER_WORDS = 5,
    MAX_BOUND = 0x3fffff,
    MAX_INSTRUCTION_WORDS = 0xffff,
    VERSION_1_4 = 0x10400,

    MODEL_VERTEX = 0,
    STORAGE_INPUT = 1,
    STORAGE_UNIFORM = 2,
    STORAGE_WORKGROUP = 4,
    STORAGE_PRIVATE = 6,
    DECORATION_BUFFER_BLOCK = 3,
    DECORATION_BUILT_IN = 11,
    DECORATION_LOCATION = 30,
    BUILT_IN_VERTEX_INDEX = 42,
    BUILT_IN_INSTANCE_INDEX = 43,
    LOOP_DONT_UNROLL = 2,

    OP_ENTRY_POINT = 15,
    OP_TYPE_VOID = 19,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FUNCTION = 33,
    OP_CONSTANT = 43,
    OP_CONSTANT_NULL = 46,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_FUNCTION_CALL = 57,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_STORE = 62,
    OP_COPY_MEMORY = 63,
    OP_ACCESS_CHAIN = 65,
    OP_IN_BOUNDS_ACCESS_CHAIN = 66,
    OP_DECORATE = 71,
    OP_COPY_OBJECT = 83,
    OP_I_ADD = 128,
    OP_I_MUL = 132,
    OP_SELECT = 169,
    OP_I_EQUAL = 170,
    OP_U_LESS_THAN = 176,
    OP_ATOMIC_COMPARE_EXCHANGE = 230,
    OP_ATOMIC_OR = 241,
    OP_PHI = 245,
    OP_LOOP_MERGE = 246,
    OP_SELECTION_MERGE = 247,
    OP_LABEL = 248,
    OP_BRANCH = 249,
    OP_BRANCH_CONDITIONAL = 250,
    OP_RETURN = 253,
    OP_RETURN_VALUE = 254,
};

static inline uint32_t word_count(const uint32_t *instruction) {
    return instruction[0] >> 16;
}

static inline uint32_t opcode(const uint32_t *instruction) {
    return instruction[0] & 0xffff;
}

#endif
