/* Files. Paths are UTF-8 on every platform, links are followed, and a failure sets errno. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define RHI_PATH_SEPARATOR "\\"
#else
#define RHI_PATH_SEPARATOR "/"
#endif

enum {
    RHI_PATH_CAPACITY = 4096
};

typedef enum rhi_file_kind {
    RHI_FILE_ABSENT, /* or out of reach: errno tells */
    RHI_FILE_REGULAR,
    RHI_FILE_FOLDER,
    RHI_FILE_PIPE,
    RHI_FILE_DEVICE, /* or a socket */
} rhi_file_kind;

typedef struct rhi_file_status {
    rhi_file_kind kind;
    uint64_t size;
    uint64_t volume, id; /* together they identify the file, by whichever path it was reached */
    /* When its contents last changed, and when anything about it did. Only for comparing. */
    uint64_t changed_ns, touched_ns;
    bool has_other_names; /* hard links */
} rhi_file_status;

rhi_file_status rhi_file_get_status(const char *path);

/* Opens a file to read its bytes. A pipe that nothing is writing to reads as empty, rather than
 * wait. To write a file, see <os/output.h>. */
FILE *rhi_file_open(const char *path);

/* The whole contents, followed by a zero byte and released with free(); or null. More than `limit`
 * bytes fail with EFBIG. */
char *rhi_file_read(const char *path, size_t limit, size_t *size);

/* From the start of the file, which may be larger than a `long` can count. */
bool rhi_file_seek(FILE *file, uint64_t offset);

/* Of a link, removes the link. */
void rhi_file_remove(const char *path);

#ifdef __cplusplus
}
#endif
#endif
