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

/* A path in a private folder, which is removed when the program ends. Nothing is at it yet. */
const char *scratch_path(const char *name);

/* Runs the program at arguments[0], with no shell, and gives what it printed in `log`. */
bool run_program(const char *const *arguments, const char **log);
/* Runs a shell command, which prints to this program's own streams. */
bool run_command(const char *command);
const char *quote_for_shell(const char *word);

#endif
