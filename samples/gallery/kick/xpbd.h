/* Extended position-based dynamics (XPBD) in small substeps: particles under gravity, held by
 * constraints, and kept apart, out of moving capsules and above the ground at y = 0. */
#ifndef KICK_XPBD_H
#define KICK_XPBD_H

#include <lantern/base.h>

#define STEPS_PER_SECOND 240
#define STEP (1.0F / STEPS_PER_SECOND)
#define GRAVITY 9.81F

enum {
    MOST_PARTICLES = 512,
    MOST_CAPSULES = 32
};

/* Its radius may differ from end to end. */
typedef struct capsule {
    ln_vec3 ends[2];
    float radii[2];
} capsule;

/* Keeps two particles at a distance: against stretch along a thread, or shear across a cell. */
typedef struct distance_constraint {
    uint16_t a, b;
    float length, compliance;
} distance_constraint;

/* Pulls `middle` to half-way between its neighbours. */
typedef struct bend_constraint {
    uint16_t a, middle, b;
    float compliance;
} bend_constraint;

/* What never changes. A compliance is the inverse of a stiffness, so 0 is rigid. */
typedef struct xpbd_model {
    uint32_t particle_count, distance_count, bend_count;
    /* Particles stay this far from one another, but for those that are neighbours in `rest`. */
    float thickness;
    float margin;                         /* and this far from the capsules and the ground */
    ln_vec3 rest[MOST_PARTICLES];         /* the unstrained shape */
    float inverse_masses[MOST_PARTICLES]; /* 0 pins one: it just follows its velocity */
    distance_constraint distances[4 * MOST_PARTICLES];
    bend_constraint bends[2 * MOST_PARTICLES];
} xpbd_model;

typedef struct xpbd_state {
    ln_vec3 positions[MOST_PARTICLES], velocities[MOST_PARTICLES];
} xpbd_state;

/* Advances by STEP, during which the capsules move from `before` to `after`. */
void xpbd_step(const xpbd_model *model, xpbd_state *state, const capsule *before,
               const capsule *after, uint32_t capsule_count);

/* Moves `positions` by `share` of the way to `other`. Opposite folds would cancel and shorten the
 * cloth, so it then draws the rigid constraints back towards their lengths in the two. */
void xpbd_blend(const xpbd_model *model, ln_vec3 *positions, const ln_vec3 *other, float share);

#endif
