/* cglm, and a camera in the RHI's clip space. */
#ifndef GALLERY_MATRICES_H
#define GALLERY_MATRICES_H

#define CGLM_ALL_UNALIGNED
#include <cglm/affine.h>
#include <cglm/clipspace/persp_rh_zo.h>
#include <cglm/clipspace/view_rh.h>

#include "sample.h"

/* Looks at the origin. Clip Y is up and depth runs from 0 to 1, on every backend. */
static inline void camera_matrix(const sample_frame *frame, vec3 eye, mat4 to_clip) {
    mat4 view, projection;
    glm_lookat_rh(eye, (vec3){0, 0, 0}, (vec3){0, 1, 0}, view);
    glm_perspective_rh_zo(glm_rad(35), frame->width / frame->height, 0.5F, 200, projection);
    glm_mat4_mul(projection, view, to_clip);
}

#endif
