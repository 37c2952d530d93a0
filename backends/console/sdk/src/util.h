#ifndef CSIM_UTIL_H
#define CSIM_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define ARRAY(type)               \
    struct {                      \
        type *items; /* NOLINT */ \
        uint32_t count, capacity; \
    }

// Both yield false when memory runs out. New capacity is zeroed.
#define ARRAY_RESERVE(array, wanted) \
    ((wanted) <= (array).capacity || \
     csim_array_grow(&(array).items, &(array).capacity, wanted, sizeof *(array).items))
#define ARRAY_PUSH(array, item) \
    (ARRAY_RESERVE(array, (array).count + 1) && ((array).items[(array).count++] = (item), true))

#define ARRAY_DROP_FIRST(array, dropped)                      \
    do {                                                      \
        if (dropped) {                                        \
            (array).count -= (dropped);                       \
            memmove((array).items, (array).items + (dropped), \
                    (array).count * sizeof *(array).items);   \
        }                                                     \
    } while (0)

bool csim_array_grow(void *items, uint32_t *capacity, uint32_t wanted, size_t item_size);
// `size` is a multiple of 4.
uint64_t csim_hash_words(const void *data, size_t size);

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

static inline bool ranges_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size) {
    return a < b + b_size && b < a + a_size;
}

// Removes the lowest set bit of a non-zero mask and returns its index.
static inline uint32_t take_bit(uint32_t *mask) {
    uint32_t index = (uint32_t)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return index;
}

static inline uint32_t bit_run(uint32_t first, uint32_t count) {
    return (uint32_t)(((1ull << count) - 1) << first);
}

#endif
