/* Textures, samplers and the instructions that use them. */
#ifndef SHADERC_SPIRV_IMAGES_H
#define SHADERC_SPIRV_IMAGES_H

#include "spirv/module.h"

/* The operands of OpTypeImage. */
enum {
    IMAGE_SCALAR,
    IMAGE_DIM,
    IMAGE_IS_DEPTH,
    IMAGE_IS_ARRAYED,
    IMAGE_IS_MULTISAMPLED,
    IMAGE_SAMPLING,
    IMAGE_FORMAT,
};

enum {
    SAMPLING_TEXTURE = 1,
    SAMPLING_STORAGE = 2,
};

/* The OpTypeImage in a type, beneath pointers, arrays and samplers; or null. */
instruction *image_type_in(const spirv_module *module, instruction *type);

/* Whether its first operand is an image that it reads, writes or measures. */
bool is_image_operation(const instruction *at);
bool compares_depth(const instruction *at);

/* The place among its operands of the first id that belongs to an image operand, or 0. */
uint32_t find_image_operand(const instruction *at, SpvImageOperandsMask wanted);

/* The variables that an image operation's first operand was loaded from. Each is 0 if there is
 * none, or if it came through a parameter. */
typedef struct image_source {
    uint32_t texture, sampler;
} image_source;

image_source find_image_source(const spirv_module *module, const instruction *operation);

/* Gives images the shapes that the RHI has: 1D ones become 2D, storage cubes become arrays, and
 * subpass inputs become textures that are fetched at the pixel. */
void use_rhi_image_shapes(spirv_module *module);

/* Leaves one of each image type, and of each type that is made of one. */
void merge_equal_image_types(spirv_module *module);

/* In Direct3D only an array view can start at a layer, and a view has to be of the type that the
 * shader declares. So that one layer, or one cube of many, can be bound wherever a whole texture
 * can, this turns every 2D and cube image into an array, of which the shader uses element 0. */
void make_images_layered(spirv_module *module);

/* vkd3d's compiler wants an array's gradients as wide as its coordinates. */
void widen_array_gradients(spirv_module *module);

#endif
