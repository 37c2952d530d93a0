/* The defaults of a bind group's entries. Neither function checks. */
#ifndef RHI_BIND_GROUP_H
#define RHI_BIND_GROUP_H

#include <rhi/rhi.h>

uint64_t rhi_binding_fill_size(const rhi_binding_layout *layout, const rhi_binding *binding,
                               const rhi_buffer_desc *buffer);
rhi_texture_range rhi_binding_fill_range(const rhi_binding_layout *layout,
                                         const rhi_binding *binding,
                                         const rhi_texture_desc *texture);

#endif
