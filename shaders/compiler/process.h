/* Other programs, the files that they exchange with this one, and the time limit on all work. */
#ifndef SHADERC_PROCESS_H
#define SHADERC_PROCESS_H

#include "base.h"

/* From here on, a step that takes longer than this, or crashes, ends the program with a message. */
void limit_steps(unsigned seconds);
/* `subject` and `place` name it in that message. */
void begin_step(const char *place, const char *subject);
/* Before writing the output, which may wait for a pipe's reader. */
void end_steps(void);

static inline const char *step_timeout_message(const char *place, const char *subject,
                                               unsigned seconds) {
    return format_text("%s\n",
                       as_plain_text(format_text(
                           "%s: error: %s did not finish within %u s; --time-limit allows more",
                           place, subject, seconds)));
}

static inline const char *step_crash_message(const char *place, const char *subject) {
    return format_text(
        "%s\n", as_plain_text(format_text("%s: error: %s crashed on this shader", place, subject)));
}

/* A path in a private folder, which is removed when the program ends. Nothing is at it yet. */
const char *scratch_path(const char *name);

/* Runs the program at arguments[0], with no shell, and gives what it printed in `log`. */
bool run_program(const char *const *arguments, const char **log);
/* Runs a shell command, which prints to this program's own streams. */
bool run_command(const char *command);
const char *quote_for_shell(const char *word);

bool is_program(const char *path);
/* The folder of this program, or null. */
const char *own_folder(void);

#ifdef _WIN32
#define PROGRAM_SUFFIX ".exe"
#define PATH_LIST_SEPARATOR ";"
#else
#define PROGRAM_SUFFIX ""
#define PATH_LIST_SEPARATOR ":"
#endif

#endif
