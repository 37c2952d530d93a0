#define SPV_ENABLE_UTILITY_CODE
#include "spirv/module.h"

#include <string.h>

/* Gives the header's inline function its one external definition. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

static spirv_words joined(spirv_words first, spirv_words second) {
    uint32_t *words = allocate((first.count + second.count) * sizeof *words);
    for (uint32_t i = 0; i < first.count + second.count; i++)
        words[i] = i < first.count ? first.words[i] : second.words[i - first.count];
    return (spirv_words){words, first.count + second.count};
}

spirv_words spirv_with_text(spirv_words first, const char *text) {
    uint32_t count = (uint32_t)(strlen(text) / sizeof(uint32_t) + 1);
    uint32_t *words = memcpy(allocate(count * sizeof *words), text, strlen(text) + 1);
    return joined(first, (spirv_words){words, count});
}

/* ---- Code ----------------------------------------------------------------------------------- */

uint32_t spirv_emit(spirv_module *module, SpvOp op, uint32_t type, spirv_words operands) {
    bool has_result, has_type;
    SpvHasResultAndType(op, &has_result, &has_type);
    uint32_t result = has_result ? spirv_new_id(module) : 0;
    spirv_insert(module, module->cursor, op, type, result, operands);
    return result;
}

void spirv_emit_label(spirv_module *module, uint32_t label) {
    spirv_insert(module, module->cursor, SpvOpLabel, 0, label, NO_WORDS);
}

uint32_t spirv_emit_pointer(spirv_module *module, uint32_t base, uint32_t type, uint32_t index) {
    SpvStorageClass storage = (SpvStorageClass)spirv_type_of(module, base)->operands[0];
    return EMIT(module, AccessChain, spirv_pointer_type(module, storage, type), base, index);
}

uint32_t spirv_emit_load(spirv_module *module, uint32_t pointer) {
    return EMIT(module, Load, spirv_pointee(module, pointer)->result, pointer);
}

uint32_t spirv_begin_function(spirv_module *module, const char *name, uint32_t result_type,
                              uint32_t *parameters, uint32_t count) {
    uint32_t type = spirv_declare(module, SpvOpTypeFunction, 0,
                                  joined(WORDS(result_type), (spirv_words){parameters, count}));
    module->cursor = spirv_append(module, FUNCTIONS, SpvOpFunctionEnd, 0, 0, NO_WORDS);
    uint32_t function = EMIT(module, Function, result_type, SpvFunctionControlMaskNone, type);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = spirv_emit(module, SpvOpFunctionParameter, parameters[i], NO_WORDS);
    spirv_emit_label(module, spirv_new_id(module));
    spirv_set_name(module, function, name);
    return function;
}

void spirv_replace_uses(spirv_module *module, uint32_t old, uint32_t replacement) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        for (uint32_t i = 0; at->is_id && i < at->count; i++)
            if (at->is_id[i] && at->operands[i] == old)
                at->operands[i] = replacement;
    }
}

/* ---- Types, constants and variables --------------------------------------------------------- */

static uint32_t find_or_append(spirv_module *module, spirv_section section, SpvOp op, uint32_t type,
                               spirv_words operands) {
    EACH_INSTRUCTION (at, module, section) {
        if (at->op == op && at->type == type && at->count == operands.count &&
            (!at->count || !memcmp(at->operands, operands.words, at->count * sizeof(uint32_t))))
            return at->result;
    }
    uint32_t result = section == CAPABILITIES ? 0 : spirv_new_id(module);
    return spirv_append(module, section, op, type, result, operands)->result;
}

uint32_t spirv_declare(spirv_module *module, SpvOp op, uint32_t type, spirv_words operands) {
    return find_or_append(module, GLOBALS, op, type, operands);
}

uint32_t spirv_number_type(spirv_module *module, rhi_scalar scalar) {
    return scalar == RHI_SCALAR_FLOAT
               ? spirv_declare(module, SpvOpTypeFloat, 0, WORDS(32))
               : spirv_declare(module, SpvOpTypeInt, 0, WORDS(32, scalar == RHI_SCALAR_SINT));
}

uint32_t spirv_vector_type(spirv_module *module, uint32_t scalar_type, uint32_t count) {
    return count == 1 ? scalar_type
                      : spirv_declare(module, SpvOpTypeVector, 0, WORDS(scalar_type, count));
}

uint32_t spirv_pointer_type(spirv_module *module, SpvStorageClass storage, uint32_t type) {
    return spirv_declare(module, SpvOpTypePointer, 0, WORDS(storage, type));
}

uint32_t spirv_uint(spirv_module *module, uint32_t value) {
    return spirv_declare(module, SpvOpConstant, spirv_number_type(module, RHI_SCALAR_UINT),
                         WORDS(value));
}

