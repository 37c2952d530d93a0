#include "spirv/blocks.h"

enum {
    ROW = 16
};

matrix_layout member_matrix_layout(const spirv_module *module, const instruction *type,
                                   int member) {
    return (matrix_layout){
        spirv_decoration_or(module, type->result, member, SpvDecorationMatrixStride, 0),
        spirv_decoration(module, type->result, member, SpvDecorationRowMajor) != NULL};
}

bool is_block_variable(const instruction *at) {
    return spirv_is_variable(at, SpvStorageClassUniform) ||
           spirv_is_variable(at, SpvStorageClassStorageBuffer) ||
           spirv_is_variable(at, SpvStorageClassPushConstant);
}

const instruction *block_type(const spirv_module *module, uint32_t variable) {
    return spirv_without_arrays(module, spirv_pointee(module, variable));
}

bool is_storage_block(const spirv_module *module, uint32_t variable) {
    return spirv_is_variable(spirv_get(module, variable), SpvStorageClassStorageBuffer) ||
           spirv_decoration(module, block_type(module, variable)->result, WHOLE,
                            SpvDecorationBufferBlock);
}

static uint32_t count_decorated_members(const spirv_module *module, uint32_t variable,
                                        SpvDecoration decoration) {
    const instruction *block = block_type(module, variable);
    if (spirv_decoration(module, variable, WHOLE, decoration))
        return block->count;
    uint32_t count = 0;
    for (uint32_t i = 0; i < block->count; i++)
        count += spirv_decoration(module, block->result, (int)i, decoration) != NULL;
    return count;
}

bool block_has_any(const spirv_module *module, uint32_t variable, SpvDecoration decoration) {
    return count_decorated_members(module, variable, decoration) > 0;
}

bool block_has_all(const spirv_module *module, uint32_t variable, SpvDecoration decoration) {
    return count_decorated_members(module, variable, decoration) ==
           block_type(module, variable)->count;
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static uint32_t offset_of(const spirv_module *module, const instruction *type, uint32_t member) {
    return spirv_decoration_or(module, type->result, (int)member, SpvDecorationOffset, 0);
}

static uint32_t stride_of(const spirv_module *module, const instruction *array) {
    return spirv_decoration_or(module, array->result, WHOLE, SpvDecorationArrayStride, 0);
}

static uint32_t scalar_size(const spirv_module *module, const instruction *type) {
    const instruction *scalar = spirv_scalar_type(module, type);
    return scalar->op == SpvOpTypePointer ? 8 : scalar->operands[0] / 8;
}

/* A matrix is an array of columns or of rows. */
static void measure_matrix(const spirv_module *module, const instruction *type,
                           matrix_layout layout, uint32_t *vector_count, uint32_t *vector_length) {
    uint32_t columns = type->operands[1], rows = spirv_part_type(module, type, 0)->operands[1];
    *vector_count = layout.is_row_major ? rows : columns;
    *vector_length = layout.is_row_major ? columns : rows;
}

static uint64_t size_of(const spirv_module *module, const instruction *type, matrix_layout layout) {
    uint32_t count = spirv_part_count(module, type), length;
    switch (type->op) {
    case SpvOpTypeStruct: return block_size(module, type);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: return (uint64_t)count * stride_of(module, type);
    case SpvOpTypeMatrix:
        measure_matrix(module, type, layout, &count, &length);
        return (uint64_t)count * layout.stride;
    default: return (count ? count : 1) * scalar_size(module, type);
    }
}

uint64_t block_size(const spirv_module *module, const instruction *block) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < block->count; i++) {
        uint64_t end =
            offset_of(module, block, i) + size_of(module, spirv_part_type(module, block, i),
                                                  member_matrix_layout(module, block, (int)i));
        size = end > size ? end : size;
    }
    return size;
}

bool has_row_major_matrix(const spirv_module *module, const instruction *type) {
    for (uint32_t i = 0; type->op == SpvOpTypeStruct && i < type->count; i++) {
        const instruction *member = spirv_without_arrays(module, spirv_part_type(module, type, i));
        if (member->op == SpvOpTypeMatrix ? member_matrix_layout(module, type, (int)i).is_row_major
                                          : has_row_major_matrix(module, member))
            return true;
    }
    return false;
}

