/* The scenery of the kick. */
#ifndef KICK_PITCH_H
#define KICK_PITCH_H

#include "kit/sample.h"

#define BALL_RADIUS 0.13F

/* The goal faces -X. */
#define GOAL_LINE 4.2F
#define GOAL_BACK 5.2F
#define GOAL_HEIGHT 2.0F
#define GOAL_HALF_WIDTH 1.8F

/* Grass, a goal and daylight. */
void create_pitch(sample_host *host);

/* Give its node a scale of BALL_RADIUS. */
ln_node create_ball(sample_host *host);

#endif
