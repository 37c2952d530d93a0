// Images as the game names them: one file, six faces of a cube, or numbered frames.
#include "formats/hpl2/level.h"

#include "base/text.h"
#include "formats/asset_cache.h"
#include "scene/assets.h"

#include <stdio.h>
#include <string.h>

static bool with_suffix(const char *reference, const char *suffix, char result[LN_MAX_PATH]) {
    const char *dot = strrchr(ln_path_name(reference), '.');
    int stem = (int)(dot ? (size_t)(dot - reference) : strlen(reference));
    return snprintf(result, LN_MAX_PATH, "%.*s%s%s", stem, reference, suffix, reference + stem) <
           LN_MAX_PATH;
}

bool ln_hpl_numbered(const char *reference, uint32_t number, char result[LN_MAX_PATH]) {
    char suffix[16];
    snprintf(suffix, sizeof suffix, "%02u", number);
    return with_suffix(reference, suffix, result);
}

// Maps in one scene share their images.
static ln_image adopt(ln_hpl_level *level, const ln_image_desc *desc) {
    uint64_t source = ln_source_of_path(desc->name);
    ln_image image = {ln_cache_find(level->scene, ln_kind_image, source)};
    if (image.id) {
        free((void *)desc->pixels);
        return image;
    }
    image.id = ln_image_adopt(level->scene, NULL, desc, &level->refusal);
    if (image.id)
        ln_hpl_check_memory(level,
                            ln_cache_add(level->scene, ln_kind_image, source, image.id, NULL));
    return image;
}

static void note_use(const ln_hpl_asset *file, ln_image image) {
    ln_hpl_level *level = file->level;
    ln_hpl_check_memory(level, ln_sources_note_image(level->scene, file->outside, image, NULL));
}

static ln_image single_image(ln_hpl_asset *asker, const char *reference, bool cube) {
    ln_hpl_level *level = asker->level;
    ln_hpl_asset *file = ln_hpl_need(asker, LN_HPL_IMAGE, reference);
    if (!file)
        return (ln_image){0};
    if (file->bitmap.desc.cube != cube) {
        ln_hpl_warn(asker, NULL, "%s is %s cube map and is left out", file->path,
                    cube ? "not a" : "a");
        return (ln_image){0};
    }
    if (file->bitmap.pixels) {
        file->bitmap.pixels = NULL; // the scene takes them
        file->bitmap.desc.name = file->path;
        file->image = adopt(level, &file->bitmap.desc);
        ln_hpl_made(file, file->image.id);
        note_use(file, file->image);
    }
    return file->image;
}

static const ln_image_desc *cube_face(const ln_hpl_asset *file) {
    if (!file)
        return NULL;
    return file->bitmap.pixels ? &file->bitmap.desc : ln_image_get(file->level->scene, file->image);
}

static ln_image cube_of_faces(ln_hpl_asset *asker, const char *reference) {
    static const char *const suffixes[6] = {"_pos_x", "_neg_x", "_pos_y",
                                            "_neg_y", "_pos_z", "_neg_z"};
    ln_hpl_level *level = asker->level;
    ln_image_desc cube = {0};
    const ln_hpl_asset *files[6];
    uint8_t *pixels = NULL;
    size_t count = 0;
    for (char name[LN_MAX_PATH]; count < 6 && with_suffix(reference, suffixes[count], name);
         count++) {
        files[count] = ln_hpl_need(asker, LN_HPL_IMAGE, name);
        const ln_image_desc *face = cube_face(files[count]);
        if (!face)
            break;
        if (count == 0) {
            cube = *face;
            pixels = malloc(6 * face->size);
        }
        if (!ln_hpl_check_memory(level, pixels != NULL))
            break;
        if (face->size != cube.size || face->format != cube.format || face->width != cube.height) {
            ln_hpl_warn(asker, NULL, "%s isn't square, or differs from the cube's other faces",
                        name);
            break;
        }
        memcpy(pixels + count * face->size, face->pixels, face->size);
    }
    ln_image image = {0};
    if (count == 6) {
        cube.name = reference;
        cube.cube = true;
        cube.pixels = pixels;
        cube.size *= 6;
        image = ln_image_create(level->scene, &cube, &level->refusal);
        ln_hpl_made(asker, image.id);
        for (size_t i = 0; i < count; i++)
            note_use(files[i], image);
    }
    free(pixels);
    return image;
}

