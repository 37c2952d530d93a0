/* On a slow device, a scene that is being moved or edited is drawn small and stretched over the
 * window. Once it is left alone it is drawn in full. */
#include <math.h>

#include "viewer.h"

#define SLOW_MS 70.0   /* a full-size frame that is quicker is never shrunk */
#define WANTED_MS 60.0 /* of a shrunken one */
#define LEAST_REST_SECONDS 0.4
#define MOST_REST_SECONDS 2.0

enum {
    LEAST_HEIGHT = 120,
    STARTING_FRAMES = 3
};

/* Each size has its own targets, so there are few. A step about halves the pixels. */
static const double scales[] = {1, 3.0 / 4, 1.0 / 2, 1.0 / 3, 1.0 / 4, 1.0 / 6, 1.0 / 8};

void viewer_stir(viewer *self) {
    /* A full frame holds up the next move, so the slower it is, the longer the rest before it. */
    double rest = fmin(fmax(self->scaler.full_ms / 1000, LEAST_REST_SECONDS), MOST_REST_SECONDS);
    self->scaler.rest_end = seconds_now() + rest;
}

bool viewer_owes_full_frame(const viewer *self) {
    return self->shared.is_shrunken && seconds_now() >= self->scaler.rest_end;
}

void viewer_drop_scaler(viewer *self) {
    ln_sprite_batch_destroy(self->scaler.batch);
    rhi_texture_destroy(self->gpu.device, self->scaler.texture);
    self->scaler = (resolution_scaler){0};
}

static uint32_t scaled(uint32_t extent, uint32_t step) {
    return (uint32_t)ceil(extent * scales[step]);
}

/* The largest that would be quick enough, if time went by pixels. */
static uint32_t fitting_step(uint32_t step, double ms, uint32_t height) {
    double wanted = scales[step] * sqrt(WANTED_MS / ms);
    uint32_t best = 0;
    while (best + 1 < COUNT_OF(scales) && scales[best] > wanted &&
           scaled(height, best + 1) >= LEAST_HEIGHT)
        best++;
    return best;
}

static void learn(resolution_scaler *scaler, uint32_t step, double ms, uint32_t height) {
    if (step == 0) {
        scaler->full_ms = ms;
        if (ms <= SLOW_MS || !scaler->step)
            scaler->step = ms > SLOW_MS ? fitting_step(0, ms, height) : 0;
    } else if (ms > 1.5 * WANTED_MS || ms < WANTED_MS / 2) {
        scaler->step = fitting_step(step, ms, height);
    }
}

static status fit_texture(viewer *self, uint32_t width, uint32_t height) {
    rhi_device *device = self->gpu.device;
    resolution_scaler *scaler = &self->scaler;
    const rhi_texture_desc *old =
        scaler->texture.id ? rhi_texture_get_desc(device, scaler->texture) : NULL;
    if (old && old->width == width && old->height == height)
        return STATUS_OK;
    rhi_texture_destroy(device, scaler->texture);
    scaler->state = RHI_STATE_UNDEFINED;
    rhi_texture_desc desc = {.label = "shrunken scene",
                             .format = rhi_swapchain_get_info(device, self->swapchain).format,
                             .width = width,
                             .height = height,
                             .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED};
    return status_of(rhi_texture_create(device, &desc, &scaler->texture));
}

static bool draw_stretched(viewer *self, const rhi_frame *frame, uint32_t step, ln_error *error) {
    resolution_scaler *scaler = &self->scaler;
    ln_draw_desc small = self->shared.draw;
    small.target = scaler->texture;
    small.before = scaler->state;
    small.after = RHI_STATE_SHADER_READ;
    float *wire_width = &small.settings.wireframe.width;
    *wire_width = (*wire_width > 0 ? *wire_width : DEFAULT_WIRE_WIDTH) * (float)scales[step];
    if (!scaler->batch)
        scaler->batch = ln_sprite_batch_create(
            &(ln_sprite_batch_desc){.device = self->gpu.device, .capacity = 16}, error);
    ln_sprites_desc stretch = {.target = frame->texture, .after = self->shared.draw.after};
    if (!scaler->batch || !ln_renderer_draw(self->gpu.renderer, &small, error))
        return false;
    scaler->state = small.after;
    if (!ln_sprites_begin(scaler->batch, &stretch, error))
        return false;
    ln_sprite whole = {.texture = scaler->texture,
                       .dest = {0, 0, (float)frame->width, (float)frame->height},
                       .premultiplied = true};
    ln_sprites_add(scaler->batch, &whole, 1);
    return ln_sprites_end(scaler->batch, error);
}

status viewer_draw_scene(viewer *self, const rhi_frame *frame) {
    resolution_scaler *scaler = &self->scaler;
    controls *shared = &self->shared;
    /* Without a GPU it starts small, which also gives the inspector the frames it needs to open. */
    if (!self->scene_frames &&
        rhi_device_get_info(self->gpu.device)->adapter.type == RHI_ADAPTER_SOFTWARE)
        scaler->step = fitting_step(0, INFINITY, frame->height);
    if (self->scene_frames < STARTING_FRAMES)
        viewer_stir(self);
    double start = seconds_now();
    uint32_t step = start < scaler->rest_end && !shared->never_shrinks ? scaler->step : 0;
    uint32_t pipelines = ln_renderer_stats(self->gpu.renderer).pipelines;
    /* The inspector is a frame behind, and should end on the times of the picture that is shown. */
    if (shared->is_shrunken && !step && shared->draw.settings.time_passes)
        self->frames_owed = 2;
    shared->is_shrunken = step > 0;
    if (step)
        TRY(fit_texture(self, scaled(frame->width, step), scaled(frame->height, step)));
    ln_error error;
    if (step ? !draw_stretched(self, frame, step, &error)
             : !ln_renderer_draw(self->gpu.renderer, &shared->draw, &error))
        return fail_with(&error);
    if (!scaler->step && shared->frame_ms <= SLOW_MS && self->scene_frames >= STARTING_FRAMES)
        return STATUS_OK;

    /* This times the frame, and keeps slow ones from queueing up between a key and its effect. */
    TRY(status_of(rhi_device_wait_idle(self->gpu.device)));
    double ms = (seconds_now() - start) * 1000;
    if (pipelines == ln_renderer_stats(self->gpu.renderer).pipelines)
        learn(scaler, step, ms, frame->height);
    shared->shrunken_width = scaler->step ? scaled(frame->width, scaler->step) : 0;
    shared->shrunken_height = scaled(frame->height, scaler->step);
    return STATUS_OK;
}
