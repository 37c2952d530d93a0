#include "passes/drawer.h"

static bool drawn_before(const ln_sorted_draw *a, const ln_sorted_draw *b) {
    if (a->group != b->group)
        return a->group < b->group;
    return a->depth != b->depth ? a->depth > b->depth : a->order < b->order;
}

// Shell sort, as qsort may allocate.
void ln_sort_draws(ln_sorted_draw *items, uint32_t count) {
    for (uint32_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (uint32_t)((5 * (uint64_t)gap - 1) / 11);
        for (uint32_t i = gap; i < count; i++) {
            ln_sorted_draw moving = items[i];
            uint32_t at = i;
            for (; at >= gap && drawn_before(&moving, &items[at - gap]); at -= gap)
                items[at] = items[at - gap];
            items[at] = moving;
        }
    }
}
