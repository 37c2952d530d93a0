/* Time. */
#ifndef OS_CLOCK_H
#define OS_CLOCK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RHI_NS_PER_MS UINT64_C(1000000)
#define RHI_NS_PER_SECOND UINT64_C(1000000000)

/* From some fixed moment. It never goes back. */
uint64_t rhi_now_ns(void);

static inline double rhi_now_seconds(void) {
    return (double)rhi_now_ns() * 1e-9;
}

void rhi_sleep(uint64_t nanoseconds);

#ifdef __cplusplus
}
#endif
#endif
