/* Surfaces for X11, Wayland and Win32 windows, without those systems' libraries. */
#include "internal.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <vulkan/vulkan_win32.h>
#else
/* All that Vulkan's header takes from Xlib's. */
typedef struct _XDisplay Display;
typedef unsigned long Window, VisualID;

#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xlib.h>
#endif

#define CREATE_SURFACE(instance, name, info, surface)                                        \
    rhi_vk_check((instance)->host,                                                           \
                 ((PFN_##name)(instance)->vkGetInstanceProcAddr((instance)->handle, #name))( \
                     (instance)->handle, info, NULL, surface),                               \
                 #name)

const char *rhi_vk_surface_extension(rhi_window_system system) {
    static const char *const names[RHI_WINDOW_OTHER] = {
        [RHI_WINDOW_NONE] = "VK_KHR_surface",
        [RHI_WINDOW_X11] = "VK_KHR_xlib_surface",
        [RHI_WINDOW_WAYLAND] = "VK_KHR_wayland_surface",
        [RHI_WINDOW_WIN32] = "VK_KHR_win32_surface",
    };
    return names[system];
}

rhi_result rhi_vk_surface_create(const rhi_vk_instance *instance, const rhi_window *window,
                                 VkSurfaceKHR *surface) {
    rhi_window_system system = window->system;
    if (system > RHI_WINDOW_NONE && system < RHI_WINDOW_OTHER && !instance->has_surface[system])
        return RHI_VK_FAIL(instance->host, RHI_ERROR_UNSUPPORTED,
                           "no Vulkan driver here has %s, which this window needs",
                           rhi_vk_surface_extension(system));
#ifdef _WIN32
    if (system == RHI_WINDOW_WIN32) {
        const VkWin32SurfaceCreateInfoKHR info = {
            .sType = VK_STRUCTURE_TYPE_WIN32_SURFACE_CREATE_INFO_KHR,
            .hinstance = GetModuleHandleW(NULL),
            .hwnd = window->handle,
        };
        return CREATE_SURFACE(instance, vkCreateWin32SurfaceKHR, &info, surface);
    }
#else
    if (system == RHI_WINDOW_X11) {
        const VkXlibSurfaceCreateInfoKHR info = {
            .sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
            .dpy = window->display,
            .window = (Window)window->x11_window,
        };
        return CREATE_SURFACE(instance, vkCreateXlibSurfaceKHR, &info, surface);
    }
    if (system == RHI_WINDOW_WAYLAND) {
        const VkWaylandSurfaceCreateInfoKHR info = {
            .sType = VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
            .display = window->display,
            .surface = window->handle,
        };
        return CREATE_SURFACE(instance, vkCreateWaylandSurfaceKHR, &info, surface);
    }
#endif
    return RHI_VK_FAIL(instance->host, RHI_ERROR_UNSUPPORTED,
                       "the Vulkan backend cannot present to this kind of window");
}
