/* Task and mesh shaders, through VK_EXT_mesh_shader. */
#include "internal.h"

bool rhi_vk_can_use_mesh_shaders(const rhi_be_device *device, const rhi_vk_device_request *offer) {
    if (!offer->mesh.taskShader || !offer->mesh.meshShader || !device->has_indirect_count)
        return false;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroups};
    device->instance.vkGetPhysicalDeviceProperties2(device->adapter, &all);
    /* The extension's own minimums cover the limits of <rhi/mesh.h>. */
    return (subgroups.supportedStages & RHI_VK_MESH_STAGES) == RHI_VK_MESH_STAGES;
}

void rhi_vk_cmd_draw_mesh_tasks(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    list->vk->vkCmdDrawMeshTasksEXT(list->handle, x, y, z);
}

void rhi_vk_cmd_draw_mesh_tasks_indirect(rhi_be_list *list, const rhi_be_indirect_desc *desc) {
    if (desc->count_buffer)
        list->vk->vkCmdDrawMeshTasksIndirectCountEXT(
            list->handle, desc->buffer->handle, desc->offset, desc->count_buffer->handle,
            desc->count_offset, desc->draw_count, sizeof(rhi_dispatch_args));
    else
        list->vk->vkCmdDrawMeshTasksIndirectEXT(list->handle, desc->buffer->handle, desc->offset,
                                                desc->draw_count, sizeof(rhi_dispatch_args));
}
