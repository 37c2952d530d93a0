// The rules of acquiring, and what reaches an X11 window.
#include "fixture.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>

typedef struct screen {
    csim_window *window;
    csim_swapchain *swapchain;
    csim_view images[2];
} screen;

static void add_swapchain(test_fixture *fixture, screen *shown) {
    for (int i = 0; i < 2; i++)
        shown->images[i] = fixture_view(
            fixture, fixture_place(fixture, (csim_image_layout){.usage = CSIM_USAGE_TARGET |
                                                                         CSIM_USAGE_PRESENT}));
    shown->swapchain = csim_swapchain_create(shown->window, shown->images, 2);
    assert_non_null(shown->swapchain);
}

static screen open_screen(test_fixture *fixture) {
    screen shown = {.window = csim_window_create(fixture->device, CSIM_WINDOW_NONE, NULL, 0)};
    add_swapchain(fixture, &shown);
    return shown;
}

static void close_screen(screen *shown) {
    csim_swapchain_destroy(shown->swapchain);
    csim_window_destroy(shown->window);
}

// Red, with a green top right quarter.
static uint32_t present_frame(test_fixture *fixture, screen *shown) {
    uint32_t slot;
    csim_fence ready;
    assert_int_equal(csim_swapchain_acquire(shown->swapchain, &slot, &ready), CSIM_OK);
    csim_queue_wait_fence(fixture->queue, &ready);
    fixture_clear(fixture, &shown->images[slot], FIXTURE_RED);
    fixture_draw_everywhere(fixture,
                            "void main() { if (gl_FragCoord.x < 4 || gl_FragCoord.y > 4) discard;"
                            "              color = vec4(0, 1, 0, 1); }");
    fixture_submit(fixture, fixture->queue);
    assert_int_equal(csim_queue_present(fixture->queue, shown->swapchain, slot), CSIM_OK);
    return slot;
}

static void images_need_the_present_flag(void **state) {
    test_fixture *fixture = *state;
    csim_window *window = csim_window_create(fixture->device, CSIM_WINDOW_NONE, NULL, 0);
    csim_view image = fixture_target(fixture, 0);
    assert_null(csim_swapchain_create(window, &image, 1));
    expect_fault(fixture, IMAGE_USAGE);
    csim_window_destroy(window);
}

static void slots_rotate_and_present_flushes(void **state) {
    test_fixture *fixture = *state;
    screen shown = open_screen(fixture);
    csim_fence fence;
    for (uint32_t frame = 0; frame < 5; frame++) {
        csim_queue_signal_fence(fixture->queue, &fence, false);
        assert_int_equal(present_frame(fixture, &shown), frame % 2);
    }
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    close_screen(&shown);
}

static void only_an_acquired_image_may_be_written_after_its_fence(void **state) {
    test_fixture *fixture = *state;
    screen shown = open_screen(fixture);
    uint32_t slot = present_frame(fixture, &shown);
    fixture_clear(fixture, &shown.images[slot], FIXTURE_RED);
    expect_run_fault(fixture, NOT_ACQUIRED);
    assert_int_equal(csim_queue_present(fixture->queue, shown.swapchain, slot), CSIM_FAULTED);
    expect_fault(fixture, NOT_ACQUIRED);

    csim_fence ready;
    csim_swapchain_acquire(shown.swapchain, &slot, &ready);
    fixture_clear(fixture, &shown.images[slot], FIXTURE_RED);
    expect_run_fault(fixture, NOT_ACQUIRED);
    assert_int_equal(csim_fence_wait(&ready, CSIM_WAIT_FOREVER), CSIM_OK);
    fixture_clear(fixture, &shown.images[slot], FIXTURE_RED);
    expect_run(fixture);

    assert_int_equal(csim_swapchain_acquire(shown.swapchain, &slot, &ready), CSIM_OK);
    assert_int_equal(csim_swapchain_acquire(shown.swapchain, &slot, &ready), CSIM_FAULTED);
    expect_fault(fixture, NOT_ACQUIRED);
    close_screen(&shown);
}

// Destroying the swapchain waits until its frames are shown.
static void expect_corners(test_fixture *fixture, screen *shown, Display *display, Window window,
                           int size, const unsigned long expected[4]) {
    for (int frame = 0; frame < 3; frame++)
        present_frame(fixture, shown);
    csim_swapchain_destroy(shown->swapchain);
    shown->swapchain = NULL;
    XImage *image = XGetImage(display, window, 0, 0, size, size, AllPlanes, ZPixmap);
    for (int i = 0; i < 4; i++)
        assert_int_equal(XGetPixel(image, i % 2 * (size - 1), i / 2 * (size - 1)) & 0xffffff,
                         expected[i]);
    XDestroyImage(image);
}

static void a_window_shows_the_image_upright_resized_and_cropped(void **state) {
    test_fixture *fixture = *state;
    if (!getenv("DISPLAY"))
        skip();
    Display *display = XOpenDisplay(NULL);
    assert_non_null(display);
    // Away from the corner, where other tests' windows would cover it.
    Window window =
        XCreateSimpleWindow(display, DefaultRootWindow(display), DisplayWidth(display, 0) - 40,
                            DisplayHeight(display, 0) - 40, 8, 8, 0, 0, 0);
    XChangeWindowAttributes(display, window, CWOverrideRedirect,
                            &(XSetWindowAttributes){.override_redirect = True});
    XMapRaised(display, window);
    XSync(display, False);
    screen shown = {.window =
                        csim_window_create(fixture->device, CSIM_WINDOW_X11, display, window)};
    assert_non_null(shown.window);
    const unsigned long red = 0xff0000, green = 0x00ff00;
    add_swapchain(fixture, &shown);
    expect_corners(fixture, &shown, display, window, 8, (unsigned long[]){red, green, red, red});

    XResizeWindow(display, window, 32, 32);
    XSync(display, False);
    add_swapchain(fixture, &shown);
    csim_swapchain_set_crop(shown.swapchain, &(csim_rect){4, 2, 4, 4});
    expect_corners(fixture, &shown, display, window, 32, (unsigned long[]){green, green, red, red});
    close_screen(&shown);
    XCloseDisplay(display);
}

int main(void) {
    XInitThreads();
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(images_need_the_present_flag),
        FIXTURE_TEST(slots_rotate_and_present_flushes),
        FIXTURE_TEST(only_an_acquired_image_may_be_written_after_its_fence),
        FIXTURE_TEST(a_window_shows_the_image_upright_resized_and_cropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
