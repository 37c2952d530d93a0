/* Reads the shader packages that lantern-shaderc writes. docs/shaders.md gives the format. */
#ifndef RHI_SHADER_PACKAGE_H
#define RHI_SHADER_PACKAGE_H

#include <rhi/rhi.h>

/* Its pointers point into the package's bytes. */
typedef struct rhi_package {
    rhi_layout layout;
    rhi_shader_info info; /* but for `layout`, which is left null */
    const char *binding_names[RHI_MAX_BIND_GROUPS][RHI_MAX_BINDINGS];
    rhi_bytes code[RHI_STAGE_COUNT];
} rhi_package;

/* Takes the code for `target`, or none if that is null. `bytes` needs no alignment, but the code
 * lies at multiples of 8 from its start. On RHI_ERROR_BAD_DATA, and on RHI_ERROR_UNSUPPORTED when
 * the target is absent, `cause` says why. */
rhi_result rhi_package_read(rhi_bytes bytes, const char *target, rhi_package *package, char *cause,
                            size_t cause_size);

#endif
