#include "lettering.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A stroke is a series of points, each an x and a y digit, and spaces part strokes. Capitals run
 * from y = 0 to the baseline at 6, small letters start at 2, and tails end at 8. */
/* clang-format off */
static const struct letter {
    uint32_t code_point;
    const char *strokes;
} letters[] = {
    {' ', ""}, {'!', "0004 06"}, {'"', "0001 2021"}, {'#', "1115 3135 0242 0444"},
    {'$', "4111021333443505 2026"}, {'%', "4006 0010110100 3545463635"},
    {'&', "4612112031320405162644"}, {'\'', "0001"}, {'(', "10020517"}, {')', "00121507"},
    {'*', "2024 0143 4103"}, {'+', "2226 0444"}, {',', "1607"}, {'-', "0434"}, {'.', "06"},
    {'/', "3006"}, {'0', "102031352616050110"}, {'1', "012026"}, {'2', "01103041420646"},
    {'3', "0110304142334445361605 2333"}, {'4', "36300444"}, {'5', "400002324345361605"},
    {'6', "30100105163645443303"}, {'7', "004016"}, {'8', "13020110304142331304051636454433"},
    {'9', "43130201103041453616"}, {':', "02 06"}, {';', "12 1607"}, {'<', "320436"},
    {'=', "0343 0545"}, {'>', "023406"}, {'?', "01103041422324 26"},
    {'@', "461605011030414424232242"}, {'A', "062046 1434"},
    {'B', "33444536060030414233 0333"}, {'C', "4130100105163645"}, {'D', "00304145360600"},
    {'E', "40000646 0333"}, {'F', "400006 0333"}, {'G', "41301001051636454323"},
    {'H', "0006 4046 0343"}, {'I', "0020 1016 0626"}, {'J', "3035261605"},
    {'K', "0006 401346 0313"}, {'L', "000646"}, {'M', "0600346066"}, {'N', "06004640"},
    {'O', "103041453616050110"}, {'P', "06003041423303"}, {'Q', "103041453616050110 2447"},
    {'R', "06003041423303 2346"}, {'S', "413010010213334445361605"}, {'T', "0040 2026"},
    {'U', "000516364540"}, {'V', "002640"}, {'W', "0016325660"}, {'X', "0046 4006"},
    {'Y', "002340 2326"}, {'Z', "00400646"}, {'[', "10000717"}, {'\\', "0036"}, {']', "00101707"},
    {'^', "022042"}, {'_', "0747"}, {'`', "0011"}, {'a', "0222333616051434"},
    {'b', "00062635332202"}, {'c', "321203051636"}, {'d', "30361605031232"},
    {'e', "043433221203051636"}, {'f', "30201116 0232"}, {'g', "361605031232372808"},
    {'h', "0006 02223336"}, {'i', "0206 00"}, {'j', "121708 10"}, {'k', "0006 321436 0414"},
    {'l', "000516"}, {'m', "0602526366 3236"}, {'n', "0602223336"}, {'o', "122233352616050312"},
    {'p', "08022233352606"}, {'q', "38321203051636"}, {'r', "0206 031222"},
    {'s', "3212031424352606"}, {'t', "10152636 0232"}, {'u', "0205163632"}, {'v', "022642"},
    {'w', "0216335662"}, {'x', "0236 3206"}, {'y', "02051636 32372808"}, {'z', "02320636"},
    {'{', "20111203141627"}, {'|', "0007"}, {'}', "00111223141607"}, {'~', "04133443"},
    {0xB0, "1021120110"},                       /* degree */
    {0xD7, "0235 3205"},                        /* times */
    {0xDF, "06011020312334352616"},                  /* sharp s */
    {0xE9, "043433221203051636 1120"},          /* e acute */
    {0xF1, "0602223336 0030"},                  /* n tilde */
    {0xFC, "0205163632 00 30"},                 /* u umlaut */
    {0x2190, "0464 220426"},                    /* left arrow */
    {0x2192, "0464 426446"},                    /* right arrow */
    {0x2665, "3603011020314050616336"},         /* heart */
    {LN_MISSING_GLYPH, "0030360600"},
};

/* In grid units, until they are scaled. */
static const ln_kerning kernings[] = {
    {'A', 'V', -1}, {'V', 'A', -1}, {'A', 'T', -1}, {'T', 'A', -1}, {'A', 'Y', -1}, {'Y', 'A', -1},
    {'L', 'T', -1}, {'T', 'a', -1}, {'T', 'e', -1}, {'T', 'o', -1}, {'Y', 'o', -1}, {'r', ',', -1},
};
/* clang-format on */

enum {
    ATLAS_COLUMNS = 16,
    ATLAS_ROWS = (COUNT_OF(letters) + ATLAS_COLUMNS - 1) / ATLAS_COLUMNS,
    UNITS_IN_LINE = 12
};

typedef struct pen {
    float xs[10], ys[10]; /* where the grid's lines lie in a cell */
    float radius;
    uint32_t cell_width, cell_height;
} pen;

