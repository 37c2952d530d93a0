#ifndef LANTERN_BASE_CLOCK_H
#define LANTERN_BASE_CLOCK_H

// Milliseconds from some fixed moment.
double ln_now_ms(void);

// The milliseconds from `*start` to now, which becomes the next start.
static inline double ln_lap_ms(double *start) {
    double before = *start;
    *start = ln_now_ms();
    return *start - before;
}

#endif
