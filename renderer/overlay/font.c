// Glyph tables and the layout of text.
#include "overlay/font.h"

#include "base/array.h"
#include "base/error.h"

#include <math.h>
#include <string.h>

enum {
    REPLACEMENT_CHARACTER = 0xFFFD,
    BYTE_ORDER_MARK = 0xFEFF,
    SPACES_IN_TAB = 4,
    GLYPHS_AT_ONCE = 64
};

static int compare_numbers(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int compare_glyphs(const void *a, const void *b) {
    return compare_numbers(((const ln_glyph *)a)->code_point, ((const ln_glyph *)b)->code_point);
}

static int compare_kernings(const void *a, const void *b) {
    const ln_kerning *left = a, *right = b;
    return left->first != right->first ? compare_numbers(left->first, right->first)
                                       : compare_numbers(left->second, right->second);
}

static const ln_glyph *find_glyph(const ln_font *font, uint32_t code_point) {
    return bsearch(&(ln_glyph){.code_point = code_point}, font->desc.glyphs, font->desc.glyph_count,
                   sizeof(ln_glyph), compare_glyphs);
}

static bool check_desc(const ln_font_desc *desc, ln_error *error) {
    if (!desc || !desc->glyphs || !desc->glyph_count || !desc->pages || !desc->page_count ||
        (desc->kerning_count && !desc->kernings) || !(desc->line_height > 0))
        return ln_fail_argument(error, "a font needs glyphs, pages and a line height");
    for (uint32_t i = 0; i < desc->glyph_count; i++)
        if (desc->glyphs[i].page >= desc->page_count)
            return ln_fail_argument(error, "glyph %u is on page %u, but the font has %u",
                                    desc->glyphs[i].code_point, desc->glyphs[i].page,
                                    desc->page_count);
    return true;
}

static void *sorted_copy(ln_font *font, const void *items, size_t count, size_t size,
                         int (*compare)(const void *, const void *)) {
    void *copy = ln_arena_alloc(&font->memory, count + 1, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    if (copy && compare)
        qsort(copy, count, size, compare);
    return copy;
}

ln_font *ln_font_create(const ln_font_desc *desc, ln_error *error) {
    if (!check_desc(desc, error))
        return NULL;
    ln_font *font = calloc(1, sizeof *font);
    if (font) {
        font->desc = *desc;
        font->desc.pages =
            sorted_copy(font, desc->pages, desc->page_count, sizeof(ln_font_page), NULL);
        font->desc.glyphs =
            sorted_copy(font, desc->glyphs, desc->glyph_count, sizeof(ln_glyph), compare_glyphs);
        font->desc.kernings = sorted_copy(font, desc->kernings, desc->kerning_count,
                                          sizeof(ln_kerning), compare_kernings);
    }
    if (!font || !font->desc.pages || !font->desc.glyphs || !font->desc.kernings) {
        ln_font_destroy(font);
        ln_fail_memory(error);
        return NULL;
    }
    for (uint32_t i = 0; i < LN_COUNT_OF(font->ascii); i++)
        font->ascii[i] = find_glyph(font, i);
    const uint32_t stand_ins[] = {LN_MISSING_GLYPH, REPLACEMENT_CHARACTER, '?'};
    for (size_t i = 0; i < LN_COUNT_OF(stand_ins) && !font->missing; i++)
        font->missing = find_glyph(font, stand_ins[i]);
    return font;
}

void ln_font_destroy(ln_font *font) {
    if (!font)
        return;
    for (uint32_t i = 0; font->page_owner && i < font->desc.page_count; i++)
        rhi_texture_destroy(font->page_owner, font->desc.pages[i].texture);
    ln_arena_free(&font->memory);
    free(font);
}

const ln_font_desc *ln_font_get(const ln_font *font) {
    return &font->desc;
}

// A malformed sequence gives U+FFFD, and never swallows the character after it.
static uint32_t read_code_point(const char **text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = (uint8_t)(*text)[0];
    ++*text;
    if (lead < 0x80)
        return lead;
    if (lead < 0xC0 || lead > 0xF7)
        return REPLACEMENT_CHARACTER;
    int tail = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    uint32_t value = lead & (0x3FU >> tail);
    for (int i = 0; i < tail; i++, ++*text) {
        if (((uint8_t)(*text)[0] & 0xC0) != 0x80)
            return REPLACEMENT_CHARACTER;
        value = value << 6 | ((uint8_t)(*text)[0] & 0x3F);
    }
    return value < least[tail] || value > 0x10FFFF ? REPLACEMENT_CHARACTER : value;
}

typedef struct line_cursor {
    const char *text;
    const ln_glyph *glyph; // the last one read
    float x, next_x;       // the pen at that glyph, and after it
} line_cursor;

// False at the end of the line, where `text` is then left.
static bool next_glyph(const ln_font *font, line_cursor *line) {
    while (*line->text && *line->text != '\n') {
        uint32_t code_point = read_code_point(&line->text);
        if (code_point == '\t' && font->ascii[' '] && font->ascii[' ']->advance > 0) {
            float stop = SPACES_IN_TAB * font->ascii[' ']->advance;
            line->next_x = (floorf(line->next_x / stop) + 1) * stop;
            line->glyph = NULL;
        }
        if (code_point < ' ' || code_point == BYTE_ORDER_MARK)
            continue;
        const ln_glyph *glyph = code_point < LN_COUNT_OF(font->ascii)
                                    ? font->ascii[code_point]
                                    : find_glyph(font, code_point);
        glyph = glyph ? glyph : font->missing;
        if (!glyph)
            continue;
        const ln_kerning *pair =
            line->glyph ? bsearch(&(ln_kerning){line->glyph->code_point, glyph->code_point, 0},
                                  font->desc.kernings, font->desc.kerning_count, sizeof *pair,
                                  compare_kernings)
                        : NULL;
        line->glyph = glyph;
        line->x = line->next_x + (pair ? pair->amount : 0);
        line->next_x = line->x + glyph->advance;
        return true;
    }
    return false;
}

static line_cursor end_of_line(const ln_font *font, const char *text) {
    line_cursor line = {.text = text};
    while (next_glyph(font, &line))
        continue;
    return line;
}

ln_vec2 ln_font_measure(const ln_font *font, const char *text) {
    ln_vec2 size = {0, 0};
    while (text) {
        line_cursor line = end_of_line(font, text);
        size = (ln_vec2){fmaxf(size.x, line.next_x), size.y + font->desc.line_height};
        text = *line.text ? line.text + 1 : NULL;
    }
    return size;
}

// `top` is the line's, from the pivot. Returns where the line ends.
static const char *add_line(ln_sprite_batch *batch, const ln_text *text, const char *start,
                            float top) {
    const ln_font *font = text->font;
    float scale = text->scale == 0 && !signbit(text->scale) ? 1 : text->scale;
    ln_vec2 across = {scale * cosf(text->rotation), scale * sinf(text->rotation)};
    float left = text->pivot.x != 0 ? -text->pivot.x * end_of_line(font, start).next_x : 0;
    ln_vec2 origin = {text->position.x + left * across.x - top * across.y,
                      text->position.y + left * across.y + top * across.x};
    if (scale == 1 && text->rotation == 0)
        origin = (ln_vec2){floorf(origin.x + 0.5F), floorf(origin.y + 0.5F)};
    ln_sprite sprites[GLYPHS_AT_ONCE];
    uint32_t count = 0;
    line_cursor line = {.text = start};
    while (next_glyph(font, &line)) {
        const ln_glyph *glyph = line.glyph;
        if (!(glyph->source.width > 0 && glyph->source.height > 0))
            continue;
        float x = line.x + glyph->offset.x, y = glyph->offset.y;
        sprites[count++] = (ln_sprite){.texture = font->desc.pages[glyph->page].texture,
                                       .premultiplied = font->desc.pages[glyph->page].premultiplied,
                                       .source = glyph->source,
                                       .dest = {.x = origin.x + x * across.x - y * across.y,
                                                .y = origin.y + x * across.y + y * across.x},
                                       .scale = {scale, scale},
                                       .rotation = text->rotation,
                                       .tint = text->tint,
                                       .depth = text->depth};
        if (count == GLYPHS_AT_ONCE) {
            ln_sprites_add(batch, sprites, count);
            count = 0;
        }
    }
    if (count)
        ln_sprites_add(batch, sprites, count);
    return line.text;
}

void ln_sprites_add_text(ln_sprite_batch *batch, const ln_text *text) {
    if (!text->font)
        return;
    float top = text->pivot.y != 0 ? -text->pivot.y * ln_font_measure(text->font, text->text).y : 0;
    for (const char *rest = text->text; rest;) {
        rest = add_line(batch, text, rest, top);
        rest = *rest ? rest + 1 : NULL;
        top += text->font->desc.line_height;
    }
}
