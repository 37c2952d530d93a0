#include "spirv/blocks.h"

enum {
    WORD = 4,
    ROW = 16,
};

/* What a pointer into the old block stands for. */
typedef struct address {
    const instruction *type; /* null for any other value */
    uint32_t slot;           /* in a bindless table of blocks: the id of the index, or 0 */
    uint32_t offset;         /* in bytes */
    uint32_t added;          /* the id of more bytes that are known only at run time, or 0 */
    uint32_t added_bits;     /* those that may be set in that number */
    matrix_layout matrix;
    uint32_t component_stride; /* of a column of a row-major matrix; otherwise 0 */
} address;

typedef struct flattener {
    spirv_module *module;
    uint32_t variable, uint_type;
    block_unit unit;
    bool is_table;
    address *addresses; /* by id, below `bound` */
    uint32_t bound;
    uint32_t signed_extremes[2]; /* functions for atomic minimum and maximum, or 0 */
} flattener;

#define UINT_OP(with, op, a, number) \
    EMIT((with)->module, op, (with)->uint_type, a, spirv_uint((with)->module, number))

uint32_t add_flat_block(spirv_module *module, SpvStorageClass storage, block_unit unit,
                        uint32_t length, const char *name) {
    uint32_t element = spirv_vector_type(module, spirv_number_type(module, RHI_SCALAR_UINT),
                                         unit == BLOCK_OF_ROWS ? 4 : 1);
    uint32_t array = spirv_new_id(module), block = spirv_new_id(module);
    if (length)
        spirv_append(module, GLOBALS, SpvOpTypeArray, 0, array,
                     WORDS(element, spirv_uint(module, length)));
    else
        spirv_append(module, GLOBALS, SpvOpTypeRuntimeArray, 0, array, WORDS(element));
    spirv_append(module, GLOBALS, SpvOpTypeStruct, 0, block, WORDS(array));
    spirv_decorate(module, array, WHOLE,
                   WORDS(SpvDecorationArrayStride, unit == BLOCK_OF_ROWS ? ROW : WORD));
    spirv_decorate(module, block, 0, WORDS(SpvDecorationOffset, 0));
    bool is_old_storage = !length && storage == SpvStorageClassUniform;
    spirv_decorate(module, block, WHOLE,
                   WORDS(is_old_storage ? SpvDecorationBufferBlock : SpvDecorationBlock));
    spirv_set_name(module, block, *name ? format_text("%s_block", name) : "");
    spirv_append(module, NAMES, SpvOpMemberName, 0, 0, spirv_with_text(WORDS(block, 0), "data"));
    return spirv_add_variable(module, storage, block, name);
}

/* ---- Addresses ------------------------------------------------------------------------------ */

static uint32_t bits_of(const flattener *with, const instruction *type) {
    return spirv_scalar_type(with->module, type)->operands[0];
}

/* Moves to a part of what is there. `index` is 0, or the id of a number to add to `fixed`. */
static address step_into(flattener *with, address at, uint32_t fixed, uint32_t index) {
    spirv_module *module = with->module;
    const instruction *type = at.type;
    at.type = spirv_part_type(module, type, fixed);
    uint32_t stride;
    if (type->op == SpvOpTypeStruct) {
        at.offset += spirv_decoration_or(module, type->result, (int)fixed, SpvDecorationOffset, 0);
        at.matrix = member_matrix_layout(module, type, (int)fixed);
        return at;
    } else if (type->op == SpvOpTypeMatrix) {
        stride = at.matrix.is_row_major ? bits_of(with, type) / 8 : at.matrix.stride;
        at.component_stride = at.matrix.is_row_major ? at.matrix.stride : 0;
    } else if (type->op == SpvOpTypeVector) {
        stride = at.component_stride ? at.component_stride : bits_of(with, type) / 8;
    } else {
        stride = spirv_decoration_or(module, type->result, WHOLE, SpvDecorationArrayStride, 0);
    }
    at.offset += fixed * stride;
    if (!index)
        return at;
    const instruction *index_type = spirv_type_of(module, index);
    if (index_type->result != with->uint_type)
        index = spirv_emit(module, bits_of(with, index_type) == 32 ? SpvOpBitcast : SpvOpUConvert,
                           with->uint_type, WORDS(index));
    uint32_t bytes = UINT_OP(with, IMul, index, stride);
    at.added = at.added ? EMIT(module, IAdd, with->uint_type, at.added, bytes) : bytes;
    at.added_bits |= stride | -stride;
    return at;
}

