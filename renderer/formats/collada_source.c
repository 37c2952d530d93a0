#include "formats/collada_source.h"

#include "base/array.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_WIDTH = 64
};

static uint32_t count_words(const char *text) {
    uint32_t count = 0;
    for (bool inside = false; *text; text++) {
        bool letter = !ln_is_space(*text);
        count += letter && !inside;
        inside = letter;
    }
    return count;
}

static bool fail_at_word(const ln_xml_element *element, const char *word, const char *expected,
                         ln_error *error) {
    return ln_fail_format(error, "line %u: <%s> holds '%.*s', which is not %s", element->line,
                          element->name, (int)LN_MIN(ln_word_length(word), 40), word, expected);
}

bool ln_collada_read_floats(const ln_xml_element *element, ln_arena *arena, ln_collada_floats *list,
                            ln_error *error) {
    const char *text = ln_xml_text(element);
    list->count = count_words(text);
    list->values = ln_arena_new(arena, float, list->count);
    if (!list->values)
        return ln_fail_memory(error);
    for (uint32_t i = 0; i < list->count; i++)
        if (!ln_parse_exported_float(&text, &list->values[i]))
            return fail_at_word(element, ln_skip_space(text), "a number", error);
    return true;
}

bool ln_collada_read_indices(const ln_xml_element *element, ln_arena *arena,
                             ln_collada_indices *list, ln_error *error) {
    const char *text = ln_xml_text(element);
    list->count = count_words(text);
    list->values = ln_arena_new(arena, int32_t, list->count);
    if (!list->values)
        return ln_fail_memory(error);
    for (uint32_t i = 0; i < list->count; i++) {
        const char *word = text;
        int64_t value;
        if (!ln_parse_int(&text, &value) || value < -1 || value > INT32_MAX ||
            (*text && !ln_is_space(*text)))
            return fail_at_word(element, ln_skip_space(word), "an index", error);
        list->values[i] = (int32_t)value;
    }
    return true;
}

uint32_t ln_collada_unsigned(const ln_xml_element *element, const char *name, uint32_t fallback) {
    const char *text = ln_xml_attribute(element, name);
    int64_t value;
    if (!text)
        return fallback;
    return ln_parse_int(&text, &value) && value >= 0 && value < UINT32_MAX && !*ln_skip_space(text)
               ? (uint32_t)value
               : UINT32_MAX;
}

static bool read_names(const ln_xml_element *array, ln_arena *arena, const char ***names,
                       uint32_t *count, ln_error *error) {
    char *text = ln_arena_string(arena, array->text);
    *count = count_words(array->text);
    *names = ln_arena_new(arena, const char *, *count);
    if (!text || !*names)
        return ln_fail_memory(error);
    for (uint32_t i = 0; i < *count; i++) {
        text += ln_skip_space(text) - text;
        (*names)[i] = text;
        text += ln_word_length(text);
        *text++ = 0;
    }
    return true;
}

// Which values of each stride are wanted. A parameter without a name is skipped, unless none has
// one: exporters leave out the names of matrices and weights.
static uint32_t pick_columns(const ln_xml_element *accessor, uint32_t stride,
                             uint32_t columns[MAX_WIDTH]) {
    uint32_t width = 0, at = 0;
    LN_XML_EACH (param, accessor, "param") {
        const char *type = ln_xml_string(param, "type");
        uint32_t size = strcmp(type, "float4x4") == 0                            ? 16
                        : strncmp(type, "float", 5) == 0 && ln_is_digit(type[5]) ? type[5] - '0'
                                                                                 : 1;
        for (; size && at < stride && width < MAX_WIDTH; size--, at++)
            if (*ln_xml_string(param, "name"))
                columns[width++] = at;
    }
    if (width == 0)
        for (; width < LN_MIN(stride, MAX_WIDTH); width++)
            columns[width] = width;
    return width;
}

bool ln_collada_read_source(const ln_xml_element *element, const ln_xml_element *array,
                            ln_arena *arena, ln_collada_source *source, ln_error *error) {
    LN_XML_EACH (child, element, NULL) {
        if (!array && strstr(child->name, "_array"))
            array = child;
    }
    if (!array)
        return ln_fail_format(error, "line %u: <%s> has no array", element->line, element->name);

    ln_collada_floats floats = {0};
    const char **names = NULL;
    bool numeric = strcmp(array->name, "float_array") == 0 || strcmp(array->name, "int_array") == 0;
    if (numeric ? !ln_collada_read_floats(array, arena, &floats, error)
                : !read_names(array, arena, &names, &floats.count, error))
        return false;

    const ln_xml_element *accessor = ln_xml_find(element, "accessor");
    uint32_t stride = ln_collada_unsigned(accessor, "stride", 1);
    uint32_t offset = ln_collada_unsigned(accessor, "offset", 0);
    if (stride == 0 || stride == UINT32_MAX || offset > floats.count)
        return ln_fail_format(error, "line %u: the accessor's stride or offset is wrong",
                              accessor->line);
    uint32_t columns[MAX_WIDTH];
    uint32_t width = pick_columns(accessor, stride, columns);
    // Counts are often wrong, so the array decides; a use of an item that isn't there is the error.
    uint32_t span = columns[width - 1] + 1, available = floats.count - offset;
    uint32_t count = available < span ? 0 : (available - span) / stride + 1;
    count = LN_MIN(count, ln_collada_unsigned(accessor, "count", count));

    for (size_t i = 0; (width != stride || offset) && i < (size_t)count * width; i++) {
        size_t from = offset + i / width * stride + columns[i % width];
        if (numeric)
            floats.values[i] = floats.values[from];
        else
            names[i] = names[from];
    }
    *source = (ln_collada_source){floats.values, names, count, width};
    return true;
}
