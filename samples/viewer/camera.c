#include "camera.h"

#include <math.h>

#define STEEPEST_PITCH 1.55F

ln_vec3 fly_camera_forward(const fly_camera *camera) {
    ln_quat q = camera->view.rotation;
    return (ln_vec3){-2 * (q.x * q.z + q.w * q.y), -2 * (q.y * q.z - q.w * q.x),
                     2 * (q.x * q.x + q.y * q.y) - 1};
}

fly_camera fly_camera_at(ln_view view, float speed) {
    fly_camera camera = {.view = view, .speed = speed};
    ln_vec3 forward = fly_camera_forward(&camera);
    camera.yaw = atan2f(-forward.x, -forward.z);
    camera.pitch = asinf(fminf(fmaxf(forward.y, -1), 1));
    return camera;
}

void fly_camera_turn(fly_camera *camera, float right, float down) {
    camera->yaw -= right;
    camera->pitch = fminf(fmaxf(camera->pitch - down, -STEEPEST_PITCH), STEEPEST_PITCH);
    float yaw_sine = sinf(camera->yaw / 2), yaw_cosine = cosf(camera->yaw / 2);
    float pitch_sine = sinf(camera->pitch / 2), pitch_cosine = cosf(camera->pitch / 2);
    camera->view.rotation = (ln_quat){yaw_cosine * pitch_sine, yaw_sine * pitch_cosine,
                                      -yaw_sine * pitch_sine, yaw_cosine * pitch_cosine};
}

void fly_camera_move(fly_camera *camera, float right, float up, float forward) {
    ln_vec3 ahead = fly_camera_forward(camera);
    camera->view.position.x += ahead.x * forward + cosf(camera->yaw) * right;
    camera->view.position.y += ahead.y * forward + up;
    camera->view.position.z += ahead.z * forward - sinf(camera->yaw) * right;
}
