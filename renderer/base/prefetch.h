// Asks for memory some time before it is read, so that a loop's cache misses overlap.
#ifndef LANTERN_BASE_PREFETCH_H
#define LANTERN_BASE_PREFETCH_H

#include <stddef.h>

#if defined(__GNUC__) || defined(__clang__)
// The empty statement keeps GCC from dropping a function that only prefetches, as having no effect.
#define LN_PREFETCH_LINE(address)    \
    do {                             \
        __builtin_prefetch(address); \
        __asm__ __volatile__("");    \
    } while (0)
#elif defined(_M_X64) || defined(_M_IX86)
#include <xmmintrin.h>
#define LN_PREFETCH_LINE(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define LN_PREFETCH_LINE(address) ((void)(address))
#endif

enum {
    LN_CACHE_LINE = 64,
    // In turns of a loop that takes some tens of nanoseconds a turn.
    LN_PREFETCH_DISTANCE = 8
};

static inline void ln_prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += LN_CACHE_LINE)
        LN_PREFETCH_LINE((const char *)start + offset);
    LN_PREFETCH_LINE((const char *)start + size - 1);
}

#endif
