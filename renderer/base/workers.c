#include "base/workers.h"

#include "base/array.h"
#include "base/clock.h"

enum {
    MAX_THREADS = 31,
    LOCK_TRIES = 200
};

// Waking a thread takes 30 to 50 microseconds, so roused ones poll instead of sleeping.
#define ALERT_MS 1.0
#define POLL_MS 0.002

struct ln_workers {
    rhi_mutex guard;
    rhi_condition work_posted, work_finished;
    ln_job *job;
    void *context;
    uint32_t count, started, finished;
    double alert_until; // by ln_now_ms
    bool closing;
    uint32_t thread_count;
    rhi_thread threads[MAX_THREADS];
};

// The lock is never held for as long as a sleep would take.
static void take_lock(ln_workers *workers) {
    for (int tries = 0; tries < LOCK_TRIES; tries++)
        if (rhi_mutex_try_lock(&workers->guard))
            return;
    rhi_mutex_lock(&workers->guard);
}

// This and the next are called, and return, with the lock held. This may return for no reason.
static void wait_for(ln_workers *workers, rhi_condition *event) {
    double now = ln_now_ms();
    if (now >= workers->alert_until) {
        rhi_condition_wait(event, &workers->guard);
        return;
    }
    rhi_mutex_unlock(&workers->guard);
    while (ln_now_ms() < now + POLL_MS)
        continue;
    take_lock(workers);
}

static void take_jobs(ln_workers *workers) {
    while (workers->started < workers->count) {
        uint32_t index = workers->started++;
        rhi_mutex_unlock(&workers->guard);
        workers->job(workers->context, index);
        take_lock(workers);
        if (++workers->finished == workers->count)
            rhi_condition_wake_all(&workers->work_finished);
    }
}

static void work(void *data) {
    ln_workers *workers = data;
    rhi_mutex_lock(&workers->guard);
    for (take_jobs(workers); !workers->closing; take_jobs(workers))
        wait_for(workers, &workers->work_posted);
    rhi_mutex_unlock(&workers->guard);
}

ln_workers *ln_workers_create(uint32_t width) {
    uint32_t processors = ln_processor_count();
    width = LN_MIN(width, LN_MIN(processors, MAX_THREADS + 1));
    ln_workers *workers = width > 1 ? malloc(sizeof *workers) : NULL;
    if (!workers)
        return NULL;
    *workers = (ln_workers){0};
    rhi_mutex_init(&workers->guard);
    rhi_condition_init(&workers->work_posted);
    rhi_condition_init(&workers->work_finished);
    while (workers->thread_count < width - 1 &&
           rhi_thread_start(&workers->threads[workers->thread_count], work, workers))
        workers->thread_count++;
    return workers;
}

void ln_workers_destroy(ln_workers *workers) {
    if (!workers)
        return;
    rhi_mutex_lock(&workers->guard);
    workers->closing = true;
    rhi_condition_wake_all(&workers->work_posted);
    rhi_mutex_unlock(&workers->guard);
    for (uint32_t i = 0; i < workers->thread_count; i++)
        rhi_thread_join(&workers->threads[i]);
    rhi_condition_destroy(&workers->work_finished);
    rhi_condition_destroy(&workers->work_posted);
    rhi_mutex_destroy(&workers->guard);
    free(workers);
}

void ln_workers_rouse(ln_workers *workers) {
    if (!workers)
        return;
    take_lock(workers);
    workers->alert_until = ln_now_ms() + ALERT_MS;
    rhi_mutex_unlock(&workers->guard);
    rhi_condition_wake_all(&workers->work_posted);
}

void ln_workers_rest(ln_workers *workers) {
    if (!workers)
        return;
    take_lock(workers);
    workers->alert_until = 0;
    rhi_mutex_unlock(&workers->guard);
}

void ln_workers_run(ln_workers *workers, uint32_t count, ln_job *job, void *context) {
    if (!workers || count < 2) {
        for (uint32_t i = 0; i < count; i++)
            job(context, i);
        return;
    }
    take_lock(workers);
    workers->job = job;
    workers->context = context;
    workers->count = count;
    workers->started = workers->finished = 0;
    rhi_condition_wake_all(&workers->work_posted);
    take_jobs(workers);
    while (workers->finished < count)
        wait_for(workers, &workers->work_finished);
    rhi_mutex_unlock(&workers->guard);
}

void ln_parallel_for(uint32_t count, ln_job *job, void *context) {
    ln_workers *workers = ln_workers_create(count);
    ln_workers_run(workers, count, job, context);
    ln_workers_destroy(workers);
}
