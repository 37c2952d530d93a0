/* Convex colliders with filters, on libccd. */
#ifndef KICK_COLLISION_H
#define KICK_COLLISION_H

#include <lantern/base.h>

/* The convex hull of some points, grown by a radius: one point makes a sphere. */
typedef struct collider {
    const ln_vec3 *points;
    uint32_t point_count;
    float radius;
    ln_mat4 world;     /* without scale */
    uint32_t category; /* the bits that it is */
    uint32_t mask;     /* the bits that it may touch */
} collider;

typedef struct contact {
    ln_vec3 point;
    ln_vec3 normal; /* the way to push the second collider out of the first */
    float depth;
} contact;

/* Two colliders touch only if each one's mask admits the other. */
bool collide(const collider *a, const collider *b, contact *found);

#endif
