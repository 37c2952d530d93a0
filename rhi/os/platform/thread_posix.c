#include <os/clock.h>
#include <os/thread.h>

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(rhi_mutex), "no room for a mutex");
_Static_assert(sizeof(pthread_cond_t) <= sizeof(rhi_condition), "no room for a condition");
_Static_assert(sizeof(pthread_t) <= sizeof(uint64_t), "no room for a thread");

static struct timespec timespec_of(uint64_t ns) {
    return (struct timespec){(time_t)(ns / RHI_NS_PER_SECOND), (long)(ns % RHI_NS_PER_SECOND)};
}

uint64_t rhi_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * RHI_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void rhi_sleep(uint64_t nanoseconds) {
    struct timespec span = timespec_of(nanoseconds);
    nanosleep(&span, NULL);
}

void rhi_mutex_init(rhi_mutex *mutex) {
    pthread_mutex_init((pthread_mutex_t *)mutex, NULL);
}

void rhi_mutex_destroy(rhi_mutex *mutex) {
    pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

void rhi_mutex_lock(rhi_mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

bool rhi_mutex_try_lock(rhi_mutex *mutex) {
    return pthread_mutex_trylock((pthread_mutex_t *)mutex) == 0;
}

void rhi_mutex_unlock(rhi_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void rhi_condition_init(rhi_condition *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init((pthread_cond_t *)condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void rhi_condition_destroy(rhi_condition *condition) {
    pthread_cond_destroy((pthread_cond_t *)condition);
}

void rhi_condition_wake_all(rhi_condition *condition) {
    pthread_cond_broadcast((pthread_cond_t *)condition);
}

void rhi_condition_wait(rhi_condition *condition, rhi_mutex *mutex) {
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

void rhi_condition_wait_for(rhi_condition *condition, rhi_mutex *mutex, uint64_t timeout_ns) {
    struct timespec deadline = timespec_of(
        rhi_now_ns() + (timeout_ns < RHI_NS_PER_SECOND ? timeout_ns : RHI_NS_PER_SECOND));
    pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, &deadline);
}

int64_t rhi_atomic_add(volatile int64_t *counter, int64_t amount) {
    return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

static void *run_thread(void *argument) {
    const rhi_thread *thread = argument;
    thread->run(thread->user);
    return NULL;
}

bool rhi_thread_start(rhi_thread *thread, void (*run)(void *user), void *user) {
    *thread = (rhi_thread){.run = run, .user = user};
    pthread_t id;
    if (pthread_create(&id, NULL, run_thread, thread) != 0)
        return false;
    memcpy(&thread->handle, &id, sizeof id);
    return true;
}

void rhi_thread_join(rhi_thread *thread) {
    pthread_t id;
    memcpy(&id, &thread->handle, sizeof id);
    pthread_join(id, NULL);
}

uint32_t rhi_processor_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}
