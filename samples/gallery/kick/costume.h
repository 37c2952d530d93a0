/* The physics of the cape and the braid: their cut, their pins on the figure, and the air. */
#ifndef KICK_COSTUME_H
#define KICK_COSTUME_H

#include "figure.h"

/* The particles are the cape's rows from the collar down, then the braid from its root. */
enum {
    CAPE_COLUMNS = 25,
    CAPE_ROWS = 19,
    YOKE_ROWS = 3, /* pinned across the shoulders */
    CAPE_PARTICLES = CAPE_COLUMNS * CAPE_ROWS,
    BRAID_PARTICLES = 14,
    COSTUME_PARTICLES = CAPE_PARTICLES + BRAID_PARTICLES
};

#define CAPE_LENGTH 0.9F /* below the yoke */
#define BRAID_LENGTH 0.56F

/* Fills in a zeroed model, in the figure's own space. */
void cut_costume(xpbd_model *model);

/* Puts it on the figure, unstrained and still. It takes a second or two to settle. */
void put_on_costume(const xpbd_model *model, const body_pose *pose, xpbd_state *state);

/* One STEP, in which the figure moves from one pose to the other. */
void step_costume(const xpbd_model *model, const body_pose *before, const body_pose *after,
                  float time, xpbd_state *state);

#endif
