/* A search tree whose nodes start the structs that it holds, so it allocates nothing. An empty tree
 * is a null root. */
#ifndef RHI_TREE_H
#define RHI_TREE_H

typedef struct rhi_node {
    struct rhi_node *below[2];
} rhi_node;

/* Negative, zero or positive as `key` comes before the node, matches it or comes after it. */
typedef int rhi_tree_order(const void *key, const rhi_node *node);

/* A node that matches, or null. */
void *rhi_tree_find(rhi_node *root, const void *key, rhi_tree_order *order);

/* `key` is the node's own, and matches no other. */
void rhi_tree_insert(rhi_node **root, rhi_node *node, const void *key, rhi_tree_order *order);

/* One node matches `key`. */
void rhi_tree_remove(rhi_node **root, const void *key, rhi_tree_order *order);

/* Removes and returns any node; null if there is none. */
void *rhi_tree_pop(rhi_node **root);

#endif
