#include "os.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>

#define NS_PER_SECOND 1000000000U

void rhi_mutex_init(rhi_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void rhi_mutex_destroy(rhi_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void rhi_mutex_lock(rhi_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void rhi_mutex_unlock(rhi_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void rhi_condition_init(rhi_condition *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void rhi_condition_destroy(rhi_condition *condition) {
    pthread_cond_destroy(condition);
}

void rhi_condition_wake_all(rhi_condition *condition) {
    pthread_cond_broadcast(condition);
}

void rhi_condition_wait(rhi_condition *condition, rhi_mutex *mutex, uint64_t timeout_ns) {
    uint64_t end = rhi_now_ns() + (timeout_ns < NS_PER_SECOND ? timeout_ns : NS_PER_SECOND);
    struct timespec deadline = {(time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND)};
    pthread_cond_timedwait(condition, mutex, &deadline);
}

int64_t rhi_atomic_add(volatile int64_t *counter, int64_t amount) {
    return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

uint64_t rhi_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void *rhi_library_open(const char *path, char *cause, size_t cause_size) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        snprintf(cause, cause_size, "%s", dlerror());
    return library;
}

rhi_symbol rhi_library_symbol(void *library, const char *name) {
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *address = dlsym(library, name);
    rhi_symbol symbol;
    memcpy(&symbol, &address, sizeof symbol);
    return symbol;
}
