/* The window of `lantern samples`. */
#include "commands/samples.h"
#include "window.h"

#define LONGEST_STEP_SECONDS 0.25
#define SLOW_MOTION 0.15

static const char key_list[] = "Left, Right: previous and next sample   Space: pause   "
                               "S: slow motion   R: restart   P: pipeline   Esc: quit\n";

typedef struct browser {
    gallery_shot shot;
    bool is_paused, is_slow;
} browser;

static void step_to(browser *self, size_t steps) {
    self->shot.sample = (self->shot.sample + steps) % sample_count();
    self->shot.time = 0;
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    browser *self = glfwGetWindowUserPointer(window);
    if (action != GLFW_PRESS)
        return;
    switch (key) {
    case GLFW_KEY_RIGHT: step_to(self, 1); break;
    case GLFW_KEY_LEFT: step_to(self, sample_count() - 1); break;
    case GLFW_KEY_R: step_to(self, 0); break;
    case GLFW_KEY_SPACE: self->is_paused = !self->is_paused; break;
    case GLFW_KEY_S: self->is_slow = !self->is_slow; break;
    case GLFW_KEY_P: self->shot.settings.pipeline ^= LN_PIPELINE_DEFERRED; break;
    case GLFW_KEY_ESCAPE: glfwSetWindowShouldClose(window, GLFW_TRUE); break;
    default: break;
    }
}

static bool find_pointer(GLFWwindow *window, ln_vec2 *pointer) {
    double x, y;
    int width, height;
    glfwGetCursorPos(window, &x, &y);
    glfwGetWindowSize(window, &width, &height);
    if (x < 0 || y < 0 || x >= width || y >= height)
        return false;
    *pointer = (ln_vec2){(float)(x / width), (float)(y / height)};
    return true;
}

static status show_frame(const browser *self, GLFWwindow *window, rhi_device *device,
                         rhi_swapchain swapchain, gallery *shown) {
    char hint[64];
    snprintf(hint, sizeof hint, "\xE2\x86\x90 %zu of %zu \xE2\x86\x92%s", self->shot.sample + 1,
             sample_count(),
             self->is_paused ? "  paused"
             : self->is_slow ? "  slow"
                             : "");
    gallery_shot shot = self->shot;
    shot.hint = hint;
    shot.is_live = true;
    shot.has_pointer = find_pointer(window, &shot.pointer);
    rhi_frame frame;
    rhi_result result = window_acquire(window, device, swapchain, &frame);
    if (result == RHI_OK) {
        TRY(gallery_draw(shown, &shot, frame.texture, RHI_STATE_PRESENT));
        result = rhi_swapchain_present(device, swapchain);
    }
    /* Slow frames would queue up between a key and its effect. */
    if (result == RHI_OK && rhi_device_get_info(device)->adapter.type == RHI_ADAPTER_SOFTWARE)
        result = rhi_device_wait_idle(device);
    return status_of(result);
}

static void name_window(const browser *self, GLFWwindow *window, rhi_device *device) {
    char title[128];
    snprintf(title, sizeof title, "Lantern samples - %s - %s, %s",
             sample_at(self->shot.sample)->name, rhi_device_get_info(device)->backend,
             self->shot.settings.pipeline == LN_PIPELINE_DEFERRED ? "deferred" : "forward");
    glfwSetWindowTitle(window, title);
}

static status browse(browser *self, GLFWwindow *window, rhi_device *device, rhi_swapchain swapchain,
                     uint32_t frame_limit) {
    gallery *shown;
    TRY(gallery_create(device, rhi_swapchain_get_info(device, swapchain).format, &shown));
    status result = STATUS_OK;
    gallery_shot named = {.sample = SIZE_MAX};
    for (uint32_t frames = 0; result == STATUS_OK && !glfwWindowShouldClose(window) &&
                              (!frame_limit || frames < frame_limit);
         frames++) {
        double started = seconds_now();
        result = show_frame(self, window, device, swapchain, shown);
        if (named.sample != self->shot.sample ||
            named.settings.pipeline != self->shot.settings.pipeline)
            name_window(self, window, device);
        named = self->shot;
        double step = fmin(seconds_now() - started, LONGEST_STEP_SECONDS);
        self->shot.time += self->is_paused ? 0 : self->is_slow ? step * SLOW_MOTION : step;
        glfwPollEvents();
    }
    gallery_destroy(shown);
    return result;
}

status browse_samples(gpu *opened, size_t first, const options *given) {
    browser self = {.shot = shot_as_asked(given), .is_paused = given->has_time};
    self.shot.sample = first;
    GLFWwindow *window = window_open("Lantern samples", given->width, given->height);
    if (!window)
        return STATUS_UNAVAILABLE;
    glfwSetWindowUserPointer(window, &self);
    glfwSetKeyCallback(window, on_key);
    fputs(key_list, stderr);
    rhi_swapchain_desc desc = {
        .label = "samples", .window = window_for_rhi(window), .present_mode = given->present_mode};
    rhi_swapchain swapchain;
    status result = status_of(rhi_swapchain_create(opened->device, &desc, &swapchain));
    if (result == STATUS_OK)
        result = browse(&self, window, opened->device, swapchain, given->frames);
    rhi_swapchain_destroy(opened->device, swapchain);
    result = gpu_close(opened, result); /* before the display that its driver may still use */
    window_close(window);
    return result;
}
