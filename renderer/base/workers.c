#include "base/workers.h"

#include "base/array.h"
#include "base/clock.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef HANDLE thread;
typedef SRWLOCK mutex;
typedef CONDITION_VARIABLE condition;
#define MUTEX_INITIALIZER SRWLOCK_INIT
#define CONDITION_INITIALIZER CONDITION_VARIABLE_INIT
#define THREAD_RESULT DWORD WINAPI
#define lock(m) AcquireSRWLockExclusive(m)
#define try_lock(m) TryAcquireSRWLockExclusive(m)
#define unlock(m) ReleaseSRWLockExclusive(m)
#define await(c, m) SleepConditionVariableSRW((c), (m), INFINITE, 0)
#define wake_all(c) WakeAllConditionVariable(c)
#define start_thread(t, entry, data) ((*(t) = CreateThread(NULL, 0, (entry), (data), 0, NULL)) != 0)
#define join_thread(t) (WaitForSingleObject((t), INFINITE), CloseHandle(t))

uint32_t ln_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}
#else
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

typedef pthread_t thread;
typedef pthread_mutex_t mutex;
typedef pthread_cond_t condition;
#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define CONDITION_INITIALIZER PTHREAD_COND_INITIALIZER
#define THREAD_RESULT void *
#define lock(m) pthread_mutex_lock(m)
#define try_lock(m) (pthread_mutex_trylock(m) == 0)
#define unlock(m) pthread_mutex_unlock(m)
#define await(c, m) pthread_cond_wait((c), (m))
#define wake_all(c) pthread_cond_broadcast(c)
#define start_thread(t, entry, data) (pthread_create((t), NULL, (entry), (data)) == 0)
#define join_thread(t) pthread_join((t), NULL)

uint32_t ln_processor_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}
#endif

enum {
    MAX_THREADS = 31,
    LOCK_TRIES = 200
};

// Waking a thread takes 30 to 50 microseconds, so roused ones poll instead of sleeping.
#define ALERT_MS 1.0
#define POLL_MS 0.002

struct ln_workers {
    mutex guard;
    condition work_posted, work_finished;
    ln_job *job;
    void *context;
    uint32_t count, started, finished;
    double alert_until; // by ln_now_ms
    bool closing;
    uint32_t thread_count;
    thread threads[MAX_THREADS];
};

// The lock is never held for as long as a sleep would take.
static void take_lock(ln_workers *workers) {
    for (int tries = 0; tries < LOCK_TRIES; tries++)
        if (try_lock(&workers->guard))
            return;
    lock(&workers->guard);
}

// This and the next are called, and return, with the lock held. This may return for no reason.
static void wait_for(ln_workers *workers, condition *event) {
    double now = ln_now_ms();
    if (now >= workers->alert_until) {
        await(event, &workers->guard);
        return;
    }
    unlock(&workers->guard);
    while (ln_now_ms() < now + POLL_MS)
        continue;
    take_lock(workers);
}

static void take_jobs(ln_workers *workers) {
    while (workers->started < workers->count) {
        uint32_t index = workers->started++;
        unlock(&workers->guard);
        workers->job(workers->context, index);
        take_lock(workers);
        if (++workers->finished == workers->count)
            wake_all(&workers->work_finished);
    }
}

static THREAD_RESULT work(void *data) {
    ln_workers *workers = data;
    lock(&workers->guard);
    for (take_jobs(workers); !workers->closing; take_jobs(workers))
        wait_for(workers, &workers->work_posted);
    unlock(&workers->guard);
    return 0;
}

ln_workers *ln_workers_create(uint32_t width) {
    uint32_t processors = ln_processor_count();
    width = LN_MIN(width, LN_MIN(processors, MAX_THREADS + 1));
    ln_workers *workers = width > 1 ? malloc(sizeof *workers) : NULL;
    if (!workers)
        return NULL;
    *workers = (ln_workers){.guard = MUTEX_INITIALIZER,
                            .work_posted = CONDITION_INITIALIZER,
                            .work_finished = CONDITION_INITIALIZER};
    while (workers->thread_count < width - 1 &&
           start_thread(&workers->threads[workers->thread_count], work, workers))
        workers->thread_count++;
    return workers;
}

void ln_workers_destroy(ln_workers *workers) {
    if (!workers)
        return;
    lock(&workers->guard);
    workers->closing = true;
    wake_all(&workers->work_posted);
    unlock(&workers->guard);
    for (uint32_t i = 0; i < workers->thread_count; i++)
        join_thread(workers->threads[i]);
    free(workers);
}

void ln_workers_rouse(ln_workers *workers) {
    if (!workers)
        return;
    take_lock(workers);
    workers->alert_until = ln_now_ms() + ALERT_MS;
    unlock(&workers->guard);
    wake_all(&workers->work_posted);
}

void ln_workers_rest(ln_workers *workers) {
    if (!workers)
        return;
    take_lock(workers);
    workers->alert_until = 0;
    unlock(&workers->guard);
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
    wake_all(&workers->work_posted);
    take_jobs(workers);
    while (workers->finished < count)
        wait_for(workers, &workers->work_finished);
    unlock(&workers->guard);
}

void ln_parallel_for(uint32_t count, ln_job *job, void *context) {
    ln_workers *workers = ln_workers_create(count);
    ln_workers_run(workers, count, job, context);
    ln_workers_destroy(workers);
}
