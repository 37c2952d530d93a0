/* Each load of a uniform becomes `flag ? value : 0`, through a function for its type. The flag is
 * always true, but comes from a loop that Mesa cannot fold, which runs once at the entry point.
 * Push constants are left alone: lavapipe does not inline them, and is quicker for knowing them. */
#include "opaque_uniforms.h"

#include <string.h>

#include "spirv_words.h"

/* Lavapipe inlines only 32-bit numbers. */
typedef enum contents {
    NOT_NUMBERS,
    OTHER_WIDTHS,
    SOME_32_BITS
} contents;

typedef struct id_info {
    contents holds;     /* a type */
    uint32_t signature; /* a type T: the type of a function from T to T */
    uint32_t filter;    /* a loaded type: the function that it passes through */
    uint32_t uniform;   /* a pointer, or its type: what it loads, if that must be made opaque */
    size_t body;        /* a function: the offset after its variables */
    bool is_storage; /* of a storage buffer in SPIR-V 1.0's form, which shares the class Uniform */
    bool is_entry;
} id_info;

typedef struct patcher {
    const uint32_t *code;
    size_t count, first_function;
    id_info *ids;
    uint32_t old_bound, bound;
    uint32_t void_type, bool_type, uint_type, procedure_type;
    uint32_t one, two, flag, set_flag;
    uint32_t *out; /* null while only the length is counted */
    size_t length;
} patcher;

/* ---- Reading -------------------------------------------------------------------------------- */

static uint32_t word(const uint32_t *instruction, uint32_t index) {
    return index < word_count(instruction) ? instruction[index] : 0;
}

/* Ids that are missing or out of range share entry 0. */
static id_info *info(const patcher *with, const uint32_t *instruction, uint32_t index) {
    uint32_t id = word(instruction, index);
    return &with->ids[id < with->old_bound ? id : 0];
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
            word(at, 3) < with->old_bound)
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

/* False if there is nothing to patch, or the instructions do not add up to the code. */
static bool read_module(patcher *with) {
    id_info *function = NULL;
    for (size_t offset = HEADER_WORDS, next; offset < with->count; offset = next) {
        const uint32_t *at = with->code + offset;
        next = offset + word_count(at);
        if (next == offset || next > with->count)
            return false;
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
            with->first_function = function ? with->first_function : offset;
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
            with->ids[type].filter = with->bound;
            with->bound += 3;
        }
    }
    return function && with->procedure_type && with->bound > with->old_bound;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void put(patcher *with, const uint32_t *words, size_t count) {
    if (with->out)
        memcpy(with->out + with->length, words, count * sizeof *words);
    with->length += count;
}

static void emit(patcher *with, const uint32_t *words, size_t count) {
    put(with, &(uint32_t){(uint32_t)count << 16 | words[0]}, 1);
    put(with, words + 1, count - 1);
}

