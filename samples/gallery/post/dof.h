/* Depth of field with round bokeh, as a hook, for a perspective view. Put it before TAA: there each
 * pixel has one colour and one depth, so edges get no fringe, and TAA smooths the blur's noise. */
#ifndef GALLERY_DOF_H
#define GALLERY_DOF_H

#include <lantern/renderer.h>

enum {
    DOF_CIRCLES, /* the steps, as in dof.glsl */
    DOF_TILES,
    DOF_GATHER,
    DOF_STEP_COUNT
};

typedef struct dof {
    rhi_device *device;
    rhi_shader shader;
    rhi_pipeline pipelines[DOF_STEP_COUNT];

    /* Set these before each draw. */
    float focus;    /* the distance that is sharp, in metres along the view's axis */
    float aperture; /* the lens's diameter, in metres */
    uint32_t frame; /* varies the taps */
} dof;

/* Destroy it whatever the result. */
rhi_result dof_create(dof *self, rhi_device *device);
void dof_destroy(dof *self);

ln_hook dof_hook(dof *self);

#endif
