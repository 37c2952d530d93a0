#include "window.h"

#include "program.h"

#ifdef _WIN32
#define GLFW_EXPOSE_NATIVE_WIN32
#include <GLFW/glfw3native.h>

rhi_window window_for_rhi(GLFWwindow *window) {
    return (rhi_window){.system = RHI_WINDOW_WIN32, .handle = glfwGetWin32Window(window)};
}
#else
/* Weak, since each build of GLFW has one of these pairs or both. */
__attribute__((weak)) void *glfwGetWaylandDisplay(void);
__attribute__((weak)) void *glfwGetWaylandWindow(GLFWwindow *window);
__attribute__((weak)) void *glfwGetX11Display(void);
__attribute__((weak)) unsigned long glfwGetX11Window(GLFWwindow *window);

rhi_window window_for_rhi(GLFWwindow *window) {
    if (glfwGetWaylandDisplay && glfwGetWaylandDisplay())
        return (rhi_window){.system = RHI_WINDOW_WAYLAND,
                            .display = glfwGetWaylandDisplay(),
                            .handle = glfwGetWaylandWindow(window)};
    return (rhi_window){.system = RHI_WINDOW_X11,
                        .display = glfwGetX11Display(),
                        .x11_window = glfwGetX11Window(window)};
}
#endif

GLFWwindow *window_open(const char *title, uint32_t width, uint32_t height) {
    GLFWwindow *window = NULL;
    if (glfwInit()) {
        glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
        glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
        window = glfwCreateWindow((int)width, (int)height, title, NULL, NULL);
    }
    if (!window) {
        const char *cause = NULL;
        glfwGetError(&cause);
        fail(STATUS_UNAVAILABLE, "cannot open a window: %s", cause ? cause : "no display");
        glfwTerminate();
    }
    return window;
}

void window_close(GLFWwindow *window) {
    glfwDestroyWindow(window);
    glfwTerminate();
}

rhi_result window_acquire(GLFWwindow *window, rhi_device *device, rhi_swapchain swapchain,
                          rhi_frame *frame) {
    int width = 0, height = 0;
    if (!glfwGetWindowAttrib(window, GLFW_ICONIFIED))
        glfwGetFramebufferSize(window, &width, &height);
    rhi_swapchain_resize(device, swapchain, (uint32_t)width, (uint32_t)height);
    rhi_result result = rhi_swapchain_acquire(device, swapchain, frame);
    if (result == RHI_SKIP_FRAME)
        glfwWaitEventsTimeout(0.05);
    return result;
}
