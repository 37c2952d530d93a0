/* Presenting to two Wayland surfaces at once, whose sizes, unlike X11's, are the swapchain's to
 * choose. The surfaces are never shown, so vsync, which waits for that, is left out. */
#include <wayland-client.h>

#include "messages.h"

static void add_global(void *compositor, struct wl_registry *registry, uint32_t name,
                       const char *interface, uint32_t version) {
    (void)version;
    if (strcmp(interface, wl_compositor_interface.name) == 0)
        *(void **)compositor = wl_registry_bind(registry, name, &wl_compositor_interface, 4);
}

static void remove_global(void *user, struct wl_registry *registry, uint32_t name) {
    (void)user, (void)registry, (void)name;
}

static void clear_and_check(rhi_device *device, const rhi_frame *frame, uint8_t green) {
    rhi_list *list;
    assert_ok(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, frame->texture, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    const rhi_pass_desc pass = {
        .colors[0] = {.texture = frame->texture, .clear = {0, (float)green / 255, 0, 1}}};
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_end_pass(list);
    rhi_cmd_texture_barrier(list, frame->texture, RHI_STATE_COLOR_TARGET, RHI_STATE_PRESENT);
    assert_ok(rhi_list_submit(list));
    uint8_t pixel[4];
    const rhi_texture_region corner = {
        .texture = frame->texture, .x = frame->width - 1, .y = frame->height - 1};
    assert_ok(rhi_texture_read(device, &corner, RHI_STATE_PRESENT, pixel, sizeof pixel));
    assert_int_equal(pixel[1], green);
}

static void present_frames(rhi_device *device, const rhi_swapchain swapchains[2]) {
    for (uint32_t number = 0; number < 24; number++) {
        uint32_t width = number / 8 == 1 ? 100 : 64;
        rhi_frame frames[2];
        for (int i = 0; i < 2; i++) {
            if (number == 20) {
                rhi_swapchain_resize(device, swapchains[i], 0, 0);
                assert_int_equal(rhi_swapchain_acquire(device, swapchains[i], &frames[i]),
                                 RHI_SKIP_FRAME);
            }
            rhi_swapchain_resize(device, swapchains[i], width, 48);
            assert_ok(rhi_swapchain_acquire(device, swapchains[i], &frames[i]));
            assert_int_equal(frames[i].width, width);
        }
        for (int i = 0; i < 2; i++) {
            clear_and_check(device, &frames[i], (uint8_t)(10 * number + i));
            assert_ok(rhi_swapchain_present(device, swapchains[i]));
        }
    }
}

static void presents_and_resizes(void **state) {
    struct wl_display *display = wl_display_connect(NULL);
    assert_non_null(display);
    static const struct wl_registry_listener listener = {add_global, remove_global};
    struct wl_compositor *compositor = NULL;
    struct wl_registry *registry = wl_display_get_registry(display);
    wl_registry_add_listener(registry, &listener, &compositor);
    wl_display_roundtrip(display);
    assert_non_null(compositor);

    messages kept = {0};
    rhi_device *device;
    const rhi_device_desc desc = {.backend = *state,
                                  .validate = true,
                                  .native_validation = true,
                                  .messages = {keep_message, &kept}};
    assert_ok(rhi_device_create(&desc, &device));
    struct wl_surface *surfaces[2];
    rhi_swapchain swapchains[2];
    for (int i = 0; i < 2; i++) {
        surfaces[i] = wl_compositor_create_surface(compositor);
        const rhi_swapchain_desc swapchain = {
            .window = {.system = RHI_WINDOW_WAYLAND, .display = display, .handle = surfaces[i]},
            .present_mode = RHI_PRESENT_MAILBOX};
        assert_ok(rhi_swapchain_create(device, &swapchain, &swapchains[i]));
    }
    present_frames(device, swapchains);

    /* One is destroyed with an image that nothing has waited for. */
    rhi_frame frame;
    assert_ok(rhi_swapchain_acquire(device, swapchains[0], &frame));
    for (int i = 0; i < 2; i++) {
        rhi_swapchain_destroy(device, swapchains[i]);
        wl_surface_destroy(surfaces[i]);
    }
    rhi_device_destroy(device);
    assert_silent(&kept);
    assert_true(wl_display_roundtrip(display) >= 0);
    wl_compositor_destroy(compositor);
    wl_registry_destroy(registry);
    wl_display_disconnect(display);
}

/* The argument is the backend. */
int main(int count, char **arguments) {
    if (count != 2)
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(presents_and_resizes, arguments[1])};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
