/* What Lantern's programs share: exit statuses, messages, files and threads.
 * Paths are UTF-8 on every platform. */
#ifndef SAMPLES_PROGRAM_H
#define SAMPLES_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include <os/clock.h>
#include <os/output.h>
#include <rhi/rhi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__MINGW32__)
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define PRINTF_LIKE(at)
#endif

enum {
    PATH_CAPACITY = RHI_PATH_CAPACITY
};

typedef enum status {
    STATUS_OK,
    STATUS_FAILED,      /* a comparison or a check */
    STATUS_BAD_INPUT,   /* usage, or a file */
    STATUS_UNAVAILABLE, /* a backend cannot start, or its device was lost */
} status;

/* Returns from the calling function unless `call` gives STATUS_OK. */
#define TRY(call)               \
    do {                        \
        status tried = (call);  \
        if (tried != STATUS_OK) \
            return tried;       \
    } while (0)

/* Prints one line to stderr, escaped as in <os/text.h>, and returns `result`. */
PRINTF_LIKE(2) status fail(status result, const char *format, ...);

/* The same for several lines, such as another program printed. */
status fail_with_lines(status result, const char *lines);

/* What `fail` last said on this thread. */
const char *last_failure(void);

/* For a result of the RHI, which has already said what was wrong. */
status status_of(rhi_result result);

static inline double seconds_now(void) {
    return rhi_now_seconds();
}

/* Calls work(context, 0) to work(context, count - 1), each on a thread of its own, and waits for
 * them all. The result is the first that is not STATUS_OK. */
status run_in_parallel(status (*work)(void *context, uint32_t index), void *context,
                       uint32_t count);

/* The folder of the running program, or "." if the system won't say. */
void program_folder(char folder[PATH_CAPACITY]);

PRINTF_LIKE(2) status format_path(char path[PATH_CAPACITY], const char *format, ...);

/* A number that changes when the file does; 0 if there is no such file. */
uint64_t file_stamp(const char *path);

/* In any letter case. The extension includes its dot. */
bool has_extension(const char *path, const char *extension);

/* The contents, followed by a zero byte and released with free(); or null, with errno set. */
char *read_file(const char *path, size_t *size);

/* Declare each file that the run reads or writes as soon as it is known, and each output once. An
 * output that is also an input or another output is refused. Null is no file. For the main thread.
 */
status declare_input(const char *path);
status declare_output(const char *path);
/* A module is an input. Null is the default backend. */
status declare_backend(const char *backend);

/* Whole or not at all: see <os/output.h>, which also writes in pieces. */
status save_file(const char *path, const void *data, size_t size);

/* Reports errno against the path. */
status fail_to_write(const char *path);

#ifdef __cplusplus
}
#endif
#endif
