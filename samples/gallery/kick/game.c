/* A state machine cross-fades the figure's clips, convex colliders ride its foot bones, and a hit
 * gives the ball an impulse and sets off a burst of particles.
 *
 * Every round takes the same fixed steps from the same first state, so a time always gives one
 * picture, and no time costs more than a round. A round ends as it began, so the loop has no seam.
 */
#include "game.h"

#include "kit/props.h"
#include "pitch.h"
#include "vector.h"

#define RUN_SPEED 3.0F
#define AGILITY 5.0F /* the rate at which the speed nears the one wanted, per second */
#define KICKING_DISTANCE 1.0F
#define BALL_MASS 0.43F
#define BALL_SPOT ((ln_vec3){0, BALL_RADIUS, 0.1F})

/* The track is two straights and two bends. The first straight ends at the ball. */
#define STRAIGHT 4.0F
#define BEND_RADIUS 1.0F
#define HALF_LAP (STRAIGHT + PI * BEND_RADIUS)

enum {
    ROUND_STEPS = ROUND_SECONDS * STEPS_PER_SECOND,
    BALL_RETURN_STEPS = 4 * STEPS_PER_SECOND, /* these two are the round's last */
    COSTUME_RETURN_STEPS = STEPS_PER_SECOND
};

/* Collision categories. */
enum {
    STANDING_FOOT = 1 << 0,
    KICKING_FOOT = 1 << 1,
    BALL = 1 << 2,
    NET = 1 << 3
};

/* ---- The player ------------------------------------------------------------------------------ */

static action next_action(const game_state *now, float time) {
    float left = 2 * HALF_LAP - now->distance;
    switch (now->doing) {
    case IDLE: return left > 1 && time - now->since > 0.8F ? RUN : IDLE;
    case RUN:
        if (now->is_hit)
            return left < RUN_SPEED / AGILITY ? IDLE : RUN;
        return now->ball.x - now->place.x < KICKING_DISTANCE ? KICK : RUN;
    default: return time - now->since > KICK_SECONDS ? IDLE : KICK;
    }
}

/* How far round the current bend the player is, in radians; 0 on a straight. */
static float bend_angle(float distance) {
    return fmaxf(fmodf(distance, HALF_LAP) - STRAIGHT, 0) / BEND_RADIUS;
}

static void pose_player(sample_host *host, game *self, float time) {
    game_state *now = &self->now;
    /* The second half of the lap is the first, turned about the track's centre. */
    float angle = bend_angle(now->distance), halves = floorf(now->distance / HALF_LAP);
    ln_vec3 place = on_circle(BEND_RADIUS, angle, 0);
    place.x += fminf(fmodf(now->distance, HALF_LAP), STRAIGHT) - STRAIGHT / 2;
    now->place = plus((ln_vec3){-STRAIGHT / 2, 0, -BEND_RADIUS}, place, halves == 1 ? -1 : 1);

    ln_quat yaw = turned(Y_AXIS, angle + PI * halves), roll = turned(X_AXIS, -now->lean);
    ln_quat both = {yaw.w * roll.x, yaw.y * roll.w, -yaw.y * roll.x, yaw.w * roll.w};
    ln_node_set_transform(host->scene, self->player.root,
                          &(ln_transform){.position = now->place, .rotation = both});
    ln_scene_evaluate(host->scene, &(ln_moment){.time = time}, host->error); /* poses the bones */
    now->pose = figure_pose(host->scene, &self->player);
}

