#ifndef LANTERN_OVERLAY_SORT_H
#define LANTERN_OVERLAY_SORT_H

#include <stdint.h>
#include <string.h>

#define LN_SORT_INDEX_END (1 << 22)

// Keys that rise as the numbers do.
static inline uint32_t ln_sort_key_of(float number) {
    uint32_t bits;
    number += 0.0F; // negative zero becomes zero
    memcpy(&bits, &number, sizeof bits);
    return bits ^ ((0 - (bits >> 31)) | 1U << 31);
}

// The keys' indices, counted from `first_index`, by rising key and stable. They are left in one of
// the two arrays, of which `spare` has 2 * count words.
const uint32_t *ln_sort_keys(uint32_t *keys, uint32_t *spare, uint32_t count, uint32_t first_index);

#endif
