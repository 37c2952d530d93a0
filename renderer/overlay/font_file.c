// A BMFont file's pages, as textures.
#include "base/search.h"
#include "formats/bmfont.h"
#include "formats/image.h"
#include "overlay/font.h"
#include "overlay/texture.h"

#include <string.h>

enum {
    MAX_FILE_SIZE = 32 << 20,
    MAX_PIXEL_BYTES = 1 << 30,
};

typedef struct font_builder {
    rhi_device *device;
    ln_bmfont file;
    ln_search search;
    ln_glyph *glyphs; // as the file's
    LN_ARRAY(ln_font_page) pages;
} font_builder;

// Premultiplied, so that filtering never drags in the colour of empty texels. A lone channel, or
// the brightness of a page without alpha, is the coverage of a white glyph.
static void convert_pixels(const ln_bitmap *page, uint32_t channel, uint8_t *converted) {
    for (size_t i = 0; i < page->desc.size; i += 4) {
        const uint8_t *texel = page->pixels + i;
        if (channel != LN_BMFONT_ALL_CHANNELS) {
            memset(converted + i, texel[channel], 4);
        } else if (!page->has_alpha) {
            memcpy(converted + i, texel, 3);
            converted[i + 3] = LN_MAX(texel[0], LN_MAX(texel[1], texel[2]));
        } else {
            for (size_t c = 0; c < 3; c++)
                converted[i + c] = (uint8_t)((texel[c] * texel[3] + 127) / 255);
            converted[i + 3] = texel[3];
        }
    }
}

static bool add_page(font_builder *builder, const ln_bitmap *bitmap, uint32_t channel,
                     const char *path, ln_error *error) {
    ln_image_desc image = bitmap->desc;
    bool converts = image.format == LN_IMAGE_RGBA8;
    if (!converts && channel != LN_BMFONT_ALL_CHANNELS)
        return ln_fail_unsupported(error, "%s: a packed font needs uncompressed pages", path);
    ln_font_page *page = ln_array_add(&builder->pages);
    uint8_t *converted = page && converts ? malloc(image.size) : NULL;
    if (!page || (converts && !converted))
        return ln_fail_memory(error);
    if (converts) {
        convert_pixels(bitmap, channel, converted);
        image.pixels = converted;
    }
    *page = (ln_font_page){ln_overlay_texture(builder->device, &image, path, error), converts};
    free(converted);
    return page->texture.id;
}

// Each channel of a packed page becomes a page of its own.
static bool place_glyphs(font_builder *builder, uint32_t page_id, const ln_bitmap *bitmap,
                         const char *path, ln_error *error) {
    uint32_t pages_so_far[LN_BMFONT_ALL_CHANNELS + 1] = {0};
    for (uint32_t i = 0; i < builder->file.glyphs.count; i++) {
        const ln_bmfont_glyph *read = &builder->file.glyphs.items[i];
        ln_rect source = read->glyph.source;
        if (read->glyph.page != page_id)
            continue;
        if (source.width > 0 && source.height > 0 &&
            (source.x + source.width > (float)bitmap->desc.width ||
             source.y + source.height > (float)bitmap->desc.height))
            return ln_fail_format(error, "line %u: the glyph lies outside %s, which is %ux%u",
                                  read->line, path, bitmap->desc.width, bitmap->desc.height);
        if (!pages_so_far[read->channel]) {
            if (!add_page(builder, bitmap, read->channel, path, error))
                return false;
            pages_so_far[read->channel] = builder->pages.count;
        }
        builder->glyphs[i] = read->glyph;
        builder->glyphs[i].page = pages_so_far[read->channel] - 1;
    }
    return true;
}

static bool find_page(ln_search *search, const char *path, uint32_t id, const char *name,
                      char found[LN_MAX_PATH], ln_error *error) {
    char folder[LN_MAX_PATH];
    return (ln_path_folder(path, folder) && ln_find_file(search, folder, name, found)) ||
           (search->out_of_memory
                ? ln_fail_memory(error)
                : ln_fail(error, LN_ERROR_FILE, "page %u, \"%s\", was not found", id, name));
}

// Every page could name the same large image.
static bool check_pages(font_builder *builder, const char *path, ln_error *error) {
    const ln_bmfont *file = &builder->file;
    uint64_t bytes = 0;
    for (uint32_t id = 0; id < LN_BMFONT_MAX_PAGES; id++) {
        char found[LN_MAX_PATH];
        if (!file->pages[id])
            continue;
        if (!find_page(&builder->search, path, id, file->pages[id], found, error))
            return false;
        char absolute[LN_MAX_PATH];
        if (!ln_absolute_path(found, absolute, error))
            return false;
        if (!ln_is_plainly_image(absolute))
            return ln_fail_format(error, "page %u: %s is not an image", id, absolute);
        bytes += ln_measure_bitmap_file(found).decoded;
        if (bytes > MAX_PIXEL_BYTES)
            return ln_fail_format(error, "page %u: the pages' pixels pass the limit of %d MiB", id,
                                  MAX_PIXEL_BYTES >> 20);
    }
    return true;
}

static bool load_pages(font_builder *builder, const char *path, ln_error *error) {
    builder->glyphs = calloc(builder->file.glyphs.count, sizeof *builder->glyphs);
    if (!builder->glyphs)
        return ln_fail_memory(error);
    for (uint32_t id = 0; id < LN_BMFONT_MAX_PAGES; id++) {
        const char *name = builder->file.pages[id];
        char found[LN_MAX_PATH];
        if (!name)
            continue;
        if (!find_page(&builder->search, path, id, name, found, error))
            return false;
        ln_bitmap bitmap;
        if (!ln_read_bitmap(found, &bitmap, error))
            return false;
        bool placed = place_glyphs(builder, id, &bitmap, found, error);
        free(bitmap.pixels);
        if (!placed)
            return false;
    }
    return true;
}

ln_font *ln_font_load(rhi_device *device, const char *path, ln_error *error) {
    ln_bytes bytes;
    if (!device || !path)
        ln_fail_argument(error, "loading a font needs a device and a path");
    if (!device || !path || !ln_read_file_up_to(path, MAX_FILE_SIZE, &bytes, error))
        return NULL;
    font_builder builder = {.device = device};
    ln_font *font = NULL;
    if (ln_bmfont_parse(&builder.file, bytes, error) && check_pages(&builder, path, error) &&
        load_pages(&builder, path, error))
        font = ln_font_create(&(ln_font_desc){.line_height = builder.file.line_height,
                                              .baseline = builder.file.baseline,
                                              .pages = builder.pages.items,
                                              .page_count = builder.pages.count,
                                              .glyphs = builder.glyphs,
                                              .glyph_count = builder.file.glyphs.count,
                                              .kernings = builder.file.kernings.items,
                                              .kerning_count = builder.file.kernings.count},
                              error);
    if (font)
        font->page_owner = device;
    else
        ln_fail_within(error, "%s", path);
    for (uint32_t i = 0; !font && i < builder.pages.count; i++)
        rhi_texture_destroy(device, builder.pages.items[i].texture);
    ln_array_free(&builder.pages);
    free(builder.glyphs);
    ln_search_free(&builder.search);
    ln_bmfont_free(&builder.file);
    free(bytes.data);
    return font;
}
