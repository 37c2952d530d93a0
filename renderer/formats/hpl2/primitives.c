// The geometry that a map holds itself: planes and decals.
#include "formats/hpl2/values.h"

#include <string.h>

static void place_mesh(ln_hpl_level *level, const ln_mesh_desc *desc, ln_instance_desc instance) {
    instance.mesh = ln_mesh_create(level->scene, desc, &level->refusal);
    if (ln_hpl_made(level->map, instance.mesh.id))
        ln_hpl_create_instance(level->map, &instance);
}

void ln_hpl_place_plane(ln_hpl_level *level, const ln_xml_element *element) {
    static const char *const uv_names[4] = {"Corner1UV", "Corner2UV", "Corner3UV", "Corner4UV"};
    static const ln_vec3 normals[4] = {{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}};
    static const uint32_t indices[6] = {2, 1, 0, 0, 3, 2};
    ln_hpl_tag tag = {level->map, element};
    ln_vec3 size = ln_subtract(ln_hpl_vec3(ln_hpl_attribute(tag, "EndCorner"), (ln_vec3){0}),
                               ln_hpl_vec3(ln_hpl_attribute(tag, "StartCorner"), (ln_vec3){0}));
    size = (ln_vec3){fabsf(size.x), fabsf(size.y), fabsf(size.z)};
    if ((size.x == 0) + (size.y == 0) + (size.z == 0) != 1)
        return;
    ln_vec3 first_side = size.x == 0 ? (ln_vec3){0, size.y, 0} : (ln_vec3){size.x, 0, 0};
    ln_vec3 corners[4] = {ln_subtract(size, first_side), {0, 0, 0}, first_side, size};
    ln_vec2 uvs[4];
    for (int i = 0; i < 4; i++)
        uvs[i] = ln_hpl_vec2(ln_hpl_attribute(tag, uv_names[i]), (ln_vec2){0});

    const char *name = ln_xml_string(element, "Name");
    ln_instance_desc instance = {
        .node =
            ln_hpl_create_node(level->map, &(ln_node_desc){.name = name,
                                                           .parent = level->loader->report->root,
                                                           .transform = ln_hpl_placement(tag)}),
        .material =
            ln_hpl_material(level->map, ln_xml_string(element, "Material"), LN_HPL_ON_SURFACE),
        .no_shadow = !ln_hpl_bool(ln_hpl_attribute(tag, "CastShadows"), true),
    };
    place_mesh(level,
               &(ln_mesh_desc){.name = name,
                               .vertex_count = 4,
                               .positions = corners,
                               .normals = normals,
                               .uvs = {uvs},
                               .indices = indices,
                               .index_count = 6},
               instance);
}

// Reads `count` items of `stored` numbers, and keeps the first `kept` of each.
static float *read_array(ln_hpl_tag mesh, const char *name, uint32_t count, size_t stored,
                         size_t kept) {
    ln_hpl_field field =
        ln_hpl_attribute((ln_hpl_tag){mesh.file, ln_xml_child(mesh.element, name)}, "Array");
    field.name = name;
    if (count > strlen(field.text) / stored)
        return NULL;
    float *values = ln_hpl_allocate(mesh.file->level, count * stored, sizeof *values);
    if (!values || !ln_hpl_numbers(field, values, count * stored))
        return NULL;
    for (size_t i = 1; i < count; i++)
        memmove(values + i * kept, values + i * stored, kept * sizeof *values);
    return values;
}

static const uint32_t *read_triangles(ln_hpl_tag mesh, uint32_t count, uint32_t vertex_count) {
    const float *numbers = count % 3 == 0 ? read_array(mesh, "Indices", count, 1, 1) : NULL;
    uint32_t *indices = numbers ? ln_hpl_allocate(mesh.file->level, count, sizeof *indices) : NULL;
    for (uint32_t i = 0; indices && i < count; i++) {
        if (numbers[i] < 0 || numbers[i] >= (float)vertex_count)
            return NULL;
        indices[i - i % 3 + 2 - i % 3] = (uint32_t)numbers[i]; // the file's are clockwise
    }
    return indices;
}

void ln_hpl_place_decal(ln_hpl_level *level, const ln_xml_element *element, const char *material) {
    ln_hpl_tag mesh = {level->map, ln_xml_child(element, "DecalMesh")};
    ln_mesh_desc desc = {
        .name = ln_xml_string(element, "Name"),
        .vertex_count = (uint32_t)fmaxf(ln_hpl_float(ln_hpl_attribute(mesh, "NumVerts"), 0), 0),
        .index_count = (uint32_t)fmaxf(ln_hpl_float(ln_hpl_attribute(mesh, "NumInds"), 0), 0),
    };
    if (desc.vertex_count == 0 || desc.index_count == 0)
        return;
    desc.positions = (const ln_vec3 *)read_array(mesh, "Positions", desc.vertex_count, 4, 3);
    desc.normals = (const ln_vec3 *)read_array(mesh, "Normals", desc.vertex_count, 3, 3);
    desc.uvs[0] = (const ln_vec2 *)read_array(mesh, "TexCoords", desc.vertex_count, 3, 2);
    desc.indices = read_triangles(mesh, desc.index_count, desc.vertex_count);
    if (!desc.positions || !desc.uvs[0] || !desc.indices) {
        ln_hpl_warn(level->map, element,
                    "decal \"%s\" doesn't match its NumVerts and NumInds and is left out",
                    desc.name);
        return;
    }
    ln_instance_desc instance = {
        .node = level->loader->report->root, // its positions are final
        .material = ln_hpl_material(level->map, material, LN_HPL_ON_DECAL),
        .color = ln_hpl_color(ln_hpl_attribute((ln_hpl_tag){level->map, element}, "Color"),
                              LN_HPL_WHITE),
        .no_shadow = true,
    };
    if (instance.material.id)
        place_mesh(level, &desc, instance);
}
