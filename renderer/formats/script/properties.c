// A material's properties. The plain ones come from the scene's table, and the rest from those
// here.
#include "base/maths.h"
#include "formats/script/script.h"
#include "scene/material.h"
#include "scene/pixels.h"

#include <lantern/material_properties.h>

#include <string.h>

// Where a value goes: a run of bytes in an edit's desc.
typedef struct field {
    ln_material_edit *edit;
    size_t offset, size;
} field;

typedef struct property property;
typedef bool value_reader(ln_script *script, const property *known, field into);

struct property {
    const char *name;
    value_reader *read;
    size_t offset, size;
    const char *choices; // in the order of their enum
};

static bool give(field into, const void *value) {
    memcpy((char *)&into.edit->values + into.offset, value, into.size);
    memset(into.edit->given + into.offset, true, into.size);
    return true;
}

static field part_of(field whole, size_t offset, size_t size) {
    return (field){whole.edit, whole.offset + offset, size};
}

#define MEMBER(type, member) offsetof(type, member), sizeof((type *)0)->member
#define READER(name) static bool name(ln_script *script, const property *known, field into)

static bool has_more(const ln_script *script) {
    return script->token.kind == LN_TOKEN_WORD;
}

static bool take_numbers(ln_script *script, float *numbers, size_t least, size_t most) {
    for (size_t i = 0; i < least || (i < most && has_more(script)); i++)
        if (!ln_script_take_number(script, &numbers[i]))
            return false;
    return true;
}

READER(read_numbers) {
    float numbers[4];
    size_t count = known->size / sizeof(float);
    return take_numbers(script, numbers, count, count) && give(into, numbers);
}

READER(read_degrees) {
    (void)known;
    float degrees;
    return ln_script_take_number(script, &degrees) && give(into, &(float){degrees * (LN_PI / 180)});
}

READER(read_choice) {
    uint32_t position;
    return ln_script_take_choice(script, known->choices, &position) && give(into, &position);
}

READER(read_switch) {
    uint32_t position;
    return ln_script_take_choice(script, "off|on", &position) &&
           give(into, &(bool){position != (known->choices != NULL)});
}

READER(read_front_face) {
    uint32_t position;
    return ln_script_take_choice(script, known->choices, &position) &&
           give(into, &(bool){position != 0});
}

static bool take_byte(ln_script *script, field into, long least, const char *expected) {
    ln_token token = script->token;
    bool hex = token.length > 2 && token.at[0] == '0' && (token.at[1] == 'x' || token.at[1] == 'X');
    char *end = NULL;
    long value = has_more(script) ? strtol(token.at, &end, hex ? 16 : 10) : -1;
    if (end != token.at + token.length || value < least || value > UINT8_MAX)
        return ln_script_expected(script, expected);
    return give(into, &(uint32_t){(uint32_t)value}) && ln_script_advance(script);
}

READER(read_byte) {
    (void)known;
    return take_byte(script, into, 0, "a whole number from 0 to 255");
}

READER(read_mask) {
    (void)known;
    return take_byte(script, into, 1, "a mask from 0x01 to 0xff");
}

// As a colour picker shows it.
static bool take_hex_color(ln_script *script, float color[4], size_t channels) {
    ln_token token = script->token;
    size_t digits = strspn(token.at + 1, "0123456789abcdefABCDEF");
    if (digits != token.length - 1 || (digits != 6 && digits != 2 * channels))
        return ln_script_expected(script, channels == 4 ? "#rrggbb or #rrggbbaa" : "#rrggbb");
    bool linear = ln_scene_get_environment(script->scene)->color_space == LN_COLOR_LINEAR;
    for (size_t i = 0; i < digits / 2; i++) {
        const char pair[] = {token.at[1 + 2 * i], token.at[2 + 2 * i], 0};
        float value = (float)strtol(pair, NULL, 16) / 255;
        color[i] = ln_exact(linear && i < 3 ? ln_decode_srgb(value) : value);
    }
    return ln_script_advance(script);
}

