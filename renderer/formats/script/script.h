// Material scripts. parse.c reads one into edits, without knowing the materials that they are for;
// apply.c makes those edits, all or none.
#ifndef LANTERN_FORMATS_SCRIPT_H
#define LANTERN_FORMATS_SCRIPT_H

#include "base/arena.h"
#include "base/array.h"
#include "base/file.h"
#include "base/search.h"
#include "base/string_map.h"
#include "formats/budget.h"

#include <lantern/load.h>

typedef struct ln_script_source {
    const char *path;
    ln_bytes file; // default: read from `path`
    bool (*check_shader)(void *context, const void *package, size_t size, ln_error *error);
    void *context;
} ln_script_source;

ln_script_report *ln_load_script(ln_scene *scene, const ln_script_source *source, ln_error *error);

typedef struct ln_script_storage {
    ln_script_report report;
    LN_ARRAY(ln_material) materials;
    LN_ARRAY(const char *) files;
    ln_arena strings;
} ln_script_storage;

// One block of a script.
typedef struct ln_material_edit {
    const char *name; // NULL: every material
    const char *at;   // in the text
    ln_material_desc values;
    bool given[sizeof(ln_material_desc)]; // which bytes of `values` replace the material's
} ln_material_edit;

typedef enum ln_token_kind {
    LN_TOKEN_END,
    LN_TOKEN_BREAK, // a line's end, or a semicolon
    LN_TOKEN_WORD,
    LN_TOKEN_STRING,
    LN_TOKEN_OPEN,
    LN_TOKEN_CLOSE,
    LN_TOKEN_COLON,
} ln_token_kind;

typedef struct ln_token {
    ln_token_kind kind;
    const char *at; // a string's opening quote
    size_t length;  // with both quotes
} ln_token;

typedef struct ln_script {
    ln_scene *scene;
    const ln_script_source *source;
    ln_script_storage *storage;
    ln_error *error;
    const char *text;
    ln_token token; // the next to be taken
    LN_ARRAY(ln_material_edit) edits;
    ln_string_map edit_of_name, index_of_file;
    LN_ARRAY(ln_bytes) packages; // by index of file
    uint64_t package_bytes;
    ln_pixel_budget pixels;
    ln_search search;
    ln_arena scratch;
} ln_script;

// ---- Tokens (tokens.c). A failure fills script->error, with the file, line and column. ----

bool ln_script_advance(ln_script *script);
bool ln_script_skip_breaks(ln_script *script);
// Puts a place in front of the message that is already there.
bool ln_script_blame(ln_script *script, const char *at);
LN_PRINTF(3, 4) bool ln_script_fail(ln_script *script, const char *at, const char *format, ...);
// "expected WHAT, not" the next token.
bool ln_script_expected(ln_script *script, const char *what);
// Whether the next token is that word, in any letter case.
bool ln_script_sees(const ln_script *script, const char *word, size_t length);
#define LN_SCRIPT_SEES(script, word) ln_script_sees(script, word, sizeof(word) - 1)
// Takes a word or a string. The result is in `scratch`.
const char *ln_script_take_text(ln_script *script, const char *what);
bool ln_script_take_number(ln_script *script, float *number);
// `choices` is like "off|on"; the result is the position of the one taken.
bool ln_script_take_choice(ln_script *script, const char *choices, uint32_t *position);

// ---- Grammar (parse.c, properties.c) ----

// Fills `edits`, and loads the images that they use into the scene.
bool ln_script_parse(ln_script *script);
// Takes a block in braces.
bool ln_script_read_properties(ln_script *script, ln_material_edit *edit);

// ---- Files (files.c) ----

// Each takes a file's name. The image goes into the scene, and the package stays the script's.
bool ln_script_take_image(ln_script *script, ln_texture_slot slot, ln_image *image);
bool ln_script_take_package(ln_script *script, ln_bytes *package);
// Counts a copy of a shader package against the limit.
bool ln_script_count_package(ln_script *script, size_t size);
// Lists a file in the report, once.
bool ln_script_note_file(ln_script *script, const char *path, uint32_t *index);

#endif
