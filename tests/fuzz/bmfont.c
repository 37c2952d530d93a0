#include "formats/bmfont.h"

#include <lantern/font.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The file is also the text that is laid out with it.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const ln_font_page pages[LN_BMFONT_MAX_PAGES];
    ln_arena memory = {0};
    ln_bmfont file;
    ln_error error;
    if (ln_bmfont_parse(&file, (ln_bytes){ln_arena_copy(&memory, data, size), size}, &error)) {
        ln_glyph *glyphs = ln_arena_new(&memory, ln_glyph, file.glyphs.count);
        for (uint32_t i = 0; i < file.glyphs.count; i++)
            glyphs[i] = file.glyphs.items[i].glyph;
        ln_font_desc desc = {file.line_height,
                             file.baseline,
                             pages,
                             LN_BMFONT_MAX_PAGES,
                             glyphs,
                             file.glyphs.count,
                             file.kernings.items,
                             file.kernings.count};
        ln_font *font = ln_font_create(&desc, &error);
        if (!font)
            abort();
        ln_font_measure(font, ln_arena_copy(&memory, data, size));
        ln_font_destroy(font);
    }
    ln_bmfont_free(&file);
    ln_arena_free(&memory);
    return 0;
}
