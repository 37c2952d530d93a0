/* In Direct3D only an array view can start at a layer, and a view has to be of the type that the
 * shader declares. So that one layer, or one cube of many, can be bound wherever a whole texture
 * can, this turns every 2D and cube image into an array, of which the shader uses element 0. */
#include "spirv_module.h"

#include <string.h>

enum {
    MOST_WORDS = 16, /* of an image instruction */
};

/* Ids declared after each scalar type. SPIRV-Cross does not mind that the types are repeats. */
typedef struct scalar_ids {
    uint32_t type;
    uint32_t vectors[5]; /* by size, from 2 */
    uint32_t zero;
} scalar_ids;

typedef struct rewriter {
    spirv_module module;
    scalar_ids *scalars; /* by the id of the type */
    uint32_t next_id;
    buffer words;
} rewriter;

static void emit_words(rewriter *to, SpvOp op, const uint32_t *words, size_t size) {
    uint32_t first = (uint32_t)(size / sizeof *words + 1) << SpvWordCountShift | op;
    append(&to->words, &first, sizeof first);
    append(&to->words, words, size);
}

#define EMIT(to, op, ...) \
    emit_words(to, op, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static const instruction *type_of(const rewriter *in, uint32_t value) {
    return in->module.definitions[in->module.definitions[value]->type];
}

static const scalar_ids *scalars_of(const rewriter *in, uint32_t vector) {
    return &in->scalars[type_of(in, vector)->operands[0]];
}

/* The size of a position in one layer; 0 for the types of image that are left alone. */
static uint32_t dimensions(const instruction *image) {
    uint32_t dim = image->operands[1], multisampled = image->operands[4];
    return multisampled ? 0 : dim == SpvDim2D ? 2 : dim == SpvDimCube ? 3 : 0;
}

static bool becomes_array(const instruction *image) {
    uint32_t arrayed = image->operands[3];
    return dimensions(image) && !arrayed;
}

static const instruction *image_type_of(const rewriter *in, const instruction *use) {
    const instruction *type = type_of(in, use->operands[0]);
    if (type->op == SpvOpTypePointer)
        type = in->module.definitions[type->operands[1]];
    if (type->op == SpvOpTypeSampledImage)
        type = in->module.definitions[type->operands[0]];
    return type;
}

static void declare_companions(rewriter *to, uint32_t type) {
    scalar_ids *ids = &to->scalars[type];
    ids->type = type;
    for (uint32_t size = 2; size <= 4; size++) {
        ids->vectors[size] = to->next_id++;
        EMIT(to, SpvOpTypeVector, ids->vectors[size], type, size);
    }
    ids->zero = to->next_id++;
    EMIT(to, SpvOpConstant, type, ids->zero, 0);
}

static uint32_t extract(rewriter *to, const scalar_ids *scalar, uint32_t vector, uint32_t index) {
    uint32_t result = to->next_id++;
    EMIT(to, SpvOpCompositeExtract, scalar->type, result, vector, index);
    return result;
}

static uint32_t divide(rewriter *to, const scalar_ids *scalar, uint32_t value, uint32_t divisor) {
    uint32_t result = to->next_id++;
    EMIT(to, SpvOpFDiv, scalar->type, result, value, divisor);
    return result;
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

/* The first `count` components, each over `divisor` if there is one, and then a zero. */
static uint32_t append_zero(rewriter *to, uint32_t vector, uint32_t count, uint32_t divisor) {
    const scalar_ids *scalar = scalars_of(to, vector);
    uint32_t words[6] = {scalar->vectors[count + 1], to->next_id++};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t component = extract(to, scalar, vector, i);
        words[2 + i] = divisor ? divide(to, scalar, component, divisor) : component;
    }
    words[2 + count] = scalar->zero;
    emit_words(to, SpvOpCompositeConstruct, words, (count + 3) * sizeof *words);
    return words[1];
}

static void extend_access(rewriter *to, const instruction *access, const instruction *image) {
    uint32_t words[MOST_WORDS] = {access->type, access->result};
    uint32_t *operands = words + (access->result ? 2 : 0);
    memcpy(operands, access->operands, access->operand_count * sizeof *words);

    SpvOp op = without_projection(access->op);
    bool compares = op == SpvOpImageSampleDrefImplicitLod || op == SpvOpImageSampleDrefExplicitLod;
    uint32_t count = dimensions(image);
    if (becomes_array(image)) {
        const scalar_ids *scalar = scalars_of(to, operands[1]);
        uint32_t divisor = op != access->op ? extract(to, scalar, operands[1], count) : 0;
        operands[1] = append_zero(to, operands[1], count, divisor);
        if (divisor && compares)
            operands[2] = divide(to, scalar, operands[2], divisor);
    }
    /* vkd3d wants an array's gradients as wide as its coordinates. Microsoft's compiler cuts them
     * to size. */
    if (op == SpvOpImageSampleExplicitLod && operands[2] & SpvImageOperandsGradMask) {
        operands[3] = append_zero(to, operands[3], count, 0);
        operands[4] = append_zero(to, operands[4], count, 0);
    }
    emit_words(to, op, words, (size_t)(operands + access->operand_count - words) * sizeof *words);
}

/* An array's size ends in its number of layers, which is dropped. */
static void extend_size_query(rewriter *to, const instruction *query) {
    uint32_t type = to->scalars[to->module.definitions[query->type]->operands[0]].vectors[3];
    uint32_t size = to->next_id++;
    if (query->op == SpvOpImageQuerySizeLod)
        EMIT(to, query->op, type, size, query->operands[0], query->operands[1]);
    else
        EMIT(to, query->op, type, size, query->operands[0]);
    EMIT(to, SpvOpVectorShuffle, query->type, query->result, size, size, 0, 1);
}

/* False if the instruction stays as it is. */
static bool rewrite(rewriter *to, const instruction *at) {
    const uint32_t *operands = at->operands;
    if (at->op == SpvOpTypeImage && becomes_array(at)) {
        EMIT(to, at->op, at->result, operands[0], operands[1], operands[2], true, operands[4],
             operands[5], operands[6]);
        return true;
    }
    bool measures = at->op == SpvOpImageQuerySizeLod || at->op == SpvOpImageQuerySize;
    bool accesses = (at->op >= SpvOpImageSampleImplicitLod && at->op <= SpvOpImageWrite) ||
                    at->op == SpvOpImageTexelPointer;
    if (measures && becomes_array(image_type_of(to, at)))
        extend_size_query(to, at);
    else if (accesses && dimensions(image_type_of(to, at)))
        extend_access(to, at, image_type_of(to, at));
    else
        return false;
    return true;
}

rhi_bytes spirv_layer_images(rhi_bytes code) {
    const uint32_t *words = code.data, *end = words + code.size / sizeof *words;
    uint32_t bound = words[SPIRV_HEADER_ID_BOUND];
    rewriter to = {.module = spirv_index(code),
                   .scalars = allocate(bound * sizeof(scalar_ids)),
                   .next_id = bound};
    append(&to.words, words, SPIRV_HEADER_WORDS * sizeof *words);

    const instruction *next = to.module.instructions;
    for (words += SPIRV_HEADER_WORDS; words < end; words += *words >> SpvWordCountShift) {
        /* The index leaves out lines. */
        const instruction *at = (*words & SpvOpCodeMask) == SpvOpLine ? NULL : next++;
        if (!at || !rewrite(&to, at))
            append(&to.words, words, (*words >> SpvWordCountShift) * sizeof *words);
        if (at && (at->op == SpvOpTypeFloat || at->op == SpvOpTypeInt) && at->operands[0] == 32)
            declare_companions(&to, at->result);
    }
    memcpy(to.words.data + SPIRV_HEADER_ID_BOUND * sizeof *words, &to.next_id, sizeof to.next_id);
    return (rhi_bytes){to.words.data, to.words.size};
}
