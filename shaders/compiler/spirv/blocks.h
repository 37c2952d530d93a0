/* Uniform, push-constant and storage blocks. */
#ifndef SHADERC_SPIRV_BLOCKS_H
#define SHADERC_SPIRV_BLOCKS_H

#include "spirv/module.h"

/* ---- block_layout.c ---- */

/* How a member's matrices lie, which SPIR-V gives with the member and not with its type. */
typedef struct matrix_layout {
    uint32_t stride;
    bool is_row_major;
} matrix_layout;

matrix_layout member_matrix_layout(const spirv_module *module, const instruction *type, int member);

bool is_block_variable(const instruction *at);
/* The struct of a block, or of an array of them. */
const instruction *block_type(const spirv_module *module, uint32_t variable);
bool is_storage_block(const spirv_module *module, uint32_t variable);
/* Whether the variable, or any or all of the block's members, have the decoration. */
bool block_has_any(const spirv_module *module, uint32_t variable, SpvDecoration decoration);
bool block_has_all(const spirv_module *module, uint32_t variable, SpvDecoration decoration);

/* Without a trailing unsized array. */
uint64_t block_size(const spirv_module *module, const instruction *block);

typedef enum packing {
    PACKING_STD140,
    PACKING_STD430,
    PACKING_CBUFFER, /* std140, where a Direct3D constant buffer would do the same */
} packing;

/* Whether a language with that packing would place each member where the block has it. */
bool block_has_packing(const spirv_module *module, const instruction *block, packing rules);
/* Likewise, if no member is given an offset. */
bool block_has_tight_packing(const spirv_module *module, const instruction *block, packing rules);
bool has_row_major_matrix(const spirv_module *module, const instruction *type);

/* ---- flatten_block.c ---- */

typedef enum block_unit {
    BLOCK_OF_WORDS, /* uint[] */
    BLOCK_OF_ROWS,  /* uvec4[], which every target takes for a uniform block */
} block_unit;

/* Replaces the block with a plain array, and works out each member's offset in the code. Any target
 * can then read any layout. Other variables at the same binding go into the same array. Returns an
 * instruction that could not be rewritten, or null. */
const instruction *flatten_block(spirv_module *module, uint32_t variable, block_unit unit);

/* Whether another variable has its set and binding. */
bool block_is_aliased(const spirv_module *module, uint32_t variable);

/* A block of one array; an unsized one if `length` is 0. */
uint32_t add_flat_block(spirv_module *module, SpvStorageClass storage, block_unit unit,
                        uint32_t length, const char *name);

#endif
