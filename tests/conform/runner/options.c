#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

void options_print_help(void) {
    puts("Usage: lantern-conform [--backend NAME|PATH] [OPTIONS]\n"
         "Checks that a backend does what <rhi/rhi.h> promises.\n\n"
         "  --backend NAME|PATH  a built-in backend or a module (default: $LANTERN_BACKEND)\n"
         "  --adapter N          the adapter's number (default 0)\n"
         "  --filter TEXT        only cases with TEXT in their name; repeatable\n"
         "  --list               name the cases, in order, and run none\n"
         "  --stop               stop at the first failure\n"
         "  --json               print the results as JSON\n"
         "  --junit FILE         also write them as JUnit XML\n"
         "  --output DIR         where failures save pictures (default conform-failures)\n"
         "  --timeout SECONDS    when a case counts as hung (default 60)\n"
         "  --in-process         start no worker, for a debugger; a failure ends the run\n"
         "  --capture FILE       record the cases' calls for lantern-replay\n"
         "  --write-shaders DIR  write out the kit's shader packages\n"
         "  --shaders DIR        take the shader packages from DIR\n"
         "  --version\n\n"
         "Exit status: 0 success, 1 a case failed or none passed, 2 bad usage,\n"
         "3 the backend cannot start.");
}

typedef struct option {
    const char *name;
    bool *flag;
    const char **text;
    uint32_t *number;
} option;

static bool take_value(const option *entry, const char *value) {
    if (entry->text) {
        *entry->text = value;
        return true;
    }
    size_t length = strlen(value);
    if (!length || length > 9 || strspn(value, "0123456789") != length) {
        fprintf(stderr, "lantern-conform: %s takes a whole number, not '%s'\n", entry->name, value);
        return false;
    }
    *entry->number = (uint32_t)strtoul(value, NULL, 10);
    return true;
}

/* Takes the option at `*place`, and moves past its value. */
static bool take_option(int argc, char **argv, int *place, run_options *options) {
    const char *filter = NULL;
    const option table[] = {
        {"--backend", .text = &options->settings.backend},
        {"--adapter", .number = &options->settings.adapter},
        {"--output", .text = &options->settings.picture_folder},
        {"--shaders", .text = &options->settings.shader_folder},
        {"--capture", .text = &options->settings.capture_path},
        {"--filter", .text = &filter},
        {"--junit", .text = &options->junit_path},
        {"--write-shaders", .text = &options->write_shaders_folder},
        {"--timeout", .number = &options->timeout_seconds},
        {"--json", .flag = &options->json},
        {"--list", .flag = &options->list},
        {"--stop", .flag = &options->stop},
        {"--in-process", .flag = &options->in_process},
        {"--help", .flag = &options->help},
        {"-h", .flag = &options->help},
        {"--version", .flag = &options->version},
        {"--worker", .flag = &options->is_worker, .number = &options->first_case},
    };
    const char *word = argv[*place];
    size_t length = strcspn(word, "=");
    for (const option *entry = table; entry < table + COUNT_OF(table); entry++) {
        bool has_value = entry->text || entry->number;
        if (strncmp(entry->name, word, length) != 0 || entry->name[length] ||
            (word[length] && !has_value))
            continue;
        if (entry->flag)
            *entry->flag = true;
        if (!has_value)
            return true;
        if (!word[length] && *place + 1 == argc) {
            fprintf(stderr, "lantern-conform: %s needs a value\n", word);
            return false;
        }
        if (!take_value(entry, word[length] ? word + length + 1 : argv[++*place]))
            return false;
        if (filter && options->filter_count == MAX_FILTERS) {
            fprintf(stderr, "lantern-conform: at most %d filters\n", MAX_FILTERS);
            return false;
        }
        if (filter)
            options->filters[options->filter_count++] = filter;
        return true;
    }
    fprintf(stderr, "lantern-conform: unknown argument '%s'; see --help\n", word);
    return false;
}

bool options_parse(int argc, char **argv, run_options *options) {
    *options = (run_options){.settings.picture_folder = "conform-failures", .timeout_seconds = 60};
    for (int place = 1; place < argc; place++)
        if (!take_option(argc, argv, &place, options))
            return false;
    const char *problem = NULL;
    if (!options->timeout_seconds)
        problem = "--timeout is at least 1";
    if (options->in_process && (options->json || options->junit_path))
        problem = "--in-process cannot write --json or --junit, since a failure ends the process";
    if (problem)
        fprintf(stderr, "lantern-conform: %s\n", problem);
    return !problem;
}
