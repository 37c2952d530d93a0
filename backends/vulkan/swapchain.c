/* Swapchains. Two kinds of binary semaphore are reused here, each only when that is provably safe:
 * a present's when its image has been acquired again, and an acquire's when its frame is done. */
#include "internal.h"

enum {
    /* One more than can be in flight, so that waiting for the oldest does not block. */
    ACQUIRE_SEMAPHORES = RHI_MAX_FRAMES_IN_FLIGHT + 1,
    MAX_SURFACE_FORMATS = 256,
};

struct rhi_be_swapchain {
    VkSurfaceKHR surface;
    VkSwapchainKHR handle;
    rhi_format format;
    VkColorSpaceKHR color_space;
    rhi_be_texture images[RHI_MAX_SWAPCHAIN_IMAGES];
    VkSemaphore drawn[RHI_MAX_SWAPCHAIN_IMAGES]; /* by image */
    VkSemaphore acquired[ACQUIRE_SEMAPHORES];    /* by frame */
    VkSemaphore frames_done;
    uint64_t frame; /* how many have been presented */
    uint32_t image; /* the acquired one */
    VkExtent2D extent;
    bool was_optimal; /* at some present of these images */
};

/* Whatever else goes wrong, the caller's remedy is another swapchain. */
static rhi_result check_window(const rhi_be_device *device, VkResult code, const char *call) {
    return code == VK_ERROR_OUT_OF_DATE_KHR
               ? RHI_SKIP_FRAME
               : rhi_vk_check_or(device->host, code, call, RHI_ERROR_SURFACE_LOST);
}

static rhi_result choose_format(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                const rhi_swapchain_desc *desc) {
    VkSurfaceFormatKHR offered[MAX_SURFACE_FORMATS];
    uint32_t count = MAX_SURFACE_FORMATS;
    VkResult code = device->instance.vkGetPhysicalDeviceSurfaceFormatsKHR(
        device->adapter, swapchain->surface, &count, offered);
    if (code < 0)
        return rhi_vk_check(device->host, code, "vkGetPhysicalDeviceSurfaceFormatsKHR");
    bool srgb = desc->srgb;
    const struct {
        rhi_format format;
        VkColorSpaceKHR color_space;
        bool suits;
    } wanted[] = {
        {RHI_FORMAT_RGBA16_FLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT,
         desc->color_space == RHI_COLOR_SPACE_SCRGB},
        {RHI_FORMAT_RGB10A2_UNORM, VK_COLOR_SPACE_HDR10_ST2084_EXT,
         desc->color_space == RHI_COLOR_SPACE_HDR10},
        {srgb ? RHI_FORMAT_BGRA8_SRGB : RHI_FORMAT_BGRA8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
         true},
        {srgb ? RHI_FORMAT_RGBA8_SRGB : RHI_FORMAT_RGBA8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
         true},
    };
    for (uint32_t choice = 0; choice < RHI_VK_COUNT_OF(wanted); choice++)
        for (uint32_t i = 0; i < count; i++)
            if (wanted[choice].suits && offered[i].format == rhi_vk_format(wanted[choice].format) &&
                offered[i].colorSpace == wanted[choice].color_space) {
                swapchain->format = wanted[choice].format;
                swapchain->color_space = wanted[choice].color_space;
                return RHI_OK;
            }
    return RHI_VK_FAIL(device->host, RHI_ERROR_UNSUPPORTED, "the window offers no 8-bit %s format",
                       srgb ? "sRGB" : "UNORM");
}

