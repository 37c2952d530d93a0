#include "spirv/images.h"

instruction *image_type_in(const spirv_module *module, instruction *type) {
    if (type->op == SpvOpTypePointer)
        type = spirv_get(module, type->operands[1]);
    type = spirv_without_arrays(module, type);
    if (type->op == SpvOpTypeSampledImage)
        type = spirv_get(module, type->operands[0]);
    return type->op == SpvOpTypeImage ? type : NULL;
}

static bool takes_position(const instruction *at) {
    return (at->op >= SpvOpImageSampleImplicitLod && at->op <= SpvOpImageWrite) ||
           at->op == SpvOpImageQueryLod || at->op == SpvOpImageTexelPointer;
}

static bool measures(const instruction *at) {
    return at->op == SpvOpImageQuerySizeLod || at->op == SpvOpImageQuerySize;
}

bool is_image_operation(const instruction *at) {
    return takes_position(at) || measures(at) || at->op == SpvOpImageQueryLevels ||
           at->op == SpvOpImageQuerySamples;
}

/* Arrays have no projective lookups, so those become plain ones after a division. */
static SpvOp without_projection(SpvOp op) {
    switch (op) {
    case SpvOpImageSampleProjImplicitLod: return SpvOpImageSampleImplicitLod;
    case SpvOpImageSampleProjExplicitLod: return SpvOpImageSampleExplicitLod;
    case SpvOpImageSampleProjDrefImplicitLod: return SpvOpImageSampleDrefImplicitLod;
    case SpvOpImageSampleProjDrefExplicitLod: return SpvOpImageSampleDrefExplicitLod;
    default: return op;
    }
}

bool compares_depth(const instruction *at) {
    SpvOp op = without_projection(at->op);
    return op == SpvOpImageSampleDrefImplicitLod || op == SpvOpImageSampleDrefExplicitLod ||
           op == SpvOpImageDrefGather;
}

uint32_t find_image_operand(const instruction *at, SpvImageOperandsMask wanted) {
    if (at->op < SpvOpImageSampleImplicitLod || at->op > SpvOpImageWrite)
        return 0;
    bool has_third = compares_depth(at) || at->op == SpvOpImageGather || at->op == SpvOpImageWrite;
    uint32_t place = has_third ? 3 : 2, mask = place < at->count ? at->operands[place] : 0;
    for (uint32_t bit = 1; bit < (uint32_t)wanted; bit <<= 1)
        place += !(mask & bit) ? 0 : bit == SpvImageOperandsGradMask ? 2 : 1;
    return mask & wanted ? place + 1 : 0;
}

static uint32_t trace_handle(const spirv_module *module, uint32_t id, uint32_t *sampler) {
    const instruction *at = spirv_get(module, id);
    if (at->op == SpvOpSampledImage && sampler)
        *sampler = trace_handle(module, at->operands[1], NULL);
    if (at->op == SpvOpLoad || at->op == SpvOpCopyObject || spirv_is_access_chain(at))
        return trace_handle(module, at->operands[0], sampler);
    if (at->op == SpvOpSampledImage || at->op == SpvOpImage)
        return trace_handle(module, at->operands[0], NULL);
    return spirv_is_variable(at, SpvStorageClassUniformConstant) ? id : 0;
}

image_source find_image_source(const spirv_module *module, const instruction *operation) {
    image_source source = {0};
    source.texture = trace_handle(module, operation->operands[0], &source.sampler);
    return source;
}

/* ---- Changing shapes ------------------------------------------------------------------------ */

static uint32_t component_count(const spirv_module *module, const instruction *type) {
    return type->op == SpvOpTypeVector ? spirv_part_count(module, type) : 1;
}

static uint32_t component(spirv_module *module, uint32_t value, uint32_t index) {
    const instruction *type = spirv_type_of(module, value);
    return type->op == SpvOpTypeVector
               ? EMIT(module, CompositeExtract, type->operands[0], value, index)
               : value;
}

/* The first `count` components, each over `divisor` if there is one, with `added` put at `place`.
 */
static uint32_t widen(spirv_module *module, uint32_t value, uint32_t count, uint32_t divisor,
                      uint32_t place, uint32_t added) {
    uint32_t scalar = spirv_scalar_type(module, spirv_type_of(module, value))->result, parts[4];
    parts[place] = added ? added : spirv_zero(module, scalar);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part = component(module, value, i);
        parts[i + (i >= place)] = divisor ? EMIT(module, FDiv, scalar, part, divisor) : part;
    }
    return spirv_emit(module, SpvOpCompositeConstruct, spirv_vector_type(module, scalar, count + 1),
                      (spirv_words){parts, count + 1});
}

