/* A treap: ordered by key, and a heap by a hash of each node's address, which keeps it shallow. */
#include "tree.h"

#include <stddef.h>
#include <stdint.h>

static uint64_t priority(const rhi_node *node) {
    uint64_t bits = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
    return (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
}

static rhi_node **find_link(rhi_node **link, const void *key, rhi_tree_order *order) {
    for (int side; *link && (side = order(key, *link)) != 0;)
        link = &(*link)->below[side > 0];
    return link;
}

void *rhi_tree_find(rhi_node *root, const void *key, rhi_tree_order *order) {
    return *find_link(&root, key, order);
}

void rhi_tree_insert(rhi_node **root, rhi_node *node, const void *key, rhi_tree_order *order) {
    rhi_node **link = root;
    while (*link && priority(*link) > priority(node))
        link = &(*link)->below[order(key, *link) > 0];

    /* The subtree that it displaces is split between its two sides. */
    rhi_node *rest = *link, **ends[2] = {&node->below[0], &node->below[1]};
    *link = node;
    while (rest) {
        int side = order(key, rest) < 0;
        *ends[side] = rest;
        ends[side] = &rest->below[!side];
        rest = *ends[side];
    }
    *ends[0] = *ends[1] = NULL;
}

static rhi_node *unlink_node(rhi_node **link) {
    rhi_node *node = *link, *sides[2] = {node->below[0], node->below[1]};
    while (sides[0] && sides[1]) {
        int side = priority(sides[1]) > priority(sides[0]);
        *link = sides[side];
        link = &sides[side]->below[!side];
        sides[side] = *link;
    }
    *link = sides[0] ? sides[0] : sides[1];
    return node;
}

void rhi_tree_remove(rhi_node **root, const void *key, rhi_tree_order *order) {
    rhi_node **link = find_link(root, key, order);
    if (*link)
        unlink_node(link);
}

void *rhi_tree_pop(rhi_node **root) {
    return *root ? unlink_node(root) : NULL;
}
