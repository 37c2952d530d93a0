/* A footballer who faces +X: a skeleton, one skinned mesh and three clips. */
#ifndef KICK_FIGURE_H
#define KICK_FIGURE_H

#include "kit/sample.h"

typedef enum action {
    IDLE,
    RUN,
    KICK,
    ACTION_COUNT
} action;

#define KICK_SECONDS 0.9F

typedef struct figure {
    ln_node root;
    ln_node feet[2]; /* left and right; the right one kicks */
    ln_skin skin;
    ln_clip clips[ACTION_COUNT];
} figure;

/* The corners of a boot, in its foot bone's space. The second is at the toe. */
extern const ln_vec3 boot_corners[8];

figure create_figure(sample_host *host);

#endif
