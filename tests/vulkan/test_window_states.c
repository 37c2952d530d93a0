/* What other drivers and window systems say of a swapchain, laid over a real X11 window. The
 * validation layer checks the semaphores throughout. */
#include <X11/Xlib.h>

#include "driver.h"

enum {
    EDGE = 32
};

static struct {
    Display *display;
    Window window;
    messages kept;
    rhi_device *device;
    rhi_swapchain swapchain;
    rhi_be_device real;

    /* What the driver is made to say. Acquiring and creating fail once. */
    VkResult present, acquire, create;
    bool is_minimised, refuses_copies;
    uint32_t swapchains_made;
} rig;

static VkResult take(VkResult *planned) {
    VkResult code = *planned;
    *planned = VK_SUCCESS;
    return code;
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info) {
    assert_true(rig.real.vk.vkQueuePresentKHR(queue, info) >= 0);
    return rig.present;
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice device, VkSwapchainKHR swapchain,
                                              uint64_t timeout, VkSemaphore semaphore,
                                              VkFence fence, uint32_t *image) {
    if (rig.acquire >= 0)
        assert_true(rig.real.vk.vkAcquireNextImageKHR(device, swapchain, timeout, semaphore, fence,
                                                      image) >= 0);
    return take(&rig.acquire);
}

static VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkSwapchainKHR *swapchain) {
    if (rig.create < 0) {
        memset(swapchain, 0x5a, sizeof(uint64_t)); /* a failure leaves it undefined */
        return take(&rig.create);
    }
    rig.swapchains_made++;
    return rig.real.vk.vkCreateSwapchainKHR(device, info, allocator, swapchain);
}

static VKAPI_ATTR VkResult VKAPI_CALL measure(VkPhysicalDevice adapter, VkSurfaceKHR surface,
                                              VkSurfaceCapabilitiesKHR *caps) {
    VkResult code =
        rig.real.instance.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(adapter, surface, caps);
    if (rig.is_minimised)
        caps->currentExtent = caps->minImageExtent = caps->maxImageExtent = (VkExtent2D){0, 0};
    if (rig.refuses_copies)
        caps->supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return code;
}

static rhi_result create_swapchain(void) {
    const rhi_swapchain_desc desc = {
        .window = {RHI_WINDOW_X11, rig.display, .x11_window = rig.window},
        .width = EDGE,
        .height = EDGE,
    };
    return rhi_swapchain_create(rig.device, &desc, &rig.swapchain);
}

static int open_window(void **state) {
    (void)state;
    rig.window =
        XCreateSimpleWindow(rig.display, DefaultRootWindow(rig.display), 0, 0, EDGE, EDGE, 0, 0, 0);
    XSync(rig.display, False);
    rig.present = rig.acquire = rig.create = VK_SUCCESS;
    rig.is_minimised = rig.refuses_copies = false;
    rig.swapchains_made = 0;
    return create_swapchain();
}

static int close_window(void **state) {
    (void)state;
    rhi_swapchain_destroy(rig.device, rig.swapchain);
    XDestroyWindow(rig.display, rig.window);
    assert_silent(&rig.kept);
    return 0;
}

/* Stops at the first frame that is not shown. */
static rhi_result show_frames(uint32_t count) {
    rhi_result result = RHI_OK;
    while (count-- && result == RHI_OK) {
        rhi_frame frame;
        result = rhi_swapchain_acquire(rig.device, rig.swapchain, &frame);
        if (result != RHI_OK)
            break;
        rhi_list *list;
        assert_ok(rhi_list_begin(rig.device, NULL, &list));
        rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_UNDEFINED, RHI_STATE_PRESENT);
        assert_ok(rhi_list_submit(list));
        result = rhi_swapchain_present(rig.device, rig.swapchain);
    }
    return result;
}

