/* The Vulkan instance and device that vkd3d runs on. */
#ifndef RHI_D3D12_HOST_VULKAN_H
#define RHI_D3D12_HOST_VULKAN_H

#include "../internal.h"

#define HOST_VULKAN_FUNCTIONS(X)               \
    X(EnumeratePhysicalDevices)                \
    X(EnumerateDeviceExtensionProperties)      \
    X(GetPhysicalDeviceFeatures)               \
    X(GetPhysicalDeviceProperties)             \
    X(GetPhysicalDeviceProperties2KHR)         \
    X(GetPhysicalDeviceMemoryProperties)       \
    X(GetPhysicalDeviceSurfaceSupportKHR)      \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
    X(GetPhysicalDeviceSurfaceFormatsKHR)      \
    X(GetPhysicalDeviceSurfacePresentModesKHR) \
    X(DestroySurfaceKHR)                       \
    X(CreateSwapchainKHR)                      \
    X(DestroySwapchainKHR)                     \
    X(GetSwapchainImagesKHR)                   \
    X(AcquireNextImageKHR)                     \
    X(QueuePresentKHR)                         \
    X(QueueSubmit)                             \
    X(QueueWaitIdle)                           \
    X(CreateSemaphore)                         \
    X(DestroySemaphore)                        \
    X(CreateFence)                             \
    X(DestroyFence)                            \
    X(WaitForFences)                           \
    X(ResetFences)

typedef struct host_vulkan {
    struct vkd3d_instance *vkd3d;
    VkInstance instance;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration, not an expression */
#define HOST_VULKAN_MEMBER(name) PFN_vk##name name;
    HOST_VULKAN_FUNCTIONS(HOST_VULKAN_MEMBER)
#undef HOST_VULKAN_MEMBER
} host_vulkan;

/* The one event of a device. It wakes every waiter, and each then looks at its own fence. An event
 * for each wait could not be freed after a timeout, since vkd3d would still signal it. */
typedef struct fence_event {
    rhi_mutex mutex;
    rhi_condition changed;
    uint64_t signal_count;
} fence_event;

struct platform_device {
    host_vulkan vk;
    VkPhysicalDevice physical;
    rhi_features extension_features;
    fence_event event;
};

/* What vkd3d is given in place of the loader's function; see hooks.c. */
PFN_vkGetInstanceProcAddr rhi_d3d12_hook_vulkan(PFN_vkGetInstanceProcAddr get_address);

/* If vkd3d would get `code` wrong, points it at a copy in `mended`, which starts as zeros and is
 * freed with vkd3d_shader_free_shader_code. See dxil.c. */
struct vkd3d_shader_code;
HRESULT rhi_d3d12_mend_dxil(const rhi_host *host, D3D12_SHADER_BYTECODE *code,
                            struct vkd3d_shader_code *mended);

#endif
