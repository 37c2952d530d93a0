// COLLADA by the game's own rules, which docs/amnesia.md lists: its nodes and materials.
#include "formats/hpl2/dae.h"

#include "base/text.h"
#include "formats/budget.h"

#include <string.h>

bool ln_hpl_dae_spend(ln_hpl_dae *dae, const ln_xml_element *element, uint64_t bytes) {
    dae->spent += bytes + ln_xml_take_work(element);
    return ln_check_expansion(dae->size, dae->spent, dae->error) ||
           ln_fail_within(dae->error, "line %u", element->line);
}

void ln_hpl_dae_numbers(const ln_xml_element *element, float values[16]) {
    const char *cursor = ln_xml_text(element);
    for (int i = 0; i < 16 && ln_parse_exported_float(&cursor, &values[i]);)
        i++;
}

static bool text_is(const ln_xml_element *element, const char *expected) {
    const char *text = ln_skip_space(ln_xml_text(element));
    size_t length = strlen(expected);
    return strncmp(text, expected, length) == 0 && *ln_skip_space(text + length) == '\0';
}

static const ln_xml_element *instance_of(const ln_xml_element *node) {
    LN_XML_EACH (child, node, NULL)
        if (strcmp(child->name, "instance_geometry") == 0 ||
            strcmp(child->name, "instance_controller") == 0 || strcmp(child->name, "instance") == 0)
            return child;
    return NULL;
}

static void convert_space(const ln_hpl_dae *dae, mat4 matrix) {
    if (dae->is_z_up) {
        mat4 turn = {{-1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}}; // its own inverse
        glm_mat4_mul(turn, matrix, matrix);
        glm_mat4_mul(matrix, turn, matrix);
    }
    glm_vec3_scale(matrix[3], dae->unit, matrix[3]);
}

void ln_hpl_dae_convert_matrix(const ln_hpl_dae *dae, const float *rows, mat4 converted) {
    memcpy(converted, rows, sizeof(mat4));
    glm_mat4_transpose(converted);
    convert_space(dae, converted);
}

void ln_hpl_dae_node_matrix(const ln_hpl_dae *dae, const ln_xml_element *node,
                            ln_hpl_dae_override *override, void *context, mat4 local,
                            vec3 baked_scale) {
    // Bones must move with the vertices, so a skinned file gets a true change of axes.
    bool swaps_axes = dae->is_z_up && !dae->model->is_skinned;
    glm_mat4_identity(local);
    glm_vec3_one(baked_scale);
    LN_XML_EACH (child, node, NULL) {
        bool is_scale = strcmp(child->name, "scale") == 0;
        bool is_rotate = strcmp(child->name, "rotate") == 0;
        bool is_matrix = strcmp(child->name, "matrix") == 0;
        if (!is_scale && !is_rotate && !is_matrix && strcmp(child->name, "translate") != 0)
            continue;
        mat4 numbers = {{0}};
        float *values = (float *)numbers;
        ln_hpl_dae_numbers(child, values);
        if (override)
            override(context, child, values);
        vec3 vector = {values[0], values[swaps_axes ? 2 : 1], values[swaps_axes ? 1 : 2]};
        if (is_matrix) {
            glm_mat4_transpose(numbers);
            glm_mat4_mul(local, numbers, local);
        } else if (is_rotate) {
            if (glm_vec3_norm2(values) > 0)
                glm_rotate(local, glm_rad(values[3]), values);
        } else if (is_scale) {
            glm_scale(local, vector);
            glm_vec3_copy(vector, baked_scale);
        } else {
            glm_translate(local, vector);
        }
    }
    if (dae->model->is_skinned) {
        convert_space(dae, local);
        glm_vec3_one(baked_scale);
        return;
    }
    glm_vec3_scale(local[3], dae->unit, local[3]);
    for (int axis = 0; axis < 3 && instance_of(node); axis++)
        if (baked_scale[axis] != 0)
            glm_vec4_divs(local[axis], baked_scale[axis], local[axis]);
}

