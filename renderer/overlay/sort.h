#ifndef LANTERN_OVERLAY_SORT_H
#define LANTERN_OVERLAY_SORT_H

#include <stdint.h>
#include <string.h>

#define LN_SORT_MAX_KEYS (1 << 22)

// Keys that rise as the numbers do.
static inline uint32_t ln_sort_key_of(float number) {
    uint32_t bits;
    number += 0.0F; // negative zero becomes zero
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

// The keys' indices, by rising key and stable, in one of the two arrays. `spare` has 2 * count
// words.
const uint32_t *ln_sort_keys(uint32_t *keys, uint32_t *spare, uint32_t count);

#endif