/* Bits `low` to `high`, exclusive, of the address: a constant where they cannot vary. */
static uint32_t address_bits(flattener *with, address at, uint32_t low, uint32_t high) {
    uint32_t mask = high == 32 ? UINT32_MAX : (1u << high) - 1;
    if (!(at.added_bits & mask))
        return spirv_uint(with->module, (at.offset & mask) >> low);
    if (high == 32 && low && !(at.added_bits & ((1u << low) - 1))) /* so that neighbours share it */
        return UINT_OP(with, IAdd, UINT_OP(with, ShiftRightLogical, at.added, low),
                       at.offset >> low);
    uint32_t value = at.offset ? UINT_OP(with, IAdd, at.added, at.offset) : at.added;
    value = high == 32 ? value : UINT_OP(with, BitwiseAnd, value, mask);
    return low ? UINT_OP(with, ShiftRightLogical, value, low) : value;
}

static uint32_t word_pointer(flattener *with, address at) {
    spirv_module *module = with->module;
    SpvStorageClass storage = (SpvStorageClass)spirv_get(module, with->variable)->operands[0];
    uint32_t type = spirv_pointer_type(module, storage, with->uint_type),
             data = spirv_uint(module, 0);
    if (with->is_table)
        return EMIT(module, AccessChain, type, with->variable, at.slot, data,
                    address_bits(with, at, 2, 32));
    if (with->unit == BLOCK_OF_WORDS)
        return EMIT(module, AccessChain, type, with->variable, data, address_bits(with, at, 2, 32));
    uint32_t row = address_bits(with, at, 4, 32);
    return EMIT(module, AccessChain, type, with->variable, data, row, address_bits(with, at, 2, 4));
}

static address next_word(address at) {
    at.offset += WORD;
    return at;
}

static uint32_t shift_in_word(flattener *with, address at) {
    return UINT_OP(with, IMul, address_bits(with, at, 0, 2), 8);
}

/* ---- Loads and stores ----------------------------------------------------------------------- */

static uint32_t cast(flattener *with, uint32_t type, uint32_t value) {
    bool is_same = spirv_get(with->module, value)->type == type;
    return is_same ? value : EMIT(with->module, Bitcast, type, value);
}

