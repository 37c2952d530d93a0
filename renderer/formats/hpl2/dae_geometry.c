// COLLADA by the game's own rules: triangles and skin weights.
#include "formats/hpl2/dae.h"

#include <stdio.h>
#include <string.h>

enum {
    POSITION,
    NORMAL,
    UV,
    ATTRIBUTE_COUNT
};

typedef struct attribute {
    const ln_xml_element *input;
    uint32_t offset;
    ln_collada_source source;
} attribute;

// Which item of each source a vertex takes.
typedef struct corner {
    uint32_t items[ATTRIBUTE_COUNT];
} corner;

const ln_xml_element *ln_hpl_dae_primitive(const ln_xml_element *geometry) {
    static const char *const kinds[] = {"triangles", "polylist", "polygons"};
    const ln_xml_element *primitive = NULL;
    for (size_t i = 0; i < LN_COUNT_OF(kinds) && !primitive; i++)
        primitive = ln_xml_child(ln_xml_child(geometry, "mesh"), kinds[i]);
    return primitive;
}

// Of several inputs with one meaning, the last wins.
static void note_input(attribute *attributes, const ln_xml_element *input, uint32_t offset) {
    static const char *const semantics[ATTRIBUTE_COUNT] = {"POSITION", "NORMAL", "TEXCOORD"};
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        if (strcmp(ln_xml_string(input, "semantic"), semantics[i]) == 0)
            attributes[i] = (attribute){.input = input, .offset = offset};
}

// Merges the corners that agree in every attribute, and returns one corner for each vertex.
static corner *merge_corners(ln_hpl_dae *dae, const ln_xml_element *primitive,
                             const attribute *attributes, ln_hpl_submesh *submesh) {
    ln_collada_indices list;
    if (!ln_hpl_dae_indices(&dae->document, primitive, "p", &list, dae->error))
        return NULL;
    uint32_t stride = ln_hpl_dae_index_stride(primitive);
    uint32_t count = list.count / stride / 3 * 3;
    size_t slot_count = 16;
    while (slot_count < (size_t)count * 2)
        slot_count *= 2;
    uint32_t *slots = ln_arena_new(&dae->document.arena, uint32_t, slot_count); // vertex + 1
    corner *vertices = ln_arena_new(&dae->document.arena, corner, count);
    submesh->indices = ln_arena_new(&dae->model->arena, uint32_t, count);
    if (!slots || !vertices || !submesh->indices) {
        ln_fail_memory(dae->error);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        corner wanted;
        uint64_t hash = 0;
        for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
            int32_t item = list.values[i * stride + attributes[a].offset];
            // Exporters write -1 for a corner that has no texture coordinate.
            wanted.items[a] = item < 0 && a == UV ? 0 : (uint32_t)item;
            if (wanted.items[a] >= attributes[a].source.count) {
                ln_fail_format(dae->error, "line %u: index %d is outside its source's %u items",
                               primitive->line, item, attributes[a].source.count);
                return NULL;
            }
            hash = (hash + wanted.items[a]) * 0x9E3779B97F4A7C15u;
        }
        size_t slot = (size_t)(hash >> 32) & (slot_count - 1);
        while (slots[slot] && memcmp(&vertices[slots[slot] - 1], &wanted, sizeof wanted) != 0)
            slot = (slot + 1) & (slot_count - 1);
        if (!slots[slot]) {
            vertices[submesh->vertex_count++] = wanted;
            slots[slot] = submesh->vertex_count;
        }
        submesh->indices[i] = slots[slot] - 1;
    }
    submesh->index_count = count;
    return vertices;
}

static const float *value_of(const attribute *attributes, const corner *vertex, int which) {
    const ln_collada_source *source = &attributes[which].source;
    return source->values + (size_t)vertex->items[which] * source->width;
}

static void read_vector(const ln_hpl_dae *dae, const float *values, vec3 vector) {
    vector[0] = dae->is_z_up ? -values[0] : values[0];
    vector[1] = values[dae->is_z_up ? 2 : 1];
    vector[2] = values[dae->is_z_up ? 1 : 2];
}

