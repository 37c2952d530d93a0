/* Linux has no DXGI. This makes a swapchain on vkd3d's Vulkan device, and wraps its images as
 * D3D12 resources. */
#include "host_vulkan.h"

/* Enough of Xlib for Vulkan's header, so that building needs no window system. */
typedef struct _XDisplay Display;
typedef unsigned long Window, VisualID;
#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xlib.h>

enum {
    ACQUIRE_SLOTS = RHI_MAX_FRAMES_IN_FLIGHT + 1
};

typedef struct acquire_slot {
    VkSemaphore ready;
    VkFence consumed; /* passes once the queue has waited for `ready`, which frees it for reuse */
    bool in_use;
} acquire_slot;

struct rhi_be_swapchain {
    const host_vulkan *vk;
    VkDevice vk_device;
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR surface_format;
    rhi_format format;
    VkSwapchainKHR native;
    rhi_be_texture images[RHI_MAX_SWAPCHAIN_IMAGES];
    /* One for each image: only acquiring it again shows that its presentation is over. */
    VkSemaphore rendered[RHI_MAX_SWAPCHAIN_IMAGES];
    acquire_slot slots[ACQUIRE_SLOTS];
    uint32_t slot, image;
    bool was_optimal; /* at some present of these images */
};

static rhi_result check_vulkan(rhi_be_device *device, VkResult status, const char *action) {
    if (status >= 0)
        return RHI_OK;
    if (status == VK_ERROR_OUT_OF_DATE_KHR)
        return RHI_SKIP_FRAME;
    rhi_result result = RHI_ERROR_SURFACE_LOST;
    const char *cause = "the window is gone or in use";
    if (status == VK_ERROR_OUT_OF_HOST_MEMORY || status == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        result = RHI_ERROR_OUT_OF_MEMORY;
        cause = "out of memory";
    } else if (status == VK_ERROR_DEVICE_LOST) {
        result = RHI_ERROR_DEVICE_LOST;
        cause = "the device is lost";
    }
    device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                         "cannot %s: %s (VkResult %d)", action, cause, status);
    return result;
}

static rhi_result unsupported(rhi_be_device *device, const char *cause) {
    device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                         "cannot present to this window: %s", cause);
    return RHI_ERROR_UNSUPPORTED;
}

static rhi_result create_surface(rhi_be_device *device, const rhi_window *window,
                                 VkSurfaceKHR *surface) {
    const host_vulkan *vk = &device->platform->vk;
    bool x11 = window->system == RHI_WINDOW_X11;
    if (!x11 && window->system != RHI_WINDOW_WAYLAND)
        return unsupported(device, "it is neither an X11 nor a Wayland window");
    PFN_vkVoidFunction create = vk->GetInstanceProcAddr(
        vk->instance, x11 ? "vkCreateXlibSurfaceKHR" : "vkCreateWaylandSurfaceKHR");
    if (!create)
        return unsupported(device, "the Vulkan driver does not know its window system");

    VkXlibSurfaceCreateInfoKHR xlib = {.sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                                       .dpy = window->display,
                                       .window = (Window)window->x11_window};
    VkWaylandSurfaceCreateInfoKHR wayland = {.sType =
                                                 VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
                                             .display = window->display,
                                             .surface = window->handle};
    VkResult status =
        x11 ? ((PFN_vkCreateXlibSurfaceKHR)create)(vk->instance, &xlib, NULL, surface)
            : ((PFN_vkCreateWaylandSurfaceKHR)create)(vk->instance, &wayland, NULL, surface);
    if (status < 0)
        *surface = VK_NULL_HANDLE; /* a failure leaves any handle undefined */
    return check_vulkan(device, status, "create a surface");
}

