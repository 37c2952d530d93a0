/* One stage of a program, and the way back from its code to the lines of its source. */
#ifndef SHADERC_SOURCE_H
#define SHADERC_SOURCE_H

#include "spirv/module.h"

typedef enum shader_language {
    LANGUAGE_GLSL,
    LANGUAGE_HLSL,
    LANGUAGE_SPIRV,
} shader_language;

typedef struct shader_stage {
    rhi_stage kind;
    const char *path; /* null if the program lacks the stage */
    shader_language language;
    const char *entry;        /* null for the default */
    const char *preprocessed; /* with #line directives; empty for SPIR-V */
    spirv_module *module;
} shader_stage;

/* These give FILE:LINE, or only the stage's file where no line is known. */

/* `at` points into the preprocessed text, or is null. */
const char *place_in_text(const shader_stage *stage, const char *at);
/* Where an identifier first stands. */
const char *place_of_word(const shader_stage *stage, const char *word);
const char *place_of_instruction(const shader_stage *stage, const instruction *at);

/* The file that a line names if it is a #line directive, or null. */
const char *file_of_line_directive(const char *line);

#endif