static bool fill_vertices(ln_hpl_dae *dae, const attribute *attributes, const corner *vertices,
                          mat4 shape, ln_hpl_submesh *submesh) {
    ln_arena *arena = &dae->model->arena;
    submesh->positions = ln_arena_new(arena, vec3, submesh->vertex_count);
    submesh->normals = ln_arena_new(arena, vec3, submesh->vertex_count);
    submesh->uvs = ln_arena_new(arena, vec2, submesh->vertex_count);
    if (!submesh->positions || !submesh->normals || !submesh->uvs)
        return ln_fail_memory(dae->error);
    mat4 normal_matrix = GLM_MAT4_IDENTITY_INIT;
    if (glm_mat4_det(shape) != 0) {
        glm_mat4_inv(shape, normal_matrix);
        glm_mat4_transpose(normal_matrix);
    }
    for (uint32_t i = 0; i < submesh->vertex_count; i++) {
        vec3 vector;
        read_vector(dae, value_of(attributes, &vertices[i], POSITION), vector);
        glm_vec3_scale(vector, dae->unit, vector);
        glm_mat4_mulv3(shape, vector, 1, submesh->positions[i]);
        read_vector(dae, value_of(attributes, &vertices[i], NORMAL), vector);
        glm_mat4_mulv3(normal_matrix, vector, 0, vector);
        glm_vec3_normalize_to(vector, submesh->normals[i]);
        const float *uv = value_of(attributes, &vertices[i], UV);
        submesh->uvs[i][0] = uv[0];
        submesh->uvs[i][1] = 1 - uv[1];
    }
    return true;
}

// The node of each of the skin's joints. Their inverse bind matrices are noted on the way.
static uint32_t *read_joints(ln_hpl_dae *dae, const ln_xml_element *joints, uint32_t *count) {
    ln_collada_source names;
    ln_collada_source matrices;
    if (!ln_hpl_dae_source(&dae->document, ln_hpl_dae_input(joints, "JOINT"), 0, &names,
                           dae->error) ||
        !ln_hpl_dae_source(&dae->document, ln_hpl_dae_input(joints, "INV_BIND_MATRIX"), 16,
                           &matrices, dae->error))
        return NULL;
    *count = LN_MIN(LN_MIN(names.count, matrices.count), LN_HPL_MAX_NODES);
    if (*count && !ln_hpl_dae_spend(dae, joints, *count * sizeof(mat4)))
        return NULL;
    uint32_t *nodes = ln_arena_new(&dae->document.arena, uint32_t, *count);
    if (!nodes)
        ln_fail_memory(dae->error);
    for (uint32_t i = 0; nodes && i < *count; i++) {
        if (!ln_string_map_get(&dae->nodes_by_sid, names.names[i], &nodes[i]) &&
            !ln_string_map_get(&dae->nodes_by_id, names.names[i], &nodes[i])) {
            ln_fail_format(dae->error, "line %u: no node is the joint \"%s\"", joints->line,
                           names.names[i]);
            return NULL;
        }
        ln_hpl_dae_convert_matrix(dae, matrices.values + (size_t)i * matrices.width,
                                  dae->model->nodes.items[nodes[i]].inverse_bind);
    }
    return nodes;
}

