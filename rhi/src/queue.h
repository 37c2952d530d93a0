/* Submissions, from when they are made until the GPU has finished them.
 *
 * A submission is held here until the signals that it waits for have been issued to the backend.
 * Fences therefore need nothing of a backend but one counter a queue, whose values are called
 * serials, and queues that share a native queue cannot deadlock.
 *
 * Everything here needs the device's lock; the functions that block release it meanwhile. */
#ifndef RHI_QUEUE_H
#define RHI_QUEUE_H

#include "list.h"
#include "objects.h"

typedef struct rhi_queue_point {
    rhi_queue queue;
    uint64_t serial;
} rhi_queue_point;

/* Each fence's signals form a chain, from the highest value down. */
typedef struct rhi_issued_signal {
    rhi_queue_point at;
    rhi_signal_link earlier;
} rhi_issued_signal;

typedef struct rhi_submission rhi_submission;
struct rhi_submission {
    rhi_list *lists;
    rhi_fence_point waits[RHI_MAX_SUBMIT_FENCES];
    rhi_fence_point signals[RHI_MAX_SUBMIT_FENCES];
    uint64_t serial; /* these two once issued */
    rhi_issued_signal issued_signals[RHI_MAX_SUBMIT_FENCES];
    rhi_submission *next;
};

typedef struct rhi_submission_fifo {
    rhi_submission *first, *last;
} rhi_submission_fifo;

typedef struct rhi_queue_state {
    rhi_submission_fifo held, running;
    uint64_t issued, completed;
    uint64_t last_upload; /* every later submission, on any queue, waits for this serial */
} rhi_queue_state;

typedef struct rhi_queues {
    rhi_queue_state of[RHI_QUEUE_COUNT];
    char last_finished_marker[RHI_MARKER_LENGTH];
    rhi_submission *spare;
    rhi_be_list **native_lists; /* room for the largest submission so far */
    uint32_t native_list_capacity;
    rhi_condition progress; /* something was issued or signalled, or the device was lost */
} rhi_queues;

/* After this, that many submissions of up to `list_count` lists each need no allocation. */
rhi_result rhi_queues_reserve(rhi_device *device, uint32_t submission_count, uint32_t list_count);

/* Issues one of the RHI's own lists at once, ahead of held submissions, and takes it back even on
 * failure. It waits for earlier uploads and, with `after_all`, for all that has been issued. */
rhi_result rhi_queue_issue_own(rhi_list *list, bool after_all);

/* Issues the held submissions that have become ready, and wakes waiting threads. */
rhi_result rhi_queues_advance(rhi_device *device);

/* Raises fences, recycles lists and releases objects for the work that has finished. */
void rhi_queues_retire(rhi_device *device);

/* Finds the issued submission that first takes the fence to `value`, which it has not reached. */
bool rhi_queues_find_signal(const rhi_fence_object *fence, uint64_t value, rhi_queue_point *found);

/* These block, and retire what has finished. */
rhi_result rhi_queue_wait(rhi_device *device, rhi_queue_point point, uint64_t timeout_ns);
rhi_result rhi_queue_drain(rhi_device *device, rhi_queue queue);
rhi_result rhi_queues_wait_for_issued(rhi_device *device);

/* Before tearing down what a queue may be using, when draining it failed: a device counts as lost
 * once it has missed a submission, and may still be running earlier ones. It keeps the lock. */
void rhi_queue_settle(rhi_device *device, rhi_queue queue);

/* Fails, against `call`, if the queue holds a submission. */
rhi_result rhi_queue_check_not_held(rhi_device *device, rhi_queue queue, const char *call);

/* Waits for the GPU and drops every submission. */
void rhi_queues_destroy(rhi_device *device);

#endif
