/* The running program. Only Lantern's tools use this, and never its libraries. */
#ifndef OS_PROGRAM_H
#define OS_PROGRAM_H

#include <os/file.h>

#ifdef __cplusplus
extern "C" {
#endif

/* main's arguments as UTF-8. They last as long as the program. */
char **rhi_program_arguments(int count, char **arguments);

/* False if the system won't say. */
bool rhi_program_path(char path[RHI_PATH_CAPACITY]);
bool rhi_program_folder(char folder[RHI_PATH_CAPACITY]);

/* The most bytes that it has had resident so far. */
size_t rhi_program_peak_memory(void);

/* Makes a crash end it at once, with no dialog and no core file. */
void rhi_program_become_worker(void);

/* Runs no exit handlers, such as those of a driver that may be stuck. */
void rhi_program_exit_now(int status);

bool rhi_is_terminal(FILE *stream);
/* 0 if it is not a terminal. */
uint32_t rhi_terminal_columns(FILE *stream);

/* Makes a new, private folder among the temporary files. A failure sets errno. */
bool rhi_scratch_folder_make(const char *prefix, char path[RHI_PATH_CAPACITY]);
void rhi_scratch_folder_remove(const char *path); /* once it is empty */

/* From here on, a crash or the watchdog's timeout prints a message, calls `clean_up` and ends the
 * program with this status. `clean_up` may run in a signal handler or on another thread, so it may
 * only kill processes and remove files and folders. */
void rhi_watchdog_start(int exit_status, void (*clean_up)(void));
/* Restarts the timeout. The messages must last as long as the program. */
bool rhi_watchdog_arm(unsigned seconds, const char *timeout_message, const char *crash_message);
void rhi_watchdog_disarm(void);

#ifdef __cplusplus
}
#endif
#endif