static void images_that_are_always_suboptimal_are_kept(void **state) {
    (void)state;
    assert_ok(show_frames(2));
    rig.present = rig.acquire = VK_SUBOPTIMAL_KHR;
    assert_ok(show_frames(12));
    assert_int_equal(rig.swapchains_made, 2);

    XResizeWindow(rig.display, rig.window, 2 * EDGE, EDGE);
    XSync(rig.display, False);
    assert_ok(show_frames(3));
    assert_int_equal(rig.swapchains_made, 3);
    assert_int_equal(rhi_swapchain_get_info(rig.device, rig.swapchain).width, 2 * EDGE);
}

static void images_that_are_out_of_date_are_replaced(void **state) {
    (void)state;
    rig.acquire = VK_ERROR_OUT_OF_DATE_KHR;
    assert_ok(show_frames(1));
    assert_int_equal(rig.swapchains_made, 2);
    rig.present = rig.create = VK_ERROR_OUT_OF_DATE_KHR;
    assert_ok(show_frames(1));
    rig.present = VK_SUCCESS;
    assert_int_equal(show_frames(1), RHI_SKIP_FRAME);
    assert_ok(show_frames(8));
    assert_int_equal(rig.swapchains_made, 3);
}

static void a_minimised_window_skips_frames(void **state) {
    (void)state;
    rig.is_minimised = true;
    rig.acquire = VK_ERROR_OUT_OF_DATE_KHR;
    assert_int_equal(show_frames(1), RHI_SKIP_FRAME);
    assert_int_equal(show_frames(1), RHI_SKIP_FRAME);
    rig.is_minimised = false;
    assert_ok(show_frames(8));
}

static void any_other_failure_loses_the_surface(void **state) {
    (void)state;
    rig.acquire = VK_ERROR_UNKNOWN;
    assert_int_equal(show_frames(1), RHI_ERROR_SURFACE_LOST);
    assert_one_message(&rig.kept, RHI_MESSAGE_BACKEND, "vkAcquireNextImageKHR");
    rig.present = VK_ERROR_SURFACE_LOST_KHR;
    assert_int_equal(show_frames(1), RHI_ERROR_SURFACE_LOST);
    assert_one_message(&rig.kept, RHI_MESSAGE_BACKEND, "the window is gone");
    rig.create = VK_ERROR_INITIALIZATION_FAILED;
    assert_int_equal(show_frames(1), RHI_ERROR_SURFACE_LOST);
    assert_one_message(&rig.kept, RHI_MESSAGE_BACKEND, "vkCreateSwapchainKHR");
}

static void a_window_whose_images_cannot_be_copied_is_refused(void **state) {
    (void)state;
    rhi_swapchain_destroy(rig.device, rig.swapchain);
    rig.refuses_copies = true;
    assert_int_equal(create_swapchain(), RHI_ERROR_UNSUPPORTED);
    assert_one_message(&rig.kept, RHI_MESSAGE_BACKEND, "cannot be copied");
}

static int open_device(void **state) {
    (void)state;
    rhi_be_device *driver = open_driver(&rig.kept, &rig.device);
    rig.real = *driver;
    driver->vk.vkQueuePresentKHR = present;
    driver->vk.vkAcquireNextImageKHR = acquire;
    driver->vk.vkCreateSwapchainKHR = create;
    driver->instance.vkGetPhysicalDeviceSurfaceCapabilitiesKHR = measure;
    return 0;
}

static int close_device(void **state) {
    (void)state;
    rhi_device_destroy(rig.device);
    return (int)rig.kept.count;
}

#define IN_A_WINDOW(test) cmocka_unit_test_setup_teardown(test, open_window, close_window)

int main(void) {
    rig.display = XOpenDisplay(NULL);
    if (!rig.display)
        return 77;
    const struct CMUnitTest tests[] = {
        IN_A_WINDOW(images_that_are_always_suboptimal_are_kept),
        IN_A_WINDOW(images_that_are_out_of_date_are_replaced),
        IN_A_WINDOW(a_minimised_window_skips_frames),
        IN_A_WINDOW(any_other_failure_loses_the_surface),
        IN_A_WINDOW(a_window_whose_images_cannot_be_copied_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    XCloseDisplay(rig.display);
    return failures;
}
