/* Forms of code that go wrong on their way to Direct3D, rewritten into forms that do not. */
#include "spirv/blocks.h"
#include "targets/targets.h"

#include <string.h>

static bool is_aggregate(const instruction *type) {
    return type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray;
}

/* ---- Whole structs and arrays --------------------------------------------------------------- */

static const instruction *root_of(const spirv_module *module, uint32_t pointer) {
    const instruction *at = spirv_get(module, pointer);
    while (spirv_is_access_chain(at) || at->op == SpvOpCopyObject)
        at = spirv_get(module, at->operands[0]);
    return at;
}

static bool loads_aggregate(const spirv_module *module, const instruction *at) {
    return at->op == SpvOpLoad && is_aggregate(spirv_get(module, at->type));
}

static bool is_in_storage_block(const spirv_module *module, uint32_t pointer) {
    const instruction *root = root_of(module, pointer);
    return is_block_variable(root) && is_storage_block(module, root->result);
}

static uint32_t load_by_parts(spirv_module *module, uint32_t pointer) {
    const instruction *type = spirv_pointee(module, pointer);
    if (!is_aggregate(type))
        return spirv_emit_load(module, pointer);
    uint32_t count = spirv_part_count(module, type), *parts = allocate(count * sizeof *parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = load_by_parts(
            module, spirv_emit_pointer(module, pointer, spirv_part_type(module, type, i)->result,
                                       spirv_uint(module, i)));
    return spirv_emit(module, SpvOpCompositeConstruct, type->result, (spirv_words){parts, count});
}

static void store_by_parts(spirv_module *module, uint32_t pointer, uint32_t value) {
    const instruction *type = spirv_pointee(module, pointer);
    if (!is_aggregate(type)) {
        EMIT(module, Store, 0, pointer, value);
        return;
    }
    for (uint32_t i = 0; i < spirv_part_count(module, type); i++) {
        uint32_t part = spirv_part_type(module, type, i)->result;
        uint32_t place = spirv_emit_pointer(module, pointer, part, spirv_uint(module, i));
        store_by_parts(module, place, EMIT(module, CompositeExtract, part, value, i));
    }
}

/* A constant, or a fixed place in a uniform block. */
static bool never_changes(const spirv_module *module, uint32_t value) {
    const instruction *at = spirv_get(module, value);
    if (at->op != SpvOpLoad)
        return at->section == GLOBALS;
    for (at = spirv_get(module, at->operands[0]); spirv_is_access_chain(at);
         at = spirv_get(module, at->operands[0]))
        for (uint32_t i = 1; i < at->count; i++)
            if (!spirv_is_constant(module, at->operands[i]))
                return false;
    return is_block_variable(at) && !is_storage_block(module, at->result);
}

/* DXC takes a variable that is assigned only once, as a whole, for another name of its source, even
 * if the source changes afterwards: `copy = a; a.x = 1;` changes the copy too. */
static void copy_by_parts(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        module->cursor = at;
        if (loads_aggregate(module, at) && !is_block_variable(root_of(module, at->operands[0]))) {
            spirv_change(at, SpvOpCopyObject, WORDS(load_by_parts(module, at->operands[0])));
        } else if (at->op == SpvOpStore && is_aggregate(spirv_pointee(module, at->operands[0])) &&
                   !never_changes(module, at->operands[1])) {
            store_by_parts(module, at->operands[0], at->operands[1]);
            spirv_remove(module, at);
        }
    }
    simplify_loop_steps(module);
}

/* Where SPIRV-Cross has declared a value ahead of a loop, it writes `_12 = { a, b };`, which HLSL
 * allows only in a declaration. */
const char *declare_assigned_lists(const char *hlsl) {
    buffer result = {0};
    for (const char *rest = hlsl, *line; (line = next_line(&rest)) != NULL;) {
        const char *name = skip_spaces(line), *list = name + identifier_length(name);
        if (*name != '_' || !starts_with(list, " = {")) {
            append_format(&result, "%s\n", line);
            continue;
        }
        int indent = (int)(name - line);
        name = copy_bytes(name, identifier_length(name));
        const char *declared = find_word(hlsl, name), *type = declared;
        while (type[-1] != '\n')
            type--;
        type = skip_spaces(type);
        const char *lengths = declared + strlen(name);
        append_format(&result, "%*s{ %.*slantern_list%.*s%s %s = lantern_list; }\n", indent, "",
                      (int)(declared - type), type, (int)strcspn(lengths, ";"), lengths, list,
                      name);
    }
    return result.data;
}