static rhi_result attach(rhi_be_device *device, const rhi_swapchain_desc *desc,
                         rhi_be_swapchain *swapchain) {
    rhi_result result =
        rhi_vk_surface_create(&device->instance, &desc->window, &swapchain->surface);
    if (result != RHI_OK) {
        swapchain->surface = VK_NULL_HANDLE;
        return result;
    }
    VkBool32 supported = VK_FALSE;
    VkResult code = device->instance.vkGetPhysicalDeviceSurfaceSupportKHR(
        device->adapter, device->queues[RHI_QUEUE_GRAPHICS].family, swapchain->surface, &supported);
    if (code < 0)
        return rhi_vk_check(device->host, code, "vkGetPhysicalDeviceSurfaceSupportKHR");
    if (!supported)
        return RHI_VK_FAIL(device->host, RHI_ERROR_UNSUPPORTED,
                           "this adapter cannot present to the window's display");

    const VkSemaphoreCreateInfo binary = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    result = choose_format(device, swapchain, desc);
    for (uint32_t i = 0; i < ACQUIRE_SEMAPHORES && result == RHI_OK; i++)
        result = RHI_VK_CREATE(device, vkCreateSemaphore, &binary, &swapchain->acquired[i]);
    return result == RHI_OK ? rhi_vk_timeline_create(device, &swapchain->frames_done) : result;
}

rhi_result rhi_vk_swapchain_create(rhi_be_device *device, const rhi_swapchain_desc *desc,
                                   rhi_format *format, rhi_be_swapchain **swapchain) {
    rhi_be_swapchain *created = rhi_vk_allocate(device, sizeof *created);
    if (!created)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_result result = attach(device, desc, created);
    if (result != RHI_OK) {
        rhi_vk_swapchain_destroy(device, created);
        return result;
    }
    *format = created->format;
    *swapchain = created;
    return RHI_OK;
}

/* The RHI's counter covers neither presents nor the batches that signal for them. */
static rhi_result wait_for_presents(rhi_be_device *device) {
    rhi_result flushed = device->unawaited_image ? rhi_vk_submit_signals(device, NULL, 0) : RHI_OK;
    VkResult code = device->vk.vkQueueWaitIdle(device->queues[RHI_QUEUE_GRAPHICS].handle);
    return flushed != RHI_OK ? flushed : rhi_vk_check(device->host, code, "vkQueueWaitIdle");
}

static void destroy_images(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    device->vk.vkDestroySwapchainKHR(device->handle, swapchain->handle, NULL);
    swapchain->handle = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < RHI_MAX_SWAPCHAIN_IMAGES; i++) {
        device->vk.vkDestroySemaphore(device->handle, swapchain->drawn[i], NULL);
        swapchain->drawn[i] = VK_NULL_HANDLE;
    }
}

void rhi_vk_swapchain_destroy(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    if (swapchain->extent.width)
        (void)wait_for_presents(device);
    destroy_images(device, swapchain);
    for (uint32_t i = 0; i < ACQUIRE_SEMAPHORES; i++) {
        if (device->unawaited_image == swapchain->acquired[i])
            device->unawaited_image = VK_NULL_HANDLE;
        device->vk.vkDestroySemaphore(device->handle, swapchain->acquired[i], NULL);
    }
    device->vk.vkDestroySemaphore(device->handle, swapchain->frames_done, NULL);
    device->instance.vkDestroySurfaceKHR(device->instance.handle, swapchain->surface, NULL);
    rhi_vk_free(device, swapchain);
}

static uint32_t clamp(uint32_t value, uint32_t least, uint32_t most) {
    return value < least ? least : value > most ? most : value;
}

/* Falls back to vsync, which every surface has. */
static VkPresentModeKHR choose_present_mode(const rhi_be_device *device, VkSurfaceKHR surface,
                                            rhi_present_mode *mode) {
    static const VkPresentModeKHR modes[] = {
        [RHI_PRESENT_VSYNC] = VK_PRESENT_MODE_FIFO_KHR,
        [RHI_PRESENT_MAILBOX] = VK_PRESENT_MODE_MAILBOX_KHR,
        [RHI_PRESENT_IMMEDIATE] = VK_PRESENT_MODE_IMMEDIATE_KHR,
    };
    VkPresentModeKHR offered[16];
    uint32_t count = RHI_VK_COUNT_OF(offered);
    if (device->instance.vkGetPhysicalDeviceSurfacePresentModesKHR(device->adapter, surface, &count,
                                                                   offered) >= 0)
        for (uint32_t i = 0; i < count; i++)
            if (offered[i] == modes[*mode])
                return offered[i];
    *mode = RHI_PRESENT_VSYNC;
    return VK_PRESENT_MODE_FIFO_KHR;
}

