/* A figure with a cape and a braid runs up and kicks a ball. This file draws what game.c plays. */
#include "braid.h"
#include "cape.h"
#include "game.h"
#include "kit/props.h"
#include "pitch.h"
#include "vector.h"

typedef struct state {
    game play;
    braid hair;
    cape cloth;
    ln_node ball;
} state;

static status start(sample_host *host) {
    state *self = host->state;
    create_pitch(host);
    create_game(host, &self->play);
    self->ball = create_ball(host);
    self->hair = create_braid(host);
    return create_cape(host, &self->cloth);
}

static status draw(sample_host *host, const sample_frame *frame) {
    state *self = host->state;
    const game_state *now = &self->play.now;
    sample_frame in_round = *frame;
    in_round.time = play_until(host, &self->play, frame->time);

    ln_transform ball = {.position = now->ball,
                         .rotation = turned(Z_AXIS, -0.5F * now->ball.x / BALL_RADIUS),
                         .scale = {BALL_RADIUS, BALL_RADIUS, BALL_RADIUS}};
    ln_node_set_transform(host->scene, self->ball, &ball);
    pose_braid(host, &self->hair, self->play.shown + CAPE_PARTICLES, &now->pose.head);

    /* The camera follows from behind one shoulder, and turns a little after the ball. */
    ln_vec3 target = plus(now->place, (ln_vec3){0.3F + 0.08F * now->ball.x, 0.88F, 0}, 1);
    ln_vec3 eye = plus(now->place, (ln_vec3){-3.1F, 1.55F, 3.1F}, 1);
    ln_draw_desc desc = default_draw(&in_round, eye, target);
    desc.settings.shadow_distance =
        desc.settings.shadow_distance > 0 ? desc.settings.shadow_distance : 16;
    add_cape_to_draw(&self->cloth, self->play.shown, &desc);
    TRY(submit_draw(host, &desc));

    char weights[64];
    const ln_clip *clips = self->play.player.clips;
    snprintf(weights, sizeof weights, "idle %.2f    run %.2f    kick %.2f",
             ln_clip_state_at(host->scene, clips[IDLE], in_round.time).weight,
             ln_clip_state_at(host->scene, clips[RUN], in_round.time).weight,
             ln_clip_state_at(host->scene, clips[KICK], in_round.time).weight);
    return draw_labels(host, frame, &(label){weights, {0, -0.45F}}, 1);
}

static void stop(sample_host *host) {
    const state *self = host->state;
    ln_skin_destroy(host->scene, self->play.player.skin);
    ln_skin_destroy(host->scene, self->hair.skin);
    destroy_cape(host, &self->cloth);
}

const sample kick_sample = {
    "kick",        "cross-faded clips, colliders, and a simulated cape and braid",
    sizeof(state), start,
    draw,          stop};
