// A radix sort in three digits. Each pass drops the digit that it has used, so the last two move
// half as much.
#include "overlay/sort.h"

#include <stdbool.h>

enum {
    DIGIT_BITS = 11,
    DIGIT_MASK = (1 << DIGIT_BITS) - 1,
    INDEX_BITS = 2 * DIGIT_BITS,
    INDEX_MASK = (1 << INDEX_BITS) - 1
};

_Static_assert(LN_SORT_MAX_KEYS == INDEX_MASK + 1, "an index takes the place of two digits");

static bool is_sorted(const uint32_t *keys, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (keys[i] < keys[i - 1])
            return false;
    }
    return true;
}

static void tallies_to_starts(uint32_t *tallies) {
    for (uint32_t digit = 0, start = 0; digit <= DIGIT_MASK; digit++) {
        uint32_t tally = tallies[digit];
        tallies[digit] = start;
        start += tally;
    }
}

const uint32_t *ln_sort_keys(uint32_t *keys, uint32_t *spare, uint32_t count) {
    if (is_sorted(keys, count)) {
        for (uint32_t i = 0; i < count; i++)
            keys[i] = i;
        return keys;
    }
    uint32_t low[DIGIT_MASK + 1] = {0}, middle[DIGIT_MASK + 1] = {0}, high[DIGIT_MASK + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        low[keys[i] & DIGIT_MASK]++;
        middle[keys[i] >> DIGIT_BITS & DIGIT_MASK]++;
        high[keys[i] >> INDEX_BITS]++;
    }
    tallies_to_starts(low);
    tallies_to_starts(middle);
    tallies_to_starts(high);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key = keys[i], *pair = spare + 2 * (size_t)low[key & DIGIT_MASK]++;
        pair[0] = key >> DIGIT_BITS & DIGIT_MASK;
        pair[1] = (key & ~(uint32_t)INDEX_MASK) | i;
    }
    for (const uint32_t *pair = spare; pair < spare + 2 * (size_t)count; pair += 2)
        keys[middle[pair[0]]++] = pair[1];
    for (uint32_t i = 0; i < count; i++)
        spare[high[keys[i] >> INDEX_BITS]++] = keys[i] & INDEX_MASK;
    return spare;
}
