#include "program.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <os/output.h>
#include <os/run_files.h>

static const char usage[] =
    "usage: lantern-shaderc INPUT -o OUTPUT [options]\n"
    "\n"
    "Compiles one GLSL program into a package for every backend. If INPUT is a package,\n"
    "it keeps its targets and gains those given with --target.\n"
    "\n"
    "  -o FILE                the package; a C header if FILE ends in .h\n"
    "  -I FOLDER              search FOLDER for includes, after the including file's own\n"
    "  -D NAME[=VALUE]        define a macro\n"
    "  --name SYMBOL          the header's array; default: INPUT's stem and _package\n"
    "  --depfile FILE         write the files read, as a Make rule\n"
    "  --without TARGET       leave out spirv, dxbc or console\n"
    "  --target NAME=COMMAND  add a target by running COMMAND for each stage. It reads any of\n"
    "                         {spirv} {hlsl} {glsl} {reflection} {stage} and writes {output}\n"
    "  --print WHAT           print hlsl, glsl or reflection; -o is then optional\n"
    "  --help, --version\n";

typedef struct options {
    const char *input, *output, *symbol, *depfile, *print;
    string_list include_folders, defines, external_targets, left_out;
} options;

/* Takes "-Ivalue", "--name=value", or the value from the next argument. */
static bool take(char ***cursor, const char *name, const char **value) {
    const char *argument = **cursor;
    if (!starts_with(argument, name))
        return false;
    const char *rest = argument + strlen(name);
    bool is_long = name[1] == '-';
    if (*rest && is_long && *rest != '=')
        return false;
    *value = *rest ? rest + is_long : *++*cursor;
    if (!*value)
        fail("%s needs a value; see --help", name);
    return true;
}

static options parse_options(char **argument) {
    options parsed = {0};
    for (const char *value; *argument; argument++) {
        if (!strcmp(*argument, "--help") || !strcmp(*argument, "-h")) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else if (!strcmp(*argument, "--version")) {
            puts("lantern-shaderc " LANTERN_VERSION);
            exit(EXIT_SUCCESS);
        } else if (take(&argument, "-o", &parsed.output) ||
                   take(&argument, "--name", &parsed.symbol) ||
                   take(&argument, "--depfile", &parsed.depfile) ||
                   take(&argument, "--print", &parsed.print)) {
            continue;
        } else if (take(&argument, "-I", &value)) {
            list_add(&parsed.include_folders, value);
        } else if (take(&argument, "-D", &value)) {
            list_add(&parsed.defines, value);
        } else if (take(&argument, "--target", &value)) {
            list_add(&parsed.external_targets, value);
        } else if (take(&argument, "--without", &value)) {
            if (!find_word("spirv,dxbc,console", value) || value[identifier_length(value)])
                fail("--without takes spirv, dxbc or console, not \"%s\"", value);
            list_add(&parsed.left_out, value);
        } else if (**argument == '-' || parsed.input) {
            fail("unexpected argument \"%s\"; see --help", *argument);
        } else {
            parsed.input = *argument;
        }
    }
    if (!parsed.input || (!parsed.output && !parsed.print))
        fail("give an input file and -o OUTPUT; see --help");
    return parsed;
}

static bool is_wanted(const options *given, const char *target) {
    for (size_t i = 0; i < given->left_out.count; i++)
        if (!strcmp(given->left_out.items[i], target))
            return false;
    return true;
}

static void compile_source(shader_program *program, const options *given, rhi_bytes contents) {
    source_load(&program->source, contents, given->include_folders, given->defines);
    compile_glsl(program);
    cross_stage stages[RHI_STAGE_COUNT];
    EACH_STAGE (stage, program) {
        check_portability(program, stage);
        stages[stage] = cross_open(program, stage, SPVC_BACKEND_NONE, program->package.code[stage]);
    }
    reflect_bindings(program, stages);
    reflect_interface(program, stages);
    if (!given->output)
        return;

    shader_target spirv = {.name = "spirv"};
    memcpy(spirv.code, program->package.code, sizeof spirv.code);
    add_target(program, spirv);
#ifdef SHADERC_HAS_DXBC
    if (is_wanted(given, "dxbc"))
        add_target(program, compile_dxbc(program));
#endif
    if (is_wanted(given, "console"))
        add_target(program, compile_console(program));
}