/* ---- Packing -------------------------------------------------------------------------------- */

typedef struct packer {
    const spirv_module *module;
    packing rules;
    bool agrees;
    uint32_t array_depth;
} packer;

typedef struct extent {
    uint64_t size, alignment;
    uint64_t used; /* without the padding at its end, which a constant buffer would fill */
} extent;

static extent pack_vector(uint32_t scalar, uint32_t length) {
    return (extent){scalar * length, scalar * (length == 3 ? 4 : length), scalar * length};
}

static uint64_t aggregate_alignment(const packer *with, uint64_t alignment) {
    return with->rules == PACKING_STD430 ? alignment : round_up(alignment, ROW);
}

static extent pack_array(packer *with, extent element, uint32_t count, uint32_t stride) {
    uint64_t alignment = aggregate_alignment(with, element.alignment);
    with->agrees &= stride == round_up(element.size, alignment);
    uint64_t size = (uint64_t)count * stride;
    return (extent){size, alignment, count ? size - stride + element.used : 0};
}

static extent pack(packer *with, const instruction *type, matrix_layout layout);

/* The outermost members can be given offsets, so gaps between them do no harm. */
static extent pack_struct(packer *with, const instruction *type, bool is_outermost) {
    extent whole = {.alignment = 1};
    uint64_t after_aggregate = 1; /* SPIRV-Cross wants its alignment of the next member too */
    for (uint32_t i = 0; i < type->count; i++) {
        const instruction *member_type = spirv_part_type(with->module, type, i);
        extent member = pack(with, member_type, member_matrix_layout(with->module, type, (int)i));
        uint64_t offset = offset_of(with->module, type, i);
        uint64_t natural = round_up(whole.size, member.alignment);
        with->agrees &=
            is_outermost ? offset >= natural && offset % member.alignment == 0 : offset == natural;
        with->agrees &= offset % after_aggregate == 0;
        bool is_aggregate =
            member_type->op != SpvOpTypeVector && spirv_part_count(with->module, member_type);
        after_aggregate = is_aggregate ? member.alignment : 1;
        if (with->rules == PACKING_CBUFFER && !is_outermost) {
            bool starts_row = is_aggregate || whole.used % ROW + member.size > ROW;
            with->agrees &= offset == (starts_row ? round_up(whole.used, ROW) : whole.used);
            /* SPIRV-Cross leaves such a vector's padding out of an array's stride. */
            with->agrees &= is_aggregate || offset == whole.used || !with->array_depth;
        }
        whole.size = offset + member.size;
        whole.used = offset + member.used;
        whole.alignment = member.alignment > whole.alignment ? member.alignment : whole.alignment;
    }
    whole.alignment = aggregate_alignment(with, whole.alignment);
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}

static extent pack(packer *with, const instruction *type, matrix_layout layout) {
    const spirv_module *module = with->module;
    uint32_t count = spirv_part_count(module, type), length;
    switch (type->op) {
    case SpvOpTypeStruct: return pack_struct(with, type, false);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: {
        with->array_depth++;
        extent element = pack(with, spirv_part_type(module, type, 0), layout);
        with->array_depth--;
        return pack_array(with, element, count, stride_of(module, type));
    }
    case SpvOpTypeMatrix:
        measure_matrix(module, type, layout, &count, &length);
        return pack_array(with, pack_vector(scalar_size(module, type), length), count,
                          layout.stride);
    default:
        with->agrees &= with->rules != PACKING_CBUFFER || scalar_size(module, type) == 4;
        return pack_vector(scalar_size(module, type), count ? count : 1);
    }
}

bool block_has_packing(const spirv_module *module, const instruction *block, packing rules) {
    packer with = {module, rules, true, 0};
    pack_struct(&with, block, true);
    return with.agrees;
}

bool block_has_tight_packing(const spirv_module *module, const instruction *block, packing rules) {
    packer with = {module, rules, true, 0};
    pack_struct(&with, block, false);
    return with.agrees;
}
