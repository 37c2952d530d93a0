#include "internal.h"

void rhi_d3d12_cmd_copy_buffer(rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
                               rhi_be_buffer *source, uint64_t source_offset, uint64_t size) {
    list->unordered_writes |= D3D12_RESOURCE_STATE_COPY_DEST;
    ID3D12GraphicsCommandList_CopyBufferRegion(list->native, dest->native, dest_offset,
                                               source->native, source_offset, size);
}

static D3D12_TEXTURE_COPY_LOCATION texture_location(const rhi_be_texture_region *region) {
    return (D3D12_TEXTURE_COPY_LOCATION){
        .pResource = region->texture->native,
        .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX,
        .SubresourceIndex = subresource_index(region->texture, region->mip, region->layer)};
}

/* D3D12 counts whole blocks, even where a mip ends inside one. */
static UINT whole_blocks(const rhi_be_texture *texture, uint32_t texels) {
    return (UINT)round_up(texels, rhi_format_describe(texture->format)->block_edge);
}

/* Null for a whole mip, which is the only way to copy depth. */
static const D3D12_BOX *source_box(const rhi_be_texture_region *region, D3D12_BOX *box) {
    const rhi_be_texture *texture = region->texture;
    if (region->width == rhi_mip_extent(texture->width, region->mip) &&
        region->height == rhi_mip_extent(texture->height, region->mip) &&
        region->depth == rhi_mip_extent(texture->depth, region->mip))
        return NULL;
    /* vkd3d hands this box to Vulkan, which wants it to end with the mip. */
    UINT width = ON_VKD3D ? region->width : whole_blocks(texture, region->width);
    UINT height = ON_VKD3D ? region->height : whole_blocks(texture, region->height);
    *box = (D3D12_BOX){region->x,         region->y,          region->z,
                       region->x + width, region->y + height, region->z + region->depth};
    return box;
}

void rhi_d3d12_cmd_copy_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                                const rhi_be_texture_region *source) {
    D3D12_TEXTURE_COPY_LOCATION to = texture_location(dest), from = texture_location(source);
    D3D12_BOX box;
    list->unordered_writes |= D3D12_RESOURCE_STATE_COPY_DEST;
    ID3D12GraphicsCommandList_CopyTextureRegion(list->native, &to, dest->x, dest->y, dest->z, &from,
                                                source_box(source, &box));
}

/* Copies `region` to or from a footprint that has `skipped_rows` of blocks above it. */
static void copy_footprint(rhi_be_list *list, const rhi_be_texture_region *region,
                           const rhi_be_buffer_texels *texels, uint32_t skipped_rows, bool upload) {
    const rhi_be_texture *texture = region->texture;
    UINT edge = rhi_format_describe(texture->format)->block_edge;
    UINT top = skipped_rows * edge;
    UINT width = whole_blocks(texture, region->width);
    UINT bottom = top + whole_blocks(texture, region->height);
    UINT slice_height = region->depth > 1 ? texels->rows_per_slice * edge : bottom;
    D3D12_TEXTURE_COPY_LOCATION image = texture_location(region);
    D3D12_TEXTURE_COPY_LOCATION buffer = {
        .pResource = texels->buffer->native,
        .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        .PlacedFootprint = {
            texels->offset,
            {texture->storage_format, width, slice_height, region->depth, texels->row_pitch}}};

    D3D12_BOX box = {0, top, 0, width, bottom, region->depth};
    if (upload)
        ID3D12GraphicsCommandList_CopyTextureRegion(list->native, &image, region->x, region->y,
                                                    region->z, &buffer,
                                                    top || bottom != slice_height ? &box : NULL);
    else
        ID3D12GraphicsCommandList_CopyTextureRegion(list->native, &buffer, 0, top, 0, &image,
                                                    source_box(region, &box));
}

/* A footprint must fit in its buffer with the spare rows of its last slice, which the RHI does not
 * ask of the caller. So where slices have spare rows, the last one is copied by itself. */
static void copy_texels(rhi_be_list *list, const rhi_be_texture_region *region,
                        const rhi_be_buffer_texels *texels, bool upload) {
    uint32_t rows = rhi_format_row_count(region->texture->format, region->height);
    list->unordered_writes |= D3D12_RESOURCE_STATE_COPY_DEST;
    if (region->depth == 1 || texels->rows_per_slice == rows) {
        copy_footprint(list, region, texels, 0, upload);
        return;
    }
    rhi_be_texture_region part = *region;
    part.depth--;
    copy_footprint(list, &part, texels, 0, upload);

    rhi_be_buffer_texels last = *texels;
    last.offset += (uint64_t)part.depth * texels->rows_per_slice * texels->row_pitch;
    /* If the slice is off the 512-byte grid then so is the pitch, and the row before is on it. */
    uint32_t skipped_rows = last.offset % D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT != 0;
    last.offset -= (uint64_t)skipped_rows * texels->row_pitch;
    part.z += part.depth;
    part.depth = 1;
    copy_footprint(list, &part, &last, skipped_rows, upload);
}

void rhi_d3d12_cmd_copy_buffer_to_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                                          const rhi_be_buffer_texels *source) {
    copy_texels(list, dest, source, true);
}

void rhi_d3d12_cmd_copy_texture_to_buffer(rhi_be_list *list, const rhi_be_buffer_texels *dest,
                                          const rhi_be_texture_region *source) {
    copy_texels(list, source, dest, false);
}
