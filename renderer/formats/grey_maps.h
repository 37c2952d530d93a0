// OBJ and COLLADA name a grey picture where materials need alpha or normals.
#ifndef LANTERN_FORMATS_GREY_MAPS_H
#define LANTERN_FORMATS_GREY_MAPS_H

#include "formats/image.h"

// Makes an opacity map or a normal map of a grey picture, if `slot`
// calls for it.
void ln_adapt_grey_map(ln_bitmap *bitmap, ln_texture_slot slot);

#endif
