// Which file a reference means, and reading each file once.
#include "formats/hpl2/level.h"

#include "base/text.h"
#include "base/workers.h"
#include "scene/assets.h"

#include <stdio.h>
#include <string.h>

// Progress is reported after each batch.
enum {
    BATCH_SIZE = 64
};

// In `asset_numbers`.
static const uint32_t REFUSED = UINT32_MAX;

static bool has_extension(const char *path, const char *extension) {
    return ln_equal_ignoring_case(ln_path_extension(path), extension);
}

static ln_hpl_match find_as(const ln_hpl_asset *asker, const char *reference,
                            const char *extension) {
    char name[LN_MAX_PATH];
    ln_hpl_with_extension(reference, extension, name);
    return ln_hpl_index_find(&asker->level->index, name, asker->path);
}

static const char *find_beside(const ln_hpl_level *level, const char *reference,
                               const char *extension, const char *neighbor) {
    char name[LN_MAX_PATH];
    ln_hpl_with_extension(reference, extension, name);
    return ln_hpl_index_beside(&level->index, name, neighbor);
}

// The game takes the cache beside a mesh, whatever its date.
static const char *locate_model(const ln_hpl_asset *asker, const char *reference) {
    ln_hpl_match source = find_as(asker, reference, "dae");
    ln_hpl_match cache = find_as(asker, reference, "msh");
    if (!source.path || cache.shared_folders > source.shared_folders)
        return cache.path;
    const char *beside = find_beside(asker->level, source.path, "msh", source.path);
    return beside ? beside : source.path;
}

static const char *first_found(const ln_hpl_asset *asker, const char *reference,
                               const char *const *extensions) {
    const char *path = NULL;
    for (; !path && *extensions; extensions++)
        path = find_as(asker, reference, *extensions).path;
    return path;
}

const char *ln_hpl_locate(const ln_hpl_asset *asker, ln_hpl_kind kind, const char *reference) {
    static const char *const images[] = {"dds", "jpg", "png", "tif", "bmp", "tga", NULL};
    // The source comes first: what an .anm's keys mean is inferred, not documented.
    static const char *const animations[] = {"dae_anim", "dae", "anm", NULL};
    if (!*reference)
        return NULL;
    const char *beside = NULL;
    switch (kind) {
    case LN_HPL_MODEL: return locate_model(asker, reference);
    case LN_HPL_ENTITY: return find_as(asker, reference, "ent").path;
    case LN_HPL_PARTICLES: return find_as(asker, reference, "ps").path;
    case LN_HPL_ANIMATION: return first_found(asker, reference, animations);
    case LN_HPL_MATERIAL:
        if (asker->kind == LN_HPL_MODEL)
            beside = find_beside(asker->level, reference, "mat", asker->path);
        return beside ? beside : find_as(asker, reference, "mat").path;
    default:
        return *ln_path_extension(reference)
                   ? ln_hpl_index_find(&asker->level->index, reference, asker->path).path
                   : first_found(asker, reference, images);
    }
}

ln_hpl_asset *ln_hpl_asset_at(ln_hpl_level *level, ln_hpl_kind kind, const char *path) {
    if (!path || level->failed)
        return NULL;
    char key[LN_MAX_PATH + 16];
    snprintf(key, sizeof key, "%d%s", (int)kind, path);
    uint32_t number = level->assets.count;
    if (ln_string_map_get(&level->asset_numbers, key, &number))
        return number == REFUSED ? NULL : level->assets.items[number];
    bool is_admitted = true;
    uint32_t outside = 0;
    if (kind != LN_HPL_MAP &&
        !ln_hpl_check(level,
                      ln_loader_admit(level->loader, path,
                                      kind == LN_HPL_IMAGE ? LN_FILE_USE_IMAGE : LN_FILE_USE_DATA,
                                      level->map->path, &is_admitted, &outside)))
        return NULL;
    if (!is_admitted) {
        ln_hpl_check_memory(level, ln_string_map_put(&level->asset_numbers, key, REFUSED));
        return NULL;
    }
    if (kind == LN_HPL_IMAGE &&
        !ln_hpl_check(level, ln_loader_spend_on_image(level->loader, path, NULL, 0)))
        return NULL;
    ln_hpl_asset *asset = ln_hpl_allocate(level, 1, sizeof *asset);
    if (!asset)
        return NULL;
    *asset = (ln_hpl_asset){.level = level,
                            .kind = kind,
                            .outside = outside,
                            .path = ln_arena_string(&level->loader->scratch, path)};
    return ln_hpl_check_memory(level, asset->path && ln_array_push(&level->assets, asset) &&
                                          ln_string_map_put(&level->asset_numbers, key, number))
               ? asset
               : NULL;
}

