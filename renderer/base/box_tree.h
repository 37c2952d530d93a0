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
    uint64_t waste; // boxes that rays have tested, which a new build would have spared them
} ln_box_tree;

// Only as deep as is worth it for so many searches. False when memory runs out.
bool ln_box_tree_build(ln_box_tree *tree, uint32_t searches);
// To its full depth. If memory runs out, rays test every box.
void ln_box_tree_build_for_rays(ln_box_tree *tree);
void ln_box_tree_free(ln_box_tree *tree);

// After the caller has changed the bounds of any boxes, or of the one at `index`.
void ln_box_tree_refit(ln_box_tree *tree);
void ln_box_tree_refit_one(ln_box_tree *tree, uint32_t index);

typedef struct ln_box_search {
    const ln_box_tree *tree;
    // Must also hold for any box around one that it holds for.
    bool (*touches)(const void *shape, ln_bounds bounds);
    const void *shape;
    uint32_t node, box, end; // start at zero
} ln_box_search;

// The next box that the shape touches, or NULL.
const ln_tree_box *ln_box_search_next(ln_box_search *search);

// The points origin + t direction, for t from 0. Each box counts as `margin` larger on every side.
typedef struct ln_box_ray {
    double origin[3], direction[3], margin[3];
} ln_box_ray;

// Calls `visit` for each box that the ray enters by a t of *limit, roughly from near to far.
// `visit` may lower the limit. Boxes that were added since the last build, if any, are found too.
void ln_box_tree_cast(ln_box_tree *tree, const ln_box_ray *ray, const double *limit,
                      void (*visit)(void *context, uint32_t id), void *context);

// Whether rays have lost about as much time, to boxes that were added or moved far, as a build
// takes.
static inline bool ln_box_tree_is_worn(const ln_box_tree *tree) {
    return tree->waste > 16 * (uint64_t)tree->boxes.count;
}

#endif
