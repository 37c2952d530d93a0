#include "frames.h"

#include <math.h>

#define FRAME_SECONDS 0.25
#define LOOP_SECONDS 60.0
#define FRAME_RADIANS 0.05
#define FRAME_SHIFT 0.03F /* of the scene's size */

enum {
    /* So that the last frame rewrites memory that an earlier one used, however many are in flight.
     */
    DEFAULT_FRAMES = RHI_MAX_FRAMES_IN_FLIGHT + 1,
    SMALL_SIDE = 64,
};

/* Nothing moves before time 0, so frames that would fall there come from the end of a loop. */
static double time_before(double time, uint32_t frames) {
    double earlier = time - frames * FRAME_SECONDS;
    return earlier >= 0 ? earlier : LOOP_SECONDS + fmod(earlier, LOOP_SECONDS);
}

/* Turns about a slanted axis of the view's own, which moves every pixel of a still scene. */
static ln_quat rotation_before(ln_quat q, uint32_t frames) {
    if (q.x == 0 && q.y == 0 && q.z == 0)
        q.w = 1;
    float sine = (float)sin(frames * FRAME_RADIANS / 2);
    ln_quat turn = {0.36F * sine, 0.8F * sine, 0.48F * sine,
                    (float)cos(frames * FRAME_RADIANS / 2)};
    return (ln_quat){q.w * turn.x + q.x * turn.w + q.y * turn.z - q.z * turn.y,
                     q.w * turn.y - q.x * turn.z + q.y * turn.w + q.z * turn.x,
                     q.w * turn.z + q.x * turn.y - q.y * turn.x + q.z * turn.w,
                     q.w * turn.w - q.x * turn.x - q.y * turn.y - q.z * turn.z};
}

/* The frame before the last has the full size, so that the last one reuses its targets. Those
 * before that are small, which saves a software driver most of their time. */
static options options_before(const options *asked, uint32_t frames) {
    options early = *asked;
    early.time = time_before(asked->time, frames);
    uint32_t side = asked->width > asked->height ? asked->width : asked->height;
    if (frames > 1 && side > SMALL_SIDE) {
        early.width = (asked->width * SMALL_SIDE + side - 1) / side;
        early.height = (asked->height * SMALL_SIDE + side - 1) / side;
    }
    return early;
}

static status lead_up_to_sample(gpu *opened, gallery **samples, const options *asked,
                                uint32_t frames) {
    for (; frames > 0; frames--) {
        options early = options_before(asked, frames);
        picture drawn = {0};
        TRY(take_sample_picture(opened, samples, asked->sample, &early, &drawn));
        picture_destroy(&drawn);
    }
    return STATUS_OK;
}

/* An unlit model takes the view from push constants alone, so it must move too if its buffers are
 * to be written again. A map is lit, and stays in place so that its cached shadows are tested. */
static status draw_before(gpu *opened, stage *shown, const options *asked, ln_draw_desc draw,
                          uint32_t frames) {
    options early = options_before(asked, frames);
    draw.moment.time = early.time;
    draw.moment.view.rotation = rotation_before(draw.moment.view.rotation, frames);
    float shift = shown->report->map ? 0 : FRAME_SHIFT * stage_size(shown) * sqrtf((float)frames);
    ln_node_set_transform(shown->scene, shown->report->root,
                          &(ln_transform){.position = {shift, -shift / 4, shift / 2}});
    picture drawn;
    TRY(picture_create(&drawn, early.width, early.height));
    ln_error error;
    bool is_drawn = ln_renderer_draw_to_memory(opened->renderer, &draw, drawn.width, drawn.height,
                                               drawn.pixels, &error);
    picture_destroy(&drawn);
    return is_drawn ? STATUS_OK : fail_with(&error);
}

static status lead_up_to_stage(gpu *opened, stage *shown, const options *asked, uint32_t frames) {
    ln_draw_desc last;
    TRY(stage_direct(shown, asked, &last));
    for (; frames > 0; frames--)
        TRY(draw_before(opened, shown, asked, last, frames));
    /* Cameras stand where the last evaluation left them. */
    ln_node_set_transform(shown->scene, shown->report->root, &(ln_transform){0});
    ln_error error;
    return ln_scene_evaluate(shown->scene, &last.moment, &error) ? STATUS_OK : fail_with(&error);
}

status take_last_frame(gpu *opened, gallery **samples, stage *shown, const options *asked,
                       picture *taken) {
    uint32_t earlier = (asked->frames ? asked->frames : DEFAULT_FRAMES) - 1;
    if (asked->sample) {
        TRY(lead_up_to_sample(opened, samples, asked, earlier));
        return take_sample_picture(opened, samples, asked->sample, asked, taken);
    }
    TRY(lead_up_to_stage(opened, shown, asked, earlier));
    return gpu_take_picture(opened, shown, asked, taken);
}
