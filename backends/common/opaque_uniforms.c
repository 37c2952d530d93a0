/* From Mesa 22.2 to 23.0, lavapipe compiles a shader again at each draw, and never frees the
 * result, if a branch, a loop or a stored value depends only on uniform blocks.
 *
 * So each load of a uniform becomes `flag ? value : 0`, through a function for its type. The flag
 * is always true, but comes from a loop that Mesa cannot fold, which runs once at the entry point.
 * Push constants are left alone: lavapipe does not inline them, and is quicker for knowing them. */
#include "spirv_patch.h"

/* Lavapipe inlines only 32-bit numbers. */
typedef enum contents {
    NOT_NUMBERS,
    OTHER_WIDTHS,
    SOME_32_BITS
} contents;

typedef struct id_info {
    contents holds;       /* a type */
    uint32_t signature;   /* a type T: the type of a function from T to T */
    uint32_t filter;      /* a loaded type: the function that it passes through */
    uint32_t uniform;     /* a pointer, or its type: what it loads, if that must be made opaque */
    const uint32_t *body; /* a function: what follows its variables */
    bool is_storage; /* of a storage buffer in SPIR-V 1.0's form, which shares the class Uniform */
    bool is_entry;
} id_info;

typedef struct patcher {
    spirv_patch *patch;
    id_info *ids;
    const uint32_t *first_function;
    uint32_t void_type, bool_type, uint_type, procedure_type;
    uint32_t one, two, flag, set_flag;
} patcher;

/* ---- Reading -------------------------------------------------------------------------------- */

static id_info *info(const patcher *with, const uint32_t *instruction, uint32_t index) {
    return &with->ids[id_at(with->patch, instruction, index)];
}

static contents struct_contents(const patcher *with, const uint32_t *type) {
    contents most = NOT_NUMBERS;
    for (uint32_t i = 2; i < word_count(type); i++) {
        contents member = info(with, type, i)->holds;
        if (member == NOT_NUMBERS)
            return NOT_NUMBERS;
        most = member > most ? member : most;
    }
    return most;
}

static void read_type(patcher *with, const uint32_t *at) {
    id_info *type = info(with, at, 1);
    switch (opcode(at)) {
    case OP_TYPE_VOID: with->void_type = word(at, 1); break;
    case OP_TYPE_BOOL: with->bool_type = word(at, 1); break;
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT:
        type->holds = word(at, 2) == 32 ? SOME_32_BITS : OTHER_WIDTHS;
        if (opcode(at) == OP_TYPE_INT && word(at, 2) == 32 && !word(at, 3))
            with->uint_type = word(at, 1);
        break;
    case OP_TYPE_VECTOR:
    case OP_TYPE_MATRIX:
    case OP_TYPE_ARRAY:
        type->holds = info(with, at, 2)->holds;
        type->is_storage = info(with, at, 2)->is_storage;
        break;
    case OP_TYPE_STRUCT: type->holds = struct_contents(with, at); break;
    case OP_TYPE_POINTER:
        type->is_storage = info(with, at, 3)->is_storage;
        if (word(at, 2) == STORAGE_UNIFORM && info(with, at, 3)->holds == SOME_32_BITS &&
            word(at, 3) < with->patch->old_bound)
            type->uniform = word(at, 3);
        break;
    case OP_TYPE_FUNCTION:
        if (word_count(at) == 3 && at[2] == with->void_type)
            with->procedure_type = at[1];
        if (word_count(at) == 4 && at[2] == at[3])
            info(with, at, 2)->signature = at[1];
        break;
    default: break;
    }
}

static void read_pointer(patcher *with, const uint32_t *at, bool is_storage) {
    info(with, at, 2)->is_storage = is_storage;
    info(with, at, 2)->uniform = is_storage ? 0 : info(with, at, 1)->uniform;
}

/* The type that an instruction loads from a uniform block, or 0. */
static uint32_t loaded_uniform(const patcher *with, const uint32_t *at) {
    if (opcode(at) == OP_LOAD && word_count(at) >= 4)
        return info(with, at, 3)->uniform;
    return opcode(at) == OP_COPY_MEMORY && word_count(at) >= 3 ? info(with, at, 2)->uniform : 0;
}

