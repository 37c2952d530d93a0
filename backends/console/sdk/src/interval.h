// Sets of address ranges that may overlap. An interval starts the struct that it describes, and an
// empty set is a NULL root. Each operation takes time logarithmic in the size of the set.
#ifndef CSIM_INTERVAL_H
#define CSIM_INTERVAL_H

#include <stdint.h>

typedef struct interval {
    uint64_t start, end, time; // fixed while it is in a set
    struct interval *below[2];
    uint64_t last_end, last_time; // the greatest in its subtree
} interval;

// The intervals that overlap a range, and whose time is `since` or later.
typedef struct interval_query {
    uint64_t start, end, since;
} interval_query;

#define EVERY_INTERVAL ((interval_query){0, UINT64_MAX, 0})

void csim_intervals_add(interval **root, interval *added);
void csim_intervals_remove(interval **root, const interval *removed);

// The match that follows `after` in address order, or the first if that is NULL; NULL at the end.
// `after` need no longer be in the set.
void *csim_intervals_next(interval *root, interval_query query, const interval *after);

#endif