READER(read_color) {
    (void)known;
    float color[4] = {0, 0, 0, 1};
    size_t channels = into.size / sizeof(float);
    bool ok = *script->token.at == '#' ? take_hex_color(script, color, channels)
                                       : take_numbers(script, color, 3, channels);
    return ok && give(into, color);
}

// Narrows an array to the element that the next word picks.
static bool pick(ln_script *script, const char *choices, size_t size, field *array) {
    uint32_t position;
    if (!ln_script_take_choice(script, choices, &position))
        return false;
    *array = part_of(*array, position * size, size);
    return true;
}

READER(read_tint) {
    return pick(script, known->choices, sizeof(ln_vec3), &into) && read_color(script, known, into);
}

READER(read_parameter) {
    float value[4] = {0};
    if (!pick(script, known->choices, sizeof value, &into))
        return false;
    return *script->token.at == '#' ? read_color(script, known, into)
                                    : take_numbers(script, value, 1, 4) && give(into, value);
}

READER(read_motion) {
    uint32_t kind, axis = 0;
    float numbers[2] = {0};
    if (!pick(script, known->choices, sizeof(ln_uv_motion), &into) ||
        !ln_script_take_choice(script, "still|scroll|wave|rotate", &kind))
        return false;
    size_t count = kind == LN_UV_WAVE ? 2 : 1;
    if (kind != LN_UV_STILL && (!ln_script_take_choice(script, "u|v|w", &axis) ||
                                !take_numbers(script, numbers, count, count)))
        return false;
    return give(into, &(ln_uv_motion){kind, axis, numbers[0], numbers[1]});
}

#define FACTORS                                                                         \
    "zero|one|source_color|one_minus_source_color|source_alpha|one_minus_source_alpha|" \
    "dest_color|one_minus_dest_color|dest_alpha|one_minus_dest_alpha|constant|one_minus_constant"

READER(read_equation) {
    uint32_t source, dest, op = LN_BLEND_OP_ADD;
    return ln_script_take_choice(script, FACTORS "|source_alpha_saturate", &source) &&
           ln_script_take_choice(script, FACTORS, &dest) &&
           (!has_more(script) || ln_script_take_choice(script, known->choices, &op)) &&
           give(into, &(ln_blend_equation){LN_FACTOR_ZERO + source, LN_FACTOR_ZERO + dest, op});
}

READER(read_channels) {
    uint32_t position;
    return ln_script_take_choice(script, known->choices, &position) &&
           give(into, &(uint32_t){~position & 15});
}

READER(read_wrap) {
    uint32_t wraps[2];
    if (!ln_script_take_choice(script, known->choices, &wraps[0]))
        return false;
    wraps[1] = wraps[0];
    into.size = sizeof wraps;
    return (!has_more(script) || ln_script_take_choice(script, known->choices, &wraps[1])) &&
           give(into, wraps);
}

READER(read_filters) {
    uint32_t filter;
    into.size = 3 * sizeof filter;
    return ln_script_take_choice(script, known->choices, &filter) &&
           give(into, (uint32_t[]){filter, filter, filter});
}

// The row that the next word names, or a nameless one. `plain` may be NULL.
static property find_property(const ln_script *script, const ln_material_property *plain,
                              const property *table) {
    static value_reader *const readers[] = {[LN_PROPERTY_NUMBER] = read_numbers,
                                            [LN_PROPERTY_RGB] = read_color,
                                            [LN_PROPERTY_RGBA] = read_color,
                                            [LN_PROPERTY_SWITCH] = read_switch,
                                            [LN_PROPERTY_CHOICE] = read_choice};
    for (; plain && plain->name; plain++)
        if (ln_script_sees(script, plain->name, strlen(plain->name)))
            return (property){plain->name, readers[plain->type], plain->offset, plain->size,
                              plain->choices};
    while (table->name && !ln_script_sees(script, table->name, strlen(table->name)))
        table++;
    return *table;
}

