/* The window: flying, the lantern and the lamps. */
#include <math.h>

#include "camera.h"
#include "commands.h"
#include "gpu.h"
#include "window.h"

#define WALKING_SPEED 3.0F
#define RUNNING_FACTOR 4.0F
#define RADIANS_PER_PIXEL 0.004F
#define KEY_TURN_SPEED 1.8F
#define LAMP_REACH 8.0F
#define LONGEST_STEP_SECONDS 0.25

static const char key_list[] =
    "drag or arrows: look   W A S D: move   Q E: down, up   Shift: faster   wheel: speed\n"
    "F: lantern   L: light or put out the lamp ahead   Tab: next start   P: pipeline\n"
    "F11: fullscreen   Esc: quit\n";

typedef struct viewer {
    GLFWwindow *window;
    stage *stage;
    ln_draw_desc draw;
    fly_camera camera;
    ln_camera start;
    double cursor_x, cursor_y;
    int windowed_x, windowed_y, windowed_width, windowed_height;
} viewer;

static void toggle_fullscreen(viewer *self) {
    if (glfwGetWindowMonitor(self->window)) {
        glfwSetWindowMonitor(self->window, NULL, self->windowed_x, self->windowed_y,
                             self->windowed_width, self->windowed_height, GLFW_DONT_CARE);
        return;
    }
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    if (!mode)
        return;
    glfwGetWindowPos(self->window, &self->windowed_x, &self->windowed_y);
    glfwGetWindowSize(self->window, &self->windowed_width, &self->windowed_height);
    glfwSetWindowMonitor(self->window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

static void go_to_next_start(viewer *self) {
    const ln_scene *scene = self->stage->scene;
    self->start = ln_camera_next(scene, self->start);
    if (!self->start.id)
        self->start = ln_camera_next(scene, self->start);
    if (self->start.id)
        self->camera = fly_camera_at(ln_camera_view(scene, self->start), self->camera.speed);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    viewer *self = glfwGetWindowUserPointer(window);
    ln_scene *scene = self->stage->scene;
    ln_hand_lantern lantern = *ln_scene_hand_lantern(scene);
    switch (action == GLFW_PRESS ? key : GLFW_KEY_UNKNOWN) {
    case GLFW_KEY_ESCAPE: glfwSetWindowShouldClose(window, GLFW_TRUE); break;
    case GLFW_KEY_F11: toggle_fullscreen(self); break;
    case GLFW_KEY_TAB: go_to_next_start(self); break;
    case GLFW_KEY_P: self->draw.settings.pipeline ^= LN_PIPELINE_DEFERRED; break;
    case GLFW_KEY_F:
        lantern.hidden = !lantern.hidden;
        ln_scene_set_hand_lantern(scene, &lantern);
        break;
    case GLFW_KEY_L:
        ln_lamp_toggle(scene, ln_lamp_pick(scene, self->camera.view.position,
                                           fly_camera_forward(&self->camera), LAMP_REACH));
        break;
    default: break;
    }
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    viewer *self = glfwGetWindowUserPointer(window);
    if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) ||
        glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_RIGHT))
        fly_camera_turn(&self->camera, (float)(x - self->cursor_x) * RADIANS_PER_PIXEL,
                        (float)(y - self->cursor_y) * RADIANS_PER_PIXEL);
    self->cursor_x = x;
    self->cursor_y = y;
}

static void on_scroll(GLFWwindow *window, double x, double y) {
    (void)x;
    viewer *self = glfwGetWindowUserPointer(window);
    self->camera.speed *= powf(1.25F, (float)y);
}

static float key_axis(const viewer *self, int negative, int positive) {
    return (float)(glfwGetKey(self->window, positive) - glfwGetKey(self->window, negative));
}

