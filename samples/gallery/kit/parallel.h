#ifndef GALLERY_PARALLEL_H
#define GALLERY_PARALLEL_H

#include "program.h"

enum {
    MOST_THREADS = 16
};

/* Calls work(context, 0) to work(context, count - 1), each on a thread of its own, and waits for
 * them all. The result is the first that is not STATUS_OK. */
status run_in_parallel(status (*work)(void *context, uint32_t index), void *context,
                       uint32_t count);

#endif
