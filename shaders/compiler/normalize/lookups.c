/* Lookups in textures and in varyings, in the forms that every target has. */
#include "normalize/normalize.h"
#include "spirv/images.h"

#include <math.h>
#include <string.h>

enum {
    MAX_BIAS = 15 /* Direct3D's ends below 16 */
};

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

static uint32_t emit_glsl(spirv_module *module, enum GLSLstd450 function, uint32_t a, uint32_t b) {
    return EMIT(module, ExtInst, spirv_get(module, a)->type, spirv_glsl_import(module), function, a,
                b);
}

static uint32_t query_level(spirv_module *module, const instruction *lookup) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT), position = lookup->operands[1];
    SpvDim dim =
        image_type_in(module, spirv_type_of(module, lookup->operands[0]))->operands[IMAGE_DIM];
    uint32_t count = dim == SpvDim1D ? 1 : dim == SpvDim2D ? 2 : 3; /* without the layer */
    if (spirv_part_count(module, spirv_type_of(module, position)) > count)
        position =
            count == 1
                ? EMIT(module, CompositeExtract, real, position, 0)
                : spirv_emit(module, SpvOpVectorShuffle, spirv_vector_type(module, real, count),
                             (spirv_words){WORDS(position, position, 0, 1, 2).words, 2 + count});
    spirv_add_capability(module, SpvCapabilityImageQuery);
    uint32_t levels = EMIT(module, ImageQueryLod, spirv_vector_type(module, real, 2),
                           lookup->operands[0], position);
    return EMIT(module, CompositeExtract, real, levels, 1);
}

/* A lowest level becomes the bias that reaches it. Where no bias can, as when the coordinates do
 * not change, the level is given outright. */
static void bias_to_lowest_level(spirv_module *module, instruction *at, uint32_t lowest) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT);
    uint32_t most = spirv_float(module, MAX_BIAS), level = query_level(module, at);
    uint32_t needed = EMIT(module, FSub, real, lowest, level);
    uint32_t own = find_image_operand(at, SpvImageOperandsBiasMask);
    uint32_t bias = emit_glsl(module, GLSLstd450FMin, needed, most);
    bias =
        emit_glsl(module, GLSLstd450FMax, bias, own ? at->operands[own] : spirv_float(module, 0));
    uint32_t offset = find_image_operand(at, SpvImageOperandsConstOffsetMask);
    uint32_t words[] = {at->operands[0], at->operands[1],
                        SpvImageOperandsBiasMask | (offset ? SpvImageOperandsConstOffsetMask : 0),
                        bias, at->operands[offset]};
    spirv_words operands = {words, offset ? 5 : 4};
    uint32_t biased = spirv_emit(module, SpvOpImageSampleImplicitLod, at->type, operands);
    words[2] ^= SpvImageOperandsBiasMask | SpvImageOperandsLodMask;
    words[3] = lowest;
    uint32_t outright = spirv_emit(module, SpvOpImageSampleExplicitLod, at->type, operands);
    uint32_t truth = spirv_declare(module, SpvOpTypeBool, 0, NO_WORDS);
    uint32_t reaches = EMIT(module, FOrdLessThanEqual, truth, needed, most);
    reaches = EMIT(module, CompositeConstruct, spirv_vector_type(module, truth, 4), reaches,
                   reaches, reaches, reaches);
    spirv_change(at, SpvOpSelect, WORDS(reaches, biased, outright));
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
        else if (lowest && at->op == SpvOpImageSampleImplicitLod &&
                 !find_image_operand(at, SpvImageOperandsOffsetMask))
            bias_to_lowest_level(module, at, at->operands[lowest]);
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
