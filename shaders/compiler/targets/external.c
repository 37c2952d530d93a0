#include "process.h"
#include "targets/targets.h"

#include <string.h>

enum {
    MAX_TARGET_NAME = 63
};

typedef struct invocation {
    const char *command;
    const char *stem; /* of its files' names */
} invocation;

static const char *substitute_file(invocation *run, const char *placeholder, const char *suffix) {
    const char *path = scratch_path(format_text("%s.%s", run->stem, suffix));
    run->command = replace_all(run->command, placeholder, quote_for_shell(path));
    return path;
}

static void offer_text(invocation *run, const char *placeholder, const char *suffix,
                       const char *text) {
    if (text)
        write_file(substitute_file(run, placeholder, suffix), text, strlen(text));
}

/* A port need not have optional features, and its command is given every package. */
static shader_target leave_out(const shader_program *program, const char *name, const char *cause) {
    warn_at(program->path, "target %s is left out, since %s", name, cause);
    return (shader_target){0};
}

shader_target compile_external(const shader_program *program, const char *option) {
    size_t length =
        strspn(option, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    const char *command = option + length + 1;
    if (!length || length > MAX_TARGET_NAME || option[length] != '=' ||
        !strstr(command, "{output}"))
        fail("--target takes NAME=COMMAND, with {output} in the command, not \"%s\"", option);
    shader_target target = {.name = copy_bytes(option, length)};
    if (!strcmp(target.name, "spirv"))
        fail("--target cannot replace spirv, from which the other targets are made");

    if (has_mesh_stage(program) && (strstr(command, "{hlsl}") || strstr(command, "{glsl}")))
        return leave_out(program, target.name, "task and mesh stages come only as {spirv}");
    if (program->package.info.features & RHI_FEATURE_BINDLESS && strstr(command, "{glsl}"))
        return leave_out(program, target.name, "{glsl} has no bindless tables");

    stage_texts none = {0};
    stage_texts hlsl = strstr(command, "{hlsl}")
                           ? translate_to_hlsl(program, target.name, false, avoid_dxc_faults)
                           : none;
    stage_texts glsl = strstr(command, "{glsl}") ? translate_to_glsl(program, target.name) : none;
    const char *json = strstr(command, "{reflection}") ? reflection_json(program) : NULL;
    EACH_STAGE (stage, program) {
        const char *name = stage_name(stage->kind);
        invocation run = {replace_all(command, "{stage}", name),
                          format_text("%s.%s", target.name, name)};
        rhi_bytes spirv = program->package.code[stage->kind];
        if (strstr(command, "{spirv}"))
            write_file(substitute_file(&run, "{spirv}", "spv"), spirv.data, spirv.size);
        offer_text(&run, "{hlsl}", "hlsl", hlsl.text[stage->kind]);
        offer_text(&run, "{glsl}", "glsl", glsl.text[stage->kind]);
        offer_text(&run, "{reflection}", "json", json);
        const char *output = substitute_file(&run, "{output}", "out");

        begin_step(stage->path, format_text("the command of target %s", target.name));
        bool succeeded = run_command(run.command);
        target.code[stage->kind] = read_file(output);
        bool has_code = succeeded && target.code[stage->kind].size;
        if (!has_code && has_mesh_stage(program))
            return leave_out(
                program, target.name,
                format_text("its command cannot take the %s stage of a mesh program", name));
        if (!has_code)
            fail_at(stage->path, "the command of target %s %s for the %s stage: %s", target.name,
                    succeeded ? "wrote no {output}" : "failed", name, run.command);
    }
    return target;
}
