// The display: a thread and an OpenGL context for each window, which scan images out of memory.
// The GPU's context is headless, so it cannot share its textures with a window's.
#ifndef CSIM_WINDOW_H
#define CSIM_WINDOW_H

#include "device.h"

typedef struct scanout {
    const uint8_t *texels; // 4 bytes each, top row first
    GLenum channels;
    uint32_t row_length, interval;
    csim_rect crop;
    uint32_t timeline; // advanced once the texels have been read
} scanout;

struct csim_window {
    csim_device *device;
    csim_window_system system;
    void *native_display;
    uintptr_t native_window;
    rhi_thread thread;

    // Under the device's lock.
    rhi_condition work_arrived;
    scanout waiting[CSIM_MAX_SWAPCHAIN_IMAGES];
    uint32_t waiting_count; // the first stays here while it is being shown
    bool has_started, has_failed, is_stopping;
    csim_swapchain *swapchain;
};

// The caller holds the lock.
void csim_window_show(csim_window *window, const scanout *frame);

#endif
