// A treap: ordered by start, and a heap by a hash of each node's address, which keeps it shallow.
#include "interval.h"

#include <stdbool.h>
#include <stddef.h>

static uint64_t priority(const interval *node) {
    uint64_t bits = (uintptr_t)node * 0x9e3779b97f4a7c15u;
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15u;
}

static bool follows(const interval *a, const interval *b) {
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

static interval *summarize(interval *node) {
    node->last_end = node->end;
    node->last_time = node->time;
    for (int side = 0; side < 2; side++) {
        const interval *child = node->below[side];
        if (child && child->last_end > node->last_end)
            node->last_end = child->last_end;
        if (child && child->last_time > node->last_time)
            node->last_time = child->last_time;
    }
    return node;
}

void csim_intervals_add(interval **root, interval *added) {
    interval *top = *root;
    if (!top) {
        added->below[0] = added->below[1] = NULL;
        *root = summarize(added);
        return;
    }
    int side = follows(added, top);
    csim_intervals_add(&top->below[side], added);
    interval *child = top->below[side];
    if (priority(child) > priority(top)) {
        top->below[side] = child->below[!side];
        child->below[!side] = summarize(top);
        top = child;
    }
    *root = summarize(top);
}

static interval *join(interval *left, interval *right) {
    if (!left || !right)
        return left ? left : right;
    if (priority(left) > priority(right)) {
        left->below[1] = join(left->below[1], right);
        return summarize(left);
    }
    right->below[0] = join(left, right->below[0]);
    return summarize(right);
}

void csim_intervals_remove(interval **root, const interval *removed) {
    interval *top = *root;
    if (top == removed) {
        *root = join(top->below[0], top->below[1]);
        return;
    }
    csim_intervals_remove(&top->below[follows(removed, top)], removed);
    summarize(top);
}

void *csim_intervals_next(interval *root, interval_query query, const interval *after) {
    for (interval *node = root; node; node = node->below[1]) {
        if (node->last_end <= query.start || node->last_time < query.since)
            return NULL;
        if (after && !follows(node, after))
            continue;
        interval *earlier = csim_intervals_next(node->below[0], query, after);
        if (earlier || node->start >= query.end)
            return earlier;
        if (node->end > query.start && node->time >= query.since)
            return node;
    }
    return NULL;
}