static rhi_result adopt_images(rhi_be_device *device, rhi_be_swapchain *swapchain,
                               rhi_be_swapchain_config *config) {
    uint32_t count = 0;
    rhi_result result =
        RHI_VK_CALL(device, vkGetSwapchainImagesKHR, swapchain->handle, &count, NULL);
    if (result != RHI_OK)
        return result;
    if (count > RHI_MAX_SWAPCHAIN_IMAGES)
        return RHI_VK_FAIL(device->host, RHI_ERROR_UNSUPPORTED,
                           "the driver made %u swapchain images, and the RHI takes at most %d",
                           count, RHI_MAX_SWAPCHAIN_IMAGES);
    VkImage images[RHI_MAX_SWAPCHAIN_IMAGES];
    result = RHI_VK_CALL(device, vkGetSwapchainImagesKHR, swapchain->handle, &count, images);

    const VkSemaphoreCreateInfo binary = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (uint32_t i = 0; i < count && result == RHI_OK; i++) {
        swapchain->images[i] = (rhi_be_texture){.handle = images[i],
                                                .format = swapchain->format,
                                                .aspects = VK_IMAGE_ASPECT_COLOR_BIT,
                                                .read_layout = VK_IMAGE_LAYOUT_GENERAL,
                                                .presentable = true};
        config->images[i] = &swapchain->images[i];
        result = RHI_VK_CREATE(device, vkCreateSemaphore, &binary, &swapchain->drawn[i]);
    }
    config->image_count = count;
    return result;
}

rhi_result rhi_vk_swapchain_configure(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                      rhi_be_swapchain_config *config) {
    /* First, since the window's size may change during the wait. */
    rhi_result waited = wait_for_presents(device);
    if (waited != RHI_OK)
        return waited;
    VkSurfaceCapabilitiesKHR surface;
    VkResult code = device->instance.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
        device->adapter, swapchain->surface, &surface);
    if (code < 0)
        return check_window(device, code, "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    VkImageUsageFlags usage = rhi_vk_image_usage(swapchain->format, RHI_TEXTURE_TARGET);
    if (usage & ~surface.supportedUsageFlags)
        return RHI_VK_FAIL(device->host, RHI_ERROR_UNSUPPORTED,
                           "this window's images cannot be copied to and from");
    /* On Wayland the swapchain decides the window's size; elsewhere it is the other way round. */
    VkExtent2D extent = surface.currentExtent;
    if (extent.width == UINT32_MAX)
        extent = (VkExtent2D){
            clamp(config->width, surface.minImageExtent.width, surface.maxImageExtent.width),
            clamp(config->height, surface.minImageExtent.height, surface.maxImageExtent.height)};
    if (extent.width == 0 || extent.height == 0)
        return RHI_SKIP_FRAME;
    config->width = extent.width;
    config->height = extent.height;

    /* The lowest bit, which is OPAQUE where that is offered. */
    VkCompositeAlphaFlagsKHR alpha = surface.supportedCompositeAlpha;
    alpha &= ~alpha + 1;
    const VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = swapchain->surface,
        .minImageCount = clamp(config->image_count, surface.minImageCount,
                               surface.maxImageCount ? surface.maxImageCount : UINT32_MAX),
        .imageFormat = rhi_vk_format(swapchain->format),
        .imageColorSpace = swapchain->color_space,
        .imageExtent = extent,
        .imageArrayLayers = 1,
        .imageUsage = usage,
        .preTransform = surface.supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            : surface.currentTransform,
        .compositeAlpha = (VkCompositeAlphaFlagBitsKHR)alpha,
        .presentMode = choose_present_mode(device, swapchain->surface, &config->present_mode),
        .clipped = VK_FALSE, /* frames can be read back, so hidden pixels matter too */
        .oldSwapchain = swapchain->handle,
    };
    VkSwapchainKHR replacement = VK_NULL_HANDLE;
    code = device->vk.vkCreateSwapchainKHR(device->handle, &info, NULL, &replacement);
    destroy_images(device, swapchain); /* the old swapchain is retired even on failure */
    /* A window that has had images is lost, and one that never could is unsupported. */
    if (code == VK_ERROR_OUT_OF_DATE_KHR || (code < 0 && swapchain->extent.width))
        return check_window(device, code, "vkCreateSwapchainKHR");
    if (code < 0)
        return rhi_vk_check(device->host, code, "vkCreateSwapchainKHR");
    swapchain->handle = replacement;
    swapchain->extent = extent;
    swapchain->was_optimal = false;
    return adopt_images(device, swapchain, config);
}

