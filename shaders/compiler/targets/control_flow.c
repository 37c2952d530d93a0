/* Control flow that SPIRV-Cross gets wrong in either language, rewritten into forms that it does
 * not. */
#include "targets/targets.h"

/* ---- Loops ---------------------------------------------------------------------------------- */

/* Whether a loop's continue block, with those that it leads straight to, handles an aggregate or
 * a part of one. */
static bool steps_with_aggregate(const spirv_module *module, const instruction *loop) {
    const instruction *header = loop;
    while (header->op != SpvOpLabel)
        header = header->previous;
    bool found = false;
    for (const instruction *at = spirv_get(module, loop->operands[1]);; at = at->next) {
        const instruction *type = at->type ? spirv_get(module, at->type) : NULL;
        found |= spirv_is_access_chain(at) ||
                 (type && (type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray));
        if (at->op == SpvOpLoopMerge)
            return false;
        if (at->op == SpvOpBranch && at->operands[0] == header->result)
            return found;
        if (at->op == SpvOpBranch)
            at = spirv_get(module, at->operands[0]);
        else if (at->next->op == SpvOpLabel || at->next->op == SpvOpFunctionEnd)
            return false;
    }
}

/* SPIRV-Cross puts a continue block that has no branch into the head of a `for`, which can hold
 * only simple expressions. So it gets an empty `if`. */
static void branch_in_block(spirv_module *module, uint32_t label) {
    uint32_t empty = spirv_new_id(module), rest = spirv_new_id(module);
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        for (uint32_t i = 1; at->op == SpvOpPhi && i < at->count; i += 2)
            at->operands[i] = at->operands[i] == label ? rest : at->operands[i];
    }
    module->cursor = spirv_after_phis(spirv_get(module, label));
    uint32_t truth = spirv_declare(module, SpvOpConstantTrue,
                                   spirv_declare(module, SpvOpTypeBool, 0, NO_WORDS), NO_WORDS);
    EMIT(module, SelectionMerge, 0, rest, SpvSelectionControlMaskNone);
    EMIT(module, BranchConditional, 0, truth, empty, rest);
    spirv_emit_label(module, empty);
    EMIT(module, Branch, 0, rest);
    spirv_emit_label(module, rest);
}

void simplify_loop_steps(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        if (at->op == SpvOpLoopMerge && steps_with_aggregate(module, at))
            branch_in_block(module, at->operands[1]);
    }
    spirv_refresh(module);
}

/* ---- Values that outlive their block -------------------------------------------------------- */

/* In optimised code it declares them in the wrong scope, or not at all. In variables, as glslang
 * keeps them, they are safe. */

typedef struct lifetime {
    uint32_t block;           /* that defines the value; 0 if it may stay where it is */
    uint32_t variable;        /* 0 until one is needed */
    const uint32_t *operands; /* as they were */
} lifetime;

static bool is_storable(const spirv_module *module, const instruction *type) {
    if (type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray) {
        for (uint32_t i = 0; i < (type->op == SpvOpTypeStruct ? type->count : 1); i++)
            if (!is_storable(module, spirv_part_type(module, type, i)))
                return false;
        return true;
    }
    return type->op >= SpvOpTypeBool && type->op <= SpvOpTypeMatrix;
}

/* It is assigned at once, so that SPIRV-Cross declares it there, and not in a case of a switch. */
static uint32_t add_local(spirv_module *module, instruction *function, uint32_t type) {
    module->cursor = function;
    while (module->cursor->previous->op != SpvOpLabel)
        module->cursor = module->cursor->next;
    uint32_t variable =
        EMIT(module, Variable, spirv_pointer_type(module, SpvStorageClassFunction, type),
             SpvStorageClassFunction);
    module->cursor = spirv_function_body(function);
    EMIT(module, Store, 0, variable, spirv_zero(module, type));
    return variable;
}

/* The instructions that end a block: its branch, and any merge before that. */
static instruction *block_end(const spirv_module *module, uint32_t label) {
    instruction *at = spirv_get(module, label)->next;
    while (at->op != SpvOpLoopMerge && at->op != SpvOpSelectionMerge && at->op != SpvOpBranch &&
           at->op != SpvOpBranchConditional && at->op != SpvOpSwitch)
        at = at->next;
    return at;
}

static void replace_phis(spirv_module *module) {
    instruction *function = NULL;
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        function = at->op == SpvOpFunction ? at : function;
        if (at->op != SpvOpPhi || !is_storable(module, spirv_get(module, at->type)))
            continue;
        uint32_t variable = add_local(module, function, at->type);
        for (uint32_t i = 0; i + 1 < at->count; i += 2) {
            module->cursor = block_end(module, at->operands[i + 1]);
            if (spirv_get(module, at->operands[i])->op != SpvOpUndef)
                EMIT(module, Store, 0, variable, at->operands[i]);
        }
        spirv_change(at, SpvOpLoad, WORDS(variable));
    }
    spirv_refresh(module);
}

/* Gives the value anew, before `user`, unless that block defines it. */
static uint32_t bring_into_block(spirv_module *module, lifetime *values, instruction *function,
                                 uint32_t block, instruction *user, uint32_t id) {
    lifetime *value = &values[id];
    if (!value->block || value->block == block)
        return id;
    instruction *definition = spirv_get(module, id);
    if (spirv_is_access_chain(definition)) {
        uint32_t *operands = copy_bytes(value->operands, definition->count * sizeof *operands);
        for (uint32_t i = 0; i < definition->count; i++)
            operands[i] = bring_into_block(module, values, function, block, user, operands[i]);
        module->cursor = user;
        return spirv_emit(module, definition->op, definition->type,
                          (spirv_words){operands, definition->count});
    }
    if (!value->variable) {
        value->variable = add_local(module, function, definition->type);
        module->cursor = spirv_after_phis(definition);
        EMIT(module, Store, 0, value->variable, id);
    }
    module->cursor = user;
    return spirv_emit_load(module, value->variable);
}

void keep_values_in_variables(spirv_module *module) {
    replace_phis(module);
    uint32_t bound = module->bound, block = 0;
    lifetime *values = allocate(bound * sizeof *values);
    instruction *function = NULL;
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        function = at->op == SpvOpFunction ? at : function;
        block = at->op == SpvOpLabel ? at->result : at->op == SpvOpFunction ? 0 : block;
        if (at->type && at->result < bound &&
            (spirv_is_access_chain(at) || is_storable(module, spirv_get(module, at->type))))
            values[at->result] =
                (lifetime){block, 0, copy_bytes(at->operands, at->count * sizeof *at->operands)};
        bool ends_block = at->op == SpvOpBranchConditional || at->op == SpvOpSwitch;
        instruction *user = ends_block ? block_end(module, block) : at;
        for (uint32_t i = 0; at->is_id && at->op != SpvOpPhi && i < at->count; i++)
            if (at->is_id[i])
                at->operands[i] =
                    bring_into_block(module, values, function, block, user, at->operands[i]);
    }
    spirv_refresh(module);
}