bool ln_hpl_parse_xml(ln_hpl_asset *asset, ln_bytes file, ln_error *error) {
    static const char *const roots[] = {[LN_HPL_MAP] = "Level",
                                        [LN_HPL_ENTITY] = "Entity",
                                        [LN_HPL_MATERIAL] = "Material",
                                        [LN_HPL_PARTICLES] = "ParticleSystem"};
    if (!ln_xml_parse(&asset->xml, file.data, file.size))
        return asset->xml.out_of_memory ? ln_fail_memory(error)
                                        : ln_fail_format(error, "%s", asset->xml.error);
    const char *root = roots[asset->kind];
    asset->root = root ? ln_xml_child(asset->xml.top, root) : asset->xml.top;
    return asset->root || ln_fail_format(error, "the root element is <%s>, not <%s>",
                                         asset->xml.top->first_child->name, root);
}

static bool parse_model(ln_hpl_asset *asset, ln_bytes file, ln_error *error) {
    bool is_read = (has_extension(asset->path, "msh") ? ln_hpl_read_msh
                    : has_extension(asset->path, "anm")
                        ? ln_hpl_read_anm
                        : ln_hpl_read_dae)(file.data, file.size, &asset->model, error);
    for (uint32_t i = 0; is_read && i < asset->model.submeshes.count; i++) {
        const ln_hpl_submesh *submesh = &asset->model.submeshes.items[i];
        if (!ln_all_finite(submesh->positions, submesh->vertex_count * sizeof(vec3)) ||
            !ln_all_finite(submesh->normals, submesh->vertex_count * sizeof(vec3)))
            return ln_fail_format(error, "the vertices of \"%s\" are out of range", submesh->name);
    }
    return is_read;
}

static bool parse_image(ln_bitmap *bitmap, ln_bytes file, ln_error *error) {
    if (!ln_decode_bitmap(file.data, file.size, bitmap, error))
        return false;
    // The game loads a grey image as alpha.
    if (bitmap->grey && !bitmap->has_alpha && bitmap->desc.format == LN_IMAGE_RGBA8)
        for (size_t i = 0; i < bitmap->desc.size; i += 4)
            bitmap->pixels[i + 3] = bitmap->pixels[i];
    return ln_prepare_bitmap(bitmap, error);
}

// Touches nothing but the asset, so any thread may run it.
static void read_asset(ln_hpl_asset *asset, ln_error *error) {
    ln_bytes file;
    asset->is_read = true;
    if (!ln_read_file(asset->path, &file, error))
        return;
    asset->is_usable = asset->kind == LN_HPL_IMAGE   ? parse_image(&asset->bitmap, file, error)
                       : asset->kind >= LN_HPL_MODEL ? parse_model(asset, file, error)
                                                     : ln_hpl_parse_xml(asset, file, error);
    asset->size = file.size;
    free(file.data);
    if (!asset->is_usable)
        ln_fail_within(error, "%s", asset->path);
}

static void report_reading(ln_hpl_asset *asset, const ln_error *error) {
    asset->level->loader->bytes_read += asset->size;
    for (uint32_t i = 0; i < asset->model.animation.tracks.count; i++)
        ln_hpl_spend(asset,
                     (uint64_t)asset->model.animation.tracks.items[i].key_count * LN_HPL_KEY_BYTES);
    if (!asset->is_usable)
        ln_hpl_check(asset->level, ln_loader_tolerate(asset->level->loader, error));
    else if (asset->model.flaw)
        ln_hpl_warn(asset, NULL, "%s", asset->model.flaw);
}

ln_hpl_asset *ln_hpl_open(ln_hpl_level *level, ln_hpl_kind kind, const char *path) {
    ln_hpl_asset *asset = ln_hpl_asset_at(level, kind, path);
    if (asset && !asset->is_read) {
        ln_error error;
        read_asset(asset, &error);
        report_reading(asset, &error);
    }
    return asset && asset->is_usable ? asset : NULL;
}

