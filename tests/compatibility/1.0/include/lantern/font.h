/* Bitmap fonts, and text drawn with them through a sprite batch. Text is UTF-8. A font never
 * changes, so any number of threads and batches of its device may share it. */
#ifndef LANTERN_FONT_H
#define LANTERN_FONT_H

#include <lantern/sprites.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ln_font ln_font;

typedef struct ln_font_page {
    rhi_texture texture;
    bool premultiplied;
} ln_font_page;

typedef struct ln_font_desc {
    float line_height;
    float baseline; /* below the top of the line */
    const ln_font_page *pages;
    uint32_t page_count;
    const ln_glyph *glyphs; /* in any order */
    uint32_t glyph_count;
    const ln_kerning *kernings;
    uint32_t kerning_count;
} ln_font_desc;

/* The pages' textures stay yours, and must outlive the font. */
ln_font *ln_font_create(const ln_font_desc *desc, ln_error *error);
/* An AngelCode BMFont file, text or XML, with its pages. The device must outlive the font. */
ln_font *ln_font_load(rhi_device *device, const char *path, ln_error *error);
void ln_font_destroy(ln_font *font);

/* With glyphs and kernings sorted by code point. Valid as long as the font. */
const ln_font_desc *ln_font_get(const ln_font *font);

/* The advance of the longest line, and the height of all lines, at scale 1. */
ln_vec2 ln_font_measure(const ln_font *font, const char *text);

typedef struct ln_text {
    const ln_font *font;
    const char *text; /* '\n' starts a line, and a tab stops at every fourth space */
    ln_vec2 position; /* of the pivot */
    /* In the text's box, as a sprite's. Lines are aligned by its x: 0 left, 0.5 centre, 1 right. */
    ln_vec2 pivot;
    float scale;    /* default 1 */
    float rotation; /* clockwise about the pivot */
    ln_color tint;  /* default opaque white */
    float depth;
} ln_text;

/* Between ln_sprites_begin and ln_sprites_end. Unscaled upright lines start on whole pixels. */
void ln_sprites_add_text(ln_sprite_batch *batch, const ln_text *text);

#ifdef __cplusplus
}
#endif

#endif
