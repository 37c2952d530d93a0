/* A SPIR-V module as lists of instructions that can be searched and changed. */
#ifndef SHADERC_SPIRV_MODULE_H
#define SHADERC_SPIRV_MODULE_H

#include "base.h"

#include <GLSL.std.450.h>
#include <spirv.h>

/* In the order that SPIR-V requires. */
typedef enum spirv_section {
    CAPABILITIES,
    EXTENSIONS,
    IMPORTS,
    MEMORY_MODEL,
    ENTRY_POINTS,
    EXECUTION_MODES,
    SOURCES,
    NAMES,
    DECORATIONS,
    GLOBALS, /* types, constants and variables */
    FUNCTIONS,
    SECTION_COUNT
} spirv_section;

typedef struct instruction {
    struct instruction *previous, *next;
    SpvOp op;
    uint32_t type, result; /* 0 if it has none */
    uint32_t *operands;    /* the words after the type and the result */
    uint32_t count;
    const bool *is_id; /* for each operand; null in what was added since the last spirv_refresh */
    spirv_section section;
} instruction;

typedef struct spirv_module {
    uint32_t version, generator, bound;
    instruction sections[SECTION_COUNT]; /* the head of each circular list */
    instruction **definitions;           /* by id */
    uint32_t capacity;
    bool *is_used; /* by id, below `used_bound`: whether a function referred to it when parsed */
    uint32_t used_bound;
    instruction *cursor; /* spirv_emit adds before this */
} spirv_module;

/* The upper half of a module's generator word. */
enum {
    GENERATOR_GLSLANG = 8,
    GENERATOR_SHADERC = 13,
    GENERATOR_DXC = 14,
};

/* The loop may remove `at`, and add instructions before it. */
#define EACH_INSTRUCTION(at, module, section)                   \
    for (instruction * (at) = (module)->sections[section].next; \
         (at) != &(module)->sections[section]; (at) = (at)->next)

typedef struct spirv_words {
    const uint32_t *words;
    uint32_t count;
} spirv_words;

