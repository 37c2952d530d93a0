// Block-compressed images, decoded on the CPU.
#ifndef LANTERN_SCENE_BLOCKS_H
#define LANTERN_SCENE_BLOCKS_H

#include <lantern/assets.h>

// Turns a desc of blocks into one of RGBA8 pixels, which come from malloc. The blocks stay the
// caller's. BC5 gets the Z of a normal in blue.
bool ln_decompress_image(ln_image_desc *desc, ln_error *error);

// Of one texel in the first level.
uint8_t ln_block_alpha(const ln_image_desc *desc, uint32_t x, uint32_t y);
// `texel` counts along the block's rows.
uint8_t ln_bc7_alpha(const uint8_t *block, uint32_t texel);

#endif
