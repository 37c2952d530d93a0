/* What the core and validation both need to know of a bind group's entries. */
#ifndef RHI_BIND_GROUP_H
#define RHI_BIND_GROUP_H

#include "shader_package.h"

enum {
    RHI_BINDING_TEXT_LENGTH = 256
};

static inline bool rhi_binding_takes_texels(rhi_binding_type type) {
    return type == RHI_BINDING_READONLY_TEXEL_BUFFER || type == RHI_BINDING_WRITABLE_TEXEL_BUFFER;
}

static inline bool rhi_binding_takes_buffer(rhi_binding_type type) {
    return type == RHI_BINDING_UNIFORM_BUFFER || type == RHI_BINDING_READONLY_BUFFER ||
           type == RHI_BINDING_WRITABLE_BUFFER || rhi_binding_takes_texels(type);
}

static inline bool rhi_binding_takes_texture(rhi_binding_type type) {
    return type == RHI_BINDING_SAMPLED_TEXTURE || type == RHI_BINDING_STORAGE_TEXTURE ||
           type == RHI_BINDING_TEXTURE;
}

static inline bool rhi_binding_takes_sampler(rhi_binding_type type) {
    return type == RHI_BINDING_SAMPLED_TEXTURE || type == RHI_BINDING_SAMPLER;
}

static inline bool rhi_binding_is_set(const rhi_binding *binding) {
    return binding->buffer.id || binding->texture.id || binding->sampler.id;
}

/* These fill in defaults, and do not check. */
uint64_t rhi_binding_fill_size(const rhi_binding_layout *layout, const rhi_binding *binding,
                               const rhi_buffer_desc *buffer);
rhi_texture_range rhi_binding_fill_range(const rhi_binding_layout *layout,
                                         const rhi_binding *binding,
                                         const rhi_texture_desc *texture);

static inline rhi_format rhi_binding_fill_format(const rhi_binding_layout *layout,
                                                 const rhi_binding *binding) {
    return binding->format ? binding->format : layout->storage_format;
}

/* For messages: "binding 2 (maps[3])", as the shader's author knows it. */
const char *rhi_binding_text(const rhi_package *package, uint32_t group, uint32_t number,
                             char text[RHI_BINDING_TEXT_LENGTH]);

#endif