static rhi_result choose_format(rhi_be_device *device, rhi_be_swapchain *swapchain, bool srgb) {
    VkPhysicalDevice physical = device->platform->physical;
    VkBool32 supported = VK_FALSE;
    swapchain->vk->GetPhysicalDeviceSurfaceSupportKHR(
        physical, vkd3d_get_vk_queue_family_index(device->queues[RHI_QUEUE_GRAPHICS]),
        swapchain->surface, &supported);
    if (!supported)
        return unsupported(device, "this adapter does not drive its display");

    VkSurfaceFormatKHR offered[128];
    uint32_t count = COUNT_OF(offered);
    VkResult status = swapchain->vk->GetPhysicalDeviceSurfaceFormatsKHR(
        physical, swapchain->surface, &count, offered);
    if (status < 0)
        return check_vulkan(device, status, "list the window's formats");

    rhi_format wanted[] = {srgb ? RHI_FORMAT_BGRA8_SRGB : RHI_FORMAT_BGRA8_UNORM,
                           srgb ? RHI_FORMAT_RGBA8_SRGB : RHI_FORMAT_RGBA8_UNORM};
    for (size_t wish = 0; wish < COUNT_OF(wanted); wish++) {
        for (uint32_t i = 0; i < count; i++) {
            if (offered[i].format == vkd3d_get_vk_format(rhi_d3d12_format(wanted[wish])) &&
                offered[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) {
                swapchain->surface_format = offered[i];
                swapchain->format = wanted[wish];
                return RHI_OK;
            }
        }
    }
    return unsupported(device, "it takes no 8-bit RGBA format");
}

static VkResult create_semaphore(rhi_be_swapchain *swapchain, VkSemaphore *semaphore) {
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkResult status = swapchain->vk->CreateSemaphore(swapchain->vk_device, &info, NULL, semaphore);
    if (status < 0)
        *semaphore = VK_NULL_HANDLE;
    return status;
}

static VkResult create_slots(rhi_be_swapchain *swapchain) {
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult status = VK_SUCCESS;
    for (uint32_t i = 0; i < ACQUIRE_SLOTS && status == VK_SUCCESS; i++) {
        status = create_semaphore(swapchain, &swapchain->slots[i].ready);
        if (status == VK_SUCCESS)
            status = swapchain->vk->CreateFence(swapchain->vk_device, &info, NULL,
                                                &swapchain->slots[i].consumed);
        if (status < 0)
            swapchain->slots[i].consumed = VK_NULL_HANDLE;
    }
    return status;
}

rhi_result rhi_d3d12_swapchain_create(rhi_be_device *device, const rhi_swapchain_desc *desc,
                                      rhi_format *format, rhi_be_swapchain **created) {
    rhi_be_swapchain *swapchain = device->host->allocate(device->host, sizeof *swapchain);
    if (!swapchain)
        return RHI_ERROR_OUT_OF_MEMORY;
    swapchain->vk = &device->platform->vk;
    swapchain->vk_device = vkd3d_get_vk_device(device->native);

    rhi_result result = create_surface(device, &desc->window, &swapchain->surface);
    if (result == RHI_OK)
        result = choose_format(device, swapchain, desc->srgb);
    if (result == RHI_OK)
        result = check_vulkan(device, create_slots(swapchain), "create semaphores");
    if (result != RHI_OK) {
        rhi_d3d12_swapchain_destroy(device, swapchain);
        return result;
    }
    *format = swapchain->format;
    *created = swapchain;
    return RHI_OK;
}

static void release_images(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    /* The RHI has waited for its own work, but not for semaphores and presentation. */
    ID3D12CommandQueue *queue = device->queues[RHI_QUEUE_GRAPHICS];
    swapchain->vk->QueueWaitIdle(vkd3d_acquire_vk_queue(queue));
    vkd3d_release_vk_queue(queue);
    for (uint32_t i = 0; i < RHI_MAX_SWAPCHAIN_IMAGES; i++) {
        RELEASE(swapchain->images[i].native);
        swapchain->images[i].native = NULL;
        swapchain->vk->DestroySemaphore(swapchain->vk_device, swapchain->rendered[i], NULL);
        swapchain->rendered[i] = VK_NULL_HANDLE;
    }
}

void rhi_d3d12_swapchain_destroy(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    const host_vulkan *vk = swapchain->vk;
    release_images(device, swapchain);
    vk->DestroySwapchainKHR(swapchain->vk_device, swapchain->native, NULL);
    for (uint32_t i = 0; i < ACQUIRE_SLOTS; i++) {
        vk->DestroySemaphore(swapchain->vk_device, swapchain->slots[i].ready, NULL);
        vk->DestroyFence(swapchain->vk_device, swapchain->slots[i].consumed, NULL);
    }
    vk->DestroySurfaceKHR(vk->instance, swapchain->surface, NULL);
    device->host->free(device->host, swapchain);
}

static VkPresentModeKHR choose_mode(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                    rhi_present_mode *mode) {
    static const VkPresentModeKHR natives[] = {
        [RHI_PRESENT_VSYNC] = VK_PRESENT_MODE_FIFO_KHR,
        [RHI_PRESENT_MAILBOX] = VK_PRESENT_MODE_MAILBOX_KHR,
        [RHI_PRESENT_IMMEDIATE] = VK_PRESENT_MODE_IMMEDIATE_KHR,
    };
    VkPresentModeKHR offered[16];
    uint32_t count = COUNT_OF(offered);
    VkResult status = swapchain->vk->GetPhysicalDeviceSurfacePresentModesKHR(
        device->platform->physical, swapchain->surface, &count, offered);
    for (uint32_t i = 0; status >= 0 && i < count; i++) {
        if (offered[i] == natives[*mode])
            return offered[i];
    }
    *mode = RHI_PRESENT_VSYNC;
    return VK_PRESENT_MODE_FIFO_KHR;
}

static uint32_t clamp(uint32_t value, uint32_t low, uint32_t high) {
    return value < low ? low : value > high ? high : value;
}

static rhi_result wrap_images(rhi_be_device *device, rhi_be_swapchain *swapchain,
                              rhi_be_swapchain_config *config) {
    VkImage images[RHI_MAX_SWAPCHAIN_IMAGES];
    config->image_count = COUNT_OF(images);
    VkResult status = swapchain->vk->GetSwapchainImagesKHR(swapchain->vk_device, swapchain->native,
                                                           &config->image_count, images);
    if (status == VK_INCOMPLETE)
        return unsupported(device, "it needs more than RHI_MAX_SWAPCHAIN_IMAGES images");

    DXGI_FORMAT format = rhi_d3d12_format(swapchain->format);
    struct vkd3d_image_resource_create_info info = {
        .type = VKD3D_STRUCTURE_TYPE_IMAGE_RESOURCE_CREATE_INFO,
        .desc = rhi_d3d12_describe_image(format, config->width, config->height),
        .flags = VKD3D_RESOURCE_INITIAL_STATE_TRANSITION | VKD3D_RESOURCE_PRESENT_STATE_TRANSITION,
        .present_state = D3D12_RESOURCE_STATE_PRESENT};
    info.desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    for (uint32_t i = 0; status == VK_SUCCESS && i < config->image_count; i++) {
        ID3D12Resource *resource = NULL;
        info.vk_image = images[i];
        HRESULT wrapped = vkd3d_create_image_resource(device->native, &info, &resource);
        if (FAILED(wrapped))
            return rhi_d3d12_check(device, wrapped, "wrap a swapchain image");
        swapchain->images[i] =
            rhi_d3d12_swapchain_texture(resource, swapchain->format, format, config);
        config->images[i] = &swapchain->images[i];
        status = create_semaphore(swapchain, &swapchain->rendered[i]);
    }
    return check_vulkan(device, status, "get the swapchain's images");
}

rhi_result rhi_d3d12_swapchain_configure(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                         rhi_be_swapchain_config *config) {
    release_images(device, swapchain);
    VkSurfaceCapabilitiesKHR caps;
    VkResult status = swapchain->vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(
        device->platform->physical, swapchain->surface, &caps);
    if (status < 0)
        return check_vulkan(device, status, "measure the window");
    /* X11 allows only the window's size, and Wayland any. */
    config->width = clamp(config->width, caps.minImageExtent.width, caps.maxImageExtent.width);
    config->height = clamp(config->height, caps.minImageExtent.height, caps.maxImageExtent.height);
    if (!config->width || !config->height)
        return RHI_SKIP_FRAME;

    const VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                    VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                    VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (usage & ~caps.supportedUsageFlags)
        return unsupported(device, "its images cannot be copied to and from");
    VkCompositeAlphaFlagsKHR alphas = caps.supportedCompositeAlpha;
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = swapchain->surface,
        .minImageCount = clamp(config->image_count, caps.minImageCount,
                               caps.maxImageCount ? caps.maxImageCount : UINT32_MAX),
        .imageFormat = swapchain->surface_format.format,
        .imageColorSpace = swapchain->surface_format.colorSpace,
        .imageExtent = {config->width, config->height},
        .imageArrayLayers = 1,
        .imageUsage = usage,
        .preTransform = caps.supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            : caps.currentTransform,
        .compositeAlpha = alphas & (~alphas + 1), /* the lowest bit: opaque, if it is there */
        .presentMode = choose_mode(device, swapchain, &config->present_mode),
        .oldSwapchain = swapchain->native};
    VkSwapchainKHR replacement;
    status = swapchain->vk->CreateSwapchainKHR(swapchain->vk_device, &info, NULL, &replacement);
    swapchain->native = status < 0 ? VK_NULL_HANDLE : replacement;
    swapchain->was_optimal = false;
    swapchain->vk->DestroySwapchainKHR(swapchain->vk_device, info.oldSwapchain, NULL);
    if (status < 0)
        return check_vulkan(device, status, "create a swapchain");
    return wrap_images(device, swapchain, config);
}

