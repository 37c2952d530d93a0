#ifndef LANTERN_BASE_CLOCK_H
#define LANTERN_BASE_CLOCK_H

#include <os/clock.h>

// Milliseconds from some fixed moment.
static inline double ln_now_ms(void) {
    return (double)rhi_now_ns() * 1e-6;
}

// The milliseconds from `*start` to now, which becomes the next start.
static inline double ln_lap_ms(double *start) {
    double before = *start;
    *start = ln_now_ms();
    return *start - before;
}

#endif
