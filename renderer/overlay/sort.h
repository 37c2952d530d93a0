#ifndef LANTERN_OVERLAY_SORT_H
#define LANTERN_OVERLAY_SORT_H

#include <stdint.h>
#include <string.h>

typedef struct ln_sort_item {
    uint32_t key, index;
} ln_sort_item;

// Keys that rise as the numbers do.
static inline uint32_t ln_sort_key_of(float number) {
    uint32_t bits;
    number += 0.0F; // negative zero becomes zero
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

// A stable radix sort by rising key. Returns whichever of the two arrays holds the result.
ln_sort_item *ln_sort_items(ln_sort_item *items, ln_sort_item *spare, uint32_t count);

#endif