rhi_result rhi_d3d12_swapchain_acquire(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                       uint32_t *image) {
    const host_vulkan *vk = swapchain->vk;
    swapchain->slot = (swapchain->slot + 1) % ACQUIRE_SLOTS;
    acquire_slot *slot = &swapchain->slots[swapchain->slot];
    VkResult status = VK_SUCCESS;
    if (slot->in_use) {
        status = vk->WaitForFences(swapchain->vk_device, 1, &slot->consumed, VK_TRUE, UINT64_MAX);
        if (status == VK_SUCCESS)
            status = vk->ResetFences(swapchain->vk_device, 1, &slot->consumed);
        slot->in_use = status != VK_SUCCESS;
    }
    if (status == VK_SUCCESS)
        status = vk->AcquireNextImageKHR(swapchain->vk_device, swapchain->native, UINT64_MAX,
                                         slot->ready, VK_NULL_HANDLE, &swapchain->image);
    *image = swapchain->image;
    return check_vulkan(device, status, "acquire an image");
}

rhi_result rhi_d3d12_swapchain_wait_image(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    acquire_slot *slot = &swapchain->slots[swapchain->slot];
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .waitSemaphoreCount = 1,
                           .pWaitSemaphores = &slot->ready,
                           .pWaitDstStageMask = &stages};
    ID3D12CommandQueue *queue = device->queues[RHI_QUEUE_GRAPHICS];
    VkResult status =
        swapchain->vk->QueueSubmit(vkd3d_acquire_vk_queue(queue), 1, &submit, slot->consumed);
    vkd3d_release_vk_queue(queue);
    slot->in_use = status == VK_SUCCESS;
    /* The image cannot be given back, nor its semaphore used again, so a failure is final. */
    return check_vulkan(device, status, "wait for an image") == RHI_OK ? RHI_OK
                                                                       : RHI_ERROR_DEVICE_LOST;
}

