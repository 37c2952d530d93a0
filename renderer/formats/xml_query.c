// Look-ups in a tree, each of which counts its cost.
#include "xml.h"

#include <string.h>

enum {
    WORK_PER_ELEMENT = 8,
    WORK_PER_INDEXED_ELEMENT = 64,
};

uint64_t ln_xml_take_work(const ln_xml_element *element) {
    if (!element)
        return 0;
    uint64_t work = *element->work;
    *element->work = 0;
    return work;
}

static const ln_xml_element *first_named(const ln_xml_element *element, const char *name) {
    for (; element; element = element->next_sibling) {
        *element->work += WORK_PER_ELEMENT;
        if (!name || strcmp(element->name, name) == 0)
            break;
    }
    return element;
}

const ln_xml_element *ln_xml_child(const ln_xml_element *element, const char *name) {
    return element ? first_named(element->first_child, name) : NULL;
}

const ln_xml_element *ln_xml_next(const ln_xml_element *element, const char *name) {
    return element ? first_named(element->next_sibling, name) : NULL;
}

const ln_xml_element *ln_xml_walk(const ln_xml_element *element, const ln_xml_element *subtree) {
    if (element)
        *element->work += WORK_PER_ELEMENT;
    if (element && element->first_child)
        return element->first_child;
    for (; element && element != subtree; element = element->parent)
        if (element->next_sibling)
            return element->next_sibling;
    return NULL;
}

const ln_xml_element *ln_xml_find(const ln_xml_element *element, const char *name) {
    const ln_xml_element *found = ln_xml_walk(element, element);
    while (found && name && strcmp(found->name, name) != 0)
        found = ln_xml_walk(found, element);
    return found;
}

uint32_t ln_xml_count(const ln_xml_element *element, const char *child_name) {
    uint32_t count = 0;
    LN_XML_EACH (child, element, child_name)
        count++;
    return count;
}

const char *ln_xml_attribute(const ln_xml_element *element, const char *name) {
    if (!element)
        return NULL;
    const char *const *pair = element->attributes;
    while (*pair && (pair[0][0] != name[0] || strcmp(pair[0], name) != 0))
        pair += 2;
    *element->work += (size_t)(pair - element->attributes) / 8 + (*pair ? strlen(pair[1]) : 0);
    return *pair ? pair[1] : NULL;
}

const char *ln_xml_string(const ln_xml_element *element, const char *attribute_name) {
    const char *value = ln_xml_attribute(element, attribute_name);
    return value ? value : "";
}

const char *ln_xml_text(const ln_xml_element *element) {
    if (element)
        *element->work += strlen(element->text);
    return element ? element->text : "";
}

bool ln_xml_index_children(ln_xml_index *index, const ln_xml_element *element, const char *name,
                           const char *attribute_name) {
    *index = (ln_xml_index){0};
    LN_XML_EACH (child, element, name) {
        const char *value = ln_xml_string(child, attribute_name);
        *child->work += WORK_PER_INDEXED_ELEMENT;
        if (!ln_string_map_get(&index->numbers, value, NULL) &&
            !(ln_array_push(&index->elements, child) &&
              ln_string_map_put(&index->numbers, value, index->elements.count - 1)))
            return false;
    }
    return true;
}

const ln_xml_element *ln_xml_index_find(const ln_xml_index *index, const char *value) {
    uint32_t number;
    return ln_string_map_get(&index->numbers, value, &number) ? index->elements.items[number]
                                                              : NULL;
}

void ln_xml_index_free(ln_xml_index *index) {
    ln_string_map_free(&index->numbers);
    ln_array_free(&index->elements);
}
