/* A camera that flies, or orbits a point ahead of it. */
#ifndef VIEWER_CAMERA_H
#define VIEWER_CAMERA_H

#include <lantern/scene.h>

ln_vec3 camera_forward(const ln_view *view);

/* In radians, about a point `radius` ahead. It leaves the view level. */
void camera_turn(ln_view *view, float right, float down, float radius);

/* In metres, along the view's own axes. */
void camera_move(ln_view *view, float right, float up, float forward);

/* The metres that the picture's height spans at a distance. */
float camera_span(const ln_view *view, float distance);

#endif
