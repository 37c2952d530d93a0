#include "spirv/module.h"

#include <string.h>

instruction *spirv_get(const spirv_module *module, uint32_t id) {
    return module->definitions[id];
}

instruction *spirv_type_of(const spirv_module *module, uint32_t value) {
    return spirv_get(module, spirv_get(module, value)->type);
}

instruction *spirv_pointee(const spirv_module *module, uint32_t pointer) {
    return spirv_get(module, spirv_type_of(module, pointer)->operands[1]);
}

instruction *spirv_part_type(const spirv_module *module, const instruction *type, uint32_t index) {
    return spirv_get(module, type->operands[type->op == SpvOpTypeStruct ? index : 0]);
}

uint32_t spirv_part_count(const spirv_module *module, const instruction *type) {
    switch (type->op) {
    case SpvOpTypeStruct: return type->count;
    case SpvOpTypeArray: return spirv_value(module, type->operands[1]);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return type->operands[1];
    default: return 0;
    }
}

instruction *spirv_without_arrays(const spirv_module *module, instruction *type) {
    while (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray)
        type = spirv_part_type(module, type, 0);
    return type;
}

instruction *spirv_scalar_type(const spirv_module *module, const instruction *type) {
    while (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix)
        type = spirv_part_type(module, type, 0);
    return spirv_get(module, type->result);
}

rhi_scalar spirv_scalar(const instruction *scalar_type) {
    if (scalar_type->op == SpvOpTypeInt)
        return scalar_type->operands[1] ? RHI_SCALAR_SINT : RHI_SCALAR_UINT;
    return scalar_type->op == SpvOpTypeFloat ? RHI_SCALAR_FLOAT : RHI_SCALAR_NONE;
}

bool spirv_is_used(const spirv_module *module, uint32_t id) {
    return id >= module->used_bound || module->is_used[id];
}

bool spirv_is_constant(const spirv_module *module, uint32_t id) {
    SpvOp op = spirv_get(module, id)->op;
    return op >= SpvOpConstantTrue && op <= SpvOpConstantNull;
}

uint32_t spirv_value(const spirv_module *module, uint32_t id) {
    const instruction *constant = spirv_get(module, id);
    return constant->op == SpvOpConstant ? constant->operands[0] : 0;
}

bool spirv_is_access_chain(const instruction *at) {
    return at->op == SpvOpAccessChain || at->op == SpvOpInBoundsAccessChain;
}

bool spirv_is_glsl(const spirv_module *module, const instruction *at, enum GLSLstd450 function) {
    return at->op == SpvOpExtInst && at->operands[1] == (uint32_t)function &&
           !strcmp((const char *)spirv_get(module, at->operands[0])->operands, "GLSL.std.450");
}

bool spirv_is_variable(const instruction *at, SpvStorageClass storage) {
    return at->op == SpvOpVariable && at->operands[0] == (uint32_t)storage;
}

const char *spirv_name(const spirv_module *module, uint32_t id) {
    EACH_INSTRUCTION (at, module, NAMES) {
        if (at->op == SpvOpName && at->operands[0] == id)
            return (const char *)(at->operands + 1);
    }
    return "";
}

uint32_t *spirv_decoration(const spirv_module *module, uint32_t id, int member,
                           SpvDecoration decoration) {
    SpvOp op = member == WHOLE ? SpvOpDecorate : SpvOpMemberDecorate;
    uint32_t kind = member == WHOLE ? 1 : 2;
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (at->op == op && at->operands[0] == id && at->operands[kind] == (uint32_t)decoration &&
            (member == WHOLE || at->operands[1] == (uint32_t)member))
            return at->operands + kind + 1;
    }
    return NULL;
}

uint32_t spirv_decoration_or(const spirv_module *module, uint32_t id, int member,
                             SpvDecoration decoration, uint32_t otherwise) {
    const uint32_t *value = spirv_decoration(module, id, member, decoration);
    return value ? *value : otherwise;
}

uint32_t spirv_find_builtin(const spirv_module *module, SpvBuiltIn builtin) {
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (at->op == SpvOpDecorate && at->operands[1] == SpvDecorationBuiltIn &&
            at->operands[2] == (uint32_t)builtin && spirv_get(module, at->operands[0]))
            return at->operands[0];
    }
    return 0;
}

instruction *spirv_entry_function(const spirv_module *module) {
    return spirv_get(module, module->sections[ENTRY_POINTS].next->operands[1]);
}

instruction *spirv_function_body(instruction *function) {
    instruction *at = function->next;
    while (at->op != SpvOpLabel)
        at = at->next;
    do
        at = at->next;
    while (at->op == SpvOpVariable || at->op == SpvOpLine || at->op == SpvOpNoLine);
    return at;
}

instruction *spirv_after_phis(instruction *at) {
    do
        at = at->next;
    while (at->op == SpvOpPhi || at->op == SpvOpLine || at->op == SpvOpNoLine);
    return at;
}

const char *spirv_place(const spirv_module *module, const instruction *at) {
    for (; at->op != SpvOpFunction && at->op != SpvOpNop; at = at->previous) {
        const instruction *file = at->op == SpvOpLine ? spirv_get(module, at->operands[0]) : NULL;
        if (file)
            return format_text("%s:%u", (const char *)file->operands, (unsigned)at->operands[1]);
    }
    return NULL;
}
