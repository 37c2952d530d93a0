/* Threads, locks and condition variables. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each has room for any platform's own object, so that no caller includes a system header. */
typedef struct rhi_mutex {
    uint64_t storage[8];
} rhi_mutex;
typedef struct rhi_condition {
    uint64_t storage[8];
} rhi_condition;

/* A mutex is not recursive. */
void rhi_mutex_init(rhi_mutex *mutex);
void rhi_mutex_destroy(rhi_mutex *mutex);
void rhi_mutex_lock(rhi_mutex *mutex);
bool rhi_mutex_try_lock(rhi_mutex *mutex);
void rhi_mutex_unlock(rhi_mutex *mutex);

void rhi_condition_init(rhi_condition *condition);
void rhi_condition_destroy(rhi_condition *condition);
void rhi_condition_wake_all(rhi_condition *condition);
/* Both may return early, so callers loop. */
void rhi_condition_wait(rhi_condition *condition, rhi_mutex *mutex);
void rhi_condition_wait_for(rhi_condition *condition, rhi_mutex *mutex, uint64_t timeout_ns);

/* Returns the sum. It orders no other access to memory. */
int64_t rhi_atomic_add(volatile int64_t *counter, int64_t amount);

/* It must not move until it is joined. */
typedef struct rhi_thread {
    void (*run)(void *user);
    void *user;
    uint64_t handle;
} rhi_thread;

bool rhi_thread_start(rhi_thread *thread, void (*run)(void *user), void *user);
void rhi_thread_join(rhi_thread *thread);

/* Those that this thread may run on. */
uint32_t rhi_processor_count(void);

/* Calls run(user, 0) to run(user, count - 1), each on a thread of its own, and waits for them. They
 * start together. If there are not enough threads, nothing is called and the result is false. */
bool rhi_run_threads(uint32_t count, void (*run)(void *user, uint32_t index), void *user);

#ifdef __cplusplus
}
#endif
#endif