#define EMIT(with, ...) \
    emit(with, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static uint32_t new_id(patcher *with) {
    return with->bound++;
}

/* A type's filter has three ids in a row. */
enum {
    FILTER_ZERO = 1,
    FILTER_SIGNATURE = 2
};

static uint32_t signature_of(const id_info *type) {
    return type->signature ? type->signature : type->filter + FILTER_SIGNATURE;
}

/* SPIR-V forbids declaring a type twice, so those of the module are used where it has them. */
static void write_declarations(patcher *with) {
    if (!with->bool_type) {
        with->bool_type = new_id(with);
        EMIT(with, OP_TYPE_BOOL, with->bool_type);
    }
    if (!with->uint_type) {
        with->uint_type = new_id(with);
        EMIT(with, OP_TYPE_INT, with->uint_type, 32, 0);
    }
    uint32_t pointer = new_id(with);
    EMIT(with, OP_CONSTANT, with->uint_type, with->one, 1);
    EMIT(with, OP_CONSTANT, with->uint_type, with->two, 2);
    EMIT(with, OP_TYPE_POINTER, pointer, STORAGE_PRIVATE, with->bool_type);
    EMIT(with, OP_VARIABLE, pointer, with->flag, STORAGE_PRIVATE);
    for (uint32_t id = 1; id < with->old_bound; id++) {
        const id_info *type = &with->ids[id];
        if (type->filter)
            EMIT(with, OP_CONSTANT_NULL, id, type->filter + FILTER_ZERO);
        if (type->filter && !type->signature)
            EMIT(with, OP_TYPE_FUNCTION, signature_of(type), id, id);
    }
}

/* x = 1; do x = x * x + 1; while (x < 2); flag = x == 2; */
static void write_flag_setter(patcher *with) {
    uint32_t start = new_id(with), loop = new_id(with), end = new_id(with), x = new_id(with);
    uint32_t square = new_id(with), next = new_id(with), again = new_id(with),
             is_two = new_id(with);
    EMIT(with, OP_FUNCTION, with->void_type, with->set_flag, 0, with->procedure_type);
    EMIT(with, OP_LABEL, start);
    EMIT(with, OP_BRANCH, loop);
    EMIT(with, OP_LABEL, loop);
    EMIT(with, OP_PHI, with->uint_type, x, with->one, start, next, loop);
    EMIT(with, OP_I_MUL, with->uint_type, square, x, x);
    EMIT(with, OP_I_ADD, with->uint_type, next, square, with->one);
    EMIT(with, OP_U_LESS_THAN, with->bool_type, again, next, with->two);
    EMIT(with, OP_LOOP_MERGE, end, loop, LOOP_DONT_UNROLL);
    EMIT(with, OP_BRANCH_CONDITIONAL, again, loop, end);
    EMIT(with, OP_LABEL, end);
    EMIT(with, OP_I_EQUAL, with->bool_type, is_two, next, with->two);
    EMIT(with, OP_STORE, with->flag, is_two);
    EMIT(with, OP_RETURN);
    EMIT(with, OP_FUNCTION_END);
}

/* With a branch, since OpSelect takes no composite before SPIR-V 1.4. Mesa makes a select of it. */
static void write_filter(patcher *with, uint32_t id) {
    const id_info *type = &with->ids[id];
    uint32_t value = new_id(with), flag = new_id(with), result = new_id(with);
    uint32_t start = new_id(with), never = new_id(with), end = new_id(with);
    EMIT(with, OP_FUNCTION, id, type->filter, 0, signature_of(type));
    EMIT(with, OP_FUNCTION_PARAMETER, id, value);
    EMIT(with, OP_LABEL, start);
    EMIT(with, OP_LOAD, with->bool_type, flag, with->flag);
    EMIT(with, OP_SELECTION_MERGE, end, 0);
    EMIT(with, OP_BRANCH_CONDITIONAL, flag, end, never);
    EMIT(with, OP_LABEL, never);
    EMIT(with, OP_BRANCH, end);
    EMIT(with, OP_LABEL, end);
    EMIT(with, OP_PHI, id, result, value, start, type->filter + FILTER_ZERO, never);
    EMIT(with, OP_RETURN_VALUE, result);
    EMIT(with, OP_FUNCTION_END);
}

static void write_instruction(patcher *with, const uint32_t *at) {
    uint32_t type = loaded_uniform(with, at);
    if (type && with->ids[type].filter) {
        bool is_copy = opcode(at) == OP_COPY_MEMORY;
        uint32_t value = new_id(with), result = is_copy ? new_id(with) : at[2];
        EMIT(with, OP_LOAD, type, value, is_copy ? at[2] : at[3]);
        EMIT(with, OP_FUNCTION_CALL, type, result, with->ids[type].filter, value);
        if (is_copy)
            EMIT(with, OP_STORE, at[1], result);
    } else if (opcode(at) == OP_ENTRY_POINT && with->code[VERSION_WORD] >= VERSION_1_4) {
        /* From that version on, an entry point lists every global variable that it uses. */
        put(with, &(uint32_t){at[0] + (1U << 16)}, 1);
        put(with, at + 1, word_count(at) - 1);
        put(with, &with->flag, 1);
    } else {
        put(with, at, word_count(at));
    }
}

/* Works on a copy of the patcher, so that a second call makes the same ids. Returns the length. */
static size_t write_module(patcher with, uint32_t *out) {
    with.out = out;
    with.one = new_id(&with);
    with.two = new_id(&with);
    with.flag = new_id(&with);
    with.set_flag = new_id(&with);
    put(&with, with.code, HEADER_WORDS);
    const id_info *function = NULL;
    for (size_t offset = HEADER_WORDS; offset < with.count;) {
        const uint32_t *at = with.code + offset;
        if (offset == with.first_function)
            write_declarations(&with);
        if (opcode(at) == OP_FUNCTION)
            function = info(&with, at, 2);
        if (function && function->is_entry && offset == function->body) {
            uint32_t call = new_id(&with);
            EMIT(&with, OP_FUNCTION_CALL, with.void_type, call, with.set_flag);
        }
        write_instruction(&with, at);
        offset += word_count(at);
    }
    write_flag_setter(&with);
    for (uint32_t id = 1; id < with.old_bound; id++)
        if (with.ids[id].filter)
            write_filter(&with, id);
    if (out)
        out[BOUND_WORD] = with.bound;
    return with.length;
}

bool rhi_lavapipe_inlines_uniforms(const char *driver_info) {
    return strcmp(driver_info, "Mesa 22.2") >= 0 && strcmp(driver_info, "Mesa 23.1") < 0;
}

uint32_t *rhi_make_uniforms_opaque(const rhi_host *host, const uint32_t *code, size_t *size) {
    patcher with = {.code = code, .count = *size / sizeof *code};
    if (with.count > HEADER_WORDS && code[0] == MAGIC && code[BOUND_WORD] - 1 < MAX_BOUND) {
        with.old_bound = with.bound = code[BOUND_WORD];
        if ((with.ids = host->allocate(host, with.bound * sizeof *with.ids)) == NULL)
            return NULL;
    }
    bool patches = with.ids && read_module(&with);
    if (patches)
        *size = write_module(with, NULL) * sizeof *code;
    uint32_t *copy = host->allocate(host, *size);
    if (copy && patches)
        write_module(with, copy);
    else if (copy)
        memcpy(copy, code, *size);
    host->free(host, with.ids);
    return copy;
}
