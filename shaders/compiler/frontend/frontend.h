#ifndef SHADERC_FRONTEND_H
#define SHADERC_FRONTEND_H

#include "program.h"

/* inputs.c */
void note_file(shader_program *program, const char *path);
/* Why these stages, a bit for each, are not one program; or null. */
const char *stage_set_problem(uint32_t stages);

/* glsl.c. Each of these fills in the stage's preprocessed text, and gives its SPIR-V. */
rhi_bytes compile_glsl(shader_program *program, shader_stage *stage, rhi_bytes contents,
                       bool defines_stage);
/* hlsl.c */
rhi_bytes compile_hlsl(shader_program *program, shader_stage *stage);

/* repair.c: like spirv_parse, and mends what glslang and DXC are known to get wrong. */
spirv_module *parse_compiled_code(const options *given, const shader_stage *stage, rhi_bytes code,
                                  const char **problem);

/* The stages that `#pragma stages` names, a bit for each; 0 if there is no such line, and then
 * `log` has any errors of the preprocessor. */
uint32_t find_stage_pragma(shader_program *program, const char *path, rhi_bytes contents,
                           const char **log);

#endif
