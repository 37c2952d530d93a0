#include "formats/hpl2/values.h"

#include "base/text.h"

#include <string.h>

enum {
    WARNED_MALFORMED = 1,
    WARNED_NOT_FINITE = 2,
    WARNED_DECIMAL_COMMA = 4,
    WARNED_KEYWORD = 8
};

// Far beyond any level, and small enough that products of a few stay finite.
static const float LARGEST = 1e9f;

ln_hpl_field ln_hpl_attribute(ln_hpl_tag tag, const char *name) {
    return (ln_hpl_field){tag.file, tag.element, ln_xml_string(tag.element, name), name};
}

ln_hpl_field ln_hpl_variable(ln_hpl_tag list, const char *name) {
    LN_XML_EACH (variable, list.element, "Var")
        if (strcmp(ln_xml_string(variable, "Name"), name) == 0)
            return (ln_hpl_field){list.file, variable, ln_xml_string(variable, "Value"), name};
    return (ln_hpl_field){list.file, list.element, "", name};
}

// A file that has one odd value tends to have thousands, so each kind is reported once.
static void warn_once(ln_hpl_field field, uint32_t kind, const char *problem) {
    if (!(field.file->warned & kind))
        ln_hpl_warn(field.file, field.element, "%s=\"%.40s%s\" %s", field.name, field.text,
                    strlen(field.text) > 40 ? "..." : "", problem);
    field.file->warned |= kind;
}

// Counts the numbers, and stores them if `values` isn't NULL. SIZE_MAX if a word isn't one.
static size_t scan(ln_hpl_field field, bool commas_separate, float *values) {
    const char *separators = commas_separate ? " \t\r\n," : " \t\r\n";
    size_t count = 0;
    for (const char *at = field.text; *(at += strspn(at, separators)); count++) {
        char word[64];
        size_t length = strcspn(at, separators);
        if (length >= sizeof word)
            return SIZE_MAX;
        memcpy(word, at, length);
        word[length] = '\0';
        at += length;
        const char *cursor = word;
        float value;
        if (!ln_parse_exported_float(&cursor, &value))
            return SIZE_MAX;
        if (!values)
            continue;
        values[count] = glm_clamp(value, -LARGEST, LARGEST);
        if (value == 0 && strpbrk(word, "#nN"))
            warn_once(field, WARNED_NOT_FINITE, "holds a NaN or an infinity, which is read as 0");
    }
    return count;
}

bool ln_hpl_numbers(ln_hpl_field field, float *values, size_t count) {
    size_t found = scan(field, true, NULL);
    if (found == count)
        return scan(field, true, values) == count;
    if (found != 0 && scan(field, false, NULL) == count) {
        warn_once(field, WARNED_DECIMAL_COMMA, "has decimal commas, which the game would misread");
        return scan(field, false, values) == count;
    }
    if (found != 0)
        warn_once(field, WARNED_MALFORMED,
                  found == SIZE_MAX ? "isn't made of numbers and is ignored"
                                    : "has the wrong count of numbers and is ignored");
    return false;
}

static void read_exact(ln_hpl_field field, float *values, size_t count) {
    ln_hpl_numbers(field, values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = ln_exact(values[i]);
}

float ln_hpl_float(ln_hpl_field field, float fallback) {
    read_exact(field, &fallback, 1);
    return fallback;
}

ln_vec2 ln_hpl_vec2(ln_hpl_field field, ln_vec2 fallback) {
    float values[] = {fallback.x, fallback.y};
    read_exact(field, values, 2);
    return (ln_vec2){values[0], values[1]};
}

ln_vec3 ln_hpl_vec3(ln_hpl_field field, ln_vec3 fallback) {
    float values[] = {fallback.x, fallback.y, fallback.z};
    read_exact(field, values, 3);
    return (ln_vec3){values[0], values[1], values[2]};
}

ln_color ln_hpl_color(ln_hpl_field field, ln_color fallback) {
    float values[] = {fallback.r, fallback.g, fallback.b, fallback.a};
    read_exact(field, values, 4);
    return (ln_color){values[0], values[1], values[2], values[3]};
}

uint32_t ln_hpl_choice(ln_hpl_field field, const char *const *keywords) {
    for (uint32_t i = 0; keywords[i]; i++)
        if (ln_equal_ignoring_case(field.text, keywords[i]))
            return i;
    if (*field.text) {
        char problem[80] = "is unknown and is read as ";
        strncat(problem, keywords[0], sizeof problem - strlen(problem) - 1);
        warn_once(field, WARNED_KEYWORD, problem);
    }
    return 0;
}

bool ln_hpl_bool(ln_hpl_field field, bool fallback) {
    return *field.text ? LN_HPL_CHOICE(field, "false", "true") == 1 : fallback;
}

ln_range ln_hpl_range(ln_hpl_tag tag, const char *min_name, const char *max_name) {
    float min = ln_hpl_float(ln_hpl_attribute(tag, min_name), 0);
    return (ln_range){min, ln_hpl_float(ln_hpl_attribute(tag, max_name), 0)};
}

ln_quat ln_hpl_rotation(ln_vec3 radians) {
    versor x, y, z, zy, zyx;
    glm_quat(x, radians.x, 1, 0, 0);
    glm_quat(y, radians.y, 0, 1, 0);
    glm_quat(z, radians.z, 0, 0, 1);
    glm_quat_mul(z, y, zy);
    glm_quat_mul(zy, x, zyx);
    return (ln_quat){zyx[0], zyx[1], zyx[2], zyx[3]};
}

ln_transform ln_hpl_placement(ln_hpl_tag tag) {
    ln_transform placement = {.position =
                                  ln_hpl_vec3(ln_hpl_attribute(tag, "WorldPos"), (ln_vec3){0})};
    placement.rotation =
        ln_hpl_rotation(ln_hpl_vec3(ln_hpl_attribute(tag, "Rotation"), (ln_vec3){0}));
    placement.scale = ln_hpl_vec3(ln_hpl_attribute(tag, "Scale"), LN_HPL_ONES);
    return placement;
}
