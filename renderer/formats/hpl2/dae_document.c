#include "formats/hpl2/dae_document.h"

#include "base/text.h"

#include <string.h>

enum {
    MAX_KEY = 1024,
    MAX_INPUT_OFFSET = 255
};

struct ln_hpl_dae_entry {
    const ln_xml_element *element;
    ln_collada_source source; // parsed when first needed
};

static bool make_key(const char *name, const char *id, char key[MAX_KEY]) {
    size_t name_length = strlen(name);
    size_t id_length = strlen(id);
    if (name_length + id_length + 2 > MAX_KEY)
        return false;
    memcpy(key, name, name_length + 1);
    key[name_length] = '#';
    memcpy(key + name_length + 1, id, id_length + 1);
    return true;
}

bool ln_hpl_dae_open(ln_hpl_dae_document *document, const void *bytes, size_t size,
                     ln_error *error) {
    *document = (ln_hpl_dae_document){0};
    if (!ln_xml_parse(&document->xml, bytes, size))
        return document->xml.out_of_memory ? ln_fail_memory(error)
                                           : ln_fail_format(error, "%s", document->xml.error);
    document->root = ln_xml_child(document->xml.top, "COLLADA");
    if (!document->root)
        return ln_fail_format(error, "there is no <COLLADA> element");
    for (const ln_xml_element *element = document->root; element;
         element = ln_xml_walk(element, document->root)) {
        const char *id = ln_xml_attribute(element, "id");
        char key[MAX_KEY];
        if (!id || !make_key(element->name, id, key) ||
            ln_string_map_get(&document->ids, key, NULL))
            continue;
        if (!ln_string_map_put(&document->ids, key, document->entries.count) ||
            !ln_array_push(&document->entries, (struct ln_hpl_dae_entry){.element = element}))
            return ln_fail_memory(error);
    }
    return true;
}

void ln_hpl_dae_close(ln_hpl_dae_document *document) {
    ln_xml_free(&document->xml);
    ln_arena_free(&document->arena);
    ln_string_map_free(&document->ids);
    ln_array_free(&document->entries);
}

static struct ln_hpl_dae_entry *find_entry(const ln_hpl_dae_document *document, const char *name,
                                           const char *url) {
    char key[MAX_KEY];
    uint32_t index;
    if (!url || !make_key(name, url + (*url == '#'), key) ||
        !ln_string_map_get(&document->ids, key, &index))
        return NULL;
    return &document->entries.items[index];
}

const ln_xml_element *ln_hpl_dae_find(const ln_hpl_dae_document *document, const char *name,
                                      const char *url) {
    const struct ln_hpl_dae_entry *entry = find_entry(document, name, url);
    return entry ? entry->element : NULL;
}

const ln_xml_element *ln_hpl_dae_input(const ln_xml_element *element, const char *semantic) {
    LN_XML_EACH (input, element, "input")
        if (strcmp(ln_xml_string(input, "semantic"), semantic) == 0)
            return input;
    return NULL;
}

uint32_t ln_hpl_dae_input_offset(const ln_xml_element *input) {
    uint32_t offset = ln_collada_unsigned(input, "offset", ln_collada_unsigned(input, "idx", 0));
    return LN_MIN(offset, MAX_INPUT_OFFSET);
}

uint32_t ln_hpl_dae_index_stride(const ln_xml_element *primitive) {
    uint32_t highest = 0;
    LN_XML_EACH (input, primitive, "input")
        highest = LN_MAX(highest, ln_hpl_dae_input_offset(input));
    return highest + 1;
}

bool ln_hpl_dae_source(ln_hpl_dae_document *document, const ln_xml_element *input, uint32_t width,
                       ln_collada_source *source, ln_error *error) {
    const char *url = ln_xml_string(input, "source");
    struct ln_hpl_dae_entry *entry = find_entry(document, "source", url);
    if (!entry)
        return ln_fail_format(error, "line %u: there is no <source> \"%s\"",
                              input ? input->line : 1, url);
    if (entry->source.width == 0 &&
        !ln_collada_read_source(entry->element, NULL, &document->arena, &entry->source, error))
        return false;
    *source = entry->source;
    if (width == 0 ? !source->names : !source->values || source->width < width)
        return ln_fail_format(error, "line %u: the source's items don't suit %s",
                              entry->element->line, ln_xml_string(input, "semantic"));
    return true;
}

bool ln_hpl_dae_indices(ln_hpl_dae_document *document, const ln_xml_element *parent,
                        const char *child_name, ln_collada_indices *indices, ln_error *error) {
    size_t capacity = 0;
    LN_XML_EACH (list, parent, child_name)
        capacity += (strlen(list->text) + 1) / 2;
    *indices = (ln_collada_indices){.values = ln_arena_new(&document->arena, int32_t, capacity)};
    if (!indices->values)
        return ln_fail_memory(error);
    LN_XML_EACH (list, parent, child_name) {
        ln_collada_indices part;
        if (!ln_collada_read_indices(list, &document->arena, &part, error))
            return false;
        memcpy(indices->values + indices->count, part.values, part.count * sizeof *part.values);
        indices->count += part.count;
    }
    return true;
}
