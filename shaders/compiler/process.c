#include "process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <os/output.h>
#include <os/process.h>
#include <os/program.h>

/* The watchdog reads these. */
static const char *volatile scratch_folder, **volatile scratch_files;
static rhi_process child;

static unsigned step_seconds;

static void clean_up(void) {
    rhi_process_kill(&child);
    for (const char **file = scratch_files; file && *file; file++)
        rhi_file_remove(*file);
    if (scratch_folder)
        rhi_scratch_folder_remove(scratch_folder);
}

void limit_steps(unsigned seconds) {
    step_seconds = seconds;
    rhi_watchdog_start(EXIT_BAD_INPUT, clean_up);
    atexit(clean_up);
}

static const char *step_error(const char *place, const char *subject, const char *what) {
    return format_text("%s\n",
                       as_plain_text(format_text("%s: error: %s %s", place, subject, what)));
}

void begin_step(const char *place, const char *subject) {
    const char *is_late =
        format_text("did not finish within %u s; --time-limit allows more", step_seconds);
    if (!rhi_watchdog_arm(step_seconds, step_error(place, subject, is_late),
                          step_error(place, subject, "crashed on this shader")))
        fail("cannot start the timer: %s", strerror(errno));
}

void end_steps(void) {
    rhi_watchdog_disarm();
}

const char *scratch_path(const char *name) {
    static string_list files;
    if (!scratch_folder) {
        char *folder = allocate(RHI_PATH_CAPACITY);
        if (!rhi_scratch_folder_make("lantern-shaderc", folder))
            fail("cannot make the folder %s: %s", folder, strerror(errno));
        scratch_folder = folder;
    }
    const char *path = format_text("%s" RHI_PATH_SEPARATOR "%s", scratch_folder, name);
    list_add(&files, path);
    scratch_files = files.items;
    rhi_file_remove(path);
    return path;
}

static bool run(rhi_process_desc desc, const char *name) {
    desc.is_group = true; /* so that the time limit ends all that it starts */
    if (!rhi_process_start(&child, &desc))
        fail("cannot run %s: %s", name, strerror(errno));
    return rhi_process_wait(&child, NULL, 0);
}

bool run_program(const char *const *arguments, const char **log) {
    const char *log_path = scratch_path("log");
    rhi_output file;
    if (!rhi_output_open(&file, log_path, RHI_OUTPUT_LOG))
        fail("cannot write %s: %s", log_path, strerror(errno));
    bool succeeded = run(
        (rhi_process_desc){arguments, .output = file.stream, .errors = file.stream}, *arguments);
    rhi_output_commit(&file);
    const char *printed = read_file(log_path).data;
    *log = printed ? printed : "";
    return succeeded;
}

bool run_command(const char *command) {
    return run((rhi_process_desc){.shell_command = command}, "the shell");
}

const char *quote_for_shell(const char *word) {
    return rhi_quote_for_shell(allocate(RHI_QUOTED_SIZE(strlen(word))), word);
}
