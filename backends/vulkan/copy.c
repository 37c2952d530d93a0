/* Copies between buffers and textures. */
#include "internal.h"

static VkImageSubresourceLayers region_layer(const rhi_be_texture_region *region) {
    return (VkImageSubresourceLayers){region->texture->aspects, region->mip, region->layer, 1};
}

static VkOffset3D region_offset(const rhi_be_texture_region *region) {
    return (VkOffset3D){(int32_t)region->x, (int32_t)region->y, (int32_t)region->z};
}

static VkExtent3D region_extent(const rhi_be_texture_region *region) {
    return (VkExtent3D){region->width, region->height, region->depth};
}

static VkBufferImageCopy texel_copy(const rhi_be_texture_region *region,
                                    const rhi_be_buffer_texels *texels) {
    const rhi_format_info *format = rhi_format_describe(region->texture->format);
    return (VkBufferImageCopy){
        .bufferOffset = texels->offset,
        .bufferRowLength = texels->row_pitch / format->block_bytes * format->block_edge,
        .bufferImageHeight = texels->rows_per_slice * format->block_edge,
        .imageSubresource = region_layer(region),
        .imageOffset = region_offset(region),
        .imageExtent = region_extent(region),
    };
}

void rhi_vk_cmd_copy_buffer(rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
                            rhi_be_buffer *source, uint64_t source_offset, uint64_t size) {
    const VkBufferCopy copy = {source_offset, dest_offset, size};
    list->wrote_readback |= dest->readback;
    list->vk->vkCmdCopyBuffer(list->handle, source->handle, dest->handle, 1, &copy);
}

void rhi_vk_cmd_fill_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
                            uint64_t size, uint32_t word) {
    list->wrote_readback |= buffer->readback;
    list->vk->vkCmdFillBuffer(list->handle, buffer->handle, offset, size, word);
}

void rhi_vk_cmd_copy_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                             const rhi_be_texture_region *source) {
    const VkImageCopy copy = {
        .srcSubresource = region_layer(source),
        .srcOffset = region_offset(source),
        .dstSubresource = region_layer(dest),
        .dstOffset = region_offset(dest),
        .extent = region_extent(source),
    };
    list->vk->vkCmdCopyImage(list->handle, source->texture->handle,
                             VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, dest->texture->handle,
                             VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
}

void rhi_vk_cmd_copy_buffer_to_texture(rhi_be_list *list, const rhi_be_texture_region *dest,
                                       const rhi_be_buffer_texels *source) {
    const VkBufferImageCopy copy = texel_copy(dest, source);
    list->vk->vkCmdCopyBufferToImage(list->handle, source->buffer->handle, dest->texture->handle,
                                     VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
}

void rhi_vk_cmd_copy_texture_to_buffer(rhi_be_list *list, const rhi_be_buffer_texels *dest,
                                       const rhi_be_texture_region *source) {
    const VkBufferImageCopy copy = texel_copy(source, dest);
    list->wrote_readback |= dest->buffer->readback;
    list->vk->vkCmdCopyImageToBuffer(list->handle, source->texture->handle,
                                     VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, dest->buffer->handle, 1,
                                     &copy);
}

void rhi_vk_resolve(rhi_be_list *list, const rhi_be_view *source, const rhi_be_view *dest,
                    VkExtent2D extent) {
    rhi_be_barrier barriers[] = {
        {NULL, source->texture, source->range, RHI_STATE_COLOR_TARGET, RHI_STATE_COPY_SOURCE,
         false},
        {NULL, dest->texture, dest->range, RHI_STATE_COLOR_TARGET, RHI_STATE_COPY_DEST, false},
    };
    rhi_vk_cmd_barriers(list, barriers, RHI_VK_COUNT_OF(barriers));
    const VkImageResolve resolve = {
        .srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, source->range.first_layer, 1},
        .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, dest->range.first_mip,
                           dest->range.first_layer, 1},
        .extent = {extent.width, extent.height, 1},
    };
    list->vk->vkCmdResolveImage(list->handle, source->texture->handle,
                                VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, dest->texture->handle,
                                VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &resolve);
    for (uint32_t i = 0; i < RHI_VK_COUNT_OF(barriers); i++) {
        barriers[i].before = barriers[i].after;
        barriers[i].after = RHI_STATE_COLOR_TARGET;
    }
    rhi_vk_cmd_barriers(list, barriers, RHI_VK_COUNT_OF(barriers));
}
