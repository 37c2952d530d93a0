/* A figure runs up and kicks a ball. A state machine cross-fades its clips, convex colliders ride
 * its foot bones, and a hit gives the ball an impulse and sets off a burst of particles.
 *
 * The game takes fixed steps from the start of each round, so a time always gives one picture. */
#include "collision.h"
#include "figure.h"
#include "kit/props.h"
#include "pitch.h"

#define STEP (1.0F / 240)
#define ROUND_SECONDS 6.0
#define RUN_SPEED 3.0F
#define KICKING_DISTANCE 1.0F
#define BALL_MASS 0.43F
#define GRAVITY 9.81F

/* Collision categories. */
enum {
    STANDING_FOOT = 1 << 0,
    KICKING_FOOT = 1 << 1,
    BALL = 1 << 2,
    NET = 1 << 3
};

typedef struct game {
    uint32_t steps;
    action doing;
    float since; /* when that began */
    float x, speed;
    collider feet[2];
    ln_vec3 ball, ball_velocity;
    bool is_hit;
} game;

typedef struct state {
    figure player;
    ln_node ball, burst;
    ln_material spark;
    game now;
} state;

static ln_vec3 plus(ln_vec3 a, ln_vec3 b, float times) {
    return (ln_vec3){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

static ln_mat4 placed_at(ln_vec3 point) {
    return (ln_mat4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, point.x, point.y, point.z, 1}};
}

static void begin_round(sample_host *host, state *self) {
    self->now = (game){.x = -4, .ball = {0, BALL_RADIUS, 0.1F}};
    for (int right = 0; right < 2; right++)
        self->now.feet[right] = (collider){.points = boot_corners,
                                           .point_count = COUNT_OF(boot_corners),
                                           .category = right ? KICKING_FOOT : STANDING_FOOT,
                                           .mask = BALL};
    for (action clip = IDLE; clip < ACTION_COUNT; clip++)
        ln_clip_stop(host->scene, self->player.clips[clip]);
    ln_clip_play(host->scene, self->player.clips[IDLE], NULL);
    ln_node_destroy(host->scene, self->burst); /* with its emitter */
    self->burst = (ln_node){0};
}

/* The state machine. */
static action next_action(const game *now, float time) {
    switch (now->doing) {
    case IDLE: return !now->is_hit && time - now->since > 0.8F ? RUN : IDLE;
    case RUN: return now->ball.x - now->x < KICKING_DISTANCE ? KICK : RUN;
    default: return time - now->since > KICK_SECONDS ? IDLE : KICK;
    }
}

static void move_player(sample_host *host, state *self, float time) {
    static const float fade_seconds[] = {[IDLE] = 0.4F, [RUN] = 0.25F, [KICK] = 0.15F};
    game *now = &self->now;
    action next = next_action(now, time);
    if (next != now->doing) {
        ln_playback playback = {.start = time, .fade_in = fade_seconds[next], .once = next == KICK};
        ln_clip_cross_fade(host->scene, self->player.clips[now->doing], self->player.clips[next],
                           &playback);
        now->doing = next;
        now->since = time;
    }
    now->speed += ((now->doing == RUN ? RUN_SPEED : 0) - now->speed) * 5 * STEP;
    now->x += now->speed * STEP;
    ln_node_set_transform(host->scene, self->player.root, &(ln_transform){.position.x = now->x});
    ln_scene_evaluate(host->scene, &(ln_moment){.time = time}, host->error); /* poses the bones */
}

/* Bounces the ball off something far heavier, whose surface moves at `velocity`. */
static void bounce(game *now, const contact *touch, ln_vec3 velocity, float restitution) {
    ln_vec3 closing = plus(velocity, now->ball_velocity, -1), normal = touch->normal;
    float speed = closing.x * normal.x + closing.y * normal.y + closing.z * normal.z;
    float impulse = (1 + restitution) * BALL_MASS * fmaxf(speed, 0);
    now->ball_velocity = plus(now->ball_velocity, normal, impulse / BALL_MASS);
    now->ball = plus(now->ball, normal, touch->depth);
}

static void set_off_burst(sample_host *host, state *self, ln_vec3 point, float time) {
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

static void move_ball(sample_host *host, state *self, float time) {
    static const ln_vec3 centre = {0, 0, 0};
    static const ln_vec3 net_corners[] = {{0, -1, -GOAL_HALF_WIDTH},
                                          {0, -1, GOAL_HALF_WIDTH},
                                          {0, GOAL_HEIGHT, -GOAL_HALF_WIDTH},
                                          {0, GOAL_HEIGHT, GOAL_HALF_WIDTH}};
    game *now = &self->now;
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
    collider ball = {&centre, 1, BALL_RADIUS, placed_at(now->ball), BALL, mask};
    collider net = {net_corners, 4, 0.05F, placed_at((ln_vec3){GOAL_BACK, 0, 0}), NET, BALL};
    contact touch;
    if (collide(&net, &ball, &touch))
        bounce(now, &touch, centre, 0.02F);
    for (int i = 0; i < 2; i++) {
        collider *foot = &now->feet[i];
        ln_vec3 toe_before = collider_point(foot, boot_corners[1]);
        foot->world = ln_node_world(host->scene, self->player.feet[i]);
        if (!collide(foot, &ball, &touch))
            continue;
        ln_vec3 travel = plus(collider_point(foot, boot_corners[1]), toe_before, -1);
        bounce(now, &touch, plus(centre, travel, 1 / STEP), 0.1F);
        set_off_burst(host, self, touch.point, time);
        now->is_hit = true;
    }
}

static status start(sample_host *host) {
    state *self = host->state;
    create_pitch(host);
    self->player = create_figure(host);
    self->ball = create_ball(host);
    self->spark = CREATE(host, material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ALPHA);
    begin_round(host, self);
    return STATUS_OK;
}

static status draw(sample_host *host, const sample_frame *frame) {
    state *self = host->state;
    game *now = &self->now;
    uint32_t steps = (uint32_t)(fmod(frame->time, ROUND_SECONDS) / STEP);
    if (steps < now->steps)
        begin_round(host, self);
    while (now->steps < steps) {
        float time = (float)++now->steps * STEP;
        move_player(host, self, time);
        move_ball(host, self, time);
    }
    ln_transform ball = {.position = now->ball,
                         .rotation = turned(Z_AXIS, -0.5F * now->ball.x / BALL_RADIUS),
                         .scale = {BALL_RADIUS, BALL_RADIUS, BALL_RADIUS}};
    ln_node_set_transform(host->scene, self->ball, &ball);

    sample_frame in_round = *frame;
    in_round.time = (float)steps * STEP;
    float middle = 0.7F * now->x + 0.3F * now->ball.x;
    TRY(draw_scene(host, &in_round, (ln_vec3){middle - 2.6F, 1.6F, 6},
                   (ln_vec3){middle + 0.4F, 0.8F, 0}));

    char weights[64];
    const ln_clip *clips = self->player.clips;
    snprintf(weights, sizeof weights, "idle %.2f    run %.2f    kick %.2f",
             ln_clip_state_at(host->scene, clips[IDLE], in_round.time).weight,
             ln_clip_state_at(host->scene, clips[RUN], in_round.time).weight,
             ln_clip_state_at(host->scene, clips[KICK], in_round.time).weight);
    return draw_labels(host, frame, &(label){weights, {0, 0.39F}}, 1);
}

static void stop(sample_host *host) {
    ln_skin_destroy(host->scene, ((state *)host->state)->player.skin);
}

const sample kick_sample = {
    "kick",        "cross-faded clips, colliders on the bones, an impulse and a burst",
    sizeof(state), start,
    draw,          stop};
