/* A GLFW window that the RHI can present to. */
#ifndef SAMPLES_WINDOW_H
#define SAMPLES_WINDOW_H

#include <rhi/rhi.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Says why on stderr, and returns null, if there is no display. */
GLFWwindow *window_open(const char *title, uint32_t width, uint32_t height);
void window_close(GLFWwindow *window);

rhi_window window_for_rhi(GLFWwindow *window);

/* Tells the swapchain the window's size, and acquires a frame. When there is none to draw, as
 * while the window is minimised, it sleeps a little first. */
rhi_result window_acquire(GLFWwindow *window, rhi_device *device, rhi_swapchain swapchain,
                          rhi_frame *frame);

#ifdef __cplusplus
}
#endif
#endif