static bool read_weights(ln_hpl_dae *dae, const ln_xml_element *skin, const corner *vertices,
                         ln_hpl_submesh *submesh) {
    const ln_xml_element *table = ln_xml_child(skin, "vertex_weights");
    if (!table)
        return true; // COLLADA 1.3's <combiner>: the mesh stays in its bind pose
    const ln_xml_element *weight_input = ln_hpl_dae_input(table, "WEIGHT");
    uint32_t joint_count;
    const uint32_t *nodes = read_joints(dae, ln_xml_child(skin, "joints"), &joint_count);
    ln_collada_source weights;
    ln_collada_indices counts;
    ln_collada_indices pairs;
    ln_hpl_submesh by_position = {0};
    if (!nodes || !ln_hpl_dae_source(&dae->document, weight_input, 1, &weights, dae->error) ||
        !ln_hpl_dae_indices(&dae->document, table, "vcount", &counts, dae->error) ||
        !ln_hpl_dae_indices(&dae->document, table, "v", &pairs, dae->error) ||
        !ln_hpl_allocate_weights(dae->model, &by_position, counts.count, dae->error) ||
        !ln_hpl_allocate_weights(dae->model, submesh, submesh->vertex_count, dae->error))
        return false;

    uint32_t stride = ln_hpl_dae_index_stride(table);
    uint32_t joint_offset = ln_hpl_dae_input_offset(ln_hpl_dae_input(table, "JOINT"));
    uint32_t weight_offset = ln_hpl_dae_input_offset(weight_input);
    uint32_t next = 0;
    for (uint32_t position = 0; position < counts.count; position++) {
        for (int32_t i = 0; i < counts.values[position]; i++, next += stride) {
            if (next + stride > pairs.count)
                return ln_fail_format(dae->error, "line %u: <v> is shorter than <vcount> says",
                                      table->line);
            uint32_t joint = (uint32_t)pairs.values[next + joint_offset];
            uint32_t weight = (uint32_t)pairs.values[next + weight_offset];
            if (joint < joint_count && weight < weights.count)
                ln_hpl_add_weight(&by_position, position, nodes[joint],
                                  weights.values[(size_t)weight * weights.width]);
        }
    }
    for (uint32_t i = 0; i < submesh->vertex_count; i++) {
        uint32_t position = vertices[i].items[POSITION];
        if (position >= counts.count)
            return ln_fail_format(dae->error, "line %u: some vertices have no skin weights",
                                  table->line);
        memcpy(submesh->joints[i], by_position.joints[position], sizeof *submesh->joints);
        glm_vec4_copy(by_position.weights[position], submesh->weights[i]);
    }
    return true;
}

static bool note_unusable(ln_hpl_dae *dae, const ln_xml_element *geometry, const char *name) {
    char text[256];
    snprintf(text, sizeof text,
             "line %u: \"%.80s\" lacks triangles, normals or texture coordinates and is left out",
             geometry->line, name);
    dae->model->flaw = ln_arena_string(&dae->model->arena, text);
    return dae->model->flaw || ln_fail_memory(dae->error);
}

bool ln_hpl_dae_read_geometry(ln_hpl_dae *dae, const ln_xml_element *geometry,
                              const ln_xml_element *skin, vec3 baked_scale,
                              ln_hpl_submesh *submesh) {
    const ln_xml_element *primitive = ln_hpl_dae_primitive(geometry);
    attribute attributes[ATTRIBUTE_COUNT] = {0};
    uint32_t vertex_offset = ln_hpl_dae_input_offset(ln_hpl_dae_input(primitive, "VERTEX"));
    LN_XML_EACH (input, ln_xml_child(ln_xml_child(geometry, "mesh"), "vertices"), "input")
        note_input(attributes, input, vertex_offset);
    LN_XML_EACH (input, primitive, "input")
        note_input(attributes, input, ln_hpl_dae_input_offset(input));
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        if (!primitive || !attributes[i].input)
            return note_unusable(dae, geometry, submesh->name);
        if (!ln_hpl_dae_source(&dae->document, attributes[i].input, i == UV ? 2 : 3,
                               &attributes[i].source, dae->error))
            return false;
    }

    mat4 shape;
    glm_scale_make(shape, baked_scale);
    if (ln_xml_child(skin, "bind_shape_matrix")) {
        float rows[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        ln_hpl_dae_numbers(ln_xml_child(skin, "bind_shape_matrix"), rows);
        ln_hpl_dae_convert_matrix(dae, rows, shape);
    }
    const corner *vertices = merge_corners(dae, primitive, attributes, submesh);
    return vertices && fill_vertices(dae, attributes, vertices, shape, submesh) &&
           read_weights(dae, skin, vertices, submesh);
}
