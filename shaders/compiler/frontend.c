#include "program.h"
#include "spirv_module.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USER_MAIN "lantern_main"

/* These stand around the source's own main. Vulkan needs a size to draw points, and only
 * Direct3D clamps written depth by itself. */
static const char vertex_main[] = "void main() { " USER_MAIN "(); gl_PointSize = 1.0; }";
static const char depth_main[] = "void main() { gl_FragDepth = gl_FragCoord.z; " USER_MAIN "();"
                                 " gl_FragDepth = clamp(gl_FragDepth, 0.0, 1.0); }";

static const struct {
    const char *name, *macro;
    glslang_stage_t glslang;
} stages[RHI_STAGE_COUNT] = {
    {"vertex", "VERTEX", GLSLANG_STAGE_VERTEX},
    {"fragment", "FRAGMENT", GLSLANG_STAGE_FRAGMENT},
    {"compute", "COMPUTE", GLSLANG_STAGE_COMPUTE},
};

const char *stage_name(rhi_stage stage) {
    return stages[stage].name;
}

uint32_t line_of_word(const shader_program *program, rhi_stage stage, const char *word) {
    const char *text = program->preprocessed[stage];
    return text ? line_number(text, find_word(text, word)) : 0;
}

/* Turns glslang's "ERROR: 0:12: text" into "file:line: error: text". */
static void print_log(const shader_source *source, rhi_stage stage, const char *log) {
    for (const char *line; (line = next_line(&log)) != NULL;) {
        bool is_error = starts_with(line, "ERROR: ");
        if ((!is_error && !starts_with(line, "WARNING: ")) || strstr(line, "compilation errors") ||
            strstr(line, "compilation terminated"))
            continue;
        char *text = strchr(line, ' ') + 1;
        unsigned long number = starts_with(text, "0:") ? strtoul(text + 2, &text, 10) : 0;
        text += strspn(text, ": ");
        text = replace_all(replace_all(text, "'' : ", ""), USER_MAIN, "main");
        for (size_t end = strlen(text); end && text[end - 1] == ' ';)
            text[--end] = 0;
        fprintf(stderr, "%s: %s: %s (%s stage)\n", source_describe_line(source, (uint32_t)number),
                is_error ? "error" : "warning", skip_spaces(text), stage_name(stage));
    }
}

static glslang_input_t make_input(const shader_source *source, rhi_stage stage, const char *macro,
                                  const char *new_main) {
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stages[stage].glslang,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_3,
        .code = format_text("#version %d\n#define %s 1\n%s\n%s\n#undef main\n%s\n", source->version,
                            macro, new_main ? "#define main " USER_MAIN : "", source->text.data,
                            new_main ? new_main : ""),
        .default_version = source->version,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
}

static const char *preprocessed_text(glslang_shader_t *shader) {
    return format_text("%s", glslang_shader_get_preprocessed_code(shader));
}

/* Preprocessing lets -D choose the stages. It drops the spaces between a pragma's words. */
static void find_stages(shader_program *program) {
    const shader_source *source = &program->source;
    glslang_input_t input = make_input(source, RHI_STAGE_VERTEX, "LANTERN_NO_STAGE", NULL);
    input.messages |= GLSLANG_MSG_CASCADING_ERRORS_BIT;
    glslang_shader_t *shader = glslang_shader_create(&input);
    bool clean = glslang_shader_preprocess(shader, &input);
    const char *text = preprocessed_text(shader), *pragma = strstr(text, "#pragma stages");
    if (!pragma && !clean)
        print_log(source, RHI_STAGE_VERTEX, glslang_shader_get_info_log(shader));
    glslang_shader_delete(shader);

    uint32_t line = line_number(text, pragma);
    const char *list = pragma ? replace_all(next_line(&pragma), " ", "") : "";
    bool *has_stage = program->package.info.has_stage;
    has_stage[RHI_STAGE_COMPUTE] = !strcmp(list, "#pragmastagescompute");
    has_stage[RHI_STAGE_FRAGMENT] = !strcmp(list, "#pragmastagesvertexfragment");
    has_stage[RHI_STAGE_VERTEX] =
        has_stage[RHI_STAGE_FRAGMENT] || !strcmp(list, "#pragmastagesvertex");
    if (!has_stage[RHI_STAGE_VERTEX] && !has_stage[RHI_STAGE_COMPUTE])
        source_error(source, line,
                     "expected `#pragma stages vertex fragment`, `#pragma stages vertex` or "
                     "`#pragma stages compute`");
    if ((pragma = strstr(pragma, "#pragma stages")) != NULL)
        source_error(source, line_number(text, pragma), "a second #pragma stages; keep one");
}

static rhi_bytes link_stage(const shader_source *source, rhi_stage stage, glslang_shader_t *shader,
                            int messages) {
    rhi_bytes spirv = {0};
    glslang_program_t *linked = glslang_program_create();
    glslang_program_add_shader(linked, shader);
    if (glslang_program_link(linked, messages)) {
        glslang_spv_options_t options = {.generate_debug_info = true, .disable_optimizer = true};
        glslang_program_set_source_file(linked, stages[stage].glslang, "source");
        glslang_program_SPIRV_generate_with_options(linked, stages[stage].glslang, &options);
        spirv.size = glslang_program_SPIRV_get_size(linked) * sizeof(uint32_t);
        spirv.data = copy_bytes(glslang_program_SPIRV_get_ptr(linked), spirv.size);
    } else {
        print_log(source, stage, glslang_program_get_info_log(linked));
    }
    glslang_program_delete(linked);
    return spirv;
}

static void check_vertex_text(const shader_program *program) {
    uint32_t block = line_of_word(program, RHI_STAGE_VERTEX, "gl_PerVertex");
    if (block)
        source_error(&program->source, block,
                     "gl_PerVertex cannot be redeclared; leave it out (`invariant gl_Position;` "
                     "works without it)");
    const char *call = find_word(program->preprocessed[RHI_STAGE_VERTEX], USER_MAIN);
    if (!call || !find_word(call + 1, USER_MAIN))
        source_error(&program->source, 0, "the vertex stage has no main function");
}

static void compile_stage(shader_program *program, rhi_stage stage, const char *new_main) {
    glslang_input_t input = make_input(&program->source, stage, stages[stage].macro, new_main);
    glslang_shader_t *shader = glslang_shader_create(&input);
    bool parsed = glslang_shader_preprocess(shader, &input);
    program->preprocessed[stage] = preprocessed_text(shader);
    if (parsed && stage == RHI_STAGE_VERTEX)
        check_vertex_text(program);
    parsed = parsed && glslang_shader_parse(shader, &input);
    print_log(&program->source, stage, glslang_shader_get_info_log(shader));
    rhi_bytes spirv = {0};
    if (parsed)
        spirv = link_stage(&program->source, stage, shader, input.messages);
    glslang_shader_delete(shader);
    if (!spirv.size)
        exit(EXIT_BAD_INPUT);
    program->spirv_with_lines[stage] = spirv;
    program->package.code[stage] = spirv_finish(spirv);
}

void compile_glsl(shader_program *program) {
    if (!glslang_initialize_process())
        fail("glslang cannot start");
    find_stages(program);
    EACH_STAGE (stage, program) {
        compile_stage(program, stage, stage == RHI_STAGE_VERTEX ? vertex_main : NULL);
        spirv_module module = spirv_index(program->package.code[stage]);
        if (spirv_builtin(&module, SpvBuiltInFragDepth))
            compile_stage(program, stage, depth_main);
    }
}
