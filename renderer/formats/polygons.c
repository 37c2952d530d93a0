#include "formats/polygons.h"

#include "base/maths.h"
#include "scene/optimizer.h"

// Ear clipping is quadratic or worse, so its steps are limited, and count against the load's
// budget.
enum {
    MAX_STEPS = 50000000,
    STEPS_PER_BYTE = 2,
};

// A corner in the polygon's plane, in a ring that runs counter-clockwise.
typedef struct ring_point {
    double x, y;
    uint32_t previous, next;
} ring_point;

ln_vec3 ln_polygon_normal(const ln_vec3 *positions, const ln_corner *corners, uint32_t count) {
    ln_vec3 sum = {0}, origin = positions[corners[0].position];
    for (uint32_t i = 2; i < count; i++)
        sum = ln_add(sum, ln_cross(ln_subtract(positions[corners[i - 1].position], origin),
                                   ln_subtract(positions[corners[i].position], origin)));
    return sum;
}

static void project(const ln_vec3 *positions, const ln_corner *corners, uint32_t count,
                    ring_point *ring) {
    ln_vec3 n = ln_polygon_normal(positions, corners, count);
    const float normal[3] = {n.x, n.y, n.z};
    int axis = fabsf(n.x) > fabsf(n.y) ? 0 : 1;
    axis = fabsf(normal[axis]) > fabsf(n.z) ? axis : 2;
    for (uint32_t i = 0; i < count; i++) {
        ln_vec3 p = positions[corners[i].position];
        const float point[3] = {p.x, p.y, p.z};
        float y = point[(axis + 2) % 3];
        ring[i] = (ring_point){point[(axis + 1) % 3], normal[axis] < 0 ? -y : y,
                               (i + count - 1) % count, (i + 1) % count};
    }
}

// Positive when a, b, c turn left.
static double turn(const ring_point *a, const ring_point *b, const ring_point *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const ring_point *ring, uint32_t i) {
    return turn(&ring[ring[i].previous], &ring[i], &ring[ring[i].next]);
}

static bool coincide(const ring_point *a, const ring_point *b) {
    return a->x == b->x && a->y == b->y;
}

// Points that repeat the ear's own don't count: that is how a hole is bridged to the outline.
static bool is_ear(const ring_point *ring, uint32_t tip, uint64_t *steps) {
    const ring_point *b = &ring[tip], *a = &ring[b->previous], *c = &ring[b->next];
    ++*steps;
    if (coincide(a, b) || coincide(b, c) || coincide(a, c))
        return true;
    if (turn(a, b, c) <= 0)
        return false;
    for (const ring_point *p = &ring[c->next]; p != a; p = &ring[p->next], ++*steps)
        if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    return true;
}

static bool clip_ears(ln_loader *loader, ring_point *ring, const ln_corner *corners, uint32_t count,
                      ln_corners *triangles) {
    uint64_t all_steps = 0;
    bool convex = true;
    for (uint32_t i = 0; i < count; i++)
        convex &= turn_at(ring, i) > 0;
    for (uint32_t tip = 1, left = count; left >= 3; left--) {
        // A polygon that crosses itself may have no ear. It loses the corner where the search ends.
        for (uint32_t tries = convex || left == 3 ? 0 : left; tries > 0; tries--) {
            uint64_t steps = 0;
            bool found = is_ear(ring, tip, &steps);
            all_steps += steps;
            if (all_steps > MAX_STEPS || !ln_loader_spend(loader, steps / STEPS_PER_BYTE + 1))
                return ln_fail_format(
                    loader->error,
                    "a concave polygon of %u corners is too intricate to triangulate", count);
            if (found)
                break;
            tip = ring[tip].next;
        }
        uint32_t previous = ring[tip].previous, next = ring[tip].next;
        triangles->items[triangles->count++] = corners[previous];
        triangles->items[triangles->count++] = corners[tip];
        triangles->items[triangles->count++] = corners[next];
        ring[previous].next = next;
        ring[next].previous = previous;
        tip = next;
    }
    return true;
}

