/* The layout of textures, and lookups in them. */
#include <string.h>

#include "reference.h"

ref_texture ref_texture_shape(const rhi_texture_desc *desc) {
    bool is_cube = desc->type == RHI_TEXTURE_CUBE || desc->type == RHI_TEXTURE_CUBE_ARRAY;
    ref_texture shape = {.type = desc->type,
                         .format = desc->format ? desc->format : RHI_FORMAT_RGBA8_UNORM,
                         .width = desc->width,
                         .height = desc->height,
                         .depth = desc->depth ? desc->depth : 1,
                         .layer_count = desc->layer_count ? desc->layer_count
                                        : is_cube         ? 6
                                                          : 1,
                         .mip_count = desc->mip_count ? desc->mip_count : 1};
    if (desc->mip_count == RHI_ALL_MIPS)
        for (shape.mip_count = 1; (shape.width | shape.height | shape.depth) >> shape.mip_count;)
            shape.mip_count++;
    return shape;
}

static size_t row_size(const ref_texture *texture, uint32_t mip) {
    return rhi_format_row_bytes(texture->format, rhi_mip_extent(texture->width, mip));
}

static size_t slice_size(const ref_texture *texture, uint32_t mip) {
    return row_size(texture, mip) *
           rhi_format_row_count(texture->format, rhi_mip_extent(texture->height, mip));
}

static size_t mips_size(const ref_texture *texture, uint32_t mip_count) {
    size_t size = 0;
    for (uint32_t mip = 0; mip < mip_count; mip++)
        size += slice_size(texture, mip) * rhi_mip_extent(texture->depth, mip);
    return size;
}

size_t ref_texture_size(const ref_texture *texture) {
    return mips_size(texture, texture->mip_count) * texture->layer_count;
}

uint8_t *ref_texel_address(const ref_texture *texture, uint32_t mip, uint32_t layer, uint32_t x,
                           uint32_t y, uint32_t z) {
    const rhi_format_info *info = rhi_format_describe(texture->format);
    return texture->bytes + layer * mips_size(texture, texture->mip_count) +
           mips_size(texture, mip) + z * slice_size(texture, mip) +
           y / info->block_edge * row_size(texture, mip) + x / info->block_edge * info->block_bytes;
}

rgba ref_texel(const ref_texture *texture, uint32_t mip, uint32_t layer, uint32_t x, uint32_t y,
               uint32_t z) {
    const uint8_t *bytes = ref_texel_address(texture, mip, layer, x, y, z);
    return rhi_format_describe(texture->format)->block_edge == 1
               ? ref_decode(texture->format, bytes)
               : ref_decode_block(texture->format, bytes, y % 4 * 4 + x % 4);
}

static void move_rows(const ref_texture *texture, rhi_texture_region region, ref_rows rows,
                      bool into_texture) {
    uint32_t edge = rhi_format_describe(texture->format)->block_edge;
    size_t size = rhi_format_row_bytes(texture->format, region.width);
    for (uint32_t z = 0; z < region.depth; z++) {
        for (uint32_t row = 0; row * edge < region.height; row++) {
            uint8_t *inside = ref_texel_address(texture, region.mip, region.layer, region.x,
                                                region.y + row * edge, region.z + z);
            uint8_t *outside = rows.bytes + (z * rows.rows_per_slice + row) * rows.row_pitch;
            memcpy(into_texture ? inside : outside, into_texture ? outside : inside, size);
        }
    }
}

void ref_write_region(ref_texture *texture, rhi_texture_region region, ref_rows rows) {
    move_rows(texture, region, rows, true);
}

void ref_read_region(const ref_texture *texture, rhi_texture_region region, ref_rows rows) {
    move_rows(texture, region, rows, false);
}

/* Negative for the border. */
static int wrap(int index, int size, rhi_address address) {
    int period = (index % (2 * size) + 2 * size) % (2 * size);
    switch (address) {
    case RHI_ADDRESS_REPEAT: return period % size;
    case RHI_ADDRESS_MIRROR: return period < size ? period : 2 * size - 1 - period;
    case RHI_ADDRESS_CLAMP: return (int)ref_clamp(index, 0, size - 1);
    default: return index < size ? index : -1;
    }
}

static rgba sample_mip(const ref_texture *texture, const rhi_sampler_desc *sampler,
                       const ref_lookup *lookup, uint32_t mip, rhi_filter filter) {
    const uint32_t extents[3] = {texture->width, texture->height, texture->depth};
    const rhi_address addresses[3] = {sampler->address_u, sampler->address_v, sampler->address_w};
    const rgba borders[3] = {TRANSPARENT_BLACK, BLACK, WHITE};
    uint32_t axes = texture->type == RHI_TEXTURE_3D ? 3 : 2;
    rgba sum = TRANSPARENT_BLACK;
    for (uint32_t corner = 0; corner < 1u << axes; corner++) {
        int at[3] = {0};
        double weight = 1;
        for (uint32_t axis = 0; axis < axes; axis++) {
            int size = (int)rhi_mip_extent(extents[axis], mip), upper = corner >> axis & 1;
            double place = lookup->at[axis] * size;
            place = filter == RHI_FILTER_NEAREST ? floor(place) : place - 0.5;
            at[axis] = wrap((int)floor(place) + upper, size, addresses[axis]);
            weight *= upper ? place - floor(place) : 1 - (place - floor(place));
        }
        rgba texel = at[0] < 0 || at[1] < 0 || at[2] < 0
                         ? borders[sampler->border]
                         : ref_texel(texture, mip, lookup->layer, at[0], at[1], at[2]);
        if (sampler->compare)
            texel = RGBA(ref_compare(sampler->compare, lookup->reference, texel.v[0]), 0, 0, 1);
        for (int i = 0; i < 4; i++)
            sum.v[i] += weight * texel.v[i];
    }
    return sum;
}

rgba ref_sample(const ref_texture *texture, const rhi_sampler_desc *sampler, ref_lookup lookup) {
    double lod = ref_clamp(lookup.lod + sampler->lod_bias, sampler->min_lod,
                           sampler->max_lod > 0 ? sampler->max_lod : 1000);
    rhi_filter filter = lod > 0 ? sampler->min_filter : sampler->mag_filter;
    lod = ref_clamp(lod, 0, texture->mip_count - 1);
    if (sampler->mip_filter == RHI_FILTER_NEAREST)
        lod = round(lod);
    return rgba_mix(sample_mip(texture, sampler, &lookup, (uint32_t)floor(lod), filter),
                    sample_mip(texture, sampler, &lookup, (uint32_t)ceil(lod), filter),
                    lod - floor(lod));
}

void ref_cube_direction(uint32_t face, double u, double v, float direction[3]) {
    float s = (float)(2 * u - 1), t = (float)(2 * v - 1);
    const float faces[6][3] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                               {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    memcpy(direction, faces[face], sizeof faces[face]);
}
