/* Microsoft's shader compiler, which runs as a program of its own. */
#ifndef SHADERC_DXC_H
#define SHADERC_DXC_H

#include "options.h"

#define HOW_TO_GET_DXC                                                                             \
    "install DXC (it is in the Vulkan and Windows SDKs; on Debian, ./dev install sets it up), or " \
    "name it with --dxc or LANTERN_DXC"

/* Null if there is none. */
const char *find_dxc(const options *given);

/* Gives the file that `output_option` makes DXC write, or null data if it fails. */
rhi_bytes run_dxc(const char *dxc, string_list arguments, const char *output_option,
                  const char *input, const char **log);

/* `shader_model` is 60 for 6.0. */
const char *dxc_profile(rhi_stage stage, unsigned shader_model);

#endif
