/* Timestamp and occlusion queries. */
#include "internal.h"

rhi_result rhi_vk_query_pool_create(rhi_be_device *device, const rhi_query_pool_desc *desc,
                                    rhi_be_query_pool **pool) {
    rhi_be_query_pool *created = rhi_vk_allocate(device, sizeof *created);
    if (!created)
        return RHI_ERROR_OUT_OF_MEMORY;
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType =
            desc->type == RHI_QUERY_TIMESTAMP ? VK_QUERY_TYPE_TIMESTAMP : VK_QUERY_TYPE_OCCLUSION,
        .queryCount = desc->count,
    };
    rhi_result result = RHI_VK_CREATE(device, vkCreateQueryPool, &info, &created->handle);
    if (result != RHI_OK) {
        rhi_vk_free(device, created);
        return result;
    }
    device->vk.vkResetQueryPool(device->handle, created->handle, 0, desc->count);
    rhi_vk_set_name(device, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)created->handle, desc->label);
    *pool = created;
    return RHI_OK;
}

void rhi_vk_query_pool_destroy(rhi_be_device *device, rhi_be_query_pool *pool) {
    device->vk.vkDestroyQueryPool(device->handle, pool->handle, NULL);
    rhi_vk_free(device, pool);
}

void rhi_vk_cmd_query(rhi_be_list *list, rhi_be_query_op op, rhi_be_query_pool *pool,
                      uint32_t index) {
    switch (op) {
    case RHI_BE_QUERY_TIMESTAMP:
        list->vk->vkCmdWriteTimestamp2(list->handle, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                       pool->handle, index);
        break;
    case RHI_BE_QUERY_BEGIN_OCCLUSION:
        list->vk->vkCmdBeginQuery(list->handle, pool->handle, index, VK_QUERY_CONTROL_PRECISE_BIT);
        break;
    case RHI_BE_QUERY_END_OCCLUSION:
        list->vk->vkCmdEndQuery(list->handle, pool->handle, index);
        break;
    }
}

/* Commands on one query run in order on a queue, so the reset needs no barrier. */
void rhi_vk_cmd_resolve_queries(rhi_be_list *list, rhi_be_query_pool *pool, uint32_t first,
                                uint32_t count, rhi_be_buffer *dest, uint64_t dest_offset) {
    list->wrote_readback |= dest->readback;
    list->vk->vkCmdCopyQueryPoolResults(list->handle, pool->handle, first, count, dest->handle,
                                        dest_offset, sizeof(uint64_t),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    list->vk->vkCmdResetQueryPool(list->handle, pool->handle, first, count);
}
