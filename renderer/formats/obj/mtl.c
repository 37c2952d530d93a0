// MTL's Phong materials, as the nearest physically based ones.
#include "base/maths.h"
#include "base/text.h"
#include "formats/obj/obj.h"
#include "formats/polygons.h"

#include <string.h>

typedef struct mtl_material {
    ln_material_desc desc;
    ln_vec3 diffuse, specular;
    float shininess, dissolve, transparency, roughness, illumination; // negative until given
    ln_texture metal;
    bool has_diffuse;
} mtl_material;

static bool is_black(ln_vec3 color) {
    return color.x <= 0 && color.y <= 0 && color.z <= 0;
}

static bool finish_material(ln_loader *loader, mtl_material *from, ln_string_map *materials) {
    ln_material_desc *desc = &from->desc;
    if (!desc->name)
        return true;
    // Exporters write a black Kd to say that the texture replaces it.
    if (desc->textures[LN_TEXTURE_BASE_COLOR].image.id &&
        (!from->has_diffuse || is_black(from->diffuse)))
        from->diffuse = (ln_vec3){1, 1, 1};
    // `Tr 1` alone is how some exporters say opaque.
    float opacity = from->dissolve >= 0                                ? from->dissolve
                    : from->transparency > 0 && from->transparency < 1 ? 1 - from->transparency
                                                                       : 1;
    desc->base_color =
        (ln_color){from->diffuse.x, from->diffuse.y, from->diffuse.z, ln_exact(fminf(opacity, 1))};
    desc->blend = opacity < 1                                   ? LN_BLEND_ALPHA
                  : desc->textures[LN_TEXTURE_OPACITY].image.id ? LN_BLEND_CUTOUT
                                                                : LN_BLEND_OPAQUE;
    ln_texture *packed = &desc->textures[LN_TEXTURE_METALLIC_ROUGHNESS];
    ln_image roughness = packed->image;
    bool physical = from->roughness >= 0 || roughness.id;
    desc->roughness = from->roughness >= 0 ? ln_exact(from->roughness)
                      : physical           ? 1
                                           : ln_roughness_of_shininess(from->shininess);
    if (from->metal.image.id && desc->metallic <= 0)
        desc->metallic = 1;
    if (!roughness.id)
        *packed = from->metal;
    if (desc->metallic > 0 &&
        !ln_obj_pack_metal(loader, roughness, from->metal.image, &packed->image))
        return false;
    if (desc->textures[LN_TEXTURE_SPECULAR_COLOR].image.id && is_black(from->specular))
        from->specular = (ln_vec3){1, 1, 1};
    if (!physical &&
        (is_black(from->specular) || from->illumination == 0 || from->illumination == 1))
        desc->specular = LN_ZERO;
    if (is_black(desc->emissive))
        desc->emissive = (ln_vec3){0};

    loader->report->materials++;
    if (!ln_loader_spend(loader, 2 * sizeof *desc))
        return false;
    ln_material material = ln_material_create(loader->scene, desc, loader->error);
    return material.id &&
           (ln_string_map_put(materials, desc->name, material.id) || ln_fail_memory(loader->error));
}

