/* A glazed tile with an eight-pointed star, as RGBA texels. It repeats without a seam. */
#ifndef GALLERY_TILE_H
#define GALLERY_TILE_H

#include <stdint.h>

enum {
    TILE_SIDE = 256,
    TILE_BYTES = TILE_SIDE * TILE_SIDE * 4
};

void paint_tile(uint8_t texels[TILE_BYTES]);

#endif
