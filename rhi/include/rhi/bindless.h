/* Lantern RHI: bindless resources. Included by <rhi/rhi.h>; docs/bindless.md is the manual.
 *
 * A device has one table of textures and buffers, and one of samplers. A shader reads them through
 * arrays without a length, with any index in any thread, and nothing is bound for that. */
#ifndef RHI_BINDLESS_H
#define RHI_BINDLESS_H

#include "rhi.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RHI_FEATURE_BINDLESS RHI_FEATURE_BIT(28)

enum {
    RHI_MAX_RESOURCE_SLOTS = 16384, /* on every device; rhi_limits has a device's own number */
    RHI_MAX_SAMPLER_SLOTS = 256,
    RHI_SLOT_INDEX_BITS = 20, /* every index fits in these */
};

/* clang-format off */
typedef struct rhi_slot { uint32_t id; } rhi_slot;
/* clang-format on */

/* Set one of `buffer`, `texture` and `sampler`. */
typedef struct rhi_slot_desc {
    const char *label;
    rhi_buffer buffer; /* with RHI_BUFFER_STORAGE */
    uint64_t offset;   /* a multiple of RHI_BINDING_ALIGNMENT */
    uint64_t size;     /* a multiple of 4; default: the rest of the buffer */
    /* Shaders see it as its own type, but a `layer_count` of 1 as a 2D texture, and one of 6 of a
     * cube array as a cube. As a storage texture they see the range's first mip. */
    rhi_texture texture;
    rhi_texture_range range;
    rhi_sampler sampler;
    /* Takes the slot at `index`, which must be free. Default: the lowest free one. */
    bool has_index;
    uint32_t index;
} rhi_slot_desc;

/* Puts a resource in a table, even while the GPU is reading other slots. Lists that are submitted
 * afterwards may read it, whenever they were recorded. The resource cannot be destroyed before its
 * slot is. It blocks only if it needs a slot that the GPU has yet to finish with.
 * Fails with RHI_ERROR_UNSUPPORTED, or RHI_ERROR_OUT_OF_MEMORY if the table is full. */
rhi_result rhi_slot_create(rhi_device *device, const rhi_slot_desc *desc, rhi_slot *slot);

/* Lists that were begun before this still read the resource. The index is free again once they have
 * all finished. */
void rhi_slot_destroy(rhi_device *device, rhi_slot slot);

/* What a shader indexes its array with; UINT32_MAX for a dead handle. */
uint32_t rhi_slot_get_index(rhi_device *device, rhi_slot slot);

/* The index for an array of `sampler2D` or its kin, from those of a texture and a sampler. */
static inline uint32_t rhi_slot_pair(uint32_t texture_index, uint32_t sampler_index) {
    return texture_index | sampler_index << RHI_SLOT_INDEX_BITS;
}

#ifdef __cplusplus
}
#endif
#endif
