/* What the kit needs from the operating system. */
#ifndef CONFORM_SYSTEM_H
#define CONFORM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

double system_seconds(void);
void system_sleep(uint32_t milliseconds);

/* Makes one folder if it can; writing into it finds out whether it is there. */
void system_make_folder(const char *path);

/* One lock for the process. */
void system_lock(void);
void system_unlock(void);

typedef struct system_thread {
    void (*run)(void *user);
    void *user;
    void *handle;
} system_thread;

bool system_thread_start(system_thread *thread);
void system_thread_join(system_thread *thread);

typedef struct system_child {
    intptr_t process, output;
} system_child;

/* Starts this program again with one more argument, and its standard output on a pipe. */
bool system_child_start(system_child *child, int argc, char **argv, char *argument);

enum {
    SYSTEM_END_OF_OUTPUT = -1,
    SYSTEM_TIMED_OUT = -2
};

/* The child's next byte of output, waiting until system_seconds reaches `deadline`. */
int system_child_read(system_child *child, double deadline);

/* Ends the child if it still runs, and says in a few words how it ended. */
void system_child_finish(system_child *child, char *how, size_t size);

/* Makes a crash end this process at once, with no dialog and no core file. */
void system_become_worker(void);

/* Ends this process without running the handlers of a driver that may be stuck. */
void system_exit_now(int status);

#endif
