#ifndef LANTERN_OVERLAY_TEXTURE_H
#define LANTERN_OVERLAY_TEXTURE_H

#include "base/error.h"

#include <lantern/sprites.h>

// Whether the RHI succeeded; if not, fills `error`, naming what was being done.
bool ln_overlay_check(rhi_result result, const char *doing, ln_error *error);

// A UNORM texture of the image, with the mips that it has.
rhi_texture ln_overlay_texture(rhi_device *device, const ln_image_desc *image, const char *path,
                               ln_error *error);

#endif