static bool read_block(ln_script *script, const ln_material_property *plain, const property *table,
                       const char *what, field whole) {
    if (!ln_script_skip_breaks(script))
        return false;
    const char *opening = script->token.at;
    if (script->token.kind != LN_TOKEN_OPEN)
        return ln_script_expected(script, "'{'");
    for (bool ok = ln_script_advance(script); ok && ln_script_skip_breaks(script);) {
        if (script->token.kind == LN_TOKEN_CLOSE)
            return ln_script_advance(script);
        if (script->token.kind == LN_TOKEN_END || LN_SCRIPT_SEES(script, "material"))
            return ln_script_fail(script, opening, "this '{' is never closed");
        property known = find_property(script, plain, table);
        if (!known.name)
            return ln_script_expected(script, what);
        ok = ln_script_advance(script) &&
             known.read(script, &known, part_of(whole, known.offset, known.size));
        if (ok && script->token.kind != LN_TOKEN_BREAK && script->token.kind != LN_TOKEN_CLOSE &&
            script->token.kind != LN_TOKEN_END)
            return ln_script_expected(script, "the end of the line");
    }
    return false;
}

#define TEXTURE(member) MEMBER(ln_texture, member)
#define FILTERS "linear|nearest"

static const property texture_properties[] = {
    {"wrap", read_wrap, TEXTURE(sampler.wrap_u), "repeat|clamp|mirror"},
    {"filter", read_filters, TEXTURE(sampler.mag_filter), FILTERS},
    {"mag_filter", read_choice, TEXTURE(sampler.mag_filter), FILTERS},
    {"min_filter", read_choice, TEXTURE(sampler.min_filter), FILTERS},
    {"mip_filter", read_choice, TEXTURE(sampler.mip_filter), FILTERS},
    {"mips", read_switch, TEXTURE(sampler.no_mips), "inverted"},
    {"uv_set", read_choice, TEXTURE(uv_set), "0|1"},
    {"offset", read_numbers, TEXTURE(offset), NULL},
    {"scale", read_numbers, TEXTURE(scale), NULL},
    {"rotation", read_degrees, TEXTURE(rotation), NULL},
    {0},
};

READER(read_texture) {
    if (!pick(script, known->choices, sizeof(ln_texture), &into))
        return false;
    if (LN_SCRIPT_SEES(script, "none"))
        return ln_script_advance(script) && give(into, &(ln_texture){0});
    if (script->token.kind != LN_TOKEN_OPEN) {
        size_t slot = (into.offset - known->offset) / sizeof(ln_texture);
        ln_image image;
        if (!ln_script_take_image(script, (ln_texture_slot)slot, &image))
            return false;
        give(part_of(into, TEXTURE(image)), &image);
    }
    // Its brace may be on the next line.
    ln_token after = script->token;
    if (!ln_script_skip_breaks(script))
        return false;
    if (script->token.kind == LN_TOKEN_OPEN)
        return read_block(script, NULL, texture_properties, "a texture's property", into);
    script->token = after;
    return true;
}

#define FACE(member) MEMBER(ln_stencil_face, member)
#define STENCIL(member) MEMBER(ln_stencil_state, member)
#define STENCIL_TESTS "default|never|less|equal|less_equal|greater|not_equal|greater_equal|always"
#define STENCIL_OPERATIONS \
    "keep|zero|replace|increment_clamp|decrement_clamp|invert|increment_wrap|decrement_wrap"

static const property back_properties[] = {
    {"test", read_choice, FACE(test), STENCIL_TESTS},
    {"fail", read_choice, FACE(fail), STENCIL_OPERATIONS},
    {"depth_fail", read_choice, FACE(depth_fail), STENCIL_OPERATIONS},
    {"pass", read_choice, FACE(pass), STENCIL_OPERATIONS},
    {0},
};

// A face that is all zero would follow the front one.
READER(read_back) {
    (void)known;
    if (!read_block(script, NULL, back_properties, "test, fail, depth_fail or pass", into))
        return false;
    return into.edit->values.state.stencil.back.test ||
           give(part_of(into, FACE(test)), &(ln_stencil_test){LN_STENCIL_TEST_ALWAYS});
}

