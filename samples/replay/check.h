/* What can be known of a capture before any of it reaches a device. */
#ifndef REPLAY_CHECK_H
#define REPLAY_CHECK_H

#include <rhi/capture.h>

#include "program.h"

typedef struct capture_file {
    const char *path;
    rhi_bytes bytes;
} capture_file;

/* Reads every call and plays none. Refuses a file that is malformed, whose objects ever hold more
 * than `memory_limit` bytes together, or whose indices lead outside their vertex buffers. */
status capture_check(const capture_file *file, uint64_t memory_limit);

/* Reports a problem with the call at `position`, or with the whole file if that is 0. */
status capture_fail_at(const capture_file *file, size_t position, const char *problem);

#endif