static void drop_unwanted_targets(shader_program *program, const options *given) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < program->target_count; i++)
        if (is_wanted(given, program->targets[i].name))
            program->targets[kept++] = program->targets[i];
    program->target_count = kept;
}

static void print(const shader_program *program, const char *what) {
    if (!strcmp(what, "reflection")) {
        puts(reflection_json(program));
        return;
    }
    if (strcmp(what, "hlsl") != 0 && strcmp(what, "glsl") != 0)
        fail("--print takes hlsl, glsl or reflection, not \"%s\"", what);
    stage_texts texts =
        !strcmp(what, "hlsl") ? translate_to_hlsl(program, false) : translate_to_glsl(program);
    EACH_STAGE (stage, program) {
        printf("// ---- %s stage\n%s", stage_name(stage), texts.text[stage]);
    }
}

static const char *symbol_name(const options *given) {
    if (given->symbol) {
        if (!*given->symbol || isdigit((unsigned char)*given->symbol) ||
            given->symbol[identifier_length(given->symbol)])
            fail("--name takes a C identifier, not \"%s\"", given->symbol);
        return given->symbol;
    }
    const char *name = given->input;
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

static void check_outputs(const shader_program *program, const options *given, bool is_package) {
    static rhi_run_files files;
    bool ok = rhi_run_files_add_output(&files, given->output) &&
              (!given->depfile || rhi_run_files_add_output(&files, given->depfile));
    /* A package may gain a target in place, which loses nothing. */
    bool only_gains =
        is_package && given->external_targets.count && !given->depfile && !is_header(given->output);
    for (size_t i = 0; ok && !only_gains && i < program->source.files.count; i++)
        ok = rhi_run_files_add_input(&files, program->source.files.items[i]);
    rhi_run_files_clear(&files);
    if (!ok)
        fail("%s", files.problem);
    if (!rhi_output_check(given->output))
        fail("cannot write %s: %s", given->output, strerror(errno));
}

static void write_outputs(const shader_program *program, const options *given) {
    rhi_bytes output = build_package(program);
    if (is_header(given->output))
        output = as_c_header(output, symbol_name(given));
    if (given->depfile) {
        buffer rule = {0};
        append_format(&rule, "%s:", escaped_for_make(given->output));
        for (size_t i = 0; i < program->source.files.count; i++)
            append_format(&rule, " %s", escaped_for_make(program->source.files.items[i]));
        append_text(&rule, "\n");
        write_file(given->depfile, rule.data, rule.size);
    }
    write_file(given->output, output.data, output.size);
}

int main(int argc, char **argv) {
    atexit(release_all);
    options given = parse_options(argv + (argc > 0));
    rhi_bytes contents = read_file(given.input);
    if (!contents.data)
        fail("cannot read %s: %s", given.input, strerror(errno));
    shader_program program = {.source.path = given.input};
    if (spvc_context_create(&program.cross) != SPVC_SUCCESS)
        fail("out of memory");

    bool is_package = starts_with(contents.data, RHI_PACKAGE_MAGIC);
    if (is_package) {
        list_add(&program.source.files, given.input);
        load_package(&program, contents);
    } else {
        compile_source(&program, &given, contents);
    }
    if (given.output)
        check_outputs(&program, &given, is_package);
    drop_unwanted_targets(&program, &given);
    for (size_t i = 0; given.output && i < given.external_targets.count; i++)
        add_target(&program,
                   compile_external(&program, given.external_targets.items[i], given.output));
    if (given.print)
        print(&program, given.print);
    if (given.output)
        write_outputs(&program, &given);
    spvc_context_destroy(program.cross);
    return EXIT_SUCCESS;
}
