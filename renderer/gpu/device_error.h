// The RHI's results as the renderer's errors.
#ifndef LANTERN_GPU_DEVICE_ERROR_H
#define LANTERN_GPU_DEVICE_ERROR_H

#include "base/error.h"

#include <rhi/rhi.h>

// Fails with "WHAT: CAUSE".
static inline bool ln_fail_device(ln_error *error, rhi_result result, const char *what) {
    ln_result code = result == RHI_ERROR_OUT_OF_MEMORY ? LN_ERROR_OUT_OF_MEMORY
                     : result == RHI_ERROR_UNSUPPORTED ? LN_ERROR_UNSUPPORTED
                     : result == RHI_ERROR_DEVICE_LOST ? LN_ERROR_DEVICE_LOST
                                                       : LN_ERROR_DEVICE;
    return ln_fail(error, code, "%s: %s", what, rhi_result_text(result));
}

#endif