/* False if there is nothing to patch. */
static bool read_module(patcher *with) {
    id_info *function = NULL;
    EACH_INSTRUCTION (at, with->patch->start, with->patch->end) {
        const uint32_t *next = at + word_count(at);
        switch (opcode(at)) {
        case OP_ENTRY_POINT:
            if (word_count(at) == MAX_INSTRUCTION_WORDS)
                return false;
            info(with, at, 2)->is_entry = true;
            break;
        case OP_DECORATE:
            info(with, at, 1)->is_storage |= word(at, 2) == DECORATION_BUFFER_BLOCK;
            break;
        case OP_FUNCTION:
            with->first_function = function ? with->first_function : at;
            function = info(with, at, 2);
            break;
        case OP_LABEL:
            if (function && !function->body)
                function->body = next;
            break;
        case OP_VARIABLE:
            if (function)
                function->body = next;
            read_pointer(with, at, info(with, at, 1)->is_storage);
            break;
        case OP_FUNCTION_PARAMETER: read_pointer(with, at, false); break;
        case OP_ACCESS_CHAIN:
        case OP_IN_BOUNDS_ACCESS_CHAIN:
        case OP_COPY_OBJECT: read_pointer(with, at, info(with, at, 3)->is_storage); break;
        default: read_type(with, at); break;
        }
        uint32_t type = loaded_uniform(with, at);
        if (type && !with->ids[type].filter) {
            with->ids[type].filter = with->patch->bound;
            with->patch->bound += 3;
        }
    }
    return function && with->procedure_type && with->patch->bound > with->patch->old_bound;
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* A type's filter has three ids in a row. */
enum {
    FILTER_ZERO = 1,
    FILTER_SIGNATURE = 2
};

static uint32_t signature_of(const id_info *type) {
    return type->signature ? type->signature : type->filter + FILTER_SIGNATURE;
}

static void write_declarations(patcher *with) {
    declare_bool_and_uint(with->patch, &with->bool_type, &with->uint_type);
    uint32_t pointer = new_id(with->patch);
    EMIT(with->patch, OP_CONSTANT, with->uint_type, with->one, 1);
    EMIT(with->patch, OP_CONSTANT, with->uint_type, with->two, 2);
    EMIT(with->patch, OP_TYPE_POINTER, pointer, STORAGE_PRIVATE, with->bool_type);
    EMIT(with->patch, OP_VARIABLE, pointer, with->flag, STORAGE_PRIVATE);
    for (uint32_t id = 1; id < with->patch->old_bound; id++) {
        const id_info *type = &with->ids[id];
        if (type->filter)
            EMIT(with->patch, OP_CONSTANT_NULL, id, type->filter + FILTER_ZERO);
        if (type->filter && !type->signature)
            EMIT(with->patch, OP_TYPE_FUNCTION, signature_of(type), id, id);
    }
}

/* x = 1; do x = x * x + 1; while (x < 2); flag = x == 2; */
static void write_flag_setter(patcher *with) {
    uint32_t start = new_id(with->patch), loop = new_id(with->patch), end = new_id(with->patch),
             x = new_id(with->patch);
    uint32_t square = new_id(with->patch), next = new_id(with->patch), again = new_id(with->patch),
             is_two = new_id(with->patch);
    EMIT(with->patch, OP_FUNCTION, with->void_type, with->set_flag, 0, with->procedure_type);
    EMIT(with->patch, OP_LABEL, start);
    EMIT(with->patch, OP_BRANCH, loop);
    EMIT(with->patch, OP_LABEL, loop);
    EMIT(with->patch, OP_PHI, with->uint_type, x, with->one, start, next, loop);
    EMIT(with->patch, OP_I_MUL, with->uint_type, square, x, x);
    EMIT(with->patch, OP_I_ADD, with->uint_type, next, square, with->one);
    EMIT(with->patch, OP_U_LESS_THAN, with->bool_type, again, next, with->two);
    EMIT(with->patch, OP_LOOP_MERGE, end, loop, LOOP_DONT_UNROLL);
    EMIT(with->patch, OP_BRANCH_CONDITIONAL, again, loop, end);
    EMIT(with->patch, OP_LABEL, end);
    EMIT(with->patch, OP_I_EQUAL, with->bool_type, is_two, next, with->two);
    EMIT(with->patch, OP_STORE, with->flag, is_two);
    EMIT(with->patch, OP_RETURN);
    EMIT(with->patch, OP_FUNCTION_END);
}

/* With a branch, since OpSelect takes no composite before SPIR-V 1.4. Mesa makes a select of it. */
static void write_filter(patcher *with, uint32_t id) {
    const id_info *type = &with->ids[id];
    uint32_t value = new_id(with->patch), flag = new_id(with->patch), result = new_id(with->patch);
    uint32_t start = new_id(with->patch), never = new_id(with->patch), end = new_id(with->patch);
    EMIT(with->patch, OP_FUNCTION, id, type->filter, 0, signature_of(type));
    EMIT(with->patch, OP_FUNCTION_PARAMETER, id, value);
    EMIT(with->patch, OP_LABEL, start);
    EMIT(with->patch, OP_LOAD, with->bool_type, flag, with->flag);
    EMIT(with->patch, OP_SELECTION_MERGE, end, 0);
    EMIT(with->patch, OP_BRANCH_CONDITIONAL, flag, end, never);
    EMIT(with->patch, OP_LABEL, never);
    EMIT(with->patch, OP_BRANCH, end);
    EMIT(with->patch, OP_LABEL, end);
    EMIT(with->patch, OP_PHI, id, result, value, start, type->filter + FILTER_ZERO, never);
    EMIT(with->patch, OP_RETURN_VALUE, result);
    EMIT(with->patch, OP_FUNCTION_END);
}

static void write_instruction(patcher *with, const uint32_t *at) {
    uint32_t type = loaded_uniform(with, at);
    if (type && with->ids[type].filter) {
        bool is_copy = opcode(at) == OP_COPY_MEMORY;
        uint32_t value = new_id(with->patch), result = is_copy ? new_id(with->patch) : at[2];
        EMIT(with->patch, OP_LOAD, type, value, is_copy ? at[2] : at[3]);
        EMIT(with->patch, OP_FUNCTION_CALL, type, result, with->ids[type].filter, value);
        if (is_copy)
            EMIT(with->patch, OP_STORE, at[1], result);
    } else if (opcode(at) == OP_ENTRY_POINT && with->patch->version >= VERSION_1_4) {
        /* From that version on, an entry point lists every global variable that it uses. */
        put(with->patch, &(uint32_t){at[0] + (1U << 16)}, 1);
        put(with->patch, at + 1, word_count(at) - 1);
        put(with->patch, &with->flag, 1);
    } else {
        put(with->patch, at, word_count(at));
    }
}

static bool make_uniforms_opaque(spirv_patch *patch) {
    patcher with = {.patch = patch, .ids = patch->ids};
    if (!read_module(&with))
        return false;
    with.one = new_id(patch);
    with.two = new_id(patch);
    with.flag = new_id(patch);
    with.set_flag = new_id(patch);
    const id_info *function = NULL;
    EACH_INSTRUCTION (at, patch->start, patch->end) {
        if (at == with.first_function)
            write_declarations(&with);
        if (opcode(at) == OP_FUNCTION)
            function = info(&with, at, 2);
        if (function && function->is_entry && at == function->body) {
            uint32_t call = new_id(patch);
            EMIT(patch, OP_FUNCTION_CALL, with.void_type, call, with.set_flag);
        }
        write_instruction(&with, at);
    }
    write_flag_setter(&with);
    for (uint32_t id = 1; id < patch->old_bound; id++)
        if (with.ids[id].filter)
            write_filter(&with, id);
    return true;
}

const spirv_patcher rhi_opaque_uniforms = {sizeof(id_info), make_uniforms_opaque};
