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

/* Values are clamped to 0..1; a buffer's words show their bytes. */
status surface_to_picture(const surface *read, picture *shown);

/* One backend's output before a step and after it. */
typedef struct change {
    surface before, after;
} change;

typedef struct parting {
    size_t total;     /* texels, or the words written */
    size_t far_count; /* of those, further apart than 2/255 of the larger of 1 and their size */
    bool agree;       /* by the rule for pictures */
} parting;

/* Looks only at what either step changed, since the rest may be undefined. */
parting changes_compare(const change *a, const change *b);

#endif
