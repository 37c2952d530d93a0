#include "shader_source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <os/process.h>

#define COMPILER "lantern-shaderc" RHI_PROGRAM_SUFFIX
#define BUILT_COMPILER "../../shaders/compiler/" COMPILER

static bool is_beside_program(const char *name, char path[PATH_CAPACITY]) {
    char folder[PATH_CAPACITY];
    program_folder(folder);
    return format_path(path, "%s/%s", folder, name) == STATUS_OK && file_stamp(path);
}

bool runs_from_build_folder(void) {
    char path[PATH_CAPACITY];
    return !is_beside_program(COMPILER, path) && is_beside_program(BUILT_COMPILER, path);
}

/* Returns what follows the word. */
static const char *read_make_word(const char *text, char word[PATH_CAPACITY]) {
    size_t length = 0;
    for (; *text && !strchr(" \r\n", *text) && length < PATH_CAPACITY - 1; text++) {
        if ((*text == '\\' && (text[1] == ' ' || text[1] == '#')) || strncmp(text, "$$", 2) == 0)
            text++;
        word[length++] = *text;
    }
    word[length] = '\0';
    return text + strspn(text, " \r\n");
}

static uint64_t stamp_of(const shader_source *source) {
    char path[PATH_CAPACITY];
    uint64_t stamp = 0;
    for (const char *rest = read_make_word(source->rule, path); *rest;) {
        rest = read_make_word(rest, path);
        stamp += file_stamp(path);
    }
    return stamp;
}

static status declare_sources(const shader_source *source) {
    char path[PATH_CAPACITY];
    for (const char *rest = read_make_word(source->rule, path); *rest;) {
        rest = read_make_word(rest, path);
        TRY(declare_input(path));
    }
    return STATUS_OK;
}

bool shader_source_has_changed(const shader_source *source) {
    return stamp_of(source) != source->stamp;
}

status run_shader_compiler(const char *input, const char *includes, const char *package,
                           const char *const *options) {
    char compiler[PATH_CAPACITY], said[1024];
    if (!is_beside_program(COMPILER, compiler) && !is_beside_program(BUILT_COMPILER, compiler))
        return fail(STATUS_BAD_INPUT, "%s needs " COMPILER ", which is not beside this program",
                    input);
    FILE *log = tmpfile();
    if (!log)
        return fail_to_write("a temporary file");
    const char *command[6 + MOST_COMPILER_OPTIONS + 1] = {compiler, input, "-I",
                                                          includes, "-o",  package};
    for (size_t i = 0; i < MOST_COMPILER_OPTIONS && options[i]; i++)
        command[6 + i] = options[i];
    rhi_process process;
    bool is_started = rhi_process_start(&process, &(rhi_process_desc){command, .errors = log});
    if (!is_started)
        fprintf(log, "cannot run %s: %s\n", compiler, strerror(errno));
    bool succeeded = is_started && rhi_process_wait(&process, NULL, 0);
    rewind(log);
    size_t length = fread(said, 1, sizeof said - 1, log);
    fclose(log);
    while (length && strchr("\r\n", said[length - 1]))
        length--;
    if (succeeded)
        return STATUS_OK;
    if (!length)
        return fail(STATUS_BAD_INPUT, "%s failed on %s, and gave no cause", compiler, input);
    said[length] = '\0';
    return fail_with_lines(STATUS_BAD_INPUT, said);
}

status shader_source_compile(shader_source *source) {
    char input[PATH_CAPACITY], package[PATH_CAPACITY], rule_path[PATH_CAPACITY];
    TRY(format_path(input, "%s%s", *source->path == '-' ? "./" : "", source->path));
    TRY(format_path(package, "%.*s.lsp", (int)(strrchr(input, '.') - input), input));
    TRY(format_path(rule_path, "%s.lantern.d", package));
    TRY(declare_input(package));
    /* Taken first, so that an edit made meanwhile is not missed. */
    bool is_first = !source->rule;
    if (!is_first)
        source->stamp = stamp_of(source);

    char includes[PATH_CAPACITY] = SOURCE_SHADER_FOLDER "/include";
    if (!runs_from_build_folder())
        is_beside_program(INSTALLED_SHADER_FOLDER, includes);
    status result = run_shader_compiler(input, includes, package,
                                        (const char *[]){"--depfile", rule_path, NULL});
    size_t size;
    char *rule = result == STATUS_OK ? read_file(rule_path, &size) : NULL;
    if (result == STATUS_OK && !rule)
        result = fail(STATUS_BAD_INPUT, "%s: cannot read it: %s", rule_path, strerror(errno));
    rhi_file_remove(rule_path);
    TRY(result);
    free(source->rule);
    source->rule = rule;
    if (is_first)
        source->stamp = stamp_of(source);
    return declare_sources(source);
}

void shader_source_destroy(shader_source *source) {
    free(source->rule);
    source->rule = NULL;
}