static bool remember(ln_string_map *map, const char *key, uint32_t value) {
    return !key || ln_string_map_get(map, key, NULL) || ln_string_map_put(map, key, value);
}

// The depth of the recursion is bounded by that of the XML.
static bool read_nodes(ln_hpl_dae *dae, const ln_xml_element *parent_element, uint32_t parent) {
    LN_XML_EACH (element, parent_element, "node") {
        const char *id = ln_xml_attribute(element, "id");
        const char *name = ln_xml_attribute(element, "name");
        uint32_t index = dae->model->nodes.count;
        mat4 local;
        vec3 baked_scale;
        ln_hpl_dae_node_matrix(dae, element, NULL, NULL, local, baked_scale);
        if (!ln_hpl_add_node(dae->model, name ? name : id ? id : "", parent, local, dae->error))
            return false;
        if (!ln_array_push(&dae->node_elements, element) ||
            !remember(&dae->nodes_by_id, id, index) ||
            !remember(&dae->nodes_by_sid, ln_xml_attribute(element, "sid"), index))
            return ln_fail_memory(dae->error);
        if (!read_nodes(dae, element, index))
            return false;
    }
    return true;
}

// The text of an element without the white space around it, cut to fit.
static const char *trimmed(const ln_xml_element *element, char *buffer, size_t capacity) {
    const char *text = ln_skip_space(ln_xml_text(element));
    size_t length = LN_MIN(strlen(text), capacity - 1);
    while (length > 0 && ln_is_space(text[length - 1]))
        length--;
    memcpy(buffer, text, length);
    buffer[length] = '\0';
    return buffer;
}

static const ln_xml_element *effect_image(const ln_hpl_dae_document *document,
                                          const ln_xml_element *effect) {
    const ln_xml_element *profile = ln_xml_child(effect, "profile_COMMON");
    const char *link =
        ln_xml_attribute(ln_xml_child(ln_xml_find(profile, "diffuse"), "texture"), "texture");
    char buffer[512];
    // The link leads through a sampler and a surface, or straight to the image.
    for (int hop = 0; link && hop < 2; hop++) {
        LN_XML_EACH (parameter, profile, "newparam") {
            if (strcmp(ln_xml_string(parameter, "sid"), link) != 0)
                continue;
            const ln_xml_element *next = ln_xml_find(parameter, hop == 0 ? "source" : "init_from");
            if (next)
                link = trimmed(next, buffer, sizeof buffer);
            break;
        }
    }
    return ln_hpl_dae_find(document, "image", link);
}

// The diffuse image's path, which names the material file; "" if there is none.
static const char *material_reference(ln_hpl_dae *dae, const ln_xml_element *instance,
                                      const ln_xml_element *primitive) {
    const ln_hpl_dae_document *document = &dae->document;
    const char *url = ln_xml_attribute(ln_xml_find(instance, "instance_material"), "target");
    const ln_xml_element *material =
        ln_hpl_dae_find(document, "material", url ? url : ln_xml_attribute(primitive, "material"));
    const ln_xml_element *instance_effect = ln_xml_child(material, "instance_effect");
    char buffer[1024];
    if (instance_effect) {
        const ln_xml_element *image =
            effect_image(document, ln_hpl_dae_find(document, "effect",
                                                   ln_xml_attribute(instance_effect, "url")));
        return ln_arena_string(&dae->model->arena,
                               trimmed(ln_xml_child(image, "init_from"), buffer, sizeof buffer));
    }
    const ln_xml_element *input = ln_hpl_dae_input(ln_xml_find(material, "pass"), "TEXTURE");
    const ln_xml_element *texture =
        ln_hpl_dae_find(document, "texture", ln_xml_attribute(input, "source"));
    input = ln_hpl_dae_input(ln_xml_child(texture, "technique"), "IMAGE");
    const ln_xml_element *image =
        ln_hpl_dae_find(document, "image", ln_xml_attribute(input, "source"));
    return ln_arena_string(&dae->model->arena, ln_xml_string(image, "source"));
}