ln_hpl_asset *ln_hpl_need(ln_hpl_asset *asker, ln_hpl_kind kind, const char *reference) {
    ln_hpl_level *level = asker->level;
    if (!ln_hpl_spend(asker, strlen(reference)))
        return NULL;
    const char *path = ln_hpl_locate(asker, kind, reference);
    if (!path && *reference) {
        char name[LN_MAX_PATH];
        if (kind == LN_HPL_MATERIAL && ln_hpl_with_extension(reference, "mat", name))
            reference = name;
        // However its folders are spelled, it is one file to the game.
        ln_hpl_check(level, ln_loader_missing(level->loader, ln_path_name(reference), asker->path));
    }
    ln_hpl_asset *asset = ln_hpl_open(level, kind, path);
    if (!asset && path && has_extension(path, "msh"))
        asset = ln_hpl_open(level, kind, find_beside(level, path, "dae", path));
    return asset;
}

static void expect(ln_hpl_asset *asker, ln_hpl_kind kind, const char *reference) {
    ln_hpl_asset_at(asker->level, kind, ln_hpl_locate(asker, kind, reference));
}

// Registers the files that this one will need. Whatever it overlooks is read when asked for.
static void expect_references(ln_hpl_asset *asset) {
    static const struct {
        const char *parent, *element, *attribute;
        ln_hpl_kind kind;
    } references[] = {
        {"FileIndex_StaticObjects", "File", "Path", LN_HPL_MODEL},
        {"FileIndex_Entities", "File", "Path", LN_HPL_ENTITY},
        {"FileIndex_Decals", "File", "Path", LN_HPL_MATERIAL},
        {"Primitives", "Plane", "Material", LN_HPL_MATERIAL},
        {"ModelData", "Mesh", "Filename", LN_HPL_MODEL},
        {"Entities", "Billboard", "MaterialFile", LN_HPL_MATERIAL},
        {"Entities", "ParticleSystem", "File", LN_HPL_PARTICLES},
        {"Entities", "SpotLight", "Gobo", LN_HPL_IMAGE},
        {"ParticleSystem", "ParticleEmitter", "Material", LN_HPL_MATERIAL},
    };
    for (uint32_t i = 0; i < asset->model.submeshes.count; i++)
        expect(asset, LN_HPL_MATERIAL, asset->model.submeshes.items[i].material);
    uint32_t type = ln_hpl_material_type(asset->root);
    for (const ln_xml_element *element = ln_xml_child(asset->root, NULL); element;
         element = ln_xml_walk(element, asset->root)) {
        for (size_t i = 0; i < LN_COUNT_OF(references); i++)
            if (strcmp(element->name, references[i].element) == 0 &&
                strcmp(element->parent->name, references[i].parent) == 0)
                expect(asset, references[i].kind, ln_xml_string(element, references[i].attribute));
        if (strcmp(element->parent->name, "TextureUnits") == 0 &&
            ln_hpl_unit_slot(element, type) != LN_TEXTURE_SLOT_COUNT)
            expect(asset, LN_HPL_IMAGE, ln_xml_string(element, "File"));
    }
}

typedef struct batch {
    ln_hpl_asset *assets[BATCH_SIZE];
    ln_error errors[BATCH_SIZE];
} batch;

static void read_one_of_batch(void *context, uint32_t index) {
    batch *work = context;
    read_asset(work->assets[index], &work->errors[index]);
}

void ln_hpl_read_ahead(ln_hpl_level *level) {
    batch *work = ln_hpl_allocate(level, 1, sizeof *work);
    uint32_t thread_count = level->loader->desc->thread_count;
    ln_workers *workers = ln_workers_create(thread_count ? thread_count : BATCH_SIZE);
    uint32_t done = level->assets.count;
    expect_references(level->map);
    while (!level->failed && done < level->assets.count) {
        uint32_t count = LN_MIN(level->assets.count - done, BATCH_SIZE);
        memcpy(work->assets, level->assets.items + done, count * sizeof *work->assets);
        ln_workers_run(workers, count, read_one_of_batch, work);
        for (uint32_t i = 0; i < count; i++) {
            report_reading(work->assets[i], &work->errors[i]);
            if (work->assets[i]->is_usable)
                expect_references(work->assets[i]);
        }
        done += count;
        ln_hpl_check(level, !level->failed &&
                                ln_loader_progress(level->loader, done, level->assets.count));
    }
    ln_workers_destroy(workers);
}

void ln_hpl_free_assets(ln_hpl_level *level) {
    for (uint32_t i = 0; i < level->assets.count; i++) {
        ln_hpl_asset *asset = level->assets.items[i];
        ln_xml_free(&asset->xml);
        ln_hpl_model_free(&asset->model);
        free(asset->bitmap.pixels);
    }
    ln_array_free(&level->assets);
    ln_string_map_free(&level->asset_numbers);
    ln_string_map_free(&level->composites);
}