static void move_player(sample_host *host, game *self, float time) {
    static const float fade_seconds[] = {[IDLE] = 0.4F, [RUN] = 0.25F, [KICK] = 0.15F};
    game_state *now = &self->now;
    action next = next_action(now, time);
    if (next != now->doing) {
        /* Idling keeps time with the round, which is a whole number of its loops. */
        ln_playback playback = {.start = time,
                                .offset = next == IDLE ? time : 0,
                                .fade_in = fade_seconds[next],
                                .once = next == KICK};
        ln_clip_cross_fade(host->scene, self->player.clips[now->doing], self->player.clips[next],
                           &playback);
        now->doing = next;
        now->since = time;
    }
    float left = 2 * HALF_LAP - now->distance;
    now->speed += ((now->doing == RUN ? RUN_SPEED : 0) - now->speed) * AGILITY * STEP;
    if (left < RUN_SPEED / AGILITY)
        now->speed = left * AGILITY; /* to stop on the very mark */
    now->distance += now->speed * STEP;
    float lean = bend_angle(now->distance) > 0 ? 0.025F * now->speed * now->speed : 0;
    now->lean += (lean - now->lean) * AGILITY * STEP;
    pose_player(host, self, time);
}

/* ---- The ball -------------------------------------------------------------------------------- */

/* Bounces the ball off something far heavier, whose surface moves at `velocity`. */
static void bounce(game_state *now, const contact *touch, ln_vec3 velocity, float restitution) {
    ln_vec3 closing = minus(velocity, now->ball_velocity), normal = touch->normal;
    float speed = dot(closing, normal);
    float impulse = (1 + restitution) * BALL_MASS * fmaxf(speed, 0);
    now->ball_velocity = plus(now->ball_velocity, normal, impulse / BALL_MASS);
    now->ball = plus(now->ball, normal, touch->depth);
}

static void set_off_burst(sample_host *host, game *self, ln_vec3 point, float time) {
    self->burst = CREATE(host, node, .transform.position = point);
    CREATE(host, emitter, .node = self->burst, .material = self->spark, .start = time,
           .max_particles = 120, .rate = 6000, .life = {0.4F, 1}, .gravity = {0, -4, 0},
           .velocity = {.spherical = true,
                        .length = {2, 5},
                        .about_x = {-1.4F, 1.4F},
                        .about_y = {0, 2 * PI}},
           .drag = {0.1F, 0.2F}, .facing = LN_PARTICLE_STREAK, .min_size = {0.006F, 0.03F},
           .max_size = {0.012F, 0.06F}, .size_keys = {1, 1, 0.1F}, .size_curve = {0.3F, 0},
           .min_color = {1.5F, 0.25F, 0.02F, 1}, .max_color = {2.5F, 1.2F, 0.1F, 1});
}

static void move_ball(sample_host *host, game *self, float time) {
    static const ln_vec3 centre = {0, 0, 0};
    static const ln_vec3 net_corners[] = {{0, -1, -GOAL_HALF_WIDTH},
                                          {0, -1, GOAL_HALF_WIDTH},
                                          {0, GOAL_HEIGHT, -GOAL_HALF_WIDTH},
                                          {0, GOAL_HEIGHT, GOAL_HALF_WIDTH}};
    game_state *now = &self->now;
    now->ball_velocity.y -= GRAVITY * STEP;
    now->ball = plus(now->ball, now->ball_velocity, STEP);
    if (now->ball.y < BALL_RADIUS) {
        bounce(now, &(contact){.normal = Y_AXIS, .depth = BALL_RADIUS - now->ball.y}, centre,
               0.55F);
        now->ball_velocity.x *= 1 - 2 * STEP;
        now->ball_velocity.z *= 1 - 2 * STEP;
    }

    /* The ball's mask lets a foot touch it only in the kick, and the standing foot never. */
    uint32_t mask = now->doing == KICK && !now->is_hit ? NET | KICKING_FOOT : NET;
    collider ball = {&centre, 1, BALL_RADIUS, translation(now->ball), BALL, mask};
    collider net = {net_corners, 4, 0.05F, translation((ln_vec3){GOAL_BACK, 0, 0}), NET, BALL};
    contact touch;
    if (collide(&net, &ball, &touch))
        bounce(now, &touch, centre, 0.02F);
    for (int i = 0; i < 2; i++) {
        collider *foot = &now->feet[i];
        ln_vec3 toe_before = transformed(&foot->world, boot_corners[1]);
        foot->world = ln_node_world(host->scene, self->player.feet[i]);
        if (!collide(foot, &ball, &touch))
            continue;
        ln_vec3 travel = minus(transformed(&foot->world, boot_corners[1]), toe_before);
        bounce(now, &touch, scaled(travel, 1 / STEP), 0.1F);
        set_off_burst(host, self, touch.point, time);
        now->is_hit = true;
    }
}