static bool is_helper_geometry(const char *name) {
    static const char *const prefixes[] = {"_ref", "_bb", "_ps", "_sound"};
    for (size_t i = 0; i < LN_COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool read_submesh(ln_hpl_dae *dae, uint32_t node, ln_string_map *used_geometries) {
    const ln_xml_element *element = dae->node_elements.items[node];
    const ln_xml_element *instance = instance_of(element);
    const char *url = ln_xml_attribute(instance, "url");
    const ln_xml_element *controller = ln_hpl_dae_find(&dae->document, "controller", url);
    const ln_xml_element *skin = ln_xml_child(controller, "skin");
    if (skin)
        url = ln_xml_attribute(skin, "source") ? ln_xml_attribute(skin, "source")
                                               : ln_xml_attribute(controller, "target");
    const ln_xml_element *geometry = ln_hpl_dae_find(&dae->document, "geometry", url);
    if (!geometry || ln_string_map_get(used_geometries, ln_xml_string(geometry, "id"), NULL))
        return true;
    if (!ln_string_map_put(used_geometries, ln_xml_string(geometry, "id"), node))
        return ln_fail_memory(dae->error);

    ln_hpl_submesh submesh = {
        .name = dae->model->nodes.items[node].name,
        .material = material_reference(dae, instance, ln_hpl_dae_primitive(geometry)),
        .node = skin ? LN_HPL_NONE : node,
    };
    if (!submesh.material)
        return ln_fail_memory(dae->error);
    if (submesh.name[0] == '_' || !submesh.material[0] ||
        is_helper_geometry(ln_xml_string(geometry, "name")))
        return true;
    if (dae->model->submeshes.count == LN_HPL_MAX_SUBMESHES)
        return ln_fail_format(dae->error, "more than %d submeshes", LN_HPL_MAX_SUBMESHES);
    mat4 local;
    vec3 baked_scale;
    ln_hpl_dae_node_matrix(dae, element, NULL, NULL, local, baked_scale);
    if (!ln_hpl_dae_read_geometry(dae, geometry, skin, baked_scale, &submesh))
        return false;
    return submesh.index_count == 0 || ln_array_push(&dae->model->submeshes, submesh) ||
           ln_fail_memory(dae->error);
}

static bool read_document(ln_hpl_dae *dae) {
    const ln_xml_element *root = dae->document.root;
    const ln_xml_element *asset = ln_xml_child(root, "asset");
    dae->is_z_up = text_is(ln_xml_child(asset, "up_axis"), "Z_UP");
    const char *meter = ln_xml_string(ln_xml_child(asset, "unit"), "meter");
    if (text_is(ln_xml_find(asset, "authoring_tool"), "FBX COLLADA exporter"))
        ln_parse_exported_float(&meter, &dae->unit);
    dae->model->is_skinned = ln_xml_find(root, "skin") != NULL;

    const ln_xml_element *scene = ln_xml_find(root, "visual_scene");
    if (!read_nodes(dae, scene ? scene : ln_xml_child(root, "scene"), LN_HPL_NONE))
        return false;
    ln_string_map used_geometries = {0};
    bool succeeded = true;
    for (uint32_t node = 0; succeeded && node < dae->node_elements.count; node++)
        succeeded = read_submesh(dae, node, &used_geometries) &&
                    ln_hpl_dae_spend(dae, dae->node_elements.items[node], 0);
    ln_string_map_free(&used_geometries);
    return succeeded && ln_hpl_dae_read_animation(dae);
}

bool ln_hpl_read_dae(const void *bytes, size_t size, ln_hpl_model *model, ln_error *error) {
    ln_hpl_dae dae = {.model = model, .size = size, .unit = 1, .error = error};
    bool succeeded = ln_hpl_dae_open(&dae.document, bytes, size, error) && read_document(&dae);
    ln_hpl_dae_close(&dae.document);
    ln_array_free(&dae.node_elements);
    ln_string_map_free(&dae.nodes_by_id);
    ln_string_map_free(&dae.nodes_by_sid);
    return succeeded;
}
