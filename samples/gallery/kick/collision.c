#include "collision.h"

#include <ccd/ccd.h>

#include "vector.h"

static ccd_vec3_t hull_point(const collider *shape, uint32_t index) {
    ln_vec3 point = transformed(&shape->world, shape->points[index]);
    return (ccd_vec3_t){{point.x, point.y, point.z}};
}

/* All that libccd knows of a shape: its farthest point in a direction, and a point within it. */
static void find_farthest(const void *object, const ccd_vec3_t *direction, ccd_vec3_t *farthest) {
    const collider *shape = object;
    *farthest = hull_point(shape, 0);
    for (uint32_t i = 1; i < shape->point_count; i++) {
        ccd_vec3_t point = hull_point(shape, i);
        if (ccdVec3Dot(&point, direction) > ccdVec3Dot(farthest, direction))
            *farthest = point;
    }
    ccd_vec3_t margin = *direction;
    ccdVec3Normalize(&margin);
    ccdVec3Scale(&margin, shape->radius);
    ccdVec3Add(farthest, &margin);
}

static void find_centre(const void *object, ccd_vec3_t *centre) {
    const collider *shape = object;
    *centre = (ccd_vec3_t){{0, 0, 0}};
    for (uint32_t i = 0; i < shape->point_count; i++) {
        ccd_vec3_t point = hull_point(shape, i);
        ccdVec3Add(centre, &point);
    }
    ccdVec3Scale(centre, 1 / (ccd_real_t)shape->point_count);
}

static ln_vec3 from_ccd(ccd_vec3_t vector) {
    return (ln_vec3){(float)vector.v[0], (float)vector.v[1], (float)vector.v[2]};
}

bool collide(const collider *a, const collider *b, contact *found) {
    if (!(a->mask & b->category) || !(b->mask & a->category))
        return false;
    ccd_t query;
    CCD_INIT(&query);
    query.support1 = query.support2 = find_farthest;
    query.center1 = query.center2 = find_centre;
    query.max_iterations = 64;
    ccd_real_t depth;
    ccd_vec3_t normal, point;
    /* Shapes that only graze have no normal. */
    if (ccdMPRPenetration(a, b, &query, &depth, &normal, &point) != 0 || !(depth > 0))
        return false;
    *found = (contact){from_ccd(point), from_ccd(normal), (float)depth};
    return true;
}
