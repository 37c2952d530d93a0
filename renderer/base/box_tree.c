#include "base/box_tree.h"

#include "base/maths.h"

enum {
    LEAF_SIZE = 16,
    MOST_LEVELS = 24
};

// Each is followed by its descendants.
typedef struct ln_tree_node {
    ln_bounds bounds;
    uint32_t first, end; // a leaf's boxes; none for any other node
    uint32_t next;       // the node after its descendants
} ln_tree_node;

static ln_vec3 center_of(const ln_tree_box *box) {
    return ln_add(ln_scale(box->bounds.min, 0.5F), ln_scale(box->bounds.max, 0.5F));
}

// Splits them across the middle of their centres' longest side. Returns the size of the first part.
static uint32_t partition(ln_tree_box *boxes, uint32_t count) {
    ln_bounds centers = LN_EMPTY_BOUNDS;
    for (uint32_t i = 0; i < count; i++)
        ln_bounds_include(&centers, center_of(&boxes[i]));
    ln_vec3 size = ln_subtract(centers.max, centers.min);
    ln_vec3 axis = size.x >= fmaxf(size.y, size.z) ? (ln_vec3){1, 0, 0}
                   : size.y >= size.z              ? (ln_vec3){0, 1, 0}
                                                   : (ln_vec3){0, 0, 1};
    float middle = ln_dot(center_of(&(ln_tree_box){.bounds = centers}), axis);
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (ln_dot(center_of(&boxes[i]), axis) < middle) {
            ln_tree_box moved = boxes[i];
            boxes[i] = boxes[below];
            boxes[below++] = moved;
        }
    }
    return below;
}

static ln_bounds add_node(ln_box_tree *tree, uint32_t first, uint32_t end, uint32_t levels) {
    ln_tree_node *node = &tree->nodes.items[tree->nodes.count++];
    *node = (ln_tree_node){.bounds = LN_EMPTY_BOUNDS};
    bool splits = levels > 0 && end - first > LEAF_SIZE;
    uint32_t middle = first + (splits ? partition(tree->boxes.items + first, end - first) : 0);
    if (middle > first && middle < end) {
        ln_bounds low = add_node(tree, first, middle, levels - 1);
        node->bounds = ln_bounds_union(low, add_node(tree, middle, end, levels - 1));
    } else {
        node->first = first;
        node->end = end;
        for (uint32_t i = first; i < end; i++)
            node->bounds = ln_bounds_union(node->bounds, tree->boxes.items[i].bounds);
    }
    node->next = tree->nodes.count;
    return node->bounds;
}

bool ln_box_tree_build(ln_box_tree *tree, uint32_t searches) {
    // A level costs about as much as a few searches through every box.
    uint32_t levels = 0;
    for (uint32_t left = searches / 8; left > 0 && levels < MOST_LEVELS; left /= 2)
        levels += 2;
    tree->nodes.count = 0;
    if (searches == 0 || tree->boxes.count == 0)
        return true;
    if (!ln_array_reserve(&tree->nodes, 2 * (size_t)LN_MIN(tree->boxes.count, 1U << levels)))
        return false;
    add_node(tree, 0, tree->boxes.count, levels);
    return true;
}

void ln_box_tree_free(ln_box_tree *tree) {
    ln_array_free(&tree->boxes);
    ln_array_free(&tree->nodes);
}

const ln_tree_box *ln_box_search_next(ln_box_search *search) {
    const ln_box_tree *tree = search->tree;
    while (search->box < search->end || search->node < tree->nodes.count) {
        if (search->box < search->end) {
            const ln_tree_box *box = &tree->boxes.items[search->box++];
            if (search->touches(search->shape, box->bounds))
                return box;
            continue;
        }
        const ln_tree_node *node = &tree->nodes.items[search->node];
        bool touched = search->touches(search->shape, node->bounds);
        search->node = touched ? search->node + 1 : node->next;
        search->box = node->first;
        search->end = touched ? node->end : 0;
    }
    return NULL;
}