static void steer(viewer *self, float seconds) {
    float turn_right = key_axis(self, GLFW_KEY_LEFT, GLFW_KEY_RIGHT);
    float turn_down = key_axis(self, GLFW_KEY_UP, GLFW_KEY_DOWN);
    if (turn_right != 0 || turn_down != 0)
        fly_camera_turn(&self->camera, turn_right * KEY_TURN_SPEED * seconds,
                        turn_down * KEY_TURN_SPEED * seconds);
    bool is_running = glfwGetKey(self->window, GLFW_KEY_LEFT_SHIFT);
    float speed = self->camera.speed * (is_running ? RUNNING_FACTOR : 1);
    float right = key_axis(self, GLFW_KEY_A, GLFW_KEY_D) * speed;
    float up = key_axis(self, GLFW_KEY_Q, GLFW_KEY_E) * speed;
    float forward = key_axis(self, GLFW_KEY_S, GLFW_KEY_W) * speed;
    fly_camera_move(&self->camera, right * seconds, up * seconds, forward * seconds);

    /* The swing builds up and dies away, rather than starting and stopping with the keys. */
    ln_hand_lantern lantern = *ln_scene_hand_lantern(self->stage->scene);
    lantern.pace += (hypotf(right, forward) - lantern.pace) * (1 - expf(-5 * seconds));
    lantern.walked += lantern.pace * seconds;
    ln_scene_set_hand_lantern(self->stage->scene, &lantern);
}

static status draw_frame(viewer *self, gpu *opened, rhi_swapchain swapchain) {
    rhi_frame frame;
    rhi_result acquired = window_acquire(self->window, opened->device, swapchain, &frame);
    if (acquired != RHI_OK)
        return status_of(acquired);
    self->draw.target = frame.texture;
    self->draw.after = RHI_STATE_PRESENT;
    self->draw.moment.view = self->camera.view;
    ln_error error;
    if (!ln_renderer_draw(opened->renderer, &self->draw, &error))
        return fail_with(&error);
    return status_of(rhi_swapchain_present(opened->device, swapchain));
}

static void show_title(const viewer *self, const gpu *opened, double frame_seconds) {
    const rhi_device_info *device = rhi_device_get_info(opened->device);
    char title[256];
    snprintf(title, sizeof title, "Lantern - %s, %s - %.1f ms - %s", device->backend,
             self->draw.settings.pipeline == LN_PIPELINE_DEFERRED ? "deferred" : "forward",
             frame_seconds * 1000, device->adapter.name);
    glfwSetWindowTitle(self->window, title);
}

static status run_frames(viewer *self, gpu *opened, rhi_swapchain swapchain, const options *given) {
    double previous = seconds_now(), next_title = 0;
    for (uint32_t frame = 0; !given->frames || frame < given->frames; frame++) {
        TRY(draw_frame(self, opened, swapchain));
        glfwPollEvents();
        if (glfwWindowShouldClose(self->window))
            break;
        double now = seconds_now(), step = fmin(now - previous, LONGEST_STEP_SECONDS);
        if (now >= next_title) {
            show_title(self, opened, now - previous);
            next_title = now + 0.5;
        }
        previous = now;
        if (!given->has_time)
            self->draw.moment.time += step;
        steer(self, (float)step);
    }
    return STATUS_OK;
}

/* A map is walked; a model is crossed in about two seconds, whatever its units. */
static float starting_speed(const stage *shown) {
    ln_bounds box = shown->bounds;
    float size = fmaxf(box.max.x - box.min.x, fmaxf(box.max.y - box.min.y, box.max.z - box.min.z));
    return shown->report->map || !(size > 0) ? WALKING_SPEED : size / 2;
}

static status view(gpu *opened, stage *shown, const options *given) {
    viewer self = {.stage = shown, .start = shown->report->camera};
    TRY(stage_direct(shown, given, &self.draw));
    self.camera = fly_camera_at(self.draw.moment.view, starting_speed(shown));
    self.window = window_open("Lantern", given->width, given->height);
    if (!self.window)
        return STATUS_UNAVAILABLE;
    glfwSetWindowUserPointer(self.window, &self);
    glfwSetKeyCallback(self.window, on_key);
    glfwSetCursorPosCallback(self.window, on_cursor);
    glfwSetScrollCallback(self.window, on_scroll);
    glfwSetInputMode(self.window, GLFW_STICKY_KEYS, GLFW_TRUE);
    glfwGetCursorPos(self.window, &self.cursor_x, &self.cursor_y);
    fputs(key_list, stderr);

    rhi_swapchain swapchain;
    rhi_swapchain_desc desc = {.label = "window",
                               .window = window_for_rhi(self.window),
                               .present_mode = given->present_mode};
    status result = status_of(rhi_swapchain_create(opened->device, &desc, &swapchain));
    if (result == STATUS_OK)
        result = run_frames(&self, opened, swapchain, given);
    rhi_swapchain_destroy(opened->device, swapchain);
    /* A driver may use the display until its device is gone. */
    result = gpu_close(opened, result);
    window_close(self.window);
    return result;
}

status command_view(const options *given) {
    return run_on_gpu(given, view);
}
