// The images and shader packages that a script names.
#include "formats/loader.h"
#include "formats/script/script.h"
#include "scene/material.h"
#include "scene/scene_data.h"

#include <string.h>

enum {
    MAX_PACKAGE_BYTES = 1 << 30
};

bool ln_script_note_file(ln_script *script, const char *path, uint32_t *index) {
    ln_script_storage *storage = script->storage;
    *index = storage->files.count;
    if (ln_string_map_get(&script->index_of_file, path, index))
        return true;
    const char *kept = ln_arena_string(&storage->strings, path);
    return (kept && ln_array_push(&storage->files, kept) &&
            ln_array_resize(&script->packages, storage->files.count) &&
            ln_string_map_put(&script->index_of_file, path, *index)) ||
           ln_fail_memory(script->error);
}

bool ln_script_count_package(ln_script *script, size_t size) {
    script->package_bytes += size;
    return script->package_bytes <= MAX_PACKAGE_BYTES ||
           ln_fail_format(script->error, "its materials' shader packages pass the limit of %d MiB",
                          MAX_PACKAGE_BYTES >> 20);
}

static bool take_file(ln_script *script, ln_file_use use, char path[LN_MAX_PATH], uint32_t *index,
                      uint32_t *outside) {
    const char *at = script->token.at;
    const char *reference = ln_script_take_text(script, "a file's name");
    char folder[LN_MAX_PATH];
    if (!reference)
        return false;
    if (ln_path_folder(script->source->path, folder) &&
        ln_find_file(&script->search, folder, reference, path))
        return ln_sources_admit(script->scene, NULL, path, use, outside, script->error)
                   ? ln_script_note_file(script, path, index)
                   : ln_script_blame(script, at);
    if (script->search.out_of_memory)
        return ln_fail_memory(script->error);
    ln_fail(script->error, LN_ERROR_FILE, "there is no file \"%s\"", reference);
    return ln_script_blame(script, at);
}

bool ln_script_take_image(ln_script *script, ln_texture_slot slot, ln_image *image) {
    const char *at = script->token.at;
    char path[LN_MAX_PATH];
    uint32_t index = 0, outside = 0, known_files = script->storage->files.count;
    if (!take_file(script, LN_FILE_USE_IMAGE, path, &index, &outside))
        return false;
    if (index == known_files && !ln_pixels_spend(&script->pixels, path, NULL, 0, script->error))
        return ln_script_blame(script, at);
    *image = ln_load_image_for(script->scene, path, slot, script->error);
    if (!image->id || !ln_sources_note_image(script->scene, outside, *image, script->error))
        return ln_script_blame(script, at);
    ln_image_record *record = ln_pool_get(&script->scene->images, image->id);
    record->named_by_file = true;
    return ln_image_get(script->scene, *image)->cube == (slot == LN_TEXTURE_REFLECTION) ||
           ln_script_fail(script, at, "the reflection slot, and no other, takes a cube");
}

// Its magic word and the size in its header; a device checks the rest.
static bool is_package(ln_bytes file) {
    uint32_t words[3] = {0};
    memcpy(words, file.data, LN_MIN(file.size, sizeof words));
    return memcmp(words, "LNSH", 4) == 0 && words[2] == file.size;
}

static bool read_package(ln_script *script, const char *path, ln_bytes *package) {
    const ln_script_source *source = script->source;
    if (!ln_read_file_up_to(path, LN_MAX_SHADER_SIZE, package, script->error))
        return false;
    if (!is_package(*package))
        return ln_fail_format(script->error,
                              "%s is not a whole shader package; lantern-shaderc makes one", path);
    return !source->check_shader ||
           source->check_shader(source->context, package->data, package->size, script->error) ||
           ln_fail_within(script->error, "%s", path);
}

bool ln_script_take_package(ln_script *script, ln_bytes *package) {
    const char *at = script->token.at;
    char path[LN_MAX_PATH];
    uint32_t index = 0, outside = 0;
    if (!take_file(script, LN_FILE_USE_PACKAGE, path, &index, &outside))
        return false;
    ln_bytes *kept = &script->packages.items[index];
    if (!kept->data &&
        !(read_package(script, path, kept) && ln_script_count_package(script, kept->size) &&
          ln_sources_note_package(script->scene, outside, *kept, script->error)))
        return ln_script_blame(script, at);
    *package = *kept;
    return true;
}
