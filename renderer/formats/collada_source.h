// The arrays of a COLLADA file: lists of numbers, and <source> elements read through their
// accessor.
#ifndef LANTERN_FORMATS_COLLADA_SOURCE_H
#define LANTERN_FORMATS_COLLADA_SOURCE_H

#include "base/arena.h"
#include "base/error.h"
#include "formats/xml.h"

typedef struct ln_collada_floats {
    float *values;
    uint32_t count;
} ln_collada_floats;

typedef struct ln_collada_indices {
    int32_t *values; // exporters write -1 for "none"
    uint32_t count;
} ln_collada_indices;

// `count` items of `width` values each, packed: the accessor's offset, stride and unnamed
// parameters are already applied. Either `values` or `names` is set.
typedef struct ln_collada_source {
    const float *values;
    const char *const *names;
    uint32_t count, width;
} ln_collada_source;

// Messages start with the line. A NULL element is an empty list. Infinities and NaNs, however they
// are spelled, read as 0, and a decimal comma as a point.
bool ln_collada_read_floats(const ln_xml_element *element, ln_arena *arena, ln_collada_floats *list,
                            ln_error *error);
bool ln_collada_read_indices(const ln_xml_element *element, ln_arena *arena,
                             ln_collada_indices *list, ln_error *error);
// `element` is a <source>; `array` is the one that its accessor names, or NULL for its own.
bool ln_collada_read_source(const ln_xml_element *element, const ln_xml_element *array,
                            ln_arena *arena, ln_collada_source *source, ln_error *error);

// An attribute that is a count or an offset: `fallback` if absent, UINT32_MAX if malformed.
uint32_t ln_collada_unsigned(const ln_xml_element *element, const char *name, uint32_t fallback);

#endif
