#include "formats/sources.h"

#include "base/text.h"
#include "formats/asset_cache.h"
#include "formats/image.h"

#include <stdio.h>

#define OUTSIDE "lies outside the model's folder, its game and the asset folders"

static bool widen_reach(ln_folders *folders, const char *absolute, ln_reach reach) {
    uint32_t known = 0;
    ln_string_map_get(folders, absolute, &known);
    return ln_string_map_put(folders, absolute, LN_MAX(known, (uint32_t)reach));
}

bool ln_sources_add_folder(ln_scene *scene, ln_folders *folders, const char *absolute,
                           ln_reach reach, ln_error *error) {
    char key[LN_MAX_PATH]; // ends in a slash, so that no folder is a prefix of its neighbour
    return !ln_path_join(absolute, "", key) ||
           ((!folders || widen_reach(folders, key, reach)) &&
            widen_reach(&scene->sources.folders, key, reach)) ||
           ln_fail_memory(error);
}

bool ln_holds_home(const char *folder) {
    char home[LN_MAX_PATH], start[LN_MAX_PATH];
    return !*ln_path_name(folder) || // the root
           (ln_home_folder(home) && ln_path_join(home, "", home) &&
            ln_path_join(folder, "", start) && strncmp(home, start, strlen(start)) == 0);
}

bool ln_sources_add_folder_of(ln_scene *scene, ln_folders *folders, const char *file,
                              ln_error *error) {
    char folder[LN_MAX_PATH], absolute[LN_MAX_PATH];
    if (!ln_path_folder(file, folder))
        return ln_fail(error, LN_ERROR_FILE, "the path is too long");
    return ln_absolute_path(folder, absolute, error) &&
           ln_sources_add_folder(scene, folders, absolute,
                                 ln_holds_home(absolute) ? LN_REACH_OWN_FILES : LN_REACH_VISIBLE,
                                 error);
}

// The length of the outermost folder that holds the file, or 0.
static size_t folder_around(const ln_folders *folders, const char *absolute) {
    char folder[LN_MAX_PATH];
    for (const char *slash = absolute; (slash = strchr(slash, '/')); slash++) {
        size_t length = (size_t)(slash + 1 - absolute);
        if (length >= LN_MAX_PATH)
            break;
        memcpy(folder, absolute, length);
        folder[length] = 0;
        uint32_t reach;
        if (ln_string_map_get(folders, folder, &reach) &&
            reach >= (strstr(slash, "/.")      ? LN_REACH_ALL
                      : strchr(slash + 1, '/') ? LN_REACH_VISIBLE
                                               : LN_REACH_OWN_FILES))
            return length;
    }
    return 0;
}

bool ln_sources_add_asset_folder(ln_scene *scene, ln_folders *folders, const char *folder,
                                 ln_error *error) {
    char absolute[LN_MAX_PATH];
    if (!folder)
        return ln_fail_argument(error, "an asset folder needs a path");
    return ln_absolute_path(folder, absolute, error) &&
           ln_sources_add_folder(scene, folders, absolute, LN_REACH_ALL, error);
}

bool ln_scene_add_asset_folder(ln_scene *scene, const char *folder, ln_error *error) {
    ln_folders added = {0};
    bool ok = ln_sources_add_asset_folder(scene, &added, folder, error);
    for (uint32_t i = 0; ok && i < scene->sources.files.count; i++) {
        ln_source_file *file = &scene->sources.files.items[i];
        file->outside = file->outside && !folder_around(&added, file->path);
    }
    ln_string_map_free(&added);
    return ok;
}

static bool refuse(const char *absolute, const char *verdict, ln_error *error) {
    char folder[LN_MAX_PATH];
    ln_path_folder(absolute, folder);
    return ln_fail(error, LN_ERROR_OUTSIDE, "%s " OUTSIDE ", %s; --assets %s allows it", absolute,
                   verdict, folder);
}

static bool refuse_to_share(const char *absolute, ln_error *error) {
    return refuse(absolute, "so it cannot be saved or captured", error);
}

bool ln_sources_admit(ln_scene *scene, const ln_folders *folders, const char *path, ln_file_use use,
                      uint32_t *outside, ln_error *error) {
    ln_scene_sources *sources = &scene->sources;
    char absolute[LN_MAX_PATH];
    if (!ln_absolute_path(path, absolute, error))
        return false;
    bool is_outside = use != LN_FILE_USE_CHOSEN &&
                      !folder_around(folders ? folders : &sources->folders, absolute);
    if (is_outside && use == LN_FILE_USE_DATA)
        return refuse(absolute, "so it is not read", error);
    if (is_outside && use == LN_FILE_USE_IMAGE && !ln_is_plainly_image(absolute))
        return ln_fail_format(error, "%s " OUTSIDE ", and is not an image, so it is not read",
                              absolute);

    uint32_t index = sources->files.count;
    bool is_known = ln_string_map_get(&sources->index_of_path, absolute, &index);
    is_outside = is_outside && (!is_known || sources->files.items[index].outside);
    if (is_outside && sources->captures > 0)
        return refuse_to_share(absolute, error);
    if (!is_known) {
        ln_source_file file = {.path = ln_arena_string(&sources->strings, absolute)};
        if (!file.path || !ln_array_reserve(&sources->files, index + 1) ||
            !ln_string_map_put(&sources->index_of_path, absolute, index))
            return ln_fail_memory(error);
        sources->files.items[sources->files.count++] = file;
    }
    sources->files.items[index].outside = is_outside;
    if (outside)
        *outside = is_outside ? index + 1 : 0;
    return true;
}

