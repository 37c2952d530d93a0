// A parallel for loop.
#ifndef LANTERN_BASE_WORKERS_H
#define LANTERN_BASE_WORKERS_H

#include <os/thread.h>

typedef struct ln_workers ln_workers;
typedef void ln_job(void *context, uint32_t index);

// Those that this thread may run on.
static inline uint32_t ln_processor_count(void) {
    return rhi_processor_count();
}

// Threads for loops of up to `width` jobs at a time, the caller included, and never more than there
// are processors. NULL, when they can't be had, is a valid set of no workers.
ln_workers *ln_workers_create(uint32_t width);
void ln_workers_destroy(ln_workers *workers);

// Runs job(context, 0..count-1) on the workers and this thread, and returns when all are done.
// Allocates nothing. One loop at a time; a job should be worth the lock that handing it out takes.
void ln_workers_run(ln_workers *workers, uint32_t count, ln_job *job, void *context);

// Says that short loops are coming. The workers wake, and keep their processors busy until they are
// told to rest or a millisecond has passed.
void ln_workers_rouse(ln_workers *workers);
void ln_workers_rest(ln_workers *workers);

// One loop on threads of its own.
void ln_parallel_for(uint32_t count, ln_job *job, void *context);

#endif