/* Grid lines are moved to where strokes along them cover whole pixels, which keeps them sharp. */
static pen pen_for(float line_height) {
    float unit = line_height / UNITS_IN_LINE, thickness = fmaxf(roundf(0.75F * unit), 1);
    pen made = {.radius = thickness / 2, .cell_height = (uint32_t)line_height};
    for (int i = 0; i < 10; i++) {
        made.xs[i] = 1 + roundf((float)i * unit * 0.92F) + made.radius;
        made.ys[i] = roundf(8 * unit) - roundf((float)(6 - i) * unit) + made.radius;
    }
    made.cell_width = (uint32_t)(made.xs[6] + made.radius) + 2;
    return made;
}

static float distance_to_strokes(const pen *with, const char *strokes, float x, float y) {
    float nearest = INFINITY;
    for (const char *at = strokes; *at; at += 2 + (at[2] == ' ')) {
        const char *to = at[2] && at[2] != ' ' ? at + 2 : at;
        float from_x = with->xs[at[0] - '0'], from_y = with->ys[at[1] - '0'];
        float dx = with->xs[to[0] - '0'] - from_x, dy = with->ys[to[1] - '0'] - from_y;
        float along = ((x - from_x) * dx + (y - from_y) * dy) / fmaxf(dx * dx + dy * dy, 1e-6F);
        along = along < 0 ? 0 : along > 1 ? 1 : along;
        float off_x = x - from_x - along * dx, off_y = y - from_y - along * dy;
        nearest = fminf(nearest, off_x * off_x + off_y * off_y);
    }
    return sqrtf(nearest);
}

static ln_glyph draw_letter(const pen *with, uint32_t index, uint8_t *atlas) {
    const char *strokes = letters[index].strokes;
    uint32_t left = index % ATLAS_COLUMNS * with->cell_width;
    uint32_t top = index / ATLAS_COLUMNS * with->cell_height;
    for (uint32_t y = 0; y < with->cell_height; y++) {
        for (uint32_t x = 0; x < with->cell_width; x++) {
            float distance = distance_to_strokes(with, strokes, (float)x + 0.5F, (float)y + 0.5F);
            float coverage = fminf(fmaxf(with->radius + 0.6F - distance, 0), 1);
            size_t texel = (size_t)(top + y) * ATLAS_COLUMNS * with->cell_width + left + x;
            memset(atlas + 4 * texel, (int)(255 * coverage), 4);
        }
    }
    float right = with->xs[1];
    for (const char *at = strokes; *at; at += 2 + (at[2] == ' '))
        right = fmaxf(at == strokes ? 0 : right, with->xs[at[0] - '0']);
    float gap = fmaxf(roundf((float)with->cell_height / 10), 1);
    return (ln_glyph){.code_point = letters[index].code_point,
                      .source = {(float)left, (float)top, *strokes ? (float)with->cell_width : 0,
                                 (float)with->cell_height},
                      .offset = {-1, 0},
                      .advance = right + with->radius - 1 + gap};
}

status lettering_create(lettering *made, rhi_device *device, float line_height, ln_error *error) {
    *made = (lettering){0};
    line_height = roundf(fminf(fmaxf(line_height, 8), 128));
    pen with = pen_for(line_height);
    rhi_texture_desc desc = {.label = "lettering",
                             .width = ATLAS_COLUMNS * with.cell_width,
                             .height = ATLAS_ROWS * with.cell_height};
    size_t size = (size_t)desc.width * desc.height * 4;
    uint8_t *atlas = calloc(size, 1);
    if (!atlas)
        return fail(STATUS_BAD_INPUT, "out of memory");
    ln_glyph glyphs[COUNT_OF(letters)];
    for (uint32_t i = 0; i < COUNT_OF(letters); i++)
        glyphs[i] = draw_letter(&with, i, atlas);
    desc.data = (rhi_bytes){atlas, size};
    status result = status_of(rhi_texture_create(device, &desc, &made->atlas));
    free(atlas);
    TRY(result);

    ln_kerning pairs[COUNT_OF(kernings)];
    for (size_t i = 0; i < COUNT_OF(kernings); i++) {
        pairs[i] = kernings[i];
        pairs[i].amount = roundf(pairs[i].amount * line_height / UNITS_IN_LINE);
    }
    made->font = ln_font_create(
        &(ln_font_desc){.line_height = line_height,
                        .baseline = with.ys[6] + with.radius,
                        .pages = &(ln_font_page){.texture = made->atlas, .premultiplied = true},
                        .page_count = 1,
                        .glyphs = glyphs,
                        .glyph_count = COUNT_OF(glyphs),
                        .kernings = pairs,
                        .kerning_count = COUNT_OF(pairs)},
        error);
    return made->font ? STATUS_OK : STATUS_BAD_INPUT;
}

void lettering_destroy(lettering *made, rhi_device *device) {
    ln_font_destroy(made->font);
    rhi_texture_destroy(device, made->atlas);
    *made = (lettering){0};
}
