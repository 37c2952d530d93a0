/* A camera that flies. */
#ifndef VIEWER_CAMERA_H
#define VIEWER_CAMERA_H

#include <lantern/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fly_camera {
    ln_view view;
    float yaw, pitch; /* left from -Z, and up */
    float speed;      /* metres a second */
} fly_camera;

fly_camera fly_camera_at(ln_view view, float speed);
ln_vec3 fly_camera_forward(const fly_camera *camera);

/* In radians. */
void fly_camera_turn(fly_camera *camera, float right, float down);

/* In metres; `up` is the world's. */
void fly_camera_move(fly_camera *camera, float right, float up, float forward);

#ifdef __cplusplus
}
#endif
#endif
