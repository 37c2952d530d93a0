/* Lavapipe measures a buffer of an array by one thread's index, even if that is marked NonUniform.
 * So each such OpArrayLength becomes a call that serves one index at a time. */
#include "spirv_patch.h"

typedef struct id_info {
    const uint32_t *element; /* a pointer: its OpAccessChain, if that has one index */
    uint32_t type;           /* a value */
    uint32_t signature;      /* a type T: the type of a function from T to uint */
    uint32_t function;       /* a length: the function that takes its place */
} id_info;

typedef struct patcher {
    spirv_patch *patch;
    id_info *ids;
    uint32_t bool_type, uint_type, scope;
} patcher;

static id_info *info(const patcher *with, const uint32_t *instruction, uint32_t index) {
    return &with->ids[id_at(with->patch, instruction, index)];
}

static const uint32_t *measured_element(const patcher *with, const uint32_t *at) {
    return opcode(at) == OP_ARRAY_LENGTH && word_count(at) == 5 ? info(with, at, 3)->element : NULL;
}

/* Returns whether any needs a function. */
static bool read_module(patcher *with) {
    bool found = false, is_in_function = false;
    EACH_INSTRUCTION (at, with->patch->start, with->patch->end) {
        uint32_t op = opcode(at);
        is_in_function |= op == OP_FUNCTION;
        if (op == OP_TYPE_BOOL)
            with->bool_type = word(at, 1);
        if (op == OP_TYPE_INT && word(at, 2) == 32 && !word(at, 3))
            with->uint_type = word(at, 1);
        if (op == OP_TYPE_FUNCTION && word_count(at) == 4 && at[2] == with->uint_type)
            info(with, at, 3)->signature = at[1];
        if (op == OP_TYPE_INT)
            info(with, at, 1)->type = word(at, 1);
        /* An index is a result whose first operand is a type of integers. */
        else if (word(at, 1) && info(with, at, 1)->type == at[1] &&
                 (is_in_function || op == OP_CONSTANT))
            info(with, at, 2)->type = at[1];
        if ((op == OP_ACCESS_CHAIN || op == OP_IN_BOUNDS_ACCESS_CHAIN) && word_count(at) == 5 &&
            info(with, at, 4)->type)
            info(with, at, 2)->element = at;
        if (op == OP_COPY_OBJECT)
            info(with, at, 2)->element = info(with, at, 3)->element;
        if (measured_element(with, at)) {
            info(with, at, 2)->function = new_id(with->patch);
            found = true;
        }
    }
    return found;
}

static id_info *index_type(const patcher *with, const uint32_t *element) {
    return &with->ids[info(with, element, 4)->type];
}

static void write_declarations(patcher *with, const uint32_t *first_function) {
    declare_bool_and_uint(with->patch, &with->bool_type, &with->uint_type);
    with->scope = new_id(with->patch);
    EMIT(with->patch, OP_CONSTANT, with->uint_type, with->scope, SCOPE_SUBGROUP);
    EACH_INSTRUCTION (at, first_function, with->patch->end) {
        const uint32_t *element = measured_element(with, at);
        id_info *type = element ? index_type(with, element) : NULL;
        if (!type || type->signature)
            continue;
        type->signature = new_id(with->patch);
        EMIT(with->patch, OP_TYPE_FUNCTION, type->signature, with->uint_type, type->type);
    }
}

/* do { first = subgroupBroadcastFirst(index); size = table[first].length(); } while (first !=
 * index)
 */
static void write_function(patcher *with, const uint32_t *length, const uint32_t *element) {
    spirv_patch *patch = with->patch;
    const id_info *type = index_type(with, element);
    uint32_t index = new_id(patch), first = new_id(patch), pointer = new_id(patch);
    uint32_t size = new_id(patch), is_served = new_id(patch);
    uint32_t start = new_id(patch), loop = new_id(patch), end = new_id(patch);
    EMIT(patch, OP_FUNCTION, with->uint_type, info(with, length, 2)->function, 0, type->signature);
    EMIT(patch, OP_FUNCTION_PARAMETER, type->type, index);
    EMIT(patch, OP_LABEL, start);
    EMIT(patch, OP_BRANCH, loop);
    EMIT(patch, OP_LABEL, loop);
    EMIT(patch, OP_GROUP_BROADCAST_FIRST, type->type, first, with->scope, index);
    EMIT(patch, OP_ACCESS_CHAIN, element[1], pointer, element[3], first);
    EMIT(patch, OP_ARRAY_LENGTH, with->uint_type, size, pointer, length[4]);
    EMIT(patch, OP_I_EQUAL, with->bool_type, is_served, first, index);
    EMIT(patch, OP_LOOP_MERGE, end, loop, LOOP_DONT_UNROLL);
    EMIT(patch, OP_BRANCH_CONDITIONAL, is_served, end, loop);
    EMIT(patch, OP_LABEL, end);
    EMIT(patch, OP_RETURN_VALUE, size);
    EMIT(patch, OP_FUNCTION_END);
}

static bool measure_in_turns(spirv_patch *patch) {
    patcher with = {.patch = patch, .ids = patch->ids};
    if (patch->version < VERSION_1_3 || !read_module(&with))
        return false;
    EMIT(patch, OP_CAPABILITY, CAPABILITY_GROUP_BALLOT);
    EACH_INSTRUCTION (at, patch->start, patch->end) {
        const uint32_t *element = measured_element(&with, at);
        if (opcode(at) == OP_FUNCTION && !with.scope)
            write_declarations(&with, at);
        if (element)
            EMIT(patch, OP_FUNCTION_CALL, at[1], at[2], info(&with, at, 2)->function, element[4]);
        else
            put(patch, at, word_count(at));
    }
    EACH_INSTRUCTION (at, patch->start, patch->end) {
        if (measured_element(&with, at))
            write_function(&with, at, measured_element(&with, at));
    }
    return true;
}

const spirv_patcher rhi_divergent_lengths = {sizeof(id_info), measure_in_turns};
