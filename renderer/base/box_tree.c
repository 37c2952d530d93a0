#include "base/box_tree.h"

#include "base/maths.h"

enum {
    LEAF_SIZE = 16,
    MOST_LEVELS = 48
};

// Each is followed by its descendants.
typedef struct ln_tree_node {
    ln_bounds bounds;
    uint32_t first, end; // the boxes within it
    uint32_t next;       // the node after its descendants
    float built_size;
} ln_tree_node;

static bool is_leaf(const ln_box_tree *tree, uint32_t index) {
    return tree->nodes.items[index].next == index + 1;
}

static uint32_t second_child(const ln_box_tree *tree, uint32_t index) {
    return tree->nodes.items[index + 1].next;
}

static float size_of(const ln_bounds *bounds) {
    ln_vec3 sides = ln_subtract(bounds->max, bounds->min);
    return sides.x + sides.y + sides.z;
}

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

// To its boxes, or to its two children.
static void fit(ln_box_tree *tree, uint32_t index) {
    ln_tree_node *nodes = tree->nodes.items;
    ln_bounds bounds = LN_EMPTY_BOUNDS;
    if (is_leaf(tree, index)) {
        for (uint32_t i = nodes[index].first; i < nodes[index].end; i++)
            bounds = ln_bounds_union(bounds, tree->boxes.items[i].bounds);
    } else {
        bounds = ln_bounds_union(nodes[index + 1].bounds, nodes[second_child(tree, index)].bounds);
    }
    nodes[index].bounds = bounds;
}

static void add_node(ln_box_tree *tree, uint32_t first, uint32_t end, uint32_t levels) {
    uint32_t index = tree->nodes.count++;
    ln_tree_node *node = &tree->nodes.items[index];
    *node = (ln_tree_node){.first = first, .end = end};
    bool splits = levels > 0 && end - first > LEAF_SIZE;
    uint32_t middle = first + (splits ? partition(tree->boxes.items + first, end - first) : 0);
    if (middle > first && middle < end) {
        add_node(tree, first, middle, levels - 1);
        add_node(tree, middle, end, levels - 1);
    }
    node->next = tree->nodes.count;
    fit(tree, index);
    node->built_size = size_of(&node->bounds);
}

bool ln_box_tree_build(ln_box_tree *tree, uint32_t searches) {
    // A level costs about as much as a few searches through every box.
    uint32_t levels = 0;
    for (uint32_t left = searches / 8; left > 0 && levels < MOST_LEVELS; left /= 2)
        levels += 2;
    tree->nodes.count = 0;
    tree->waste = 0;
    if (searches == 0 || tree->boxes.count == 0)
        return true;
    if (!ln_array_reserve(&tree->nodes, 2 * (size_t)LN_MIN(tree->boxes.count, 1ULL << levels)))
        return false;
    add_node(tree, 0, tree->boxes.count, levels);
    return true;
}

void ln_box_tree_build_for_rays(ln_box_tree *tree) {
    if (!ln_box_tree_build(tree, UINT32_MAX) || tree->nodes.count == 0)
        return;
    // It is kept for long, and uses about a tenth of the room that was reserved.
    ln_tree_node *trimmed = realloc(tree->nodes.items, tree->nodes.count * sizeof *trimmed);
    if (trimmed) {
        tree->nodes.items = trimmed;
        tree->nodes.capacity = tree->nodes.count;
    }
}

void ln_box_tree_refit(ln_box_tree *tree) {
    for (uint32_t index = tree->nodes.count; index-- > 0;)
        fit(tree, index);
}

static void refit_path(ln_box_tree *tree, uint32_t node, uint32_t box) {
    if (!is_leaf(tree, node))
        refit_path(
            tree, box < tree->nodes.items[node + 1].end ? node + 1 : second_child(tree, node), box);
    fit(tree, node);
}

static uint32_t built_count(const ln_box_tree *tree) {
    return tree->nodes.count ? tree->nodes.items[0].end : 0;
}

void ln_box_tree_refit_one(ln_box_tree *tree, uint32_t index) {
    if (index < built_count(tree))
        refit_path(tree, 0, index);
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
        bool leaf = is_leaf(tree, search->node);
        search->node = touched ? search->node + 1 : node->next;
        search->box = node->first;
        search->end = touched && leaf ? node->end : 0;
    }
    return NULL;
}

// ---- Rays ----

typedef struct ray_search {
    ln_box_tree *tree;
    // For each axis: which of a box's six numbers the ray meets first and last, and the origin's
    // own, shifted by the margin.
    int entry[3], exit[3];
    double entry_origin[3], exit_origin[3], inverse[3];
    const double *limit;
    void (*visit)(void *context, uint32_t id);
    void *context;
} ray_search;

// The t at which the ray enters a box, or NaN, which is within no limit.
static inline double entry_into(const ray_search *search, const ln_bounds *bounds) {
    const float *planes = (const float *)bounds;
    double first = 0, last = *search->limit;
    for (int k = 0; k < 3; k++) {
        double in = (planes[search->entry[k]] - search->entry_origin[k]) * search->inverse[k];
        double out = (planes[search->exit[k]] - search->exit_origin[k]) * search->inverse[k];
        first = LN_MAX(in, first);
        last = LN_MIN(out, last);
    }
    return first <= last && first < INFINITY ? first : NAN;
}

static void cast_at_boxes(const ray_search *search, uint32_t first, uint32_t end) {
    const ln_tree_box *boxes = search->tree->boxes.items;
    for (uint32_t i = first; i < end; i++)
        if (entry_into(search, &boxes[i].bounds) <= *search->limit)
            search->visit(search->context, boxes[i].id);
}

static void cast_within(const ray_search *search, uint32_t index) {
    ln_box_tree *tree = search->tree;
    const ln_tree_node *nodes = tree->nodes.items, *node = &nodes[index];
    bool leaf = is_leaf(tree, index);
    if (size_of(&node->bounds) > 2 * node->built_size)
        tree->waste += leaf ? node->end - node->first : 2;
    if (leaf) {
        cast_at_boxes(search, node->first, node->end);
        return;
    }
    const uint32_t children[] = {index + 1, second_child(tree, index)};
    const double entries[] = {entry_into(search, &nodes[children[0]].bounds),
                              entry_into(search, &nodes[children[1]].bounds)};
    int nearer = entries[1] < entries[0];
    for (int i = 0; i < 2; i++)
        if (entries[i ^ nearer] <= *search->limit)
            cast_within(search, children[i ^ nearer]);
}

void ln_box_tree_cast(ln_box_tree *tree, const ln_box_ray *ray, const double *limit,
                      void (*visit)(void *context, uint32_t id), void *context) {
    ray_search search = {.tree = tree, .limit = limit, .visit = visit, .context = context};
    for (int k = 0; k < 3; k++) {
        bool backward = ray->direction[k] < 0;
        double margin = backward ? -ray->margin[k] : ray->margin[k];
        search.entry[k] = backward ? k + 3 : k;
        search.exit[k] = backward ? k : k + 3;
        search.entry_origin[k] = ray->origin[k] + margin;
        search.exit_origin[k] = ray->origin[k] - margin;
        // Infinity would make NaN of a plane that the ray lies in.
        search.inverse[k] = ray->direction[k] != 0 ? 1 / ray->direction[k] : DBL_MAX;
    }
    if (tree->nodes.count && entry_into(&search, &tree->nodes.items[0].bounds) <= *limit)
        cast_within(&search, 0);
    tree->waste += tree->boxes.count - built_count(tree);
    cast_at_boxes(&search, built_count(tree), tree->boxes.count);
}
