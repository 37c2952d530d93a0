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

_Static_assert(LN_SORT_INDEX_END == INDEX_MASK + 1, "an index takes the place of two digits");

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

// The passes take four places before they store to any. One at a time, a processor that won't let
// loads pass a store of unknown address spends twice as long.

static inline void store_pair(uint32_t *pair, uint32_t key, uint32_t index) {
    pair[0] = key >> DIGIT_BITS & DIGIT_MASK;
    pair[1] = (key & ~(uint32_t)INDEX_MASK) | index;
}

// Into pairs of the middle digit, and the high digit over the index.
static void sort_by_low_digit(const uint32_t *keys, uint32_t count, uint32_t first_index,
                              uint32_t *starts, uint32_t *pairs) {
    uint32_t i = 0;
    for (; i + 4 <= count; i += 4) {
        uint32_t a = keys[i], b = keys[i + 1], c = keys[i + 2], d = keys[i + 3];
        size_t place_a = starts[a & DIGIT_MASK]++, place_b = starts[b & DIGIT_MASK]++;
        size_t place_c = starts[c & DIGIT_MASK]++, place_d = starts[d & DIGIT_MASK]++;
        store_pair(pairs + 2 * place_a, a, first_index + i);
        store_pair(pairs + 2 * place_b, b, first_index + i + 1);
        store_pair(pairs + 2 * place_c, c, first_index + i + 2);
        store_pair(pairs + 2 * place_d, d, first_index + i + 3);
    }
    for (; i < count; i++)
        store_pair(pairs + 2 * (size_t)starts[keys[i] & DIGIT_MASK]++, keys[i], first_index + i);
}

// An item is one word or a pair. Its digit is at the top of the first, and it leaves its last.
static inline void sort_by_digit(const uint32_t *items, size_t words, uint32_t count,
                                 uint32_t *starts, uint32_t *sorted) {
    uint32_t shift = words == 1 ? INDEX_BITS : 0, mask = words == 1 ? INDEX_MASK : UINT32_MAX;
    const uint32_t *end = items + words * count;
    for (; (size_t)(end - items) >= 4 * words; items += 4 * words) {
        uint32_t a = items[0] >> shift, b = items[words] >> shift;
        uint32_t c = items[2 * words] >> shift, d = items[3 * words] >> shift;
        uint32_t last_a = items[words - 1], last_b = items[2 * words - 1];
        uint32_t last_c = items[3 * words - 1], last_d = items[4 * words - 1];
        size_t place_a = starts[a]++, place_b = starts[b]++;
        size_t place_c = starts[c]++, place_d = starts[d]++;
        sorted[place_a] = last_a & mask;
        sorted[place_b] = last_b & mask;
        sorted[place_c] = last_c & mask;
        sorted[place_d] = last_d & mask;
    }
    for (; items < end; items += words)
        sorted[starts[items[0] >> shift]++] = items[words - 1] & mask;
}

const uint32_t *ln_sort_keys(uint32_t *keys, uint32_t *spare, uint32_t count,
                             uint32_t first_index) {
    if (is_sorted(keys, count)) {
        for (uint32_t i = 0; i < count; i++)
            keys[i] = first_index + i;
        return keys;
    }
    uint32_t low[DIGIT_MASK + 1] = {0}, middle[DIGIT_MASK + 1] = {0}, high[DIGIT_MASK + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key = keys[i];
        low[key & DIGIT_MASK]++;
        middle[key >> DIGIT_BITS & DIGIT_MASK]++;
        high[key >> INDEX_BITS]++;
    }
    tallies_to_starts(low);
    tallies_to_starts(middle);
    tallies_to_starts(high);
    sort_by_low_digit(keys, count, first_index, low, spare);
    sort_by_digit(spare, 2, count, middle, keys);
    sort_by_digit(keys, 1, count, high, spare);
    return spare;
}
