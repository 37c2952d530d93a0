/* One shader program on its way from GLSL to a package, and the steps that take it there. */
#ifndef SHADERC_PROGRAM_H
#define SHADERC_PROGRAM_H

#include "shader_package.h"
#include "shader_package_format.h"
#include "source.h"

#include <spirv_cross_c.h>

typedef struct shader_target {
    const char *name;
    rhi_bytes code[RHI_STAGE_COUNT];
} shader_target;

typedef struct shader_program {
    shader_source source; /* only its path, if the program came from a package */
    const char *preprocessed[RHI_STAGE_COUNT];
    rhi_bytes spirv_with_lines[RHI_STAGE_COUNT];
    rhi_package package; /* its code is the finished SPIR-V */
    shader_target targets[RHI_PACKAGE_MAX_TARGETS];
    uint32_t target_count;
    spvc_context cross;
} shader_program;

#define EACH_STAGE(stage, program)                                  \
    for (rhi_stage stage = 0; (stage) < RHI_STAGE_COUNT; (stage)++) \
        if ((program)->package.info.has_stage[stage])

typedef struct stage_texts {
    const char *text[RHI_STAGE_COUNT];
} stage_texts;

/* frontend.c: finds the stages and compiles each to SPIR-V. */
const char *stage_name(rhi_stage stage);
void compile_glsl(shader_program *program);
/* The first line of the stage that has this identifier, or 0. */
uint32_t line_of_word(const shader_program *program, rhi_stage stage, const char *word);

/* portability.c: refuses code that some target would refuse or get wrong. */
void check_portability(const shader_program *program, rhi_stage stage);

/* cross.c: a stage opened in SPIRV-Cross. */
typedef struct cross_stage {
    const shader_program *program;
    rhi_stage stage;
    spvc_compiler compiler;
    spvc_resources declared;
} cross_stage;

typedef struct resource_list {
    const spvc_reflected_resource *items;
    size_t count;
} resource_list;

typedef struct cross_option {
    spvc_compiler_option option;
    unsigned value;
} cross_option;

cross_stage cross_open(const shader_program *program, rhi_stage stage, spvc_backend backend,
                       rhi_bytes spirv);
void cross_check(const cross_stage *cross, spvc_result result);
resource_list cross_list(const cross_stage *cross, spvc_resources from, spvc_resource_type type);
spvc_set cross_used_variables(const cross_stage *cross);
/* Leaves out the resources that the stage does not use. */
const char *cross_translate(const cross_stage *cross, const cross_option *options, size_t count);
_Noreturn void refuse_resource(const cross_stage *cross, const spvc_reflected_resource *resource,
                               const char *reason);

/* reflect_bindings.c, reflect_interface.c and block_layout.c fill in and check `package`. */
rhi_scalar scalar_of(spvc_type type);
void reflect_bindings(shader_program *program, const cross_stage stages[RHI_STAGE_COUNT]);
void reflect_interface(shader_program *program, const cross_stage stages[RHI_STAGE_COUNT]);
void check_block_layout(const cross_stage *cross, const spvc_reflected_resource *block);

/* glsl.c: OpenGL's GLSL, with flat slots. */
stage_texts translate_to_glsl(const shader_program *program);
uint32_t flat_slot(const rhi_layout *layout, uint32_t group, uint32_t binding);
shader_target compile_console(const shader_program *program);

/* hlsl.c and hlsl_buffers.c. With lines, comments that start with HLSL_LINE_MARK give them. */
#define HLSL_LINE_MARK "// line "
stage_texts translate_to_hlsl(const shader_program *program, bool with_lines);
const char *structure_writable_buffers(const char *hlsl);

/* dxbc.c */
shader_target compile_dxbc(const shader_program *program);

/* external.c: runs NAME=COMMAND, with scratch files whose names start with `scratch`. */
shader_target compile_external(const shader_program *program, const char *option,
                               const char *scratch);

/* reflection_json.c */
const char *reflection_json(const shader_program *program);

/* package.c. A target replaces any other of its name. */
void add_target(shader_program *program, shader_target target);
void load_package(shader_program *program, rhi_bytes bytes);
rhi_bytes build_package(const shader_program *program);

#endif
