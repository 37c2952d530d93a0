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
} fixture;

static VkResult take(VkResult *planned) {
    VkResult code = *planned;
    *planned = VK_SUCCESS;
    return code;
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info) {
    assert_true(fixture.real.vk.vkQueuePresentKHR(queue, info) >= 0);
    return fixture.present;
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice device, VkSwapchainKHR swapchain,
                                              uint64_t timeout, VkSemaphore semaphore,
                                              VkFence fence, uint32_t *image) {
    if (fixture.acquire >= 0)
        assert_true(fixture.real.vk.vkAcquireNextImageKHR(device, swapchain, timeout, semaphore,
                                                          fence, image) >= 0);
    return take(&fixture.acquire);
}

static VKAPI_ATTR VkResult VKAPI_CALL create(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkSwapchainKHR *swapchain) {
    if (fixture.create < 0) {
        memset(swapchain, 0x5a, sizeof(uint64_t)); /* a failure leaves it undefined */
        return take(&fixture.create);
    }
    fixture.swapchains_made++;
    return fixture.real.vk.vkCreateSwapchainKHR(device, info, allocator, swapchain);
}

static VKAPI_ATTR VkResult VKAPI_CALL measure(VkPhysicalDevice adapter, VkSurfaceKHR surface,
                                              VkSurfaceCapabilitiesKHR *caps) {
    VkResult code =
        fixture.real.instance.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(adapter, surface, caps);
    if (fixture.is_minimised)
        caps->currentExtent = caps->minImageExtent = caps->maxImageExtent = (VkExtent2D){0, 0};
    if (fixture.refuses_copies)
        caps->supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return code;
}

static rhi_result create_swapchain(void) {
    const rhi_swapchain_desc desc = {
        .window = {RHI_WINDOW_X11, fixture.display, .x11_window = fixture.window},
        .width = EDGE,
        .height = EDGE,
    };
    return rhi_swapchain_create(fixture.device, &desc, &fixture.swapchain);
}

static int open_window(void **state) {
    (void)state;
    fixture.window = XCreateSimpleWindow(fixture.display, DefaultRootWindow(fixture.display), 0, 0,
                                         EDGE, EDGE, 0, 0, 0);
    XSync(fixture.display, False);
    fixture.present = fixture.acquire = fixture.create = VK_SUCCESS;
    fixture.is_minimised = fixture.refuses_copies = false;
    fixture.swapchains_made = 0;
    return create_swapchain();
}

static int close_window(void **state) {
    (void)state;
    rhi_swapchain_destroy(fixture.device, fixture.swapchain);
    XDestroyWindow(fixture.display, fixture.window);
    assert_silent(&fixture.kept);
    return 0;
}

/* Stops at the first frame that is not shown. */
static rhi_result show_frames(uint32_t count) {
    rhi_result result = RHI_OK;
    while (count-- && result == RHI_OK) {
        rhi_frame frame;
        result = rhi_swapchain_acquire(fixture.device, fixture.swapchain, &frame);
        if (result != RHI_OK)
            break;
        rhi_list *list;
        assert_ok(rhi_list_begin(fixture.device, NULL, &list));
        rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_UNDEFINED, RHI_STATE_PRESENT);
        assert_ok(rhi_list_submit(list));
        result = rhi_swapchain_present(fixture.device, fixture.swapchain);
    }
    return result;
}

static void images_that_are_always_suboptimal_are_kept(void **state) {
    (void)state;
    assert_ok(show_frames(2));
    fixture.present = fixture.acquire = VK_SUBOPTIMAL_KHR;
    assert_ok(show_frames(12));
    assert_int_equal(fixture.swapchains_made, 2);

    XResizeWindow(fixture.display, fixture.window, 2 * EDGE, EDGE);
    XSync(fixture.display, False);
    assert_ok(show_frames(3));
    assert_int_equal(fixture.swapchains_made, 3);
    assert_int_equal(rhi_swapchain_get_info(fixture.device, fixture.swapchain).width, 2 * EDGE);
}

static void images_that_are_out_of_date_are_replaced(void **state) {
    (void)state;
    fixture.acquire = VK_ERROR_OUT_OF_DATE_KHR;
    assert_ok(show_frames(1));
    assert_int_equal(fixture.swapchains_made, 2);
    fixture.present = fixture.create = VK_ERROR_OUT_OF_DATE_KHR;
    assert_ok(show_frames(1));
    fixture.present = VK_SUCCESS;
    assert_int_equal(show_frames(1), RHI_SKIP_FRAME);
    assert_ok(show_frames(8));
    assert_int_equal(fixture.swapchains_made, 3);
}

static void a_minimised_window_skips_frames(void **state) {
    (void)state;
    fixture.is_minimised = true;
    fixture.acquire = VK_ERROR_OUT_OF_DATE_KHR;
    assert_int_equal(show_frames(1), RHI_SKIP_FRAME);
    assert_int_equal(show_frames(1), RHI_SKIP_FRAME);
    fixture.is_minimised = false;
    assert_ok(show_frames(8));
}

static void any_other_failure_loses_the_surface(void **state) {
    (void)state;
    fixture.acquire = VK_ERROR_UNKNOWN;
    assert_int_equal(show_frames(1), RHI_ERROR_SURFACE_LOST);
    assert_one_message(&fixture.kept, RHI_MESSAGE_BACKEND, "vkAcquireNextImageKHR");
    fixture.present = VK_ERROR_SURFACE_LOST_KHR;
    assert_int_equal(show_frames(1), RHI_ERROR_SURFACE_LOST);
    assert_one_message(&fixture.kept, RHI_MESSAGE_BACKEND, "the window is gone");
    fixture.create = VK_ERROR_INITIALIZATION_FAILED;
    assert_int_equal(show_frames(1), RHI_ERROR_SURFACE_LOST);
    assert_one_message(&fixture.kept, RHI_MESSAGE_BACKEND, "vkCreateSwapchainKHR");
}

static void a_window_whose_images_cannot_be_copied_is_refused(void **state) {
    (void)state;
    rhi_swapchain_destroy(fixture.device, fixture.swapchain);
    fixture.refuses_copies = true;
    assert_int_equal(create_swapchain(), RHI_ERROR_UNSUPPORTED);
    assert_one_message(&fixture.kept, RHI_MESSAGE_BACKEND, "cannot be copied");
}

static int open_device(void **state) {
    (void)state;
    rhi_be_device *driver = open_driver(&fixture.kept, &fixture.device);
    fixture.real = *driver;
    driver->vk.vkQueuePresentKHR = present;
    driver->vk.vkAcquireNextImageKHR = acquire;
    driver->vk.vkCreateSwapchainKHR = create;
    driver->instance.vkGetPhysicalDeviceSurfaceCapabilitiesKHR = measure;
    return 0;
}

static int close_device(void **state) {
    (void)state;
    rhi_device_destroy(fixture.device);
    return (int)fixture.kept.count;
}

#define IN_A_WINDOW(test) cmocka_unit_test_setup_teardown(test, open_window, close_window)

int main(void) {
    fixture.display = XOpenDisplay(NULL);
    if (!fixture.display)
        return 77;
    const struct CMUnitTest tests[] = {
        IN_A_WINDOW(images_that_are_always_suboptimal_are_kept),
        IN_A_WINDOW(images_that_are_out_of_date_are_replaced),
        IN_A_WINDOW(a_minimised_window_skips_frames),
        IN_A_WINDOW(any_other_failure_loses_the_surface),
        IN_A_WINDOW(a_window_whose_images_cannot_be_copied_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    XCloseDisplay(fixture.display);
    return failures;
}
