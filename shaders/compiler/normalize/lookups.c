/* Lookups in textures and in varyings, in the forms that every target has. */
#include "normalize/normalize.h"
#include "spirv/images.h"

#include <math.h>
#include <string.h>

/* The RHI has no sparse textures, so every texel is resident. */
static void make_resident(spirv_module *module, instruction *at) {
    if (at->op == SpvOpImageSparseTexelsResident) {
        spirv_change(at, SpvOpCopyObject,
                     WORDS(spirv_declare(module, SpvOpConstantTrue, at->type, NO_WORDS)));
        return;
    }
    SpvOp plain = at->op == SpvOpImageSparseRead
                      ? SpvOpImageRead
                      : at->op - SpvOpImageSparseSampleImplicitLod + SpvOpImageSampleImplicitLod;
    const uint32_t *members = spirv_get(module, at->type)->operands;
    uint32_t texel = spirv_emit(module, plain, members[1], (spirv_words){at->operands, at->count});
    spirv_change(at, SpvOpCompositeConstruct, WORDS(spirv_zero(module, members[0]), texel));
}

static void remove_image_operand(instruction *at, SpvImageOperandsMask removed) {
    uint32_t place = find_image_operand(at, removed);
    uint32_t mask = compares_depth(at) || at->op == SpvOpImageGather ? 3 : 2;
    at->count--;
    memmove(at->operands + place, at->operands + place + 1, (at->count - place) * sizeof(uint32_t));
    at->operands[mask] &= ~(uint32_t)removed;
    at->count -= !at->operands[mask];
}

/* OpenGL has no offset for a fetch from a multisampled texture. */
static void add_offset_to_position(spirv_module *module, instruction *fetch,
                                   SpvImageOperandsMask kind) {
    uint32_t offset = find_image_operand(fetch, kind);
    if (!offset)
        return;
    const instruction *type = spirv_type_of(module, fetch->operands[1]);
    if (type != spirv_type_of(module, fetch->operands[offset]))
        return;
    fetch->operands[1] =
        EMIT(module, IAdd, type->result, fetch->operands[1], fetch->operands[offset]);
    remove_image_operand(fetch, kind);
}

/* DXC passes on EvaluateAttributeSnapped's sixteenths of a pixel as whole pixels. A true offset is
 * within half a pixel, so it is never a whole number but 0. */
static bool counts_sixteenths(const spirv_module *module, const instruction *offset) {
    if (offset->op == SpvOpConstantComposite)
        return counts_sixteenths(module, spirv_get(module, offset->operands[0])) ||
               counts_sixteenths(module, spirv_get(module, offset->operands[1]));
    float value = 0;
    if (offset->op == SpvOpConstant)
        memcpy(&value, offset->operands, sizeof value);
    return offset->op == SpvOpConvertSToF || fabsf(value) >= 1;
}

static void normalize_interpolation(spirv_module *module, instruction *at) {
    uint32_t *where = &at->operands[3];
    if (at->operands[1] == GLSLstd450InterpolateAtSample) {
        uint32_t whole = spirv_number_type(module, RHI_SCALAR_SINT);
        if (spirv_get(module, *where)->type != whole)
            *where = EMIT(module, Bitcast, whole, *where);
    } else if (module->generator >> 16 == GENERATOR_DXC &&
               counts_sixteenths(module, spirv_get(module, *where))) {
        *where = EMIT(module, VectorTimesScalar, spirv_get(module, *where)->type, *where,
                      spirv_float(module, 1.0f / 16));
    }
}

void normalize_lookups(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        module->cursor = at;
        if ((at->op >= SpvOpImageSparseSampleImplicitLod &&
             at->op <= SpvOpImageSparseTexelsResident) ||
            at->op == SpvOpImageSparseRead)
            make_resident(module, at);
    }
    spirv_remove_capability(module, SpvCapabilitySparseResidency);

    bool clamps_level = false;
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        module->cursor = at;
        /* HLSL has to give a lowest level to ask for residency, and 0 changes nothing. */
        uint32_t lowest = find_image_operand(at, SpvImageOperandsMinLodMask);
        if (lowest && spirv_is_constant(module, at->operands[lowest]) &&
            !spirv_value(module, at->operands[lowest]))
            remove_image_operand(at, SpvImageOperandsMinLodMask);
        else
            clamps_level |= lowest != 0;
        if (at->op == SpvOpImageFetch) {
            add_offset_to_position(module, at, SpvImageOperandsConstOffsetMask);
            add_offset_to_position(module, at, SpvImageOperandsOffsetMask);
        }
        if (spirv_is_glsl(module, at, GLSLstd450InterpolateAtSample) ||
            spirv_is_glsl(module, at, GLSLstd450InterpolateAtOffset))
            normalize_interpolation(module, at);
    }
    if (!clamps_level)
        spirv_remove_capability(module, SpvCapabilityMinLod);
    spirv_refresh(module);
}