static uint64_t hash_of_name(const ln_image_desc *image) {
    return ln_source_with(1, image->name, strlen(image->name));
}

bool ln_sources_note_image(ln_scene *scene, uint32_t outside, ln_image image, ln_error *error) {
    if (!outside || !image.id)
        return true;
    ln_outside_use use = {
        .file = outside - 1, .image = image, .hash = hash_of_name(ln_image_get(scene, image))};
    return ln_array_push(&scene->sources.outside_uses, use) || ln_fail_memory(error);
}

bool ln_sources_note_package(ln_scene *scene, uint32_t outside, ln_bytes package, ln_error *error) {
    return !outside ||
           ln_array_push(&scene->sources.outside_uses,
                         (ln_outside_use){.file = outside - 1,
                                          .hash = ln_source_with(1, package.data, package.size),
                                          .package_size = package.size}) ||
           ln_fail_memory(error);
}

bool ln_sources_note_copy(ln_scene *scene, ln_image original, ln_image copy, ln_error *error) {
    for (uint32_t i = scene->sources.outside_uses.count; original.id && i-- > 0;) {
        ln_outside_use use = scene->sources.outside_uses.items[i];
        if (use.image.id == original.id)
            return ln_sources_note_image(scene, use.file + 1, copy, error);
    }
    return true;
}

bool ln_sources_include(const ln_scene *scene, const char *absolute) {
    return ln_string_map_get(&scene->sources.index_of_path, absolute, NULL);
}

// Materials copy their packages, and one another, so a package is known by its contents.
static bool is_in_use(const ln_scene *scene, const ln_outside_use *use) {
    if (use->image.id) {
        // An image is named after its file until the program makes it its own.
        const ln_image_desc *image = ln_image_get(scene, use->image);
        return image && hash_of_name(image) == use->hash;
    }
    for (ln_material id = {0}; (id = ln_material_next(scene, id)).id;) {
        const ln_material_shader *shader = &ln_material_get(scene, id)->shader;
        if (shader->size == use->package_size &&
            ln_source_with(1, shader->package, shader->size) == use->hash)
            return true;
    }
    return false;
}

bool ln_sources_check_shareable(const ln_scene *scene, ln_error *error) {
    const ln_scene_sources *sources = &scene->sources;
    for (uint32_t i = 0; i < sources->outside_uses.count; i++) {
        const ln_outside_use *use = &sources->outside_uses.items[i];
        if (sources->files.items[use->file].outside && is_in_use(scene, use))
            return refuse_to_share(sources->files.items[use->file].path, error);
    }
    return true;
}

bool ln_sources_begin_capture(ln_scene *scene, ln_error *error) {
    if (!ln_sources_check_shareable(scene, error))
        return false;
    scene->sources.captures++;
    return true;
}

void ln_sources_end_capture(ln_scene *scene) {
    scene->sources.captures--;
}

const ln_source_file *ln_scene_source_files(const ln_scene *scene, uint32_t *count) {
    *count = scene->sources.files.count;
    return scene->sources.files.items;
}

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

// A node may be called "/World/Cube.001" or "Armature/Hand", which are not files.
static bool tells_of_folders(const char *name, bool is_of_image) {
    if (strncmp(name, "file:", 5) == 0 || (name[0] && name[1] == ':' && is_slash(name[2])) ||
        (is_slash(name[0]) && is_slash(name[1])))
        return true;
    char first = ln_lower(*ln_path_extension(name));
    return (is_of_image || (first >= 'a' && first <= 'z')) &&
           (is_slash(name[0]) || strstr(name, "../") || strstr(name, "..\\"));
}

const char *ln_sources_shareable_name(const ln_scene *scene, const char *name, bool is_of_image) {
    if (!tells_of_folders(name, is_of_image))
        return name;
    const char *within = name + folder_around(&scene->sources.folders, name);
    char folder[LN_MAX_PATH];
    snprintf(folder, sizeof folder, "%.*s", (int)(within - name), name);
    // With `--assets /`, the rest of the path would still tell all.
    if (*folder)
        folder[strlen(folder) - 1] = 0;
    return ln_holds_home(folder) || tells_of_folders(within, is_of_image) ? ln_path_name(name)
                                                                          : within;
}
