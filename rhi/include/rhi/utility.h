/* Lantern RHI: blits, mips, depth resolves and clears of storage. Included by <rhi/rhi.h>.
 *
 * These are made of passes and dispatches, so they are the same on every backend, and validation
 * and captures see those. Each is recorded outside passes, and the pipeline and all that was bound
 * must be set again after it. Their textures need the usage that each names. Creating such a
 * texture fails with RHI_ERROR_UNSUPPORTED if Lantern was built without the backend's shader
 * target. */
#ifndef RHI_UTILITY_H
#define RHI_UTILITY_H

#include "rhi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RHI_MAX_BLIT_FOOTPRINT = 16 /* source texels along each axis that one texel averages */
};

typedef struct rhi_blit_desc {
    rhi_texture_region dest;   /* RHI_TEXTURE_BLIT_DEST, in COLOR_TARGET */
    rhi_texture_region source; /* RHI_TEXTURE_BLIT_SOURCE, in SHADER_READ */
    /* LINEAR interpolates when it enlarges, and averages by area when it shrinks. Neither reads
     * outside the source region. */
    rhi_filter filter;
    bool flip_x, flip_y;
} rhi_blit_desc;

/* On the graphics queue. Scales a region onto another, between colour formats that are not integer
 * ones. sRGB is filtered in linear light. Neither texture is 3D or multisampled. */
void rhi_cmd_blit(rhi_list *list, const rhi_blit_desc *desc);

typedef struct rhi_mips_desc {
    rhi_texture texture;     /* RHI_TEXTURE_GENERATES_MIPS */
    rhi_texture_range range; /* its first mip is the source of the others */
    rhi_state source_state;  /* of that first mip; default SHADER_READ, as after an upload */
    rhi_state before;        /* of the others; default UNDEFINED */
    rhi_state after;         /* of all the range; default SHADER_READ */
} rhi_mips_desc;

/* On the graphics queue. Blits each mip of each layer from the one above, with the barriers. */
void rhi_cmd_generate_mips(rhi_list *list, const rhi_mips_desc *desc);

typedef enum rhi_depth_resolve {
    RHI_RESOLVE_FIRST_SAMPLE,
    RHI_RESOLVE_MIN,
    RHI_RESOLVE_MAX,
} rhi_depth_resolve;

typedef struct rhi_depth_resolve_desc {
    rhi_texture dest; /* RHI_TEXTURE_BLIT_DEST, in DEPTH_WRITE; any stencil is left alone */
    uint32_t dest_mip, dest_layer;
    rhi_texture source; /* multisampled, with RHI_TEXTURE_BLIT_SOURCE, in SHADER_READ */
    rhi_depth_resolve mode;
} rhi_depth_resolve_desc;

/* On the graphics queue. Both have one size, and any depth formats. */
void rhi_cmd_resolve_depth(rhi_list *list, const rhi_depth_resolve_desc *desc);

typedef struct rhi_storage_clear_desc {
    rhi_texture texture; /* RHI_TEXTURE_CLEARABLE, in SHADER_WRITE */
    rhi_texture_range range;
    /* Linear for sRGB formats. Integer and normalised formats clamp it to their range, and take NaN
     * as 0; integer ones round it toward zero. */
    double color[4];
} rhi_storage_clear_desc;

/* On the graphics or the compute queue. */
void rhi_cmd_clear_storage(rhi_list *list, const rhi_storage_clear_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
