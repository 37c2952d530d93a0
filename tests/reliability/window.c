#include "window.h"

#include <X11/Xlib.h>

rhi_window window_of_size(uint32_t width, uint32_t height) {
    static Display *display;
    static Window window;
    if (!display) {
        XInitThreads();
        display = XOpenDisplay(NULL);
        if (!display)
            return (rhi_window){0};
        /* Off the screen, where it covers no other test's window. */
        window = XCreateSimpleWindow(display, DefaultRootWindow(display), -1000, -1000, width,
                                     height, 0, 0, 0);
        XChangeWindowAttributes(display, window, CWOverrideRedirect,
                                &(XSetWindowAttributes){.override_redirect = True});
        XMapWindow(display, window);
    }
    XResizeWindow(display, window, width, height);
    XSync(display, False);
    return (rhi_window){.system = RHI_WINDOW_X11, .display = display, .x11_window = window};
}
