/* Pointed arches, and the windows in them: tracery, stained glass and the light that it casts.
 * A wall lies in the plane z = 0 and faces +Z. */
#ifndef DEMO_GLAZING_H
#define DEMO_GLAZING_H

#include "mesh.h"

#define GLASS_Z (-0.38)

enum {
    ARCH_STEPS = 10,
    ARCH_POINTS = 2 * ARCH_STEPS + 3
};

typedef struct arch {
    double half_width, sill, spring, radius;
} arch;

/* On the left curve, from t = 0 at the spring to 1 at the apex. */
vec arch_point(arch shape, double t);

/* From the foot of the left jamb to that of the right one. */
profile arch_outline(arch shape, vec points[ARCH_POINTS]);

typedef struct window {
    const char *name;
    arch opening;
    int lancets, petals;
    vec to_moon;
    double zoom; /* the tangent of half the angle of the spot that shines through it */
} window;

extern const window side_window, great_window;

/* How far outside its window a spot stands. */
#define MOON_DISTANCE 20.0

vec window_middle(const window *of);
void add_tracery(part *to, const window *of);

#endif