bool ln_triangulate(ln_loader *loader, const ln_vec3 *positions, const ln_corner *corners,
                    uint32_t count, ln_corners *triangles) {
    if (count < 3)
        return true;
    if (!ln_array_reserve(triangles, triangles->count + 3 * (size_t)(count - 2)))
        return ln_fail_memory(loader->error);
    if (count == 3) {
        for (int i = 0; i < 3; i++)
            triangles->items[triangles->count++] = corners[i];
        return true;
    }
    ring_point few[16];
    ring_point *ring = count <= LN_COUNT_OF(few) ? few : calloc(count, sizeof *ring);
    if (!ring)
        return ln_fail_memory(loader->error);
    project(positions, corners, count, ring);
    bool ok = clip_ears(loader, ring, corners, count, triangles);
    if (ring != few)
        free(ring);
    return ok;
}

// Corners that are alike share a vertex.
static bool number_vertices(ln_topology topology, const ln_corners *corners, uint32_t *indices,
                            uint32_t *count) {
    struct meshopt_Stream stream = {corners->items, sizeof(ln_corner), sizeof(ln_corner)};
    if (topology == LN_TOPOLOGY_TRIANGLES)
        return ln_optimizer_remap(indices, NULL, corners->count, corners->count, &stream, 1, count);
    for (uint32_t i = 0; i < corners->count; i++)
        indices[i] = i;
    *count = corners->count;
    return true;
}

static void *array_if(ln_loader *loader, bool wanted, size_t count, size_t item_size, bool *ok) {
    void *array = wanted ? ln_loader_alloc(loader, count, item_size) : NULL;
    *ok &= array || !wanted;
    return array;
}

ln_mesh ln_mesh_of_corners(ln_loader *loader, ln_mesh_desc desc, const ln_corner_sources *sources,
                           const ln_corners *corners) {
    uint32_t *indices = ln_loader_new(loader, uint32_t, corners->count);
    if (!indices)
        return (ln_mesh){0};
    uint32_t count;
    if (!number_vertices(desc.topology, corners, indices, &count)) {
        ln_fail_memory(loader->error);
        return (ln_mesh){0};
    }
    ln_corner lowest = corners->items[0];
    for (const ln_corner *c = corners->items; c < corners->items + corners->count; c++)
        lowest = (ln_corner){0,
                             LN_MIN(lowest.normal, c->normal),
                             {LN_MIN(lowest.uvs[0], c->uvs[0]), LN_MIN(lowest.uvs[1], c->uvs[1])},
                             LN_MIN(lowest.color, c->color)};

    bool ok = true;
    ln_vec3 *positions = array_if(loader, true, count, sizeof *positions, &ok);
    ln_vec3 *normals = array_if(loader, lowest.normal != LN_NO_INDEX, count, sizeof *normals, &ok);
    ln_color *colors = array_if(loader, lowest.color != LN_NO_INDEX, count, sizeof *colors, &ok);
    ln_vertex_joints *joints =
        array_if(loader, sources->joints != NULL, count, sizeof *joints, &ok);
    ln_vec2 *uvs[2];
    for (int set = 0; set < 2; set++)
        desc.uvs[set] = uvs[set] =
            array_if(loader, lowest.uvs[set] != LN_NO_INDEX, count, sizeof(ln_vec2), &ok);
    for (uint32_t i = 0; ok && i < corners->count; i++) {
        const ln_corner *c = &corners->items[i];
        uint32_t vertex = indices[i];
        positions[vertex] = sources->positions[c->position];
        if (c->normal != LN_NO_INDEX)
            normals[vertex] = sources->normals[c->normal];
        if (colors)
            colors[vertex] =
                c->color != LN_NO_INDEX ? sources->colors[c->color] : (ln_color){1, 1, 1, 1};
        if (joints)
            joints[vertex] = sources->joints[c->position];
        for (int set = 0; set < 2; set++)
            if (c->uvs[set] != LN_NO_INDEX)
                uvs[set][vertex] = (ln_vec2){sources->uvs[set][c->uvs[set]].x,
                                             1 - sources->uvs[set][c->uvs[set]].y};
    }
    desc.vertex_count = count;
    desc.positions = positions;
    desc.normals = normals;
    desc.colors = colors;
    desc.joints = joints;
    desc.indices = indices;
    desc.index_count = corners->count;
    return ok && ln_loader_spend_on_mesh(loader, &desc) ? ln_loader_mesh(loader, &desc)
                                                        : (ln_mesh){0};
}

float ln_roughness_of_shininess(float exponent) {
    return sqrtf(sqrtf(2 / (fmaxf(exponent, 0) + 2)));
}