/* ---- The round ------------------------------------------------------------------------------- */

/* Rises from 0 to 1 over the round's last `steps`. */
static float ending(uint32_t step, int steps) {
    return smoothstep((float)(ROUND_STEPS - steps), ROUND_STEPS, (float)step);
}

/* Rolls the ball out of the net, to stop on its spot just as the round ends. */
static void return_ball(game_state *now) {
    float before = ending(now->steps - 1, BALL_RETURN_STEPS);
    float share = (ending(now->steps, BALL_RETURN_STEPS) - before) / (1 - before);
    now->ball = lerp(now->ball, BALL_SPOT, share);
}

/* Cloth never falls into quite the same folds twice. So while the player stands at the round's end,
 * what is shown fades from the simulation to the first state, as one clip fades into another. */
static void show_costume(game *self) {
    const ln_vec3 *simulated = self->now.particles.positions;
    const ln_vec3 *first = self->first.particles.positions;
    ln_vec3 sway = minus(simulated[CAPE_COLUMNS / 2], first[CAPE_COLUMNS / 2]); /* of the collar */
    ln_vec3 carried[COSTUME_PARTICLES];
    for (int i = 0; i < COSTUME_PARTICLES; i++) {
        self->shown[i] = simulated[i];
        carried[i] = plus(first[i], sway, 1);
    }
    float share = ending(self->now.steps, COSTUME_RETURN_STEPS);
    if (share > 0)
        xpbd_blend(&self->costume, self->shown, carried, share);
}

static void take_step(sample_host *host, game *self) {
    game_state *now = &self->now;
    float time = (float)++now->steps * STEP;
    body_pose before = now->pose;
    move_player(host, self, time);
    if (now->steps > ROUND_STEPS - BALL_RETURN_STEPS)
        return_ball(now);
    else
        move_ball(host, self, time);
    step_costume(&self->costume, &before, &now->pose, time, &now->particles);
}

static void begin_round(sample_host *host, game *self) {
    self->now = self->first;
    for (action clip = IDLE; clip < ACTION_COUNT; clip++)
        ln_clip_stop(host->scene, self->player.clips[clip]);
    ln_clip_play(host->scene, self->player.clips[IDLE], NULL);
    ln_node_destroy(host->scene, self->burst); /* with its emitter */
    self->burst = (ln_node){0};
    pose_player(host, self, 0);
}

void create_game(sample_host *host, game *made) {
    made->player = create_figure(host);
    made->spark = CREATE(host, material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ALPHA);
    cut_costume(&made->costume);
    made->first.ball = BALL_SPOT;
    for (int right = 0; right < 2; right++)
        made->first.feet[right] = (collider){.points = boot_corners,
                                             .point_count = COUNT_OF(boot_corners),
                                             .category = right ? KICKING_FOOT : STANDING_FOOT,
                                             .mask = BALL};
    begin_round(host, made);

    /* The costume settles during one loop of idling, before the first round. */
    game_state *now = &made->now;
    put_on_costume(&made->costume, &now->pose, &now->particles);
    for (int step = 1; step <= (int)(IDLE_SECONDS * STEPS_PER_SECOND); step++) {
        body_pose before = now->pose;
        pose_player(host, made, (float)step * STEP);
        step_costume(&made->costume, &before, &now->pose, (float)step * STEP, &now->particles);
    }
    made->first = *now;
    begin_round(host, made);
}

float play_until(sample_host *host, game *self, double time) {
    double in_round = fmod(time, ROUND_SECONDS) + (time < 0 ? ROUND_SECONDS : 0);
    uint32_t steps = (uint32_t)(in_round * STEPS_PER_SECOND) % ROUND_STEPS;
    if (steps < self->now.steps)
        begin_round(host, self);
    while (self->now.steps < steps)
        take_step(host, self);
    show_costume(self);
    return (float)steps * STEP;
}
