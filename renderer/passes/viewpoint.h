// A place to draw from: the camera, or one shadow map.
#ifndef LANTERN_PASSES_VIEWPOINT_H
#define LANTERN_PASSES_VIEWPOINT_H

#include "base/frustum.h"
#include "base/maths.h"

#include <lantern/scene.h>

// Floats alone, so that it compares whole.
typedef struct ln_viewpoint {
    ln_vec3 origin, right, up, forward;
    float perspective;             // 1, or 0 for an orthographic one
    float half_width, half_height; // at a depth of 1
    float near_plane, far_plane;   // a perspective far plane of 0 is at infinity
    float reach;                   // the depth beyond which things are culled, or FLT_MAX
    ln_vec4 clip_plane; // if not zero, a plane with a unit normal that replaces the near one
} ln_viewpoint;

// The lens must have its defaults filled in.
ln_viewpoint ln_viewpoint_of(const ln_view *view, float aspect);
// From an offset from its origin to clip space, with depth running from 1 (near) to 0.
ln_mat4 ln_viewpoint_matrix(const ln_viewpoint *viewpoint);
// See ln_gpu_frame.depth_map.
ln_vec4 ln_viewpoint_depth_map(const ln_viewpoint *viewpoint);
// See ln_gpu_frame.depth_plane.
ln_vec4 ln_viewpoint_depth_plane(const ln_viewpoint *viewpoint);
ln_frustum ln_viewpoint_frustum(const ln_viewpoint *viewpoint);
// The least and greatest depth of a box.
ln_range ln_viewpoint_depths(const ln_viewpoint *viewpoint, ln_bounds bounds);
bool ln_frustum_touches(const ln_frustum *frustum, ln_bounds bounds);

static inline float ln_plane_height(ln_vec4 plane, ln_vec3 point) {
    return plane.x * point.x + plane.y * point.y + plane.z * point.z + plane.w;
}

// As distances right, up and forward.
static inline ln_vec3 ln_viewpoint_local(const ln_viewpoint *viewpoint, ln_vec3 point) {
    ln_vec3 offset = ln_subtract(point, viewpoint->origin);
    return (ln_vec3){ln_dot(offset, viewpoint->right), ln_dot(offset, viewpoint->up),
                     ln_dot(offset, viewpoint->forward)};
}

// Whether it turns counter-clockwise triangles clockwise.
static inline bool ln_viewpoint_mirrors(const ln_viewpoint *viewpoint) {
    return ln_dot(ln_cross(viewpoint->right, viewpoint->up), viewpoint->forward) > 0;
}

static inline ln_vec3 ln_box_center(ln_bounds bounds) {
    return ln_scale(ln_add(bounds.min, bounds.max), 0.5F);
}

static inline ln_vec3 ln_box_extent(ln_bounds bounds) {
    return ln_scale(ln_subtract(bounds.max, bounds.min), 0.5F);
}

// Of the sphere around it; 0 when it is empty.
static inline float ln_box_radius(ln_bounds bounds) {
    ln_vec3 extent = ln_box_extent(bounds);
    return bounds.min.x <= bounds.max.x ? sqrtf(ln_dot(extent, extent)) : 0;
}

#endif
