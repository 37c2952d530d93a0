/* What a sample is, and what the browser gives it. docs/samples.md says how to add one. */
#ifndef GALLERY_SAMPLE_H
#define GALLERY_SAMPLE_H

#include <math.h>

#include <lantern/font.h>
#include <lantern/renderer.h>

#include "program.h"

#define PI 3.14159265358979F
#define TRY_RHI(call) TRY(status_of(call))

#define SAMPLE_DEPTH_FORMAT RHI_FORMAT_D32_FLOAT
enum {
    SAMPLE_MSAA = 4
};

typedef struct sample_host {
    rhi_device *device;
    rhi_format format; /* of every target: 8-bit UNORM, holding colours as they are shown */
    ln_scene *scene;   /* empty at the start */
    ln_renderer *renderer;
    ln_sprite_batch *sprites;
    void *state; /* the sample's own, zeroed at the start */
    /* Pass this to the ln_ functions. They refuse null ids, and success leaves it alone, so the
     * browser need only look at it after each of the sample's functions. */
    ln_error *error;
} sample_host;

typedef struct sample_frame {
    rhi_texture target;              /* in COLOR_TARGET, where it is to be left */
    rhi_texture multisampled, depth; /* with SAMPLE_MSAA samples; in COLOR_TARGET and DEPTH_WRITE */
    float width, height;
    double time;  /* a still depends on this alone, never on earlier frames */
    bool is_live; /* in a window, where a frame may build on the last */
    bool has_pointer;
    ln_vec2 pointer; /* in pixels from the top left */
    ln_render_settings settings;
    const ln_font *font; /* of a size that suits the frame */
} sample_frame;

typedef struct sample {
    const char *name, *summary;
    size_t state_size;
    status (*start)(sample_host *host);
    status (*draw)(sample_host *host, const sample_frame *frame);
    void (*stop)(sample_host *host); /* optional; called even if `start` failed */
} sample;

/* Only the resolved colour outlives the pass. */
static inline rhi_pass_desc multisampled_pass(const sample_frame *frame) {
    return (rhi_pass_desc){
        .colors = {{.texture = frame->multisampled,
                    .clear = {0.11F, 0.12F, 0.17F, 1},
                    .store = RHI_STORE_DISCARD,
                    .resolve = frame->target}},
        .depth = {.texture = frame->depth, .clear_depth = 1, .store = RHI_STORE_DISCARD}};
}

/* How far something has turned that takes `period` seconds to go round. */
static inline float angle_at(const sample_frame *frame, double period) {
    return 2 * PI * (float)fmod(frame->time / period, 1);
}

/* A number from 0 to 1 that depends only on the two given. */
static inline float chance(uint32_t item, uint32_t trait) {
    uint32_t bits = (item + 1) * 0x9E3779B1U + trait * 0x85EBCA6BU;
    bits = (bits ^ bits >> 16) * 0x7FEB352DU;
    bits = (bits ^ bits >> 15) * 0x846CA68BU;
    return (float)(bits >> 8) / (1 << 24);
}

/* A bright colour, which comes round again when `place` has risen by 1. */
static inline ln_vec3 rainbow(float place) {
    return (ln_vec3){0.5F + 0.5F * cosf(2 * PI * place), 0.5F + 0.5F * cosf(2 * PI * place - 2.1F),
                     0.5F + 0.5F * cosf(2 * PI * place + 2.1F)};
}

#endif
