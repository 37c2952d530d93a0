/* The scene of the `views` sample. What can be picked is on a node with a name. */
#ifndef GALLERY_COURT_H
#define GALLERY_COURT_H

#include "kit/props.h"

#define EYE_HEIGHT 1.6F

/* Everything is on the first layer, but for each player's head. */
#define HEAD_LAYER(player) (2U << (player))

typedef struct court {
    ln_node players[2]; /* at their feet, facing along -Z */
    ln_node ring;
    ln_image feed; /* what the screen shows */
    ln_view security_camera;
} court;

court build_court(sample_host *host);

#endif
