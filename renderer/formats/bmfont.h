// AngelCode BMFont files, in their text and XML forms.
#ifndef LANTERN_FORMATS_BMFONT_H
#define LANTERN_FORMATS_BMFONT_H

#include "base/arena.h"
#include "base/array.h"
#include "base/file.h"

#include <lantern/atlas.h>

enum {
    LN_BMFONT_MAX_PAGES = 256,
    LN_BMFONT_ALL_CHANNELS = 4
};

typedef struct ln_bmfont_glyph {
    ln_glyph glyph;   // its page is an id that `pages` names
    uint32_t channel; // 0 to 3 for R, G, B or A alone, in a packed font
    uint32_t line;
} ln_bmfont_glyph;

typedef struct ln_bmfont {
    float line_height, baseline;
    bool packed;
    const char *pages[LN_BMFONT_MAX_PAGES]; // file names by id, or NULL
    LN_ARRAY(ln_bmfont_glyph) glyphs;
    LN_ARRAY(ln_kerning) kernings;
    ln_arena names;
} ln_bmfont;

// Overwrites the file's bytes. Free the font whatever the result. Messages don't name the file.
bool ln_bmfont_parse(ln_bmfont *font, ln_bytes file, ln_error *error);
void ln_bmfont_free(ln_bmfont *font);

#endif
