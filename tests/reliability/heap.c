#include "heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "plan.h"

/* The sanitizer allocates while it starts, before the code that it instruments can run. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void REAL(free)(void *block);

extern const char __executable_start[], etext[];

enum {
    MOST_BLOCKS = 1 << 16
};

static struct {
    atomic_bool is_on;
    heap_scope scope;
    pthread_mutex_t lock;
    uint32_t count;
    void *blocks[MOST_BLOCKS];
} watch = {.lock = PTHREAD_MUTEX_INITIALIZER};

UNCHECKED static bool is_watched(const char *caller) {
    return watch.is_on &&
           (watch.scope == HEAP_PROCESS ||
            (watch.scope == HEAP_PROGRAM && caller >= __executable_start && caller < etext));
}

static bool is_refused(void) {
    bool refused = plan_strikes(TARGET_HEAP, "an allocation");
    if (refused)
        errno = ENOMEM;
    return refused;
}

static void *remember(void *block) {
    pthread_mutex_lock(&watch.lock);
    if (watch.count == MOST_BLOCKS)
        abort();
    if (block)
        watch.blocks[watch.count++] = block;
    pthread_mutex_unlock(&watch.lock);
    return block;
}

static void forget(const void *block) {
    pthread_mutex_lock(&watch.lock);
    uint32_t end = watch.count;
    while (end && watch.blocks[end - 1] != block)
        end--;
    if (end)
        watch.blocks[end - 1] = watch.blocks[--watch.count];
    pthread_mutex_unlock(&watch.lock);
}

static void *allocate(void *user, size_t size) {
    (void)user;
    return is_refused() ? NULL : remember(REAL(malloc)(size));
}

UNCHECKED void *malloc(size_t size) {
    return is_watched(__builtin_return_address(0)) ? allocate(NULL, size) : REAL(malloc)(size);
}

UNCHECKED void *calloc(size_t count, size_t size) {
    if (!is_watched(__builtin_return_address(0)))
        return REAL(calloc)(count, size);
    return is_refused() ? NULL : remember(REAL(calloc)(count, size));
}

UNCHECKED void *realloc(void *block, size_t size) {
    if (!is_watched(__builtin_return_address(0)))
        return REAL(realloc)(block, size);
    if (is_refused())
        return NULL;
    forget(block);
    return remember(REAL(realloc)(block, size));
}

UNCHECKED void free(void *block) {
    if (block && watch.is_on)
        forget(block);
    REAL(free)(block);
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

const rhi_allocator heap_allocator = {allocate, release, NULL};

void heap_watch(heap_scope scope) {
    watch.scope = scope;
    watch.count = 0;
    watch.is_on = true;
}

uint32_t heap_stop_watching(void) {
    watch.is_on = false;
    return watch.count;
}
