#include "passes/drawer.h"

#include <string.h>

// A float's bits rise with its size, so those of a positive one are flipped.
uint64_t ln_sort_key(uint32_t group, float depth) {
    uint32_t bits;
    depth += 0.0F; // so that both zeros tie
    memcpy(&bits, &depth, sizeof bits);
    return (uint64_t)group << 32 | (bits >> 31 ? bits : bits ^ INT32_MAX);
}

static inline bool drawn_before(const ln_sorted_draw *a, const ln_sorted_draw *b) {
    return a->key != b->key ? a->key < b->key : a->order < b->order;
}

// A merge sort, as qsort may allocate.
void ln_sort_draws(ln_sorted_draw *items, ln_sorted_draw *spare, uint32_t count) {
    if (count < 2)
        return;
    uint32_t half = count / 2;
    ln_sort_draws(items, spare, half);
    ln_sort_draws(items + half, spare, count - half);
    const ln_sorted_draw *left = spare, *right = items + half, *end = items + count;
    if (drawn_before(right - 1, right))
        return;
    memcpy(spare, items, half * sizeof *items);
    while (left < spare + half)
        *items++ = right < end && drawn_before(right, left) ? *right++ : *left++;
}
