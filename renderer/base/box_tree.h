// A bounding volume hierarchy, quick enough to build for one frame. A zeroed tree is empty.
#ifndef LANTERN_BASE_BOX_TREE_H
#define LANTERN_BASE_BOX_TREE_H

#include "base/array.h"

#include <lantern/base.h>

typedef struct ln_tree_box {
    ln_bounds bounds;
    uint32_t id; // the caller's
} ln_tree_box;

typedef struct ln_box_tree {
    LN_ARRAY(ln_tree_box) boxes; // the caller fills these, and building reorders them
    LN_ARRAY(struct ln_tree_node) nodes;
} ln_box_tree;

// Only as deep as is worth it for so many searches. False when memory runs out.
bool ln_box_tree_build(ln_box_tree *tree, uint32_t searches);
void ln_box_tree_free(ln_box_tree *tree);

typedef struct ln_box_search {
    const ln_box_tree *tree;
    // Must also hold for any box around one that it holds for.
    bool (*touches)(const void *shape, ln_bounds bounds);
    const void *shape;
    uint32_t node, box, end; // start at zero
} ln_box_search;

// The next box that the shape touches, or NULL.
const ln_tree_box *ln_box_search_next(ln_box_search *search);

#endif
