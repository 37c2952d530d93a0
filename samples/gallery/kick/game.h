/* The game: a round in which the figure runs up, scores and runs back to where it started. */
#ifndef KICK_GAME_H
#define KICK_GAME_H

#include "collision.h"
#include "costume.h"

#define ROUND_SECONDS 10

/* All that changes during a round. */
typedef struct game_state {
    uint32_t steps;
    action doing;
    float since;                 /* when that began */
    float distance, speed, lean; /* along the track, and into its bends */
    ln_vec3 place;
    body_pose pose;
    xpbd_state particles;
    collider feet[2];
    ln_vec3 ball, ball_velocity;
    bool is_hit;
} game_state;

typedef struct game {
    figure player;
    xpbd_model costume;
    ln_node burst;
    ln_material spark;
    game_state first, now;
    ln_vec3 shown[COSTUME_PARTICLES]; /* where to draw the particles */
} game;

/* `made` starts zeroed. Destroy the player's skin when you have done with it. */
void create_game(sample_host *host, game *made);

/* Steps on to `time`, or from the round's start if that time has passed. Returns the time within
 * the round, at which to draw the scene. */
float play_until(sample_host *host, game *self, double time);

#endif
