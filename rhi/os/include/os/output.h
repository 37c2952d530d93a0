/* The one way in which Lantern writes a file. A failure sets errno.
 *
 * The bytes go to a draft, PATH.N.part, which takes the file's place once it is whole. Links stay
 * links, and the file keeps its owner and permissions. Where renaming would lose one of those, the
 * whole draft is copied into the file. A read-only file is refused. Pipes, devices and open
 * descriptors such as /dev/stdout are written directly. */
#ifndef OS_OUTPUT_H
#define OS_OUTPUT_H

#include <os/file.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rhi_output_mode {
    RHI_OUTPUT_REPLACE,
    /* An existing file fails with EEXIST, even one that appears meanwhile. */
    RHI_OUTPUT_NEW,
    /* For a file that is useful even if the program dies while writing it. It grows at the path
     * itself, unless a file with contents is there. */
    RHI_OUTPUT_LOG,
} rhi_output_mode;

typedef struct rhi_output {
    FILE *stream;
    char path[RHI_PATH_CAPACITY];  /* where the links lead */
    char draft[RHI_PATH_CAPACITY]; /* empty if the stream writes to `path` */
    /* Private. */
    rhi_output_mode mode;
    rhi_file_kind kind_before;
    rhi_file_status opened;
} rhi_output;

/* Whether an output could be opened, as far as can be told without touching anything. */
bool rhi_output_check(const char *path);

/* After a success, end the output with one of the next three. */
bool rhi_output_open(rhi_output *output, const char *path, rhi_output_mode mode);
/* If this or any write to the stream failed, a log stays where it was written, and any other
 * output is discarded. */
bool rhi_output_commit(rhi_output *output);
/* Leaves the path as it was. Keeps errno. */
void rhi_output_discard(rhi_output *output);
/* Leaves what was written where it is: in `draft`, if there is one. Fails as committing does. */
bool rhi_output_set_aside(rhi_output *output);

/* Opens, writes and commits. */
bool rhi_output_write(const char *path, rhi_output_mode mode, const void *data, size_t size);

/* Finds the latest draft of this file that is newer than it, as a program that died leaves. */
bool rhi_output_find_draft(const char *path, char draft[RHI_PATH_CAPACITY]);

#ifdef __cplusplus
}
#endif
#endif
