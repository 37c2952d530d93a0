#ifndef RHI_PROGRAM_H
#define RHI_PROGRAM_H

#include "check.h"

rhi_shader load_shader(rhi_device *device, const char *name);

/* Draws files/frame.txt with every kind of command, and checks it if the device executes. */
void draw_frame(rhi_device *device, bool with_batch);

/* The released capture has every type of call, and those of the other, member for member. */
void compare_captures(const char *released_path, const char *other_path);

#endif