static void widen_position(spirv_module *module, instruction *at, uint32_t count, uint32_t place,
                           uint32_t added) {
    SpvOp op = without_projection(at->op);
    uint32_t divisor = op != at->op ? component(module, at->operands[1], count) : 0;
    at->operands[1] = widen(module, at->operands[1], count, divisor, place, added);
    if (divisor && compares_depth(at))
        at->operands[2] =
            EMIT(module, FDiv, spirv_get(module, divisor)->type, at->operands[2], divisor);
    at->op = op;
}

/* Asks for one more component, and gives that wider size. The query itself is left to replace. */
static uint32_t measure_wider(spirv_module *module, const instruction *query) {
    const instruction *type = spirv_get(module, query->type);
    uint32_t wider = spirv_vector_type(module, spirv_scalar_type(module, type)->result,
                                       component_count(module, type) + 1);
    return spirv_emit(module, query->op, wider, (spirv_words){query->operands, query->count});
}

static void lower_1d(spirv_module *module, instruction *at, bool is_arrayed) {
    if (measures(at)) {
        uint32_t size = measure_wider(module, at);
        if (is_arrayed)
            spirv_change(at, SpvOpVectorShuffle, WORDS(size, size, 0, 2));
        else
            spirv_change(at, SpvOpCompositeExtract, WORDS(size, 0));
    }
    if (!takes_position(at))
        return;
    bool is_float =
        spirv_scalar_type(module, spirv_type_of(module, at->operands[1]))->op == SpvOpTypeFloat;
    widen_position(module, at, 1 + (is_arrayed && at->op != SpvOpImageQueryLod), 1,
                   is_float ? spirv_float(module, 0.5f) : 0);
    uint32_t gradients = find_image_operand(at, SpvImageOperandsGradMask);
    for (uint32_t i = gradients; gradients && i < gradients + 2; i++)
        at->operands[i] = widen(module, at->operands[i], 1, 0, 1, 0);
    uint32_t offset = find_image_operand(at, SpvImageOperandsConstOffsetMask);
    if (offset) {
        uint32_t scalar = spirv_get(module, at->operands[offset])->type;
        at->operands[offset] = spirv_declare(
            module, SpvOpConstantComposite, spirv_vector_type(module, scalar, 2),
            WORDS(at->operands[offset], spirv_declare(module, SpvOpConstant, scalar, WORDS(0))));
    }
}

/* Positions in a storage cube are already those of an array of its faces. */
static void lower_cube_size(spirv_module *module, instruction *query, bool is_arrayed) {
    if (!is_arrayed) {
        uint32_t size = measure_wider(module, query);
        spirv_change(query, SpvOpVectorShuffle, WORDS(size, size, 0, 1));
        return;
    }
    uint32_t size = EMIT(module, ImageQuerySize, query->type, query->operands[0]);
    uint32_t scalar = spirv_get(module, query->type)->operands[0];
    uint32_t cubes = EMIT(module, SDiv, scalar, component(module, size, 2),
                          spirv_declare(module, SpvOpConstant, scalar, WORDS(6)));
    spirv_change(query, SpvOpCompositeInsert, WORDS(cubes, size, 2));
}

static void lower_subpass_read(spirv_module *module, instruction *read) {
    uint32_t real = spirv_number_type(module, RHI_SCALAR_FLOAT);
    uint32_t whole = spirv_number_type(module, RHI_SCALAR_SINT);
    uint32_t place =
        spirv_emit_load(module, spirv_builtin(module, SpvBuiltInFragCoord, SpvStorageClassInput,
                                              spirv_vector_type(module, real, 4)));
    place = EMIT(module, VectorShuffle, spirv_vector_type(module, real, 2), place, place, 0, 1);
    place = EMIT(module, ConvertFToS, spirv_vector_type(module, whole, 2), place);
    uint32_t sample = find_image_operand(read, SpvImageOperandsSampleMask);
    spirv_change(read, SpvOpImageFetch,
                 WORDS(read->operands[0], place,
                       sample ? SpvImageOperandsSampleMask : SpvImageOperandsLodMask,
                       sample ? read->operands[sample]
                              : spirv_declare(module, SpvOpConstant, whole, WORDS(0))));
}

static const uint32_t *shape_used_by(const spirv_module *module, const instruction *at) {
    return is_image_operation(at)
               ? image_type_in(module, spirv_type_of(module, at->operands[0]))->operands
               : NULL;
}