static const property stencil_properties[] = {
    {"test", read_choice, STENCIL(front.test), STENCIL_TESTS},
    {"fail", read_choice, STENCIL(front.fail), STENCIL_OPERATIONS},
    {"depth_fail", read_choice, STENCIL(front.depth_fail), STENCIL_OPERATIONS},
    {"pass", read_choice, STENCIL(front.pass), STENCIL_OPERATIONS},
    {"back", read_back, STENCIL(back), NULL},
    {"reference", read_byte, STENCIL(reference), NULL},
    {"read_mask", read_mask, STENCIL(read_mask), NULL},
    {"write_mask", read_mask, STENCIL(write_mask), NULL},
    {0},
};

READER(read_stencil) {
    (void)known;
    if (LN_SCRIPT_SEES(script, "none"))
        return ln_script_advance(script) && give(into, &(ln_stencil_state){0});
    return read_block(script, NULL, stencil_properties, "a stencil's property", into);
}

READER(read_shader) {
    (void)known;
    ln_bytes package = {0};
    bool taken = LN_SCRIPT_SEES(script, "none") ? ln_script_advance(script)
                                                : ln_script_take_package(script, &package);
    return taken && give(part_of(into, MEMBER(ln_material_shader, package)), &package.data) &&
           give(part_of(into, MEMBER(ln_material_shader, size)), &package.size);
}

READER(read_reset) {
    (void)script, (void)known;
    return give(into, &(ln_material_desc){0});
}

#define AT(member) MEMBER(ln_material_desc, member)
#define OPERATIONS "add|subtract|reverse_subtract|min|max"

static const property material_properties[] = {
    {"reset", read_reset, 0, sizeof(ln_material_desc), NULL},
    {"tint", read_tint, AT(tints), "0|1|2|3"},
    {"texture", read_texture, AT(textures),
     "base_color|normal|metallic_roughness|occlusion|emissive|specular|specular_color|height|"
     "opacity|subsurface|tint_mask|reflection|reflection_mask"},
    {"uv_motion", read_motion, AT(uv_motions), "0|1|2|3"},
    {"cull", read_choice, AT(state.cull), "default|none|back|front"},
    {"front_face", read_front_face, AT(state.clockwise_front), "counter_clockwise|clockwise"},
    {"wireframe", read_switch, AT(state.wireframe), NULL},
    {"order", read_byte, AT(state.order), NULL},
    {"depth_test", read_choice, AT(state.depth_test),
     "default|never|nearer|nearer_or_equal|equal|not_equal|farther_or_equal|farther|always"},
    {"depth_write", read_choice, AT(state.depth_write), "default|off|on"},
    {"depth_bias", read_numbers, AT(state.depth_bias), NULL},
    {"depth_bias_slope", read_numbers, AT(state.depth_bias_slope), NULL},
    {"depth_bias_clamp", read_numbers, AT(state.depth_bias_clamp), NULL},
    {"depth_clamp", read_switch, AT(state.depth_clamp), NULL},
    {"stencil", read_stencil, AT(state.stencil), NULL},
    {"blend_constant", read_color, AT(state.blend_constant), NULL},
    {"color_blend", read_equation, AT(state.color_blend), OPERATIONS},
    {"alpha_blend", read_equation, AT(state.alpha_blend), OPERATIONS},
    {"color_write", read_channels, AT(state.preserve),
     "none|r|g|rg|b|rb|gb|rgb|a|ra|ga|rga|ba|rba|gba|rgba"},
    {"alpha_to_coverage", read_switch, AT(state.alpha_to_coverage), NULL},
    {"shader", read_shader, AT(shader), NULL},
    {"parameter", read_parameter, AT(shader.parameters), "0|1|2|3"},
    {0},
};

bool ln_script_read_properties(ln_script *script, ln_material_edit *edit) {
    return read_block(script, ln_material_properties(), material_properties,
                      "a material's property", (field){edit, 0, sizeof edit->values});
}
