/* For the backends that may run on lavapipe. From Mesa 22.2 to 23.0 it compiles a shader again at
 * each draw, and never frees the result, if a branch, a loop or a stored value depends only on
 * uniform blocks. The cure is to keep its optimiser from seeing where they come from. */
#ifndef RHI_BACKENDS_OPAQUE_UNIFORMS_H
#define RHI_BACKENDS_OPAQUE_UNIFORMS_H

#include <rhi/backend.h>

/* Takes lavapipe's VkPhysicalDeviceDriverProperties::driverInfo. */
bool rhi_lavapipe_inlines_uniforms(const char *driver_info);

/* Returns a copy of the SPIR-V, for the caller to free, and changes `size` to the copy's, in bytes.
 * The copy is unchanged if the code reads no uniforms, or is malformed. Null if memory runs out. */
uint32_t *rhi_make_uniforms_opaque(const rhi_host *host, const uint32_t *code, size_t *size);

#endif
