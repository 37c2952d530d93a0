#ifndef LANTERN_BASE_FRUSTUM_H
#define LANTERN_BASE_FRUSTUM_H

#include <lantern/base.h>

// A point p is inside where dot(plane.xyz, p) + plane.w >= 0 for all six. The normals have any
// length. The first four are its sides.
typedef struct ln_frustum {
    ln_vec4 planes[6];
} ln_frustum;

#endif