/* Where every image is suboptimal, only a change of size is a reason for new ones. */
static bool has_other_size(rhi_be_device *device, const rhi_be_swapchain *swapchain) {
    VkSurfaceCapabilitiesKHR caps;
    const rhi_be_texture *image = &swapchain->images[0];
    return swapchain->vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(device->platform->physical,
                                                                  swapchain->surface, &caps) < 0 ||
           clamp(image->width, caps.minImageExtent.width, caps.maxImageExtent.width) !=
               image->width ||
           clamp(image->height, caps.minImageExtent.height, caps.maxImageExtent.height) !=
               image->height;
}

rhi_result rhi_d3d12_swapchain_present(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    const VkSemaphore *rendered = &swapchain->rendered[swapchain->image];
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .signalSemaphoreCount = 1,
                           .pSignalSemaphores = rendered};
    VkPresentInfoKHR present = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = rendered,
                                .swapchainCount = 1,
                                .pSwapchains = &swapchain->native,
                                .pImageIndices = &swapchain->image};
    /* vkd3d holds work back only behind a wait whose signal is not yet submitted. The RHI asks for
     * no such waits, so the whole frame is on this Vulkan queue already. */
    ID3D12CommandQueue *queue = device->queues[RHI_QUEUE_GRAPHICS];
    VkQueue vk_queue = vkd3d_acquire_vk_queue(queue);
    VkResult status = swapchain->vk->QueueSubmit(vk_queue, 1, &submit, VK_NULL_HANDLE);
    if (status == VK_SUCCESS)
        status = swapchain->vk->QueuePresentKHR(vk_queue, &present);
    vkd3d_release_vk_queue(queue);
    if (status == VK_SUBOPTIMAL_KHR)
        return swapchain->was_optimal || has_other_size(device, swapchain) ? RHI_SKIP_FRAME
                                                                           : RHI_OK;
    swapchain->was_optimal = true;
    return check_vulkan(device, status, "present");
}
