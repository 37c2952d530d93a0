#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include "library.h"
#include "window.h"

/* clang-format off */
#define X11_FUNCTIONS(X) \
    X(Status, XInitThreads, (void)) \
    X(Display *, XOpenDisplay, (const char *)) \
    X(Window, XCreateSimpleWindow, (Display *, Window, int, int, unsigned, unsigned, unsigned, \
                                    unsigned long, unsigned long)) \
    X(int, XChangeWindowAttributes, (Display *, Window, unsigned long, XSetWindowAttributes *)) \
    X(int, XMapRaised, (Display *, Window)) \
    X(int, XResizeWindow, (Display *, Window, unsigned, unsigned)) \
    X(int, XDestroyWindow, (Display *, Window)) \
    X(Bool, XCheckTypedWindowEvent, (Display *, Window, int, XEvent *)) \
    X(int, XSync, (Display *, Bool)) \
    X(XImage *, XGetImage, (Display *, Drawable, int, int, unsigned, unsigned, unsigned long, int))
/* clang-format on */

static struct {
    void *library;
    Display *display;
    X11_FUNCTIONS(LIBRARY_MEMBER)
} api;

static bool connect_display(void) {
    if (!api.library) {
        api.library = rhi_library_open("libX11.so.6", NULL, 0);
        if (api.library X11_FUNCTIONS(LIBRARY_AND_LOAD) && api.XInitThreads())
            api.display = api.XOpenDisplay(NULL);
    }
    return api.display != NULL;
}

static bool open_window(window *self, uint32_t x, uint32_t width, uint32_t height) {
    if (!connect_display())
        return false;
    Window id = api.XCreateSimpleWindow(api.display, DefaultRootWindow(api.display), (int)x, 0,
                                        width, height, 0, 0, 0);
    /* A window manager would move, resize and cover it. */
    api.XChangeWindowAttributes(
        api.display, id, CWOverrideRedirect | CWEventMask,
        &(XSetWindowAttributes){.override_redirect = True, .event_mask = ExposureMask});
    api.XMapRaised(api.display, id);
    api.XSync(api.display, False);
    self->native = (rhi_window){RHI_WINDOW_X11, api.display, .x11_window = id};
    self->screen_width = DisplayWidth(api.display, DefaultScreen(api.display));
    self->screen_height = DisplayHeight(api.display, DefaultScreen(api.display));
    return true;
}

static void resize_window(window *self, uint32_t width, uint32_t height) {
    api.XResizeWindow(api.display, self->native.x11_window, width, height);
    api.XSync(api.display, False);
}

static void close_window(window *self) {
    api.XDestroyWindow(api.display, self->native.x11_window);
    api.XSync(api.display, False);
}

static uint32_t channel_byte(unsigned long pixel, unsigned long mask) {
    return mask ? (uint32_t)lround(255.0 * (double)(pixel & mask) / (double)mask) : 0;
}

static bool read_window(window *self, uint32_t width, uint32_t height, uint32_t *pixels) {
    XImage *shot = api.XGetImage(api.display, self->native.x11_window, 0, 0, width, height,
                                 AllPlanes, ZPixmap);
    if (!shot)
        return false;
    for (uint32_t i = 0; i < width * height; i++) {
        unsigned long pixel = XGetPixel(shot, (int)(i % width), (int)(i / width));
        pixels[i] = channel_byte(pixel, shot->red_mask) << 16 |
                    channel_byte(pixel, shot->green_mask) << 8 |
                    channel_byte(pixel, shot->blue_mask);
    }
    XDestroyImage(shot);
    return true;
}

static bool uncover_window(window *self) {
    api.XMapRaised(api.display, self->native.x11_window);
    api.XSync(api.display, False);
    bool exposed = false;
    for (XEvent event;
         api.XCheckTypedWindowEvent(api.display, self->native.x11_window, Expose, &event);)
        exposed = true;
    return exposed;
}

const window_system window_x11 = {open_window, resize_window, close_window, read_window,
                                  uncover_window};
