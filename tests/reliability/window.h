/* An X11 window to present to. The connection lasts as long as the process, since drivers hold on
 * to it. */
#ifndef RELIABILITY_WINDOW_H
#define RELIABILITY_WINDOW_H

#include <rhi/rhi.h>

/* The process's one window, at this size. Its system is RHI_WINDOW_NONE if there is no display. */
rhi_window window_of_size(uint32_t width, uint32_t height);

#endif