#define WORDS(...)                                  \
    ((spirv_words){(const uint32_t[]){__VA_ARGS__}, \
                   sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define NO_WORDS ((spirv_words){0})

enum {
    WHOLE = -1 /* in place of a struct's member */
};

/* ---- module.c: reading and writing ---- */

/* Null, with the cause in `problem`, if the code is malformed. */
spirv_module *spirv_parse(rhi_bytes code, const char **problem);

/* Leaves out the names and decorations of what was removed, and lists the module's variables in
 * its entry point. Without lines, it holds no path or source text. */
rhi_bytes spirv_write(const spirv_module *module, bool with_lines);

spirv_module *spirv_copy(const spirv_module *module);

/* Brings `is_id` and `is_used` up to date. Pointers to instructions are then stale. */
void spirv_refresh(spirv_module *module);

/* Runs passes of SPIRV-Tools, given as spirv-opt's flags with a null after them, and refreshes. */
void spirv_optimize(spirv_module *module, const char *const *flags);

instruction *spirv_insert(spirv_module *module, instruction *before, SpvOp op, uint32_t type,
                          uint32_t result, spirv_words operands);
instruction *spirv_append(spirv_module *module, spirv_section section, SpvOp op, uint32_t type,
                          uint32_t result, spirv_words operands);
void spirv_remove(spirv_module *module, instruction *removed);
/* Makes it another instruction with the same type and result. */
void spirv_change(instruction *changed, SpvOp op, spirv_words operands);
uint32_t spirv_new_id(spirv_module *module);

/* ---- query.c ---- */

/* Null for an id that was removed. */
instruction *spirv_get(const spirv_module *module, uint32_t id);
instruction *spirv_type_of(const spirv_module *module, uint32_t value);
/* The type that a variable or another pointer points to. */
instruction *spirv_pointee(const spirv_module *module, uint32_t pointer);
/* Of an array, matrix, vector or struct. */
instruction *spirv_part_type(const spirv_module *module, const instruction *type, uint32_t index);
uint32_t spirv_part_count(const spirv_module *module, const instruction *type);
instruction *spirv_scalar_type(const spirv_module *module, const instruction *type);
instruction *spirv_without_arrays(const spirv_module *module, instruction *type);
rhi_scalar spirv_scalar(const instruction *scalar_type);

bool spirv_is_used(const spirv_module *module, uint32_t id);
bool spirv_is_constant(const spirv_module *module, uint32_t id);
/* The low word of an integer constant. */
uint32_t spirv_value(const spirv_module *module, uint32_t id);
bool spirv_is_access_chain(const instruction *at);
bool spirv_is_variable(const instruction *at, SpvStorageClass storage);
bool spirv_is_glsl(const spirv_module *module, const instruction *at, enum GLSLstd450 function);

/* Empty if it has none. */
const char *spirv_name(const spirv_module *module, uint32_t id);
/* The decoration's operands, or null if it is absent. `member` may be WHOLE. */
uint32_t *spirv_decoration(const spirv_module *module, uint32_t id, int member,
                           SpvDecoration decoration);
uint32_t spirv_decoration_or(const spirv_module *module, uint32_t id, int member,
                             SpvDecoration decoration, uint32_t otherwise);
/* The variable, or 0. */
uint32_t spirv_find_builtin(const spirv_module *module, SpvBuiltIn builtin);
/* The OpFunction of the only entry point. */
instruction *spirv_entry_function(const spirv_module *module);
/* The first instruction of a function that is not a parameter, label or variable. */
instruction *spirv_function_body(instruction *function);
/* The first instruction after this one that is not a phi. */
instruction *spirv_after_phis(instruction *at);
/* "FILE:LINE", or null if the module does not say. */
const char *spirv_place(const spirv_module *module, const instruction *at);

/* ---- build.c ---- */

/* Adds an instruction at the cursor, and gives its result if it has one. */
uint32_t spirv_emit(spirv_module *module, SpvOp op, uint32_t type, spirv_words operands);
#define EMIT(module, op, type, ...) spirv_emit(module, SpvOp##op, type, WORDS(__VA_ARGS__))
void spirv_emit_label(spirv_module *module, uint32_t label);
/* An access chain with one index, to a part of that type. */
uint32_t spirv_emit_pointer(spirv_module *module, uint32_t base, uint32_t type, uint32_t index);
uint32_t spirv_emit_load(spirv_module *module, uint32_t pointer);

/* Starts a function at the module's end, and leaves the cursor in its first block. `parameters`
 * holds their types, and gets their ids. */
uint32_t spirv_begin_function(spirv_module *module, const char *name, uint32_t result_type,
                              uint32_t *parameters, uint32_t count);

/* Finds the type or constant, or adds it. */
uint32_t spirv_declare(spirv_module *module, SpvOp op, uint32_t type, spirv_words operands);
uint32_t spirv_number_type(spirv_module *module, rhi_scalar scalar);
/* With one component, the scalar type itself. */
uint32_t spirv_vector_type(spirv_module *module, uint32_t scalar_type, uint32_t count);
uint32_t spirv_pointer_type(spirv_module *module, SpvStorageClass storage, uint32_t type);
uint32_t spirv_uint(spirv_module *module, uint32_t value);
uint32_t spirv_float(spirv_module *module, float value);
uint32_t spirv_zero(spirv_module *module, uint32_t type);
uint32_t spirv_glsl_import(spirv_module *module);

uint32_t spirv_add_variable(spirv_module *module, SpvStorageClass storage, uint32_t type,
                            const char *name);
/* Finds the variable, or adds one of this type. */
uint32_t spirv_builtin(spirv_module *module, SpvBuiltIn builtin, SpvStorageClass storage,
                       uint32_t type);
/* Turns an input or output into an ordinary global, with no decorations. */
void spirv_make_private(spirv_module *module, uint32_t variable);
/* In functions, as they were at the last spirv_refresh. */
void spirv_replace_uses(spirv_module *module, uint32_t old, uint32_t replacement);

void spirv_set_name(spirv_module *module, uint32_t id, const char *name);
/* `decoration` is its kind and then its operands. It replaces another of that kind. */
void spirv_decorate(spirv_module *module, uint32_t id, int member, spirv_words decoration);
void spirv_undecorate(spirv_module *module, uint32_t id, int member, SpvDecoration decoration);
void spirv_copy_decorations(spirv_module *module, uint32_t from, uint32_t to);
void spirv_add_capability(spirv_module *module, SpvCapability capability);
void spirv_remove_capability(spirv_module *module, SpvCapability capability);
void spirv_remove_extension(spirv_module *module, const char *name);
/* `first`, and then the text as SPIR-V's words. */
spirv_words spirv_with_text(spirv_words first, const char *text);

#endif
