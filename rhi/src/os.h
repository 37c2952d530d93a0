/* What the RHI needs from the operating system. */
#ifndef RHI_OS_H
#define RHI_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
/* SRWLOCK and CONDITION_VARIABLE are one pointer each; this keeps <windows.h> out of the rest. */
typedef struct rhi_mutex {
    void *state;
} rhi_mutex;
typedef struct rhi_condition {
    void *state;
} rhi_condition;
#define RHI_MODULE_SUFFIX ".dll"
#else
#include <pthread.h>
typedef pthread_mutex_t rhi_mutex;
typedef pthread_cond_t rhi_condition;
#define RHI_MODULE_SUFFIX ".so"
#endif

#if defined(__MINGW32__)
#define RHI_PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#elif defined(__GNUC__)
#define RHI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define RHI_PRINTF(format_at)
#endif

#ifdef __GNUC__
#define RHI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RHI_PREFETCH(address, to_write) __builtin_prefetch((const void *)(address), to_write)
#define RHI_COLD __attribute__((cold, noinline)) /* keeps a failure's frame out of hot paths */
#else
#define RHI_UNLIKELY(condition) (condition)
#define RHI_PREFETCH(address, to_write) ((void)(address))
#define RHI_COLD
#endif

/* For a word that one thread writes while others read it without a lock. Elsewhere than with GCC
 * and Clang these rely on x86's own ordering. */
#ifdef __GNUC__
#define RHI_LOAD_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define RHI_STORE_RELEASE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#else
#define RHI_LOAD_ACQUIRE(place) (place)
#define RHI_STORE_RELEASE(place, value) ((place) = (value))
#endif

typedef void (*rhi_symbol)(void);

void rhi_mutex_init(rhi_mutex *mutex);
void rhi_mutex_destroy(rhi_mutex *mutex);
void rhi_mutex_lock(rhi_mutex *mutex);
void rhi_mutex_unlock(rhi_mutex *mutex);

void rhi_condition_init(rhi_condition *condition);
void rhi_condition_destroy(rhi_condition *condition);
void rhi_condition_wake_all(rhi_condition *condition);
/* May return early, so callers loop. */
void rhi_condition_wait(rhi_condition *condition, rhi_mutex *mutex, uint64_t timeout_ns);

/* Returns the sum. */
int64_t rhi_atomic_add(volatile int64_t *counter, int64_t amount);

uint64_t rhi_now_ns(void);

/* Paths are UTF-8. */
void *rhi_library_open(const char *path, char *cause, size_t cause_size);
rhi_symbol rhi_library_symbol(void *library, const char *name);

#endif
