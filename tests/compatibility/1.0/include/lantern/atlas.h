/* Parts of an image: rectangles, and the glyphs of a font. <lantern/sprites.h> includes this. */
#ifndef LANTERN_ATLAS_H
#define LANTERN_ATLAS_H

#include <lantern/base.h>

typedef struct ln_rect {
    float x, y, width, height;
} ln_rect;

/* The code point of the glyph that stands for those a font lacks. Failing that, U+FFFD or '?'. */
#define LN_MISSING_GLYPH UINT32_MAX

typedef struct ln_glyph {
    uint32_t code_point;
    uint32_t page;
    ln_rect source; /* in the page's texels; no size for a space */
    ln_vec2 offset; /* of its top left corner from the pen, which is at the top of the line */
    float advance;
} ln_glyph;

typedef struct ln_kerning {
    uint32_t first, second; /* code points */
    float amount;           /* added to the advance between them */
} ln_kerning;

#endif
