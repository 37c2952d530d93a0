// Attributes, read as the game reads them. An absent or empty one takes its fallback; so does a
// malformed one, with a warning. `element` may be NULL. Zeros come back as LN_ZERO, so that the
// scene doesn't take them for its own defaults.
#ifndef LANTERN_FORMATS_HPL2_VALUES_H
#define LANTERN_FORMATS_HPL2_VALUES_H

#include "formats/hpl2/level.h"

#define LN_HPL_ONES ((ln_vec3){1, 1, 1})
#define LN_HPL_WHITE ((ln_color){1, 1, 1, 1})

typedef struct ln_hpl_field {
    ln_hpl_asset *file;
    const ln_xml_element *element;
    const char *text; // "" when absent
    const char *name;
} ln_hpl_field;

// An element, and the file that it is in.
typedef struct ln_hpl_tag {
    ln_hpl_asset *file;
    const ln_xml_element *element;
} ln_hpl_tag;

ln_hpl_field ln_hpl_attribute(ln_hpl_tag tag, const char *name);
// The Value of the <Var> child with that Name.
ln_hpl_field ln_hpl_variable(ln_hpl_tag list, const char *name);

// Leaves `values` alone unless the field holds exactly `count` numbers.
bool ln_hpl_numbers(ln_hpl_field field, float *values, size_t count);
float ln_hpl_float(ln_hpl_field field, float fallback);
ln_vec2 ln_hpl_vec2(ln_hpl_field field, ln_vec2 fallback);
ln_vec3 ln_hpl_vec3(ln_hpl_field field, ln_vec3 fallback);
ln_color ln_hpl_color(ln_hpl_field field, ln_color fallback);
bool ln_hpl_bool(ln_hpl_field field, bool fallback);
// The field's place in a NULL-terminated list of keywords, in any letter case; 0 if it is none.
uint32_t ln_hpl_choice(ln_hpl_field field, const char *const *keywords);
#define LN_HPL_CHOICE(field, ...) ln_hpl_choice((field), (const char *const[]){__VA_ARGS__, NULL})
// Two attributes, each 0 when absent.
ln_range ln_hpl_range(ln_hpl_tag tag, const char *min_name, const char *max_name);

// About X first, then Y, then Z.
ln_quat ln_hpl_rotation(ln_vec3 radians);
// WorldPos, Rotation and Scale.
ln_transform ln_hpl_placement(ln_hpl_tag tag);

static inline ln_vec3 ln_hpl_product(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){ln_exact(a.x * b.x), ln_exact(a.y * b.y), ln_exact(a.z * b.z)};
}

static inline ln_vec3 ln_hpl_rgb(ln_color color) {
    return (ln_vec3){color.r, color.g, color.b};
}

#endif
