#include "process.h"
#include "targets/targets.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <os/output.h>
#include <os/run_files.h>

static const char *text_to_print(const shader_program *program, const char *what) {
    if (!strcmp(what, "reflection"))
        return format_text("%s\n", reflection_json(program));
    if (has_mesh_stage(program))
        fail_at(program->path, "task and mesh stages are not translated to %s", what);
    stage_texts texts = !strcmp(what, "hlsl")
                            ? translate_to_hlsl(program, NULL, false, avoid_dxc_faults)
                            : translate_to_glsl(program, NULL);
    buffer all = {0};
    EACH_STAGE (stage, program) {
        append_format(&all, "// ---- %s stage\n%s", stage_name(stage->kind),
                      texts.text[stage->kind]);
    }
    return all.data;
}

static const char *symbol_name(const shader_program *program) {
    const options *given = program->given;
    if (given->symbol) {
        if (!*given->symbol || isdigit((unsigned char)*given->symbol) ||
            given->symbol[identifier_length(given->symbol)])
            fail("--name takes a C identifier, not \"%s\"", given->symbol);
        return given->symbol;
    }
    const char *name = program->path;
    for (const char *slash; (slash = strpbrk(name, "/\\")) != NULL;)
        name = slash + 1;
    const char *dot = strrchr(name, '.');
    char *symbol = format_text("%s%.*s_package", isdigit((unsigned char)*name) ? "shader_" : "",
                               (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    for (char *at = symbol; *(at += identifier_length(at));)
        *at = '_';
    return symbol;
}

static rhi_bytes as_c_header(rhi_bytes package, const char *symbol) {
    enum {
        BYTES_PER_LINE = 32
    };
    buffer text = {0};
    append_format(&text,
                  "/* Made by lantern-shaderc. */\n#pragma once\n\n"
                  "static const unsigned char %s[%zu] = {",
                  symbol, package.size);
    char numbers[256][sizeof "255,"];
    for (int i = 0; i < 256; i++)
        snprintf(numbers[i], sizeof numbers[i], "%d,", i);
    for (size_t i = 0; i < package.size; i++) {
        append_text(&text, i % BYTES_PER_LINE ? "" : "\n");
        append_text(&text, numbers[((const unsigned char *)package.data)[i]]);
    }
    append_text(&text, "\n};\n");
    return (rhi_bytes){text.data, text.size};
}

static const char *escaped_for_make(const char *path) {
    return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

static bool is_header(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && !strcmp(suffix, ".h");
}

static void check_outputs(const shader_program *program) {
    const options *given = program->given;
    static rhi_run_files files;
    bool ok = rhi_run_files_add_output(&files, given->output) &&
              (!given->depfile || rhi_run_files_add_output(&files, given->depfile));
    /* A package may gain a target in place, which loses nothing. */
    bool only_gains = program->package_version && given->external_targets.count &&
                      !given->depfile && !is_header(given->output);
    for (size_t i = 0; ok && !only_gains && i < program->files.count; i++)
        ok = rhi_run_files_add_input(&files, program->files.items[i]);
    rhi_run_files_clear(&files);
    if (!ok)
        fail("%s", files.problem);
    if (!rhi_output_check(given->output))
        fail("cannot write %s: %s", given->output, strerror(errno));
}

static void write_outputs(const shader_program *program) {
    const options *given = program->given;
    rhi_bytes output = build_package(program);
    if (is_header(given->output))
        output = as_c_header(output, symbol_name(program));
    if (given->depfile) {
        buffer rule = {0};
        append_format(&rule, "%s:", escaped_for_make(given->output));
        for (size_t i = 0; i < program->files.count; i++)
            append_format(&rule, " %s", escaped_for_make(program->files.items[i]));
        append_text(&rule, "\n");
        write_file(given->depfile, rule.data, rule.size);
    }
    write_file(given->output, output.data, output.size);
}

int main(int argc, char **argv) {
    atexit(release_all);
    options given = parse_options(argc, argv);
    limit_steps(given.time_limit);
    shader_program *program = allocate(sizeof *program);
    program->given = &given;
    program->stages = allocate(RHI_STAGE_COUNT * sizeof *program->stages);
    read_inputs(program);
    if (!program->package_version)
        normalize(program);
    if (given.output) {
        check_outputs(program);
        compile_targets(program);
    }
    const char *printed = given.print ? text_to_print(program, given.print) : "";
    end_steps();
    fputs(printed, stdout);
    if (given.output)
        write_outputs(program);
    return EXIT_SUCCESS;
}
