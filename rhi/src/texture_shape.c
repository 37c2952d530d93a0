/* The arithmetic of mips, layers and regions. */
#include "device.h"
#include "resources.h"

uint64_t rhi_texture_mip_bytes(const rhi_texture_desc *desc, uint32_t mip) {
    return (uint64_t)rhi_format_row_bytes(desc->format, rhi_mip_extent(desc->width, mip)) *
           rhi_format_row_count(desc->format, rhi_mip_extent(desc->height, mip)) *
           rhi_mip_extent(desc->depth, mip);
}

rhi_texture_range rhi_texture_fill_range(const rhi_texture_desc *desc, rhi_texture_range range) {
    range.mip_count = RHI_OR_DEFAULT(range.mip_count, desc->mip_count - range.first_mip);
    range.layer_count = RHI_OR_DEFAULT(range.layer_count, desc->layer_count - range.first_layer);
    return range;
}

rhi_be_texture_region rhi_texture_fill_region(const rhi_texture_object *texture,
                                              const rhi_texture_region *region) {
    const rhi_texture_desc *desc = &texture->desc;
    uint32_t mip = region->mip;
    return (rhi_be_texture_region){
        .texture = texture->native,
        .mip = mip,
        .layer = region->layer,
        .x = region->x,
        .y = region->y,
        .z = region->z,
        .width = RHI_OR_DEFAULT(region->width, rhi_mip_extent(desc->width, mip) - region->x),
        .height = RHI_OR_DEFAULT(region->height, rhi_mip_extent(desc->height, mip) - region->y),
        .depth = RHI_OR_DEFAULT(region->depth, rhi_mip_extent(desc->depth, mip) - region->z),
    };
}

static bool lies_within(uint32_t first, uint32_t count, uint32_t total) {
    return first < total && count && count <= total - first;
}

bool rhi_texture_holds_range(const rhi_texture_desc *desc, rhi_texture_range range) {
    return lies_within(range.first_mip, range.mip_count, desc->mip_count) &&
           lies_within(range.first_layer, range.layer_count, desc->layer_count);
}

static bool lies_on_grid(uint32_t first, uint32_t count, uint32_t total, uint32_t edge) {
    return first % edge == 0 && (count % edge == 0 || first + count == total);
}

const char *rhi_texture_region_problem(const rhi_texture_desc *desc,
                                       const rhi_be_texture_region *region) {
    if (rhi_format_has_stencil(desc->format))
        return "a texture with stencil cannot be copied; sample its depth";
    if (desc->sample_count > 1)
        return "a multisampled texture cannot be copied; resolve or sample it";
    if (region->mip >= desc->mip_count || region->layer >= desc->layer_count)
        return "the texture has no such mip or layer; keep below `mip_count` and `layer_count`";
    uint32_t width = rhi_mip_extent(desc->width, region->mip);
    uint32_t height = rhi_mip_extent(desc->height, region->mip);
    if (!lies_within(region->x, region->width, width) ||
        !lies_within(region->y, region->height, height) ||
        !lies_within(region->z, region->depth, rhi_mip_extent(desc->depth, region->mip)))
        return "the region leaves its mip; keep it within the mip's size in texels";
    uint32_t edge = rhi_format_describe(desc->format)->block_edge;
    if (!lies_on_grid(region->x, region->width, width, edge) ||
        !lies_on_grid(region->y, region->height, height, edge))
        return "the region splits compressed blocks; use whole blocks, or end at the edge";
    if (rhi_format_has_depth(desc->format) && (region->width != width || region->height != height))
        return "the region is part of a depth mip; copy the whole mip";
    return NULL;
}

const char *rhi_say_region(rhi_phrase *room, const rhi_be_texture_region *region) {
    return rhi_say(room, "%ux%ux%u at %u, %u, %u of mip %u, layer %u", region->width,
                   region->height, region->depth, region->x, region->y, region->z, region->mip,
                   region->layer);
}

rhi_result rhi_texture_require_region(rhi_device *device, const char *call,
                                      const rhi_texture_region *region,
                                      rhi_texture_object **texture, rhi_be_texture_region *filled) {
    *texture = rhi_object_require(device, RHI_KIND_TEXTURE, region->texture.id, call);
    if (!*texture)
        return RHI_ERROR_INVALID_ARGUMENT;
    *filled = rhi_texture_fill_region(*texture, region);
    const char *problem = rhi_texture_region_problem(&(*texture)->desc, filled);
    if (problem)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC, "%s %s, %s: %s", call,
                        RHI_SAY_TEXTURE(&(*texture)->desc),
                        rhi_say_region(&(rhi_phrase){""}, filled), problem);
    return RHI_OK;
}