static uint32_t unsigned_type(flattener *with, uint32_t bits) {
    spirv_add_capability(with->module, bits == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
    return spirv_declare(with->module, SpvOpTypeInt, 0, WORDS(bits, 0));
}

static uint32_t load_scalar(flattener *with, address at) {
    spirv_module *module = with->module;
    uint32_t bits = bits_of(with, at.type), type = at.type->result;
    uint32_t word = spirv_emit_load(module, word_pointer(with, at));
    if (bits == 32)
        return cast(with, type, word);
    if (bits < 32) {
        word = EMIT(module, ShiftRightLogical, with->uint_type, word, shift_in_word(with, at));
        return cast(with, type, EMIT(module, UConvert, unsigned_type(with, bits), word));
    }
    uint32_t high = spirv_emit_load(module, word_pointer(with, next_word(at)));
    uint32_t pair =
        EMIT(module, CompositeConstruct, spirv_vector_type(module, with->uint_type, 2), word, high);
    if (at.type->op == SpvOpTypeFloat)
        return EMIT(module, ExtInst, type, spirv_glsl_import(module), GLSLstd450PackDouble2x32,
                    pair);
    uint32_t wide = spirv_declare(module, SpvOpTypeInt, 0, WORDS(64, 0));
    return cast(with, type, cast(with, wide, pair));
}

static uint32_t atomic(flattener *with, SpvOp op, uint32_t pointer, uint32_t value) {
    return spirv_emit(with->module, op, with->uint_type,
                      WORDS(pointer, spirv_uint(with->module, SpvScopeDevice),
                            spirv_uint(with->module, 0), value));
}

static void store_scalar(flattener *with, address at, uint32_t value) {
    spirv_module *module = with->module;
    uint32_t bits = bits_of(with, at.type), uint = with->uint_type,
             pointer = word_pointer(with, at);
    if (bits == 32) {
        EMIT(module, Store, 0, pointer, cast(with, uint, value));
    } else if (bits < 32) {
        /* Another thread may be writing the rest of the word. */
        uint32_t shift = shift_in_word(with, at);
        uint32_t mask =
            EMIT(module, ShiftLeftLogical, uint, spirv_uint(module, (1u << bits) - 1), shift);
        atomic(with, SpvOpAtomicAnd, pointer, EMIT(module, Not, uint, mask));
        value = EMIT(module, UConvert, uint, cast(with, unsigned_type(with, bits), value));
        atomic(with, SpvOpAtomicOr, pointer, EMIT(module, ShiftLeftLogical, uint, value, shift));
    } else {
        uint32_t pair_type = spirv_vector_type(module, uint, 2);
        uint32_t pair =
            at.type->op == SpvOpTypeFloat
                ? EMIT(module, ExtInst, pair_type, spirv_glsl_import(module),
                       GLSLstd450UnpackDouble2x32, value)
                : cast(with, pair_type,
                       cast(with, spirv_declare(module, SpvOpTypeInt, 0, WORDS(64, 0)), value));
        EMIT(module, Store, 0, pointer, EMIT(module, CompositeExtract, uint, pair, 0));
        pointer = word_pointer(with, next_word(at));
        EMIT(module, Store, 0, pointer, EMIT(module, CompositeExtract, uint, pair, 1));
    }
}

static bool is_scalar(const instruction *type) {
    return spirv_scalar(type) != RHI_SCALAR_NONE;
}

static uint32_t load(flattener *with, address at) {
    if (is_scalar(at.type))
        return load_scalar(with, at);
    uint32_t count = spirv_part_count(with->module, at.type);
    uint32_t *parts = allocate(count * sizeof *parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = load(with, step_into(with, at, i, 0));
    return spirv_emit(with->module, SpvOpCompositeConstruct, at.type->result,
                      (spirv_words){parts, count});
}

static void store(flattener *with, address at, uint32_t value) {
    if (is_scalar(at.type))
        store_scalar(with, at, value);
    for (uint32_t i = 0; i < spirv_part_count(with->module, at.type); i++) {
        address part = step_into(with, at, i, 0);
        store(with, part, EMIT(with->module, CompositeExtract, part.type->result, value, i));
    }
}

/* ---- Atomics -------------------------------------------------------------------------------- */

/* The words are unsigned, and GLSL and HLSL compare them as such, so this loops on an exchange. */
static uint32_t add_signed_extreme(flattener *with, bool is_maximum) {
    spirv_module *module = with->module;
    instruction *caller = module->cursor;
    uint32_t uint = with->uint_type, sint = spirv_number_type(module, RHI_SCALAR_SINT);
    uint32_t parameters[] = {uint, sint, uint};
    uint32_t function = spirv_begin_function(module, is_maximum ? "atomic_max" : "atomic_min", uint,
                                             parameters, 2 + with->is_table);
    uint32_t seen =
        EMIT(module, Variable, spirv_pointer_type(module, SpvStorageClassFunction, uint),
             SpvStorageClassFunction);
    uint32_t pointer = word_pointer(
        with, (address){.slot = parameters[2], .added = parameters[0], .added_bits = UINT32_MAX});
    uint32_t head = spirv_new_id(module), body = spirv_new_id(module);
    uint32_t again = spirv_new_id(module), done = spirv_new_id(module);
    uint32_t scope = spirv_uint(module, SpvScopeDevice), zero = spirv_uint(module, 0);
    EMIT(module, Store, 0, seen, zero);
    EMIT(module, Branch, 0, head);
    spirv_emit_label(module, head);
    EMIT(module, LoopMerge, 0, done, again, SpvLoopControlMaskNone);
    EMIT(module, Branch, 0, body);
    spirv_emit_label(module, body);
    uint32_t expected = spirv_emit_load(module, seen);
    uint32_t wanted = EMIT(module, ExtInst, sint, spirv_glsl_import(module),
                           is_maximum ? GLSLstd450SMax : GLSLstd450SMin, cast(with, sint, expected),
                           parameters[1]);
    uint32_t found = EMIT(module, AtomicCompareExchange, uint, pointer, scope, zero, zero,
                          cast(with, uint, wanted), expected);
    EMIT(module, Store, 0, seen, found);
    uint32_t matched =
        EMIT(module, IEqual, spirv_declare(module, SpvOpTypeBool, 0, NO_WORDS), found, expected);
    EMIT(module, BranchConditional, 0, matched, done, again);
    spirv_emit_label(module, again);
    EMIT(module, Branch, 0, head);
    spirv_emit_label(module, done);
    /* Not `found`, which llvmpipe 22 loses in a thread that leaves the loop before the others. */
    EMIT(module, ReturnValue, 0, expected);
    module->cursor = caller;
    return function;
}

/* Gives the old word, or 0 for a store. */
static uint32_t rewrite_atomic(flattener *with, const instruction *old, address at) {
    spirv_module *module = with->module;
    if (old->op == SpvOpAtomicSMin || old->op == SpvOpAtomicSMax) {
        uint32_t *function = &with->signed_extremes[old->op == SpvOpAtomicSMax];
        if (!*function)
            *function = add_signed_extreme(with, old->op == SpvOpAtomicSMax);
        uint32_t value = cast(with, spirv_number_type(module, RHI_SCALAR_SINT), old->operands[3]);
        const uint32_t call[] = {*function, address_bits(with, at, 0, 32), value, at.slot};
        return spirv_emit(module, SpvOpFunctionCall, with->uint_type,
                          (spirv_words){call, 3 + with->is_table});
    }
    uint32_t *operands = copy_bytes(old->operands, old->count * sizeof *operands);
    operands[0] = word_pointer(with, at);
    for (uint32_t i = old->op == SpvOpAtomicCompareExchange ? 4 : 3; i < old->count; i++)
        operands[i] = cast(with, with->uint_type, operands[i]);
    return spirv_emit(module, old->op, old->type ? with->uint_type : 0,
                      (spirv_words){operands, old->count});
}

/* ---- The module ----------------------------------------------------------------------------- */

static uint32_t array_length(flattener *with, address block, uint32_t member) {
    spirv_module *module = with->module;
    address array = step_into(with, block, member, 0);
    uint32_t stride =
        spirv_decoration_or(module, array.type->result, WHOLE, SpvDecorationArrayStride, WORD);
    uint32_t pointer =
        with->is_table ? spirv_emit_pointer(module, with->variable,
                                            block_type(module, with->variable)->result, block.slot)
                       : with->variable;
    uint32_t bytes =
        UINT_OP(with, IMul, EMIT(module, ArrayLength, with->uint_type, pointer, 0), WORD);
    return UINT_OP(with, UDiv, UINT_OP(with, ISub, bytes, array.offset), stride);
}

/* For an instruction whose first operand points into the old block. */
static bool rewrite(flattener *with, instruction *old) {
    spirv_module *module = with->module;
    address at = with->addresses[old->operands[0]];
    uint32_t value = 0;
    module->cursor = old;
    if (spirv_is_access_chain(old) || old->op == SpvOpCopyObject) {
        for (uint32_t i = 1; i < old->count; i++) {
            uint32_t index = old->operands[i];
            if (with->is_table && !at.slot) {
                at.slot = cast(with, with->uint_type, index);
                continue;
            }
            at = spirv_is_constant(module, index)
                     ? step_into(with, at, spirv_value(module, index), 0)
                     : step_into(with, at, 0, index);
        }
        with->addresses[old->result] = at;
    } else if (old->op == SpvOpLoad) {
        value = load(with, at);
    } else if (old->op == SpvOpStore) {
        store(with, at, old->operands[1]);
    } else if (old->op == SpvOpArrayLength) {
        value = array_length(with, at, old->operands[1]);
    } else if (old->op >= SpvOpAtomicLoad && old->op <= SpvOpAtomicXor &&
               bits_of(with, at.type) == 32) {
        value = rewrite_atomic(with, old, at);
    } else {
        return false;
    }
    if (value)
        spirv_change(old, SpvOpCopyObject, WORDS(cast(with, old->type, value)));
    else
        spirv_remove(module, old);
    return true;
}

static bool is_table(const spirv_module *module, uint32_t variable) {
    return spirv_pointee(module, variable)->op == SpvOpTypeRuntimeArray;
}

/* Puts a table of such blocks in the place of a new variable. */
static uint32_t make_table(spirv_module *module, uint32_t variable) {
    instruction *single = spirv_get(module, variable);
    uint32_t array = spirv_new_id(module);
    spirv_append(module, GLOBALS, SpvOpTypeRuntimeArray, 0, array,
                 WORDS(block_type(module, variable)->result));
    spirv_remove(module, single);
    return spirv_add_variable(module, (SpvStorageClass)single->operands[0], array,
                              spirv_name(module, variable));
}

static bool shares_binding(const spirv_module *module, const instruction *at, uint32_t variable) {
    /* The views of a table differ in what they may do, so each stays a variable of its own. */
    if (at->result == variable || !is_block_variable(at) || is_table(module, variable))
        return at->result == variable;
    const uint32_t *binding = spirv_decoration(module, variable, WHOLE, SpvDecorationBinding);
    return binding &&
           spirv_decoration_or(module, at->result, WHOLE, SpvDecorationBinding, ~*binding) ==
               *binding &&
           spirv_decoration_or(module, at->result, WHOLE, SpvDecorationDescriptorSet, 0) ==
               spirv_decoration_or(module, variable, WHOLE, SpvDecorationDescriptorSet, 0);
}

bool block_is_aliased(const spirv_module *module, uint32_t variable) {
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (at->result != variable && shares_binding(module, at, variable))
            return true;
    }
    return false;
}

static void replace_variables(flattener *with, uint32_t variable) {
    spirv_module *module = with->module;
    bool is_storage = is_storage_block(module, variable), is_readonly = true, is_coherent = false;
    SpvStorageClass storage = (SpvStorageClass)spirv_get(module, variable)->operands[0];
    uint64_t size = 0;
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (!shares_binding(module, at, variable))
            continue;
        with->addresses[at->result].type = block_type(module, at->result);
        uint64_t own_size = block_size(module, with->addresses[at->result].type);
        size = own_size > size ? own_size : size;
        is_readonly &= block_has_all(module, at->result, SpvDecorationNonWritable);
        is_coherent |= block_has_any(module, at->result, SpvDecorationCoherent) ||
                       block_has_any(module, at->result, SpvDecorationVolatile);
    }
    uint32_t unit = with->unit == BLOCK_OF_ROWS ? ROW : WORD;
    uint32_t length = is_storage ? 0 : size ? (uint32_t)((size + unit - 1) / unit) : 1;
    with->variable =
        add_flat_block(module, storage, with->unit, length, spirv_name(module, variable));
    with->is_table = is_table(module, variable);
    if (with->is_table)
        with->variable = make_table(module, with->variable);
    spirv_copy_decorations(module, variable, with->variable);
    spirv_undecorate(module, with->variable, WHOLE, SpvDecorationNonWritable);
    spirv_undecorate(module, with->variable, WHOLE, SpvDecorationNonReadable);
    uint32_t block = block_type(module, with->variable)->result;
    if (is_storage && is_readonly)
        spirv_decorate(module, block, 0, WORDS(SpvDecorationNonWritable));
    if (is_coherent)
        spirv_decorate(module, block, 0, WORDS(SpvDecorationCoherent));
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (at->result < with->bound && with->addresses[at->result].type)
            spirv_remove(module, at);
    }
}

const instruction *flatten_block(spirv_module *module, uint32_t variable, block_unit unit) {
    flattener with = {
        .module = module, .uint_type = spirv_number_type(module, RHI_SCALAR_UINT), .unit = unit};
    with.bound = module->bound;
    with.addresses = allocate(with.bound * sizeof(address));
    replace_variables(&with, variable);
    /* What was added since the module was parsed points only into blocks that are already flat. */
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        for (uint32_t i = 0; at->is_id && i < at->count; i++) {
            if (!at->is_id[i] || at->operands[i] >= with.bound ||
                !with.addresses[at->operands[i]].type)
                continue;
            if (i || !rewrite(&with, at))
                return at;
            break;
        }
    }
    return NULL;
}
