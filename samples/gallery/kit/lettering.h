/* The samples' font: pen strokes, drawn into an atlas at any size. */
#ifndef GALLERY_LETTERING_H
#define GALLERY_LETTERING_H

#include <lantern/font.h>

#include "program.h"

typedef struct lettering {
    rhi_texture atlas;
    ln_font *font;
} lettering;

/* The line height is kept between 8 and 128 pixels. Destroy it whatever the result. */
status lettering_create(lettering *made, rhi_device *device, float line_height, ln_error *error);
void lettering_destroy(lettering *made, rhi_device *device);

#endif
