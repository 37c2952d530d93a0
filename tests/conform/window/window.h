/* The smallest windows that the present stage can do with. */
#ifndef CONFORM_WINDOW_H
#define CONFORM_WINDOW_H

#include "kit/kit.h"

typedef struct window {
    const struct window_system *system;
    rhi_window native;
    uint32_t screen_width, screen_height;
    void *extra[2]; /* the system's own */
} window;

typedef struct window_system {
    /* False if there is no display. The connection lasts as long as the process, since drivers
     * hold on to it. The window's top left corner is at (`x`, 0). */
    bool (*open)(window *self, uint32_t x, uint32_t width, uint32_t height);
    void (*resize)(window *self, uint32_t width, uint32_t height);
    void (*close)(window *self);
    /* What is on the screen, as 0xRRGGBB. Null where a client may not look. */
    bool (*read)(window *self, uint32_t width, uint32_t height, uint32_t *pixels);
    /* Raises the window, and tells whether another has wiped part of it since the last call. Null
     * where that cannot happen. */
    bool (*uncover)(window *self);
} window_system;

extern const window_system window_wayland, window_x11, window_win32;

#endif
