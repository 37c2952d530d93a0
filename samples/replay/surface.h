/* What a pass or a dispatch writes, read back as numbers whatever its format. */
#ifndef REPLAY_SURFACE_H
#define REPLAY_SURFACE_H

#include <rhi/rhi.h>

#include "picture.h"

/* A texture's region in `state`, or a range of a buffer in SHADER_WRITE. */
typedef struct output {
    const char *label;
    rhi_texture_region region;
    rhi_state state;
    rhi_buffer buffer;
    uint64_t offset, size;
} output;

/* A buffer's words have no format. Slices of a 3D texture follow one another downwards. */
typedef struct surface {
    rhi_format format;
    uint32_t width, height;
    uint8_t *bytes;
} surface;

bool texture_can_be_read(const rhi_texture_desc *desc);

status surface_read(surface *read, rhi_device *device, const output *from);
void surface_destroy(surface *read);

/* Puts what surface_read gave, on any device, into the same output on this one. */
status surface_write(const surface *read, rhi_device *device, const output *to);

bool surface_holds_integers(const surface *read);

/* Values are clamped to 0..1; a buffer's words show their first three bytes. */
status surface_to_picture(const surface *read, picture *shown);

/* One backend's output before a step and after it. */
typedef struct change {
    surface before, after;
} change;

/* Looks only at what either step changed, since the rest may be undefined. Errors are in 255ths of
 * the larger of 1 and the values. In a buffer a patch is a run of words, and only the words that
 * were written are counted. `only` may be null, or a flag for each texel that counts. */
status changes_compare(const change *a, const change *b, const bool *only, difference *found);

/* A flag for each texel that the step left different, to be freed; null without memory. */
bool *changes_mark(const change *a, const change *b);

/* Whether the step left everything as it was. */
bool change_is_empty(const change *step);

#endif
