#include <os/options.h>
#include <os/text.h>

#include "runner.h"

static bool read_filter(const rhi_option *option, const char *text, void *field, void *target) {
    (void)option, (void)field;
    run_options *options = target;
    if (options->filter_count < MAX_FILTERS)
        options->filters[options->filter_count] = text;
    options->filter_count++;
    return true;
}

static bool read_worker(const rhi_option *option, const char *text, void *field, void *target) {
    ((run_options *)target)->is_worker = true;
    return rhi_read_whole(option, text, field, target);
}

#define AT(member) offsetof(run_options, member)
#define LARGEST 999999999

/* clang-format off */
static const rhi_option option_table[] = {
    {"backend", "NAME|PATH", rhi_read_text, AT(settings.backend), .help = "a built-in backend or a module; default $LANTERN_BACKEND"},
    {"adapter", "N", rhi_read_whole, AT(settings.adapter), .help = "the adapter's number; default 0", .most = LARGEST},
    {"filter", "TEXT", read_filter, .help = "only cases with TEXT in their name; repeatable"},
    {"list", NULL, rhi_read_switch, AT(list), .help = "name the cases, in order, and run none"},
    {"stop", NULL, rhi_read_switch, AT(stop), .help = "stop at the first failure"},
    {"json", NULL, rhi_read_switch, AT(json), .help = "print the results as JSON"},
    {"junit", "FILE", rhi_read_text, AT(junit_path), .help = "also write them as JUnit XML"},
    {"output", "DIR", rhi_read_text, AT(settings.picture_folder), .help = "where failures save pictures; default conform-failures"},
    {"timeout", "SECONDS", rhi_read_whole, AT(timeout_seconds), .help = "when a case counts as hung; default 60", .least = 1, .most = LARGEST},
    {"in-process", NULL, rhi_read_switch, AT(in_process), .help = "start no worker, for a debugger; a failure ends the run"},
    {"capture", "FILE", rhi_read_text, AT(settings.capture_path), .help = "record the cases' calls for lantern-replay"},
    {"write-shaders", "DIR", rhi_read_text, AT(write_shaders_folder), .help = "write out the kit's shader packages"},
    {"shaders", "DIR", rhi_read_text, AT(settings.shader_folder), .help = "take the shader packages from DIR"},
    {"worker", "N", read_worker, AT(first_case), .most = LARGEST},
};
/* clang-format on */

static const rhi_command_line command_line = {
    .program = "lantern-conform",
    .usage = "usage: lantern-conform [--backend NAME|PATH] [OPTIONS]\n\n"
             "Checks that a backend does what <rhi/rhi.h> promises.\n",
    .epilogue = "Exit status: 0 success, 1 a case failed or none passed, 2 bad usage,\n"
                "3 the backend cannot start.\n",
    .options = option_table,
    .option_count = COUNT_OF(option_table),
    .reads_past_help = true,
};

bool options_parse(int argc, char **argv, run_options *options, int *status) {
    *options = (run_options){.settings.picture_folder = "conform-failures", .timeout_seconds = 60};
    *status = EXIT_BAD_USAGE;
    rhi_option_parser parser = {.line = &command_line, .target = options};
    if (!rhi_options_parse(&parser, argc, argv))
        rhi_print(stderr, "lantern-conform: %s\n", parser.problem);
    else if (options->filter_count > MAX_FILTERS)
        rhi_print(stderr, "lantern-conform: at most %d filters\n", MAX_FILTERS);
    else if (options->in_process && (options->json || options->junit_path))
        rhi_print(stderr, "lantern-conform: --in-process cannot write --json or --junit, since a "
                          "failure ends the process\n");
    else
        *status = EXIT_PASSED;
    return *status == EXIT_PASSED && !rhi_options_answer(&parser);
}