static bool is_word(const char *text, const char *word) {
    return ln_word_length(text) == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

static const char *next_word(const char *text) {
    return ln_skip_space(text + ln_word_length(text));
}

// Reads the options in front of a texture's name, and returns the name.
static const char *read_options(const char *text, ln_texture *texture, float *bump_scale) {
    static const char *const worded[] = {"-blendu", "-blendv",  "-cc",
                                         "-clamp",  "-imfchan", "-type"};
    while (*text == '-' && *next_word(text)) {
        const char *option = text;
        text = next_word(text);
        if (is_word(option, "-clamp") && is_word(text, "on"))
            texture->sampler.wrap_u = texture->sampler.wrap_v = LN_WRAP_CLAMP;
        float values[3] = {0, is_word(option, "-s") ? 1.0f : 0.0f, 0};
        uint32_t count = 0, most = is_word(option, "-bm") ? 1 : 3;
        while (count < most && *next_word(text) && ln_parse_exported_float(&text, &values[count])) {
            text = ln_skip_space(text);
            count++;
        }
        for (size_t i = 0; count == 0 && i < LN_COUNT_OF(worded); i++)
            if (is_word(option, worded[i]))
                text = next_word(text);
        if (count && is_word(option, "-s"))
            texture->scale = (ln_vec2){values[0], values[1]};
        if (count && is_word(option, "-o"))
            texture->offset = (ln_vec2){values[0], values[1]};
        if (count && is_word(option, "-bm"))
            *bump_scale = ln_exact(values[0]);
    }
    return text;
}

static bool read_texture(ln_loader *loader, const char *path, char *text, ln_material_desc *desc,
                         ln_texture_slot slot, ln_texture *to) {
    ln_texture texture = {.scale = {1, 1}};
    char *name = text + (read_options(text, &texture, &desc->normal_scale) - text);
    size_t length = strlen(name);
    if (length > 1 && name[0] == '"' && name[length - 1] == '"') {
        name[length - 1] = 0;
        name++;
    }
    if (!*name)
        return true;
    texture.offset.y = 1 - texture.scale.y - texture.offset.y; // V is flipped
    texture.image = ln_loader_image_reference(loader, name, path, slot);
    *to = texture;
    return texture.image.id != 0;
}

static bool read_property(ln_loader *loader, const char *path, const obj_statement *statement,
                          mtl_material *to) {
    static const struct {
        const char *keyword;
        ln_texture_slot slot;
    } maps[] = {{"map_kd", LN_TEXTURE_BASE_COLOR},    {"map_ke", LN_TEXTURE_EMISSIVE},
                {"map_d", LN_TEXTURE_OPACITY},        {"map_bump", LN_TEXTURE_NORMAL},
                {"bump", LN_TEXTURE_NORMAL},          {"norm", LN_TEXTURE_NORMAL},
                {"map_kn", LN_TEXTURE_NORMAL},        {"map_pr", LN_TEXTURE_METALLIC_ROUGHNESS},
                {"map_ks", LN_TEXTURE_SPECULAR_COLOR}};
    static const char *const unused_maps[] = {"map_ns", "map_ps", "map_tr", "map_refl",
                                              "disp",   "decal",  "refl"};
    for (size_t i = 0; i < LN_COUNT_OF(maps); i++)
        if (strcmp(statement->keyword, maps[i].keyword) == 0)
            return read_texture(loader, path, statement->rest, &to->desc, maps[i].slot,
                                &to->desc.textures[maps[i].slot]);
    // A mask's stand-in is black, so a missing map makes nothing metal.
    if (strcmp(statement->keyword, "map_pm") == 0)
        return read_texture(loader, path, statement->rest, &to->desc, LN_TEXTURE_TINT_MASK,
                            &to->metal);
    for (size_t i = 0; i < LN_COUNT_OF(unused_maps); i++)
        if (strcmp(statement->keyword, unused_maps[i]) == 0)
            return ln_loader_warn(loader, "%s: '%s' textures are not drawn", path, unused_maps[i]);

    const struct {
        const char *keyword;
        void *field;
        uint32_t width;
    } fields[] = {
        {"kd", &to->diffuse, 3},   {"ks", &to->specular, 3},      {"ke", &to->desc.emissive, 3},
        {"ns", &to->shininess, 1}, {"d", &to->dissolve, 1},       {"tr", &to->transparency, 1},
        {"pr", &to->roughness, 1}, {"pm", &to->desc.metallic, 1}, {"illum", &to->illumination, 1}};
    for (size_t i = 0; i < LN_COUNT_OF(fields); i++) {
        if (strcmp(statement->keyword, fields[i].keyword) != 0)
            continue;
        float values[4];
        ln_error error;
        uint32_t count = ln_obj_numbers(statement, values, 1, 4, &error);
        if (count == 0)
            return ln_loader_warn(loader, "%s: %s", path, error.message);
        if (count < 3) // a grey
            values[1] = values[2] = values[0];
        memcpy(fields[i].field, values, fields[i].width * sizeof(float));
        to->has_diffuse |= fields[i].field == &to->diffuse;
    }
    return true;
}

bool ln_obj_read_materials(ln_loader *loader, const char *path, char *text,
                           ln_string_map *materials) {
    mtl_material material = {0};
    obj_lines lines = {.next = text};
    for (obj_statement statement; ln_obj_next_statement(&lines, &statement);) {
        if (strcmp(statement.keyword, "newmtl") != 0) {
            if (material.desc.name && !read_property(loader, path, &statement, &material))
                return ln_fail_within(loader->error, "%s: line %u", path, statement.line);
            continue;
        }
        if (!finish_material(loader, &material, materials))
            return ln_fail_within(loader->error, "%s: line %u", path, statement.line);
        material = (mtl_material){.desc.name = statement.rest,
                                  .diffuse = {0.8f, 0.8f, 0.8f},
                                  .dissolve = -1,
                                  .roughness = -1,
                                  .illumination = -1};
    }
    return finish_material(loader, &material, materials);
}

static bool read_library(ln_loader *loader, const char *name, ln_string_map *materials,
                         ln_string_map *libraries) {
    char path[LN_MAX_PATH], absolute[LN_MAX_PATH];
    if (!ln_loader_find_file(loader, loader->folder, name, path))
        return false;
    if (!*path)
        return ln_loader_missing(loader, name, loader->desc->path);
    if (!ln_absolute_path(path, absolute, loader->error))
        return false;
    if (ln_string_map_get(libraries, absolute, NULL))
        return true;
    if (!ln_string_map_put(libraries, absolute, 0))
        return ln_fail_memory(loader->error);
    if (!ln_sources_admit(loader->scene, &loader->folders, path, LN_FILE_USE_DATA, NULL,
                          loader->error))
        return false;
    ln_error error;
    ln_bytes file;
    if (!ln_read_file(path, &file, &error))
        return ln_loader_tolerate(loader, &error);
    loader->bytes_read += file.size;
    char *text = ln_text_of(file, &error);
    bool ok = text ? ln_obj_read_materials(loader, path, text, materials)
                   : ln_loader_warn(loader, "%s: %s", path, error.message);
    free(file.data);
    return ok;
}

// A space may be part of a name or come between two, so a name ends only after ".mtl".
bool ln_obj_read_libraries(ln_loader *loader, char *names, ln_string_map *materials,
                           ln_string_map *libraries) {
    for (char *at = names; (at = strchr(at, '"'));)
        *at = ' ';
    names += ln_skip_space(names) - names;
    for (char *end = names; *names && *names != '#';) {
        end += ln_word_length(end);
        char *next = end + (ln_skip_space(end) - end), separator = *end;
        *end = 0;
        if (!*next || (end - names > 4 && ln_equal_ignoring_case(end - 4, ".mtl"))) {
            if (!read_library(loader, names, materials, libraries))
                return false;
            names = next;
        }
        *end = separator;
        end = next;
    }
    return true;
}