static ln_image flipbook(ln_hpl_asset *asker, const ln_hpl_image_request *request) {
    ln_hpl_level *level = asker->level;
    LN_ARRAY(ln_image) frames = {0};
    char name[LN_MAX_PATH];
    while (ln_hpl_numbered(request->reference, frames.count + 1, name) &&
           ln_hpl_locate(asker, LN_HPL_IMAGE, name) && ln_hpl_spend(asker, LN_HPL_FRAME_BYTES)) {
        ln_image frame = single_image(asker, name, request->cube);
        if (!frame.id || !ln_hpl_check_memory(level, ln_array_push(&frames, frame)))
            break;
    }
    ln_flipbook_desc desc = {.name = request->reference,
                             .frames = frames.items,
                             .frame_count = frames.count,
                             .frame_seconds =
                                 request->frame_seconds > 0 ? request->frame_seconds : 1,
                             .oscillate = ln_equal_ignoring_case(request->animation, "Oscillate")};
    ln_image image = {0};
    if (frames.count > 0) {
        image = ln_image_create_flipbook(level->scene, &desc, &level->refusal);
        ln_hpl_made(asker, image.id);
    }
    ln_array_free(&frames);
    return image;
}

ln_image ln_hpl_image(ln_hpl_asset *asker, const ln_hpl_image_request *request) {
    const char *reference = request->reference;
    const char *mode = request->animation ? request->animation : "";
    bool animated =
        ln_equal_ignoring_case(mode, "Loop") || ln_equal_ignoring_case(mode, "Oscillate");
    char name[LN_MAX_PATH];
    bool may_be_several =
        *reference && (animated ? ln_hpl_numbered(reference, 1, name)
                                : request->cube && with_suffix(reference, "_pos_x", name));
    const char *first = may_be_several ? ln_hpl_locate(asker, LN_HPL_IMAGE, name) : NULL;
    if (!first)
        return single_image(asker, reference, request->cube);

    char key[LN_MAX_PATH + 64];
    snprintf(key, sizeof key, "%.16s %a %s", mode, animated ? request->frame_seconds : 0, first);
    ln_image image;
    if (!ln_string_map_get(&asker->level->composites, key, &image.id)) {
        image = animated ? flipbook(asker, request) : cube_of_faces(asker, reference);
        ln_hpl_check_memory(asker->level,
                            ln_string_map_put(&asker->level->composites, key, image.id));
    }
    return image;
}

ln_image ln_hpl_glow(ln_hpl_level *level, bool fades_to_black) {
    enum {
        SIDE = 32
    };
    ln_image *image = &level->glows[fades_to_black];
    if (image->id)
        return *image;
    uint8_t pixels[SIDE][SIDE][4];
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            float x = (float)column * 2 / (SIDE - 1) - 1, y = (float)row * 2 / (SIDE - 1) - 1;
            float inside = fmaxf(1 - sqrtf(x * x + y * y), 0);
            uint8_t strength = (uint8_t)lroundf(255 * inside * inside);
            memset(pixels[row][column], fades_to_black ? strength : 255, 3);
            pixels[row][column][3] = fades_to_black ? 255 : strength;
        }
    }
    *image = ln_image_create(level->scene,
                             &(ln_image_desc){.name = "stand-in glow",
                                              .width = SIDE,
                                              .height = SIDE,
                                              .pixels = pixels,
                                              .size = sizeof pixels},
                             &level->refusal);
    ln_hpl_made(level->map, image->id);
    return *image;
}
