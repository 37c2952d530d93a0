/* Starting other programs. Only Lantern's tools do that, and never its libraries. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define RHI_PROGRAM_SUFFIX ".exe"
#define RHI_PATH_LIST_SEPARATOR ";"
#else
#define RHI_PROGRAM_SUFFIX ""
#define RHI_PATH_LIST_SEPARATOR ":"
#endif

typedef struct rhi_process_desc {
    const char *const
        *arguments;            /* the program's path first, and a null last; no shell sees them */
    const char *shell_command; /* in place of `arguments` */
    FILE *output, *errors;     /* null: this program's own stream */
    bool pipes_output;         /* for rhi_process_read, in place of `output` */
    bool is_group;             /* killing it also ends the programs that it starts */
} rhi_process_desc;

/* All zero while it is not running. */
typedef struct rhi_process {
    volatile intptr_t id, group;
    intptr_t pipe;
    bool has_pipe;
} rhi_process;

enum {
    RHI_PROCESS_END_OF_OUTPUT = -1,
    RHI_PROCESS_TIMED_OUT = -2
};

/* A failure sets errno. After a success, call rhi_process_wait. */
bool rhi_process_start(rhi_process *process, const rhi_process_desc *desc);

/* The next byte of its output, waiting until rhi_now_ns reaches the deadline. */
int rhi_process_read(rhi_process *process, uint64_t deadline_ns);

/* Does nothing if it is not running. A watchdog's `clean_up` may call it. */
void rhi_process_kill(const rhi_process *process);

/* Returns whether it succeeded, and says in a few words how it ended. `how_size` may be 0. */
bool rhi_process_wait(rhi_process *process, char *how, size_t how_size);

/* Makes one word of a shell command. `quoted` needs RHI_QUOTED_SIZE bytes, and is returned. */
#define RHI_QUOTED_SIZE(length) (4 * (length) + 3)
char *rhi_quote_for_shell(char *quoted, const char *word);

bool rhi_is_program(const char *path);

#ifdef __cplusplus
}
#endif
#endif
