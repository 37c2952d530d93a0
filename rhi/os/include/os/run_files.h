/* The files that one run of a program reads and writes, so that it overwrites none of its inputs
 * and writes no file twice. Files are compared by identity, not by spelling, and need not exist
 * yet. Devices, such as a terminal, may be named any number of times. */
#ifndef OS_RUN_FILES_H
#define OS_RUN_FILES_H

#include <os/file.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start from zero. One thread at a time uses it. */
typedef struct rhi_run_files {
    struct rhi_run_file *buckets[1024];
    char problem[2 * RHI_PATH_CAPACITY + 64]; /* after a failure: a message that names the files */
} rhi_run_files;

/* Add files as soon as they are known, in any order, and each output once. */
bool rhi_run_files_add_input(rhi_run_files *files, const char *path);
bool rhi_run_files_add_output(rhi_run_files *files, const char *path);

void rhi_run_files_clear(rhi_run_files *files);

#ifdef __cplusplus
}
#endif
#endif