/* ---- Vectors of bools ----------------------------------------------------------------------- */

/* DXC makes an array of single bits of one that is indexed, and vkd3d cannot read that. */
static void index_numbers(spirv_module *module, instruction *at) {
    uint32_t uint = spirv_number_type(module, RHI_SCALAR_UINT), one = spirv_uint(module, 1);
    uint32_t count = spirv_part_count(module, spirv_type_of(module, at->operands[0]));
    uint32_t type = spirv_vector_type(module, uint, count), ones[] = {one, one, one, one};
    uint32_t numbers =
        EMIT(module, Select, type, at->operands[0],
             spirv_declare(module, SpvOpConstantComposite, type, (spirv_words){ones, count}),
             spirv_zero(module, type));
    uint32_t number = EMIT(module, VectorExtractDynamic, uint, numbers, at->operands[1]);
    spirv_change(at, SpvOpIEqual, WORDS(number, one));
}

/* ---- Literals ------------------------------------------------------------------------------- */

static bool is_literal(const spirv_module *module, uint32_t id) {
    const instruction *constant = spirv_get(module, id);
    return constant->op == SpvOpConstant && constant->count == 1 &&
           spirv_scalar(spirv_get(module, constant->type)) == RHI_SCALAR_SINT &&
           spirv_get(module, constant->type)->operands[0] == 32;
}

/* SPIRV-Cross writes an int with no suffix, to which DXC gives 64 bits unless a typed operand is
 * beside it. */
static void type_literals(spirv_module *module, instruction *at) {
    bool is_shift = at->op >= SpvOpShiftRightLogical && at->op <= SpvOpShiftLeftLogical;
    uint32_t first = at->op == SpvOpExtInst ? 2 : at->op == SpvOpSelect;
    if (at->op != SpvOpExtInst && (at->op < SpvOpSNegate || at->op > SpvOpBitCount))
        return;
    for (uint32_t i = first; i < (is_shift ? 1 : at->count); i++)
        if (!is_literal(module, at->operands[i]))
            return;
    if (first < at->count)
        at->operands[first] = EMIT(module, Bitcast, spirv_get(module, at->operands[first])->type,
                                   spirv_uint(module, spirv_value(module, at->operands[first])));
}

/* ---- Signed overflow ------------------------------------------------------------------------ */

/* It wraps in SPIR-V, but DXC assumes that it never happens: to it, x * x is not negative. */
static void wrap_signed_arithmetic(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        if (at->op != SpvOpIAdd && at->op != SpvOpISub && at->op != SpvOpIMul &&
            at->op != SpvOpSNegate)
            continue;
        const instruction *type = spirv_get(module, at->type);
        const instruction *scalar = spirv_scalar_type(module, type);
        uint32_t unsigned_type = spirv_vector_type(
            module, spirv_declare(module, SpvOpTypeInt, 0, WORDS(scalar->operands[0], 0)),
            type->op == SpvOpTypeVector ? type->operands[1] : 1);
        if (unsigned_type == at->type)
            continue;
        module->cursor = at;
        bool negates = at->op == SpvOpSNegate;
        uint32_t left = negates ? spirv_zero(module, unsigned_type)
                                : EMIT(module, Bitcast, unsigned_type, at->operands[0]);
        uint32_t right = EMIT(module, Bitcast, unsigned_type, at->operands[at->count - 1]);
        spirv_change(at, SpvOpBitcast,
                     WORDS(spirv_emit(module, negates ? SpvOpISub : at->op, unsigned_type,
                                      WORDS(left, right))));
    }
}

void avoid_dxc_faults(spirv_module *module) {
    wrap_signed_arithmetic(module);
    copy_by_parts(module);
}

void avoid_fragile_code(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        module->cursor = at;
        type_literals(module, at);
        /* SPIRV-Cross misplaces the arrays of a struct that it loads from a storage buffer. */
        if (loads_aggregate(module, at) && is_in_storage_block(module, at->operands[0]))
            spirv_change(at, SpvOpCopyObject, WORDS(load_by_parts(module, at->operands[0])));
        if (at->op == SpvOpVectorExtractDynamic && spirv_get(module, at->type)->op == SpvOpTypeBool)
            index_numbers(module, at);
    }
    /* Blocks with such matrices are flat by now, but their structs remain, and DXC transposes an
     * array of matrices that is copied between the two orders. */
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (at->op == SpvOpMemberDecorate && at->operands[2] == SpvDecorationRowMajor)
            at->operands[2] = SpvDecorationColMajor;
    }
    spirv_refresh(module);
}
