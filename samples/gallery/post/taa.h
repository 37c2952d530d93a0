/* Temporal anti-aliasing, as a hook. Each frame is drawn with one sample a pixel, at a different
 * place in the pixel, and blended into a history that follows the motion vectors. */
#ifndef GALLERY_TAA_H
#define GALLERY_TAA_H

#include <lantern/renderer.h>

/* One for each view that uses it. */
typedef struct taa {
    rhi_device *device;
    rhi_shader shader;
    rhi_pipeline pipeline;
    rhi_texture history, next; /* they swap after each frame */
    rhi_state history_state, next_state;
    uint32_t frame;       /* since the last reset */
    uint32_t accumulated; /* how many frames the history is worth; 0 if there is none */
} taa;

/* Destroy it whatever the result. */
rhi_result taa_create(taa *self, rhi_device *device);
void taa_destroy(taa *self);

/* Forgets the history. Call it when the camera cuts. */
void taa_reset(taa *self);

/* Call it before each draw, with the view's size. Sets the view's jitter. */
rhi_result taa_begin_frame(taa *self, uint32_t width, uint32_t height, ln_view_desc *view);

ln_hook taa_hook(taa *self);

#endif
