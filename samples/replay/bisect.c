#include "bisect.h"

#include <stdlib.h>

#include "stepper.h"

enum {
    /* A draw is blamed once the pass has this share of the far texels that it ends with, so that
     * an earlier stray texel is passed over. */
    BLAME_ONE_IN = 100
};

typedef struct search {
    const bisect_desc *desc;
    stepper sides[2];
    uint32_t steps, passes, dispatches;
    uint32_t output;
    parting found;
} search;

static status open_sides(search *self) {
    self->steps = self->passes = self->dispatches = 0;
    for (int side = 0; side < 2; side++) {
        stepper_close(&self->sides[side]);
        self->sides[side] = (stepper){0};
        TRY(player_open(&self->sides[side].player, self->desc->file, self->desc->backends[side],
                        self->desc->adapter));
    }
    return STATUS_OK;
}

static status approach(search *self) {
    for (int side = 0; side < 2; side++)
        TRY(stepper_approach(&self->sides[side]));
    self->steps++;
    ++*(self->sides[0].step.type == RHI_CALL_BEGIN_PASS ? &self->passes : &self->dispatches);
    return STATUS_OK;
}

static status run(search *self, bool is_start, uint32_t first, uint32_t end) {
    for (int side = 0; side < 2; side++)
        TRY(stepper_run(&self->sides[side], is_start, first, end));
    return STATUS_OK;
}

static parting compare(const search *self, uint32_t place) {
    return changes_compare(&self->sides[0].changes[place], &self->sides[1].changes[place]);
}

/* Leaves `found.agree` set if every step agrees. */
static status find_step(search *self) {
    TRY(open_sides(self));
    for (self->found.agree = true;;) {
        TRY(approach(self));
        if (self->sides[0].step.type == RHI_CALL_END)
            return STATUS_OK;
        TRY(run(self, true, 0, UINT32_MAX));
        for (self->output = 0; self->output < self->sides[0].output_count; self->output++) {
            self->found = compare(self, self->output);
            if (!self->found.agree)
                return STATUS_OK;
        }
    }
}

/* Plays up to the pass again, and then its draws one by one. Draw 0 is its loads. */
static status find_draw(search *self, uint32_t *draw) {
    uint32_t step = self->steps;
    parting whole = self->found;
    TRY(open_sides(self));
    for (;;) {
        TRY(approach(self));
        if (self->steps == step)
            break;
        TRY(run(self, true, 0, UINT32_MAX));
    }
    for (*draw = 0; *draw <= self->sides[0].draw_count; ++*draw) {
        TRY(run(self, *draw == 0, *draw ? *draw - 1 : 0, *draw));
        self->found = compare(self, self->output);
        if (!self->found.agree ||
            (whole.far_count && self->found.far_count > whole.far_count / BLAME_ONE_IN))
            break;
    }
    return STATUS_OK;
}

static status save_pictures(const search *self, const surface *a, const surface *b) {
    for (int side = 0; side < 2; side++) {
        char path[PATH_CAPACITY];
        picture shown;
        TRY(format_path(path, "%s-%c.png", self->desc->picture_stem, "ab"[side]));
        TRY(surface_to_picture(side ? b : a, &shown));
        status result = picture_save(&shown, path);
        picture_destroy(&shown);
        TRY(result);
        printf("%s: %s\n", self->desc->backends[side], path);
    }
    return STATUS_FAILED;
}

static const char *or_unnamed(const char *label) {
    return label ? label : "unnamed";
}

static status report(const search *self, uint32_t draw) {
    const stepper *at = &self->sides[0];
    printf("%s and %s part at ", self->desc->backends[0], self->desc->backends[1]);
    if (at->step.type != RHI_CALL_BEGIN_PASS)
        printf("dispatch %u, with pipeline \"%s\"", self->dispatches, or_unnamed(at->pipeline));
    else
        printf("pass %u \"%s\", ", self->passes, or_unnamed(at->step.as.pass.label));
    if (at->step.type == RHI_CALL_BEGIN_PASS && draw == 0)
        printf("in its clears, loads or resolves");
    else if (at->step.type == RHI_CALL_BEGIN_PASS && draw > at->draw_count)
        printf("but only when its draws run together");
    else if (at->step.type == RHI_CALL_BEGIN_PASS)
        printf("draw %u of %u, with pipeline \"%s\"", draw, at->draw_count,
               or_unnamed(at->pipeline));
    for (uint32_t i = 0; i < at->marker_depth && i < MOST_MARKERS; i++)
        printf("%s\"%s\"", i ? " > " : ", under ", or_unnamed(at->markers[i]));
    const output *written = &at->outputs[self->output];
    printf("\n%zu of %zu %s of \"%s\" are far apart\n", self->found.far_count, self->found.total,
           written->buffer.id ? "written words" : "texels", or_unnamed(written->label));
    return save_pictures(self, &at->changes[self->output].after,
                         &self->sides[1].changes[self->output].after);
}

/* `agree` stays false if the capture ends with no picture. */
static status compare_last_pictures(search *self, bool *has_picture, bool *agree) {
    TRY(open_sides(self));
    picture shown[2] = {{0}};
    status result = STATUS_OK;
    for (int side = 0; side < 2 && result == STATUS_OK; side++) {
        player *played = &self->sides[side].player;
        result = player_play_all(played);
        if (result == STATUS_OK && played->picture.bytes)
            result = surface_to_picture(&played->picture, &shown[side]);
    }
    *has_picture = shown[0].pixels && shown[1].pixels;
    *agree = *has_picture && picture_compare(&shown[0], &shown[1]).agree;
    picture_destroy(&shown[0]);
    picture_destroy(&shown[1]);
    return result;
}

static status find_parting(search *self) {
    const char *const *names = self->desc->backends;
    bool has_picture, agree;
    TRY(compare_last_pictures(self, &has_picture, &agree));
    if (!agree)
        TRY(find_step(self));
    if (agree || (self->found.agree && !has_picture)) {
        printf("%s and %s agree\n", names[0], names[1]);
        return STATUS_OK;
    }
    if (self->found.agree) {
        printf("%s and %s end with different pictures, but each pass and dispatch agrees when run "
               "alone: suspect a copy, a barrier, or state that outlasts a pass\n",
               names[0], names[1]);
        TRY(compare_last_pictures(self, &has_picture, &agree));
        return save_pictures(self, &self->sides[0].player.picture, &self->sides[1].player.picture);
    }
    uint32_t draw = 0;
    if (self->sides[0].step.type == RHI_CALL_BEGIN_PASS)
        TRY(find_draw(self, &draw));
    return report(self, draw);
}

status bisect(const bisect_desc *desc) {
    search *self = calloc(1, sizeof *self);
    if (!self)
        return fail(STATUS_BAD_INPUT, "out of memory");
    self->desc = desc;
    status result = find_parting(self);
    stepper_close(&self->sides[0]);
    stepper_close(&self->sides[1]);
    free(self);
    return result;
}
