#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TARGET_NAME = 63
};

typedef struct invocation {
    const char *command;
    const char *scratch;
    string_list files;
} invocation;

static const char *shell_quoted(const char *path) {
#ifdef _WIN32
    return format_text("\"%s\"", path);
#else
    return format_text("'%s'", replace_all(path, "'", "'\\''"));
#endif
}

static const char *substitute_file(invocation *run, const char *placeholder, const char *suffix) {
    const char *path = format_text("%s.%s", run->scratch, suffix);
    run->command = replace_all(run->command, placeholder, shell_quoted(path));
    list_add(&run->files, path);
    return path;
}

static void offer_text(invocation *run, const char *placeholder, const char *suffix,
                       const char *text) {
    if (text)
        write_file(substitute_file(run, placeholder, suffix), text, strlen(text));
}

shader_target compile_external(const shader_program *program, const char *option,
                               const char *scratch) {
    size_t length =
        strspn(option, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    const char *command = option + length + 1;
    if (!length || length > MAX_TARGET_NAME || option[length] != '=' ||
        !strstr(command, "{output}"))
        fail("--target takes NAME=COMMAND, with {output} in the command, not \"%s\"", option);
    shader_target target = {.name = copy_bytes(option, length)};
    if (!strcmp(target.name, "spirv"))
        fail("--target cannot replace spirv, from which the other targets are made");

    stage_texts none = {0};
    stage_texts hlsl = strstr(command, "{hlsl}") ? translate_to_hlsl(program, false) : none;
    stage_texts glsl = strstr(command, "{glsl}") ? translate_to_glsl(program) : none;
    const char *json = strstr(command, "{reflection}") ? reflection_json(program) : NULL;
    EACH_STAGE (stage, program) {
        invocation run = {
            .command = replace_all(command, "{stage}", stage_name(stage)),
            .scratch = format_text("%s.%s.%s", scratch, target.name, stage_name(stage)),
        };
        rhi_bytes spirv = program->package.code[stage];
        if (strstr(command, "{spirv}"))
            write_file(substitute_file(&run, "{spirv}", "spv"), spirv.data, spirv.size);
        offer_text(&run, "{hlsl}", "hlsl", hlsl.text[stage]);
        offer_text(&run, "{glsl}", "glsl", glsl.text[stage]);
        offer_text(&run, "{reflection}", "json", json);
        const char *output = substitute_file(&run, "{output}", "out");
        remove(output);

        bool succeeded = system(run.command) == 0;
        target.code[stage] = read_file(output);
        for (size_t i = 0; i < run.files.count; i++)
            remove(run.files.items[i]);
        if (!succeeded || !target.code[stage].size)
            source_error(&program->source, 0, "the command of target %s %s for the %s stage: %s",
                         target.name, succeeded ? "wrote no {output}" : "failed", stage_name(stage),
                         run.command);
    }
    return target;
}
