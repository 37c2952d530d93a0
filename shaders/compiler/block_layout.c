/* Every target must find a block's members at the offsets that GLSL gave them. Storage blocks are
 * addressed by the byte everywhere. Uniform and push-constant blocks become constant buffers, which
 * start each array element, matrix column and struct on a row of 16 bytes, and which can place only
 * their outermost members freely. */
#include "program.h"

enum {
    ROW = 16
};

typedef struct block_checker {
    const cross_stage *cross;
    const spvc_reflected_resource *block;
} block_checker;

static unsigned round_to_row(unsigned offset) {
    return (offset + ROW - 1) / ROW * ROW;
}

static void check_members(const block_checker *check, spvc_type_id id, bool is_nested) {
    spvc_compiler compiler = check->cross->compiler;
    spvc_type type = spvc_compiler_get_type_handle(compiler, id);
    unsigned end = 0, row_end = 0;
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++) {
        spvc_type member =
            spvc_compiler_get_type_handle(compiler, spvc_type_get_member_type(type, i));
        const char *name = spvc_compiler_get_member_name(compiler, id, i);
        unsigned offset = 0, array_stride = 0, matrix_stride = 0;
        size_t size = 0;
        spvc_compiler_type_struct_member_offset(compiler, type, i, &offset);
        spvc_compiler_get_declared_struct_member_size(compiler, type, i, &size);
        if (spvc_type_get_num_array_dimensions(member))
            spvc_compiler_type_struct_member_array_stride(compiler, type, i, &array_stride);
        if (spvc_type_get_columns(member) > 1)
            spvc_compiler_type_struct_member_matrix_stride(compiler, type, i, &matrix_stride);
        bool is_struct = spvc_type_get_basetype(member) == SPVC_BASETYPE_STRUCT;
        bool takes_rows = is_struct || array_stride || matrix_stride;

        if (array_stride % ROW || matrix_stride % ROW || (takes_rows && offset % ROW) ||
            offset < row_end)
            refuse_resource(check->cross, check->block,
                            format_text("would have `%s` at other offsets on other targets; use "
                                        "vec4 or uvec4 for arrays and columns, or declare the "
                                        "block std140",
                                        name));
        unsigned packed = takes_rows || end % ROW + size > ROW ? round_to_row(end) : end;
        if (is_nested && offset != packed)
            refuse_resource(check->cross, check->block,
                            format_text("would have `%s` at another offset on Direct3D, which "
                                        "packs structs tightly; fill the gap before it with "
                                        "scalars, or reorder the members",
                                        name));
        if (is_struct)
            check_members(check, spvc_type_get_base_type_id(member), true);
        end = offset + (unsigned)size;
        row_end = takes_rows ? round_to_row(end) : 0;
    }
}

void check_block_layout(const cross_stage *cross, const spvc_reflected_resource *block) {
    check_members(&(block_checker){cross, block}, block->base_type_id, false);
}
