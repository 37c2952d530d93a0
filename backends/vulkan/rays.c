/* Acceleration structures, on devices with ray queries. */
#include "internal.h"

enum {
    VERTEX_STRIDE = 16,
    STRUCTURE_ALIGNMENT = 256, /* also the most that a driver may ask of scratch memory */
};

struct rhi_be_ray_structure {
    VkAccelerationStructureKHR handle;
    VkAccelerationStructureBuildGeometryInfoKHR info;
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    VkAccelerationStructureBuildRangeInfoKHR *ranges; /* after the geometries */
    VkAccelerationStructureGeometryKHR geometries[];
};

static VkDeviceAddress address_of(const rhi_be_device *device, const rhi_be_buffer *buffer) {
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer->handle};
    return device->vk.vkGetBufferDeviceAddress(device->handle, &info);
}

static VkDeviceSize aligned(VkDeviceSize size) {
    return (size + STRUCTURE_ALIGNMENT - 1) / STRUCTURE_ALIGNMENT * STRUCTURE_ALIGNMENT;
}

static VkAccelerationStructureGeometryKHR triangles(const rhi_ray_geometry *geometry,
                                                    VkDeviceAddress vertices) {
    return (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles =
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
             .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
             .vertexData.deviceAddress = vertices,
             .vertexStride = VERTEX_STRIDE,
             .maxVertex = 3 * geometry->triangle_count - 1,
             .indexType = VK_INDEX_TYPE_NONE_KHR},
        /* An instance or a ray may make any geometry a cut-out. */
        .flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR |
                 (geometry->cut_out ? 0 : VK_GEOMETRY_OPAQUE_BIT_KHR),
    };
}

static VkAccelerationStructureGeometryKHR instances(VkDeviceAddress records) {
    return (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances =
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
             .data.deviceAddress = records},
    };
}

/* All but its handle and its memory; null without host memory. */
static rhi_be_ray_structure *describe(rhi_be_device *device,
                                      const rhi_be_ray_structure_desc *desc) {
    uint32_t count = desc->geometries ? desc->geometry_count : 1;
    rhi_be_ray_structure *made =
        rhi_vk_allocate(device, sizeof *made + count * (sizeof *made->geometries +
                                                        sizeof *made->ranges + sizeof count));
    if (!made)
        return NULL;
    made->ranges = (VkAccelerationStructureBuildRangeInfoKHR *)(made->geometries + count);
    uint32_t *counts = (uint32_t *)(made->ranges + count);
    VkDeviceAddress input = address_of(device, desc->input) + desc->input_offset;
    for (uint32_t i = 0; i < count; i++) {
        counts[i] = desc->geometries ? desc->geometries[i].triangle_count : desc->max_instances;
        made->ranges[i].primitiveCount = counts[i];
        made->geometries[i] =
            desc->geometries ? triangles(&desc->geometries[i], input) : instances(input);
        input += (VkDeviceAddress)counts[i] * 3 * VERTEX_STRIDE;
    }
    made->info = (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = desc->geometries ? VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR
                                 : VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
                 (desc->allow_refit ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR : 0),
        .geometryCount = count,
        .pGeometries = made->geometries,
    };
    made->sizes.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR;
    device->vk.vkGetAccelerationStructureBuildSizesKHR(
        device->handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &made->info, counts,
        &made->sizes);
    return made;
}

/* The structure comes first in its memory, and then its scratch space. */
rhi_result rhi_vk_ray_structure_size(rhi_be_device *device, const rhi_be_ray_structure_desc *desc,
                                     uint64_t *size) {
    rhi_be_ray_structure *described = describe(device, desc);
    if (!described)
        return RHI_ERROR_OUT_OF_MEMORY;
    VkDeviceSize build = described->sizes.buildScratchSize;
    VkDeviceSize update = described->sizes.updateScratchSize;
    *size = described->sizes.accelerationStructureSize + STRUCTURE_ALIGNMENT +
            (build > update ? build : update);
    rhi_vk_free(device, described);
    return RHI_OK;
}

rhi_result rhi_vk_ray_structure_create(rhi_be_device *device, const rhi_be_ray_structure_desc *desc,
                                       rhi_be_buffer *memory, rhi_be_ray_structure **structure,
                                       uint64_t *address) {
    rhi_be_ray_structure *made = describe(device, desc);
    if (!made)
        return RHI_ERROR_OUT_OF_MEMORY;
    const VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = memory->handle,
        .size = made->sizes.accelerationStructureSize,
        .type = made->info.type,
    };
    rhi_result result =
        RHI_VK_CREATE(device, vkCreateAccelerationStructureKHR, &info, &made->handle);
    if (result != RHI_OK) {
        rhi_vk_free(device, made);
        return result;
    }
    made->info.dstAccelerationStructure = made->handle;
    made->info.scratchData.deviceAddress = aligned(address_of(device, memory) + info.size);
    const VkAccelerationStructureDeviceAddressInfoKHR query = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = made->handle};
    *address = device->vk.vkGetAccelerationStructureDeviceAddressKHR(device->handle, &query);
    rhi_vk_set_name(device, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, (uint64_t)made->handle,
                    desc->label);
    *structure = made;
    return RHI_OK;
}

void rhi_vk_ray_structure_destroy(rhi_be_device *device, rhi_be_ray_structure *structure) {
    device->vk.vkDestroyAccelerationStructureKHR(device->handle, structure->handle, NULL);
    rhi_vk_free(device, structure);
}

VkWriteDescriptorSetAccelerationStructureKHR
rhi_vk_ray_descriptor(const rhi_be_ray_structure *structure) {
    return (VkWriteDescriptorSetAccelerationStructureKHR){
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &structure->handle};
}

static void order_everything(rhi_be_list *list) {
    const VkMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
    };
    const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &barrier};
    list->vk->vkCmdPipelineBarrier2(list->handle, &info);
}

void rhi_vk_cmd_build_ray_structure(rhi_be_list *list, rhi_be_ray_structure *structure,
                                    uint32_t count, bool refit) {
    VkAccelerationStructureBuildGeometryInfoKHR info = structure->info;
    if (refit) {
        info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
        info.srcAccelerationStructure = structure->handle;
    }
    const VkAccelerationStructureBuildRangeInfoKHR records = {.primitiveCount = count};
    const VkAccelerationStructureBuildRangeInfoKHR *ranges =
        info.type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR ? &records : structure->ranges;
    order_everything(list);
    list->vk->vkCmdBuildAccelerationStructuresKHR(list->handle, 1, &info, &ranges);
    order_everything(list);
}