static bool is_storage_cube(const uint32_t *shape) {
    return shape[IMAGE_DIM] == SpvDimCube && shape[IMAGE_SAMPLING] == SAMPLING_STORAGE;
}

void use_rhi_image_shapes(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        const uint32_t *shape = shape_used_by(module, at);
        module->cursor = at;
        if (shape && shape[IMAGE_DIM] == SpvDim1D)
            lower_1d(module, at, shape[IMAGE_IS_ARRAYED]);
        else if (shape && shape[IMAGE_DIM] == SpvDimSubpassData)
            lower_subpass_read(module, at);
        else if (shape && is_storage_cube(shape) && measures(at))
            lower_cube_size(module, at, shape[IMAGE_IS_ARRAYED]);
    }
    EACH_INSTRUCTION (at, module, GLOBALS) {
        uint32_t *shape = at->operands;
        if (at->op == SpvOpVariable)
            spirv_undecorate(module, at->result, WHOLE, SpvDecorationInputAttachmentIndex);
        if (at->op != SpvOpTypeImage)
            continue;
        if (shape[IMAGE_DIM] == SpvDimSubpassData)
            shape[IMAGE_SAMPLING] = SAMPLING_TEXTURE;
        shape[IMAGE_IS_ARRAYED] |= is_storage_cube(shape);
        if (shape[IMAGE_DIM] == SpvDim1D || shape[IMAGE_DIM] == SpvDimSubpassData ||
            is_storage_cube(shape))
            shape[IMAGE_DIM] = SpvDim2D;
    }
    spirv_remove_capability(module, SpvCapabilitySampled1D);
    spirv_remove_capability(module, SpvCapabilityImage1D);
    spirv_remove_capability(module, SpvCapabilityInputAttachment);
}

void merge_equal_image_types(spirv_module *module) {
    spirv_refresh(module);
    uint32_t *earlier = allocate(module->bound * sizeof *earlier);
    for (spirv_section section = GLOBALS; section <= FUNCTIONS; section++) {
        EACH_INSTRUCTION (at, module, section) {
            at->type = earlier[at->type] ? earlier[at->type] : at->type;
            for (uint32_t i = 0; i < at->count; i++)
                if (at->is_id[i] && earlier[at->operands[i]])
                    at->operands[i] = earlier[at->operands[i]];
            if (section != GLOBALS || (at->op != SpvOpTypeFunction && !image_type_in(module, at)))
                continue;
            uint32_t first =
                spirv_declare(module, at->op, 0, (spirv_words){at->operands, at->count});
            if (first != at->result) {
                earlier[at->result] = first;
                spirv_remove(module, at);
            }
        }
    }
}

/* The size of a position in its one layer; 0 for the types of image that are left alone. */
static uint32_t unlayered_dimensions(const uint32_t *shape) {
    if (!shape || shape[IMAGE_IS_ARRAYED] || shape[IMAGE_IS_MULTISAMPLED])
        return 0;
    return shape[IMAGE_DIM] == SpvDim2D ? 2 : shape[IMAGE_DIM] == SpvDimCube ? 3 : 0;
}

void make_images_layered(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        uint32_t count = unlayered_dimensions(shape_used_by(module, at));
        module->cursor = at;
        if (count && measures(at)) {
            uint32_t size = measure_wider(module, at);
            spirv_change(at, SpvOpVectorShuffle, WORDS(size, size, 0, 1));
        } else if (count && takes_position(at)) {
            widen_position(module, at, count, count, 0);
        } else if (at->op == SpvOpImageQueryLod && shape_used_by(module, at)[IMAGE_IS_ARRAYED]) {
            /* It takes no layer, but SPIRV-Cross reads one. */
            count = shape_used_by(module, at)[IMAGE_DIM] == SpvDimCube ? 3 : 2;
            widen_position(module, at, count, count, 0);
        }
    }
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if (at->op == SpvOpTypeImage && unlayered_dimensions(at->operands))
            at->operands[IMAGE_IS_ARRAYED] = true;
    }
}

void widen_array_gradients(spirv_module *module) {
    EACH_INSTRUCTION (at, module, FUNCTIONS) {
        uint32_t first = find_image_operand(at, SpvImageOperandsGradMask);
        module->cursor = at;
        for (uint32_t i = first;
             first && shape_used_by(module, at)[IMAGE_IS_ARRAYED] && i < first + 2; i++) {
            uint32_t count = component_count(module, spirv_type_of(module, at->operands[i]));
            at->operands[i] = widen(module, at->operands[i], count, 0, count, 0);
        }
    }
}
