/* The list of samples, and a gallery that runs one of them at a time on a device. */
#ifndef GALLERY_GALLERY_H
#define GALLERY_GALLERY_H

#include "picture.h"
#include "sample.h"

/* Null past the last. */
const sample *sample_at(size_t index);
size_t sample_count(void);

/* Says which there are if none has that name. */
status sample_find(const char *name, size_t *index);

/* What the device lacks to run the sample, as in "task and mesh shaders"; or null. */
const char *sample_lack(const sample *wanted, const rhi_device *device);

typedef struct gallery gallery;

status gallery_create(rhi_device *device, rhi_format format, gallery **created);
void gallery_destroy(gallery *self);

typedef struct gallery_shot {
    size_t sample;
    double time;
    ln_render_settings settings;
    const char *hint;          /* shown in the top right corner */
    bool is_live, has_pointer; /* as in sample_frame */
    ln_vec2 pointer;           /* from 0 to 1 across and down */
} gallery_shot;

/* Starts the sample if another was drawn last, and draws it with its caption. `target` is new or
 * just acquired, and is left in `after`. For a sample that the device cannot run, the picture says
 * why. */
status gallery_draw(gallery *self, const gallery_shot *shot, rhi_texture target, rhi_state after);

/* For a gallery whose format is RGBA8_UNORM. Fails for a sample that the device cannot run. */
status gallery_take_picture(gallery *self, const gallery_shot *shot, uint32_t width,
                            uint32_t height, picture *taken);

#endif
