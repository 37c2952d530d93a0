/* The braid as it is drawn: three plaited strands, skinned to a joint at each of its particles. */
#ifndef KICK_BRAID_H
#define KICK_BRAID_H

#include "costume.h"

typedef struct braid {
    ln_node joints[BRAID_PARTICLES];
    ln_skin skin;
} braid;

braid create_braid(sample_host *host);

/* `head` is that bone's world matrix, which says how the braid is turned about its length. */
void pose_braid(sample_host *host, const braid *self, const ln_vec3 particles[BRAID_PARTICLES],
                const ln_mat4 *head);

#endif