rhi_result rhi_vk_swapchain_acquire(rhi_be_device *device, rhi_be_swapchain *swapchain,
                                    uint32_t *image) {
    if (swapchain->frame >= ACQUIRE_SEMAPHORES) {
        rhi_result result =
            rhi_vk_timeline_wait(device, swapchain->frames_done,
                                 swapchain->frame - ACQUIRE_SEMAPHORES + 1, RHI_WAIT_FOREVER);
        if (result != RHI_OK)
            return result;
    }
    /* A suboptimal image is held like any other; presenting it asks for new ones. */
    VkResult code =
        device->vk.vkAcquireNextImageKHR(device->handle, swapchain->handle, UINT64_MAX,
                                         swapchain->acquired[swapchain->frame % ACQUIRE_SEMAPHORES],
                                         VK_NULL_HANDLE, &swapchain->image);
    if (code == VK_TIMEOUT || code == VK_NOT_READY)
        return RHI_SKIP_FRAME;
    *image = swapchain->image;
    return check_window(device, code, "vkAcquireNextImageKHR");
}

/* The wait joins the next graphics batch, which saves a submission of its own unless another
 * window's is already due. */
rhi_result rhi_vk_swapchain_wait_image(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    /* The image cannot be given back, nor its semaphore used again, so a failure is final. */
    if (device->unawaited_image && rhi_vk_submit_signals(device, NULL, 0) != RHI_OK)
        return RHI_ERROR_DEVICE_LOST;
    device->unawaited_image = swapchain->acquired[swapchain->frame % ACQUIRE_SEMAPHORES];
    return RHI_OK;
}

/* Some windows, such as those of a rotated display, call every image suboptimal. New images help
 * only if these once were optimal, or if the size has changed. */
static bool could_improve(const rhi_be_device *device, const rhi_be_swapchain *swapchain) {
    VkSurfaceCapabilitiesKHR surface;
    if (swapchain->was_optimal || device->instance.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
                                      device->adapter, swapchain->surface, &surface) < 0)
        return true;
    VkExtent2D now = surface.currentExtent;
    return now.width != UINT32_MAX &&
           (now.width != swapchain->extent.width || now.height != swapchain->extent.height);
}

rhi_result rhi_vk_swapchain_present(rhi_be_device *device, rhi_be_swapchain *swapchain) {
    VkSemaphore drawn = swapchain->drawn[swapchain->image];
    const VkSemaphoreSubmitInfo signals[] = {
        rhi_vk_semaphore_point(drawn, 0),
        rhi_vk_semaphore_point(swapchain->frames_done, swapchain->frame + 1),
    };
    rhi_result result = rhi_vk_submit_signals(device, signals, RHI_VK_COUNT_OF(signals));
    if (result != RHI_OK)
        return result;
    swapchain->frame++;
    const VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &drawn,
        .swapchainCount = 1,
        .pSwapchains = &swapchain->handle,
        .pImageIndices = &swapchain->image,
    };
    VkResult code = device->vk.vkQueuePresentKHR(device->queues[RHI_QUEUE_GRAPHICS].handle, &info);
    if (code == VK_SUBOPTIMAL_KHR)
        return could_improve(device, swapchain) ? RHI_SKIP_FRAME : RHI_OK;
    swapchain->was_optimal = true;
    return check_window(device, code, "vkQueuePresentKHR");
}
