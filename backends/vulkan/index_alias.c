/* Before Mesa 24, lavapipe's indirect draws may ignore the index buffer's offset. They get a second
 * buffer over the same memory, which starts at that offset and lasts as long as the recording.
 * It need not have the alignment that lavapipe asks of buffers, since that only adds the offset to
 * a pointer. Copying the indices instead would split the pass, and cost their size each time. */
#include "internal.h"

typedef struct rhi_vk_index_alias {
    VkBuffer handle;
    struct rhi_vk_index_alias *older;
} rhi_vk_index_alias;

rhi_result rhi_vk_alias_indices(rhi_be_list *list) {
    rhi_be_device *device = list->device;
    const rhi_be_buffer *buffer = list->index_buffer;
    if (list->index_offset >= buffer->size)
        return RHI_OK;
    rhi_vk_index_alias *alias = rhi_vk_allocate(device, sizeof *alias);
    if (!alias)
        return RHI_ERROR_OUT_OF_MEMORY;
    alias->older = list->index_aliases;
    list->index_aliases = alias;

    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = buffer->size - list->index_offset,
                                     .usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    rhi_result result = RHI_VK_CREATE(device, vkCreateBuffer, &info, &alias->handle);
    if (result != RHI_OK)
        return result;
    rhi_vk_set_name(device, VK_OBJECT_TYPE_BUFFER, (uint64_t)alias->handle,
                    RHI_VK_INDEX_ALIAS_NAME);
    result = RHI_VK_CALL(device, vkBindBufferMemory, alias->handle, buffer->memory,
                         buffer->memory_offset + list->index_offset);
    if (result != RHI_OK)
        return result;
    list->vk->vkCmdBindIndexBuffer(list->handle, alias->handle, 0, list->index_type);
    list->index_offset = 0;
    return RHI_OK;
}

void rhi_vk_index_aliases_destroy(rhi_be_list *list) {
    while (list->index_aliases) {
        rhi_vk_index_alias *alias = list->index_aliases;
        list->index_aliases = alias->older;
        list->vk->vkDestroyBuffer(list->device->handle, alias->handle, NULL);
        rhi_vk_free(list->device, alias);
    }
}
