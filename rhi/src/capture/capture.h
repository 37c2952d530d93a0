/* The capture layer, as the core sees it. */
#ifndef RHI_CAPTURE_LAYER_H
#define RHI_CAPTURE_LAYER_H

#include "../queue.h"
#include "codec.h"

struct rhi_object;
typedef struct rhi_capture rhi_capture;

/* Puts the layer in front of the core. */
rhi_result rhi_capture_start(rhi_device *device, const char *path);

/* These two write what takes effect inside the core, and need the device's lock. */
void rhi_capture_submission(rhi_device *device, const rhi_submission *submission);
void rhi_capture_release(rhi_device *device, const struct rhi_object *object);

/* Appends each command to its list's `captured`, and passes it to the core. */
extern const rhi_commands rhi_capture_commands;

#endif