uint32_t spirv_float(spirv_module *module, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return spirv_declare(module, SpvOpConstant, spirv_number_type(module, RHI_SCALAR_FLOAT),
                         WORDS(bits));
}

uint32_t spirv_zero(spirv_module *module, uint32_t type) {
    return spirv_declare(module, SpvOpConstantNull, type, NO_WORDS);
}

uint32_t spirv_glsl_import(spirv_module *module) {
    return find_or_append(module, IMPORTS, SpvOpExtInstImport, 0,
                          spirv_with_text(NO_WORDS, "GLSL.std.450"));
}

uint32_t spirv_add_variable(spirv_module *module, SpvStorageClass storage, uint32_t type,
                            const char *name) {
    uint32_t pointer = spirv_pointer_type(module, storage, type), id = spirv_new_id(module);
    spirv_append(module, GLOBALS, SpvOpVariable, pointer, id, WORDS(storage));
    spirv_set_name(module, id, name);
    return id;
}

uint32_t spirv_builtin(spirv_module *module, SpvBuiltIn builtin, SpvStorageClass storage,
                       uint32_t type) {
    uint32_t variable = spirv_find_builtin(module, builtin);
    if (!variable) {
        variable = spirv_add_variable(module, storage, type, "");
        spirv_decorate(module, variable, WHOLE, WORDS(SpvDecorationBuiltIn, builtin));
    }
    return variable;
}

static bool is_private(const spirv_module *module, uint32_t value) {
    const instruction *type = spirv_type_of(module, value);
    return type->op == SpvOpTypePointer && type->operands[0] == SpvStorageClassPrivate;
}

static uint32_t private_pointer(spirv_module *module, uint32_t pointer) {
    return spirv_pointer_type(module, SpvStorageClassPrivate,
                              spirv_pointee(module, pointer)->result);
}

void spirv_make_private(spirv_module *module, uint32_t variable) {
    uint32_t block = spirv_without_arrays(module, spirv_pointee(module, variable))->result;
    uint32_t pointer = private_pointer(module, variable);
    instruction *old = spirv_get(module, variable);
    old->operands[0] = SpvStorageClassPrivate;
    spirv_remove(module, old);
    spirv_append(module, GLOBALS, SpvOpVariable, pointer, variable,
                 (spirv_words){old->operands, old->count});
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        if ((spirv_is_access_chain(at) || at->op == SpvOpCopyObject) &&
            is_private(module, at->operands[0]))
            at->type = private_pointer(module, at->result);
    }
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (at->operands[0] == variable || at->operands[0] == block)
            spirv_remove(module, at);
    }
}

/* ---- Names, decorations and capabilities ---------------------------------------------------- */

void spirv_set_name(spirv_module *module, uint32_t id, const char *name) {
    EACH_INSTRUCTION (at, module, NAMES) {
        if (at->op == SpvOpName && at->operands[0] == id)
            spirv_remove(module, at);
    }
    if (*name)
        spirv_append(module, NAMES, SpvOpName, 0, 0, spirv_with_text(WORDS(id), name));
}

void spirv_undecorate(spirv_module *module, uint32_t id, int member, SpvDecoration decoration) {
    const uint32_t *found = spirv_decoration(module, id, member, decoration);
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (found == at->operands + (member == WHOLE ? 2 : 3))
            spirv_remove(module, at);
    }
}

void spirv_decorate(spirv_module *module, uint32_t id, int member, spirv_words decoration) {
    spirv_undecorate(module, id, member, (SpvDecoration)decoration.words[0]);
    spirv_append(module, DECORATIONS, member == WHOLE ? SpvOpDecorate : SpvOpMemberDecorate, 0, 0,
                 joined(member == WHOLE ? WORDS(id) : WORDS(id, (uint32_t)member), decoration));
}

void spirv_copy_decorations(spirv_module *module, uint32_t from, uint32_t to) {
    EACH_INSTRUCTION (at, module, DECORATIONS) {
        if (at->op == SpvOpDecorate && at->operands[0] == from)
            spirv_decorate(module, to, WHOLE, (spirv_words){at->operands + 1, at->count - 1});
    }
}

void spirv_add_capability(spirv_module *module, SpvCapability capability) {
    find_or_append(module, CAPABILITIES, SpvOpCapability, 0, WORDS(capability));
}

void spirv_remove_capability(spirv_module *module, SpvCapability capability) {
    EACH_INSTRUCTION (at, module, CAPABILITIES) {
        if (at->operands[0] == (uint32_t)capability)
            spirv_remove(module, at);
    }
}

void spirv_remove_extension(spirv_module *module, const char *name) {
    EACH_INSTRUCTION (at, module, EXTENSIONS) {
        if (!strcmp((const char *)at->operands, name))
            spirv_remove(module, at);
    }
}
