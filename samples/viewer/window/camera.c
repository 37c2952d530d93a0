#include "camera.h"

#include <math.h>

#define STEEPEST_PITCH 1.55F
#define DEFAULT_FOV 0.785398F

static ln_vec3 right_of(ln_quat q) {
    return (ln_vec3){1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z),
                     2 * (q.x * q.z - q.w * q.y)};
}

static ln_vec3 up_of(ln_quat q) {
    return (ln_vec3){2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z),
                     2 * (q.y * q.z + q.w * q.x)};
}

ln_vec3 camera_forward(const ln_view *view) {
    ln_quat q = view->rotation;
    return (ln_vec3){-2 * (q.x * q.z + q.w * q.y), -2 * (q.y * q.z - q.w * q.x),
                     2 * (q.x * q.x + q.y * q.y) - 1};
}

void camera_turn(ln_view *view, float right, float down, float radius) {
    if (right == 0 && down == 0)
        return;
    ln_vec3 ahead = camera_forward(view);
    float yaw = atan2f(-ahead.x, -ahead.z) - right;
    float pitch = atan2f(ahead.y, hypotf(ahead.x, ahead.z)) - down;
    pitch = fminf(fmaxf(pitch, -STEEPEST_PITCH), STEEPEST_PITCH);
    float yaw_sine = sinf(yaw / 2), yaw_cosine = cosf(yaw / 2);
    float pitch_sine = sinf(pitch / 2), pitch_cosine = cosf(pitch / 2);
    camera_move(view, 0, 0, radius);
    view->rotation = (ln_quat){yaw_cosine * pitch_sine, yaw_sine * pitch_cosine,
                               -yaw_sine * pitch_sine, yaw_cosine * pitch_cosine};
    camera_move(view, 0, 0, -radius);
}

void camera_move(ln_view *view, float right, float up, float forward) {
    ln_vec3 x = right_of(view->rotation), y = up_of(view->rotation), z = camera_forward(view);
    view->position.x += x.x * right + y.x * up + z.x * forward;
    view->position.y += x.y * right + y.y * up + z.y * forward;
    view->position.z += x.z * right + y.z * up + z.z * forward;
}

float camera_span(const ln_view *view, float distance) {
    if (view->lens.ortho_height > 0)
        return view->lens.ortho_height;
    return 2 * distance * tanf((view->lens.fov > 0 ? view->lens.fov : DEFAULT_FOV) / 2);
}
