/* glslang, for C. Its own C interface cannot search for includes. */
#ifndef SHADERC_GLSLANG_H
#define SHADERC_GLSLANG_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct glsl_file {
    const char *path, *text;
} glsl_file;

typedef struct glsl_input {
    rhi_stage stage;
    glsl_file file;
    const char *preamble;
    /* Gives a null path if there is no such file. `depth` is 1 for the first file's includes. */
    glsl_file (*include)(void *user, const char *name, const char *includer, size_t depth);
    void *user;
    bool needs_spirv_1_4; /* as every stage beside a mesh stage does */
} glsl_input;

/* Each gives glslang's messages in `log`. */
const char *glsl_preprocess(const glsl_input *input, bool *succeeded, const char **log);
/* Null data if it fails. */
rhi_bytes glsl_to_spirv(const glsl_input *input, const char **log);
bool glsl_suits_opengl(rhi_stage stage, const char *text, const char **log);

#ifdef __cplusplus
}
#endif
#endif
