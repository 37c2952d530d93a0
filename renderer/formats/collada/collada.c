// COLLADA 1.4 and 1.5, by the specification: the document and its references.
#include "formats/collada/collada.h"

#include "base/maths.h"
#include "base/text.h"

#include <stdio.h>

enum {
    KEY_SIZE = 1024
};

// Exporters give one id to elements of different kinds, so the kind is part of the key.
static const char *key_of(char key[KEY_SIZE], const char *kind, const char *id) {
    snprintf(key, KEY_SIZE, "%s#%s", kind ? kind : "", id);
    return key;
}

static bool index_ids(dae_file *dae) {
    for (dae_element at = dae->root; at; at = ln_xml_walk(at, dae->root)) {
        const char *id = ln_xml_attribute(at, "id");
        if (id && !ln_array_push(&dae->entries, (dae_entry){.element = at}))
            return ln_fail_memory(dae->loader->error);
        for (int typed = 0; id && typed < 2; typed++) {
            char key[KEY_SIZE];
            key_of(key, typed ? at->name : NULL, id);
            if (!ln_string_map_get(&dae->entry_of_id, key, NULL) &&
                !ln_string_map_put(&dae->entry_of_id, key, dae->entries.count - 1))
                return ln_fail_memory(dae->loader->error);
        }
    }
    return true;
}

dae_entry *ln_dae_entry(const dae_file *dae, const char *kind, const char *url) {
    char key[KEY_SIZE];
    uint32_t index;
    bool found =
        ln_string_map_get(&dae->entry_of_id, key_of(key, kind, url + (*url == '#')), &index);
    return found ? &dae->entries.items[index] : NULL;
}

dae_element ln_dae_element(const dae_file *dae, const char *kind, const char *url) {
    const dae_entry *entry = ln_dae_entry(dae, kind, url);
    return entry ? entry->element : NULL;
}

dae_entry *ln_dae_follow(dae_file *dae, dae_element referrer, const char *attribute,
                         const char *kind, bool *ok) {
    const char *url = ln_xml_string(referrer, attribute);
    dae_entry *entry = ln_dae_entry(dae, kind, url);
    if (!entry)
        *ok &= ln_loader_warn(dae->loader, "%s: line %u: this file has no <%s> '%s'",
                              dae->loader->desc->path, referrer->line, kind, url);
    return entry;
}

dae_element ln_dae_input(dae_element parent, const char *semantic) {
    LN_XML_EACH (input, parent, "input") {
        if (strcmp(ln_xml_string(input, "semantic"), semantic) == 0)
            return input;
    }
    return NULL;
}

dae_entry *ln_dae_source(dae_file *dae, dae_element input) {
    ln_loader *loader = dae->loader;
    dae_entry *entry = ln_dae_entry(dae, "source", ln_xml_string(input, "source"));
    if (!entry) {
        ln_fail_format(loader->error, "line %u: there is no <source> '%s'", input->line,
                       ln_xml_string(input, "source"));
        return NULL;
    }
    if (entry->read)
        return entry;
    dae_element array = ln_xml_child(entry->element, "float_array");
    if (!array)
        array = ln_dae_element(dae, "float_array",
                               ln_xml_string(ln_xml_find(entry->element, "accessor"), "source"));
    entry->read = ln_loader_spend(loader, 2 * strlen(ln_xml_text(array))) &&
                  ln_collada_read_source(entry->element, array, &loader->scratch, &entry->source,
                                         loader->error);
    return entry->read ? entry : NULL;
}

uint32_t ln_dae_numbers(dae_element element, float *values, uint32_t most) {
    const char *text = ln_xml_text(element);
    uint32_t count = 0;
    while (count < most && ln_parse_exported_float(&text, &values[count]))
        count++;
    return count;
}

float ln_dae_number(dae_element element, float fallback) {
    ln_dae_numbers(element, &fallback, 1);
    return fallback;
}

const char *ln_dae_name(dae_element element) {
    const char *name = ln_xml_string(element, "name");
    return *name ? name : ln_xml_string(element, "id");
}

ln_mat4 ln_dae_matrix(const float rows[16]) {
    ln_mat4 matrix;
    memcpy(matrix.m, rows, sizeof matrix.m);
    glm_mat4_transpose(LN_GLM(matrix));
    return matrix;
}

static bool create_top(dae_file *dae) {
    dae_element asset = ln_xml_child(dae->root, "asset");
    const char *unit = ln_xml_attribute(ln_xml_child(asset, "unit"), "meter");
    dae->metres = 1;
    if (unit && (!ln_parse_exported_float(&unit, &dae->metres) || dae->metres <= 0))
        return ln_fail_format(dae->loader->error, "line %u: the unit is not a length in metres",
                              ln_xml_child(asset, "unit")->line);
    float s = dae->metres;
    char up = ln_lower(*ln_skip_space(ln_xml_text(ln_xml_child(asset, "up_axis"))));
    ln_mat4 matrix = up == 'z'   ? (ln_mat4){{s, 0, 0, 0, 0, 0, -s, 0, 0, s, 0, 0, 0, 0, 0, 1}}
                     : up == 'x' ? (ln_mat4){{0, s, 0, 0, -s, 0, 0, 0, 0, 0, s, 0, 0, 0, 0, 1}}
                                 : (ln_mat4){{s, 0, 0, 0, 0, s, 0, 0, 0, 0, s, 0, 0, 0, 0, 1}};
    dae->top = ln_loader_node(
        dae->loader, &(ln_node_desc){.parent = dae->loader->report->root, .matrix = &matrix});
    return dae->top.id != 0;
}

static bool check_version(const dae_file *dae) {
    if (!dae->root)
        return ln_fail_format(dae->loader->error, "its root element is not <COLLADA>");
    const char *version = ln_xml_string(dae->root, "version");
    return strncmp(version, "1.", 2) != 0 || version[2] >= '4' ||
           ln_fail_unsupported(dae->loader->error, "COLLADA %s is not supported, only 1.4 and 1.5",
                               version);
}

bool ln_read_collada(ln_loader *loader, ln_bytes file) {
    ln_xml_document document;
    if (!ln_xml_parse(&document, file.data, file.size))
        return document.out_of_memory ? ln_fail_memory(loader->error)
                                      : ln_fail_format(loader->error, "%s", document.error);
    dae_file dae = {.loader = loader, .root = ln_xml_child(document.top, "COLLADA")};
    dae.scenes = ln_xml_child(dae.root, "library_visual_scenes");
    loader->xml = document.top;
    bool ok = check_version(&dae) && index_ids(&dae) && create_top(&dae) &&
              ln_dae_read_materials(&dae) && ln_dae_read_scene(&dae) &&
              ln_dae_read_animations(&dae);
    loader->xml = NULL;
    ln_array_free(&dae.entries);
    ln_array_free(&dae.placements);
    ln_string_map_free(&dae.entry_of_id);
    ln_string_map_free(&dae.placement_of_element);
    ln_string_map_free(&dae.node_of_sid);
    ln_string_map_free(&dae.material_variants);
    ln_xml_free(&document);
    return ok;
}
