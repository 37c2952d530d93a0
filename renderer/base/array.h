// Growable arrays. A zeroed array is empty and valid. The macros evaluate `array` more than once.
#ifndef LANTERN_BASE_ARRAY_H
#define LANTERN_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define LN_COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define LN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LN_MAX(a, b) ((a) > (b) ? (a) : (b))

#define LN_ARRAY(type)            \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

// Each of these is false or NULL, and leaves the array as it was, when memory runs out.

// Makes room for `total` items.
#define ln_array_reserve(array, total)       \
    ((size_t)(total) <= (array)->capacity || \
     ln_array_grow(&(array)->items, &(array)->capacity, (total), sizeof *(array)->items))

// Sets the count. New items are zero.
#define ln_array_resize(array, total)                                                 \
    ln_array_set_count(&(array)->items, &(array)->count, &(array)->capacity, (total), \
                       sizeof *(array)->items)

// Appends a zeroed item and points to it.
#define ln_array_add(array)                                                                     \
    (ln_array_resize((array), (size_t)(array)->count + 1) ? &(array)->items[(array)->count - 1] \
                                                          : NULL)

// Appends a copy of a value, which may be a compound literal.
#define ln_array_push(array, ...)                             \
    (ln_array_reserve((array), (size_t)(array)->count + 1) && \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#define ln_array_free(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = 0, (array)->capacity = 0)

// `items` is the address of the array's pointer.
bool ln_array_grow(void *items, uint32_t *capacity, size_t total, size_t item_size);
bool ln_array_set_count(void *items, uint32_t *count, uint32_t *capacity, size_t total,
                        size_t item_size);

#endif
