/* The bindless tables: one descriptor set, which is made when it is first needed. */
#include "internal.h"

enum {
    MAX_RESOURCE_SLOTS = 1 << 18,
    SOFTWARE_RESOURCE_SLOTS = 1 << 15, /* lavapipe clears hundreds of bytes for each one */
    /* What the bind groups of the same pipeline may take of each limit. */
    ROOM_FOR_GROUPS = RHI_MAX_BIND_GROUPS * RHI_MAX_BINDINGS + RHI_MAX_COLOR_TARGETS,
};

static const VkDescriptorType types[RHI_BE_TABLE_BINDING_COUNT] = {
    [RHI_BE_TABLE_TEXTURES] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [RHI_BE_TABLE_STORAGE_TEXTURES] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [RHI_BE_TABLE_BUFFERS] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [RHI_BE_TABLE_SAMPLERS] = VK_DESCRIPTOR_TYPE_SAMPLER,
};

/* 0 if the limits are below the RHI's. */
static uint32_t count_resource_slots(const rhi_be_device *device) {
    VkPhysicalDeviceDescriptorIndexingProperties has = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &has};
    device->instance.vkGetPhysicalDeviceProperties2(device->adapter, &all);
    const uint32_t limits[] = {
        has.maxPerStageDescriptorUpdateAfterBindSampledImages,
        has.maxPerStageDescriptorUpdateAfterBindStorageImages,
        has.maxPerStageDescriptorUpdateAfterBindStorageBuffers,
        has.maxDescriptorSetUpdateAfterBindSampledImages,
        has.maxDescriptorSetUpdateAfterBindStorageImages,
        has.maxDescriptorSetUpdateAfterBindStorageBuffers,
        has.maxPerStageUpdateAfterBindResources / 3,
        has.maxUpdateAfterBindDescriptorsInAllPools / 3,
    };
    uint32_t count = device->is_lavapipe ? SOFTWARE_RESOURCE_SLOTS : MAX_RESOURCE_SLOTS;
    for (uint32_t i = 0; i < RHI_VK_COUNT_OF(limits); i++)
        while (count && count + ROOM_FOR_GROUPS > limits[i])
            count /= 2;
    const uint32_t samplers = RHI_MAX_SAMPLER_SLOTS + RHI_MAX_SAMPLERS;
    bool suffices = count >= RHI_MAX_RESOURCE_SLOTS &&
                    has.maxPerStageDescriptorUpdateAfterBindSamplers >= samplers &&
                    has.maxDescriptorSetUpdateAfterBindSamplers >= samplers &&
                    device->limits.maxBoundDescriptorSets > RHI_BE_TABLE_SET;
    return suffices ? count : 0;
}

/* clang-format off */
#define NEEDED_FEATURES(X) \
    X(base.features.shaderSampledImageArrayDynamicIndexing) \
    X(base.features.shaderStorageImageArrayDynamicIndexing) \
    X(base.features.shaderStorageBufferArrayDynamicIndexing) \
    X(v12.shaderSampledImageArrayNonUniformIndexing) \
    X(v12.shaderStorageImageArrayNonUniformIndexing) \
    X(v12.shaderStorageBufferArrayNonUniformIndexing) \
    X(v12.descriptorBindingSampledImageUpdateAfterBind) \
    X(v12.descriptorBindingStorageImageUpdateAfterBind) \
    X(v12.descriptorBindingStorageBufferUpdateAfterBind) \
    X(v12.descriptorBindingUpdateUnusedWhilePending) \
    X(v12.descriptorBindingPartiallyBound) \
    X(v12.runtimeDescriptorArray)
/* clang-format on */

rhi_features rhi_vk_request_tables(rhi_be_device *device, const rhi_vk_device_request *offer,
                                   rhi_vk_device_request *request) {
#define AND_OFFERED(feature) &&offer->feature /* NOLINT(bugprone-macro-parentheses) */
#define REQUEST(feature) request->feature = VK_TRUE;
    if (true NEEDED_FEATURES(AND_OFFERED))
        device->tables.resource_slots = count_resource_slots(device);
    if (!device->tables.resource_slots)
        return 0;
    NEEDED_FEATURES(REQUEST)
    return RHI_FEATURE_BINDLESS;
}

static rhi_result create_set(rhi_be_device *device, rhi_vk_tables *tables) {
    VkDescriptorSetLayoutBinding bindings[RHI_BE_TABLE_BINDING_COUNT];
    VkDescriptorBindingFlags flags[RHI_BE_TABLE_BINDING_COUNT];
    VkDescriptorPoolSize sizes[RHI_BE_TABLE_BINDING_COUNT];
    for (uint32_t i = 0; i < RHI_BE_TABLE_BINDING_COUNT; i++) {
        uint32_t count =
            i == RHI_BE_TABLE_SAMPLERS ? RHI_MAX_SAMPLER_SLOTS : tables->resource_slots;
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], count, VK_SHADER_STAGE_ALL, NULL};
        sizes[i] = (VkDescriptorPoolSize){types[i], count};
        flags[i] = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                   VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT |
                   VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    }
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flags_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .bindingCount = RHI_BE_TABLE_BINDING_COUNT,
        .pBindingFlags = flags,
    };
    const VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pNext = &flags_info,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
        .bindingCount = RHI_BE_TABLE_BINDING_COUNT,
        .pBindings = bindings,
    };
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
        .maxSets = 1,
        .poolSizeCount = RHI_BE_TABLE_BINDING_COUNT,
        .pPoolSizes = sizes,
    };
    rhi_result result =
        RHI_VK_CREATE(device, vkCreateDescriptorSetLayout, &layout, &tables->layout);
    if (result == RHI_OK)
        result = RHI_VK_CREATE(device, vkCreateDescriptorPool, &pool, &tables->pool);
    if (result != RHI_OK)
        return result;
    const VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = tables->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &tables->layout,
    };
    return RHI_VK_CALL(device, vkAllocateDescriptorSets, &set, &tables->set);
}

rhi_result rhi_vk_tables_prepare(rhi_be_device *device) {
    rhi_result result = device->tables.set ? RHI_OK : create_set(device, &device->tables);
    if (result != RHI_OK)
        rhi_vk_tables_destroy(device);
    return result;
}

void rhi_vk_tables_destroy(rhi_be_device *device) {
    device->vk.vkDestroyDescriptorPool(device->handle, device->tables.pool, NULL);
    device->vk.vkDestroyDescriptorSetLayout(device->handle, device->tables.layout, NULL);
    device->tables = (rhi_vk_tables){.resource_slots = device->tables.resource_slots};
}

static void write_element(rhi_be_device *device, rhi_be_table_binding binding, uint32_t index,
                          const VkDescriptorImageInfo *image,
                          const VkDescriptorBufferInfo *buffer) {
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = device->tables.set,
        .dstBinding = binding,
        .dstArrayElement = index,
        .descriptorCount = 1,
        .descriptorType = types[binding],
        .pImageInfo = image,
        .pBufferInfo = buffer,
    };
    device->vk.vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
}

rhi_result rhi_vk_slot_write(rhi_be_device *device, const rhi_be_slot *slot) {
    rhi_result result = rhi_vk_tables_prepare(device);
    if (result != RHI_OK)
        return result;
    if (slot->buffer)
        write_element(device, RHI_BE_TABLE_BUFFERS, slot->index, NULL,
                      &(VkDescriptorBufferInfo){slot->buffer->handle, slot->offset, slot->size});
    if (slot->sampled)
        write_element(device, RHI_BE_TABLE_TEXTURES, slot->index,
                      &(VkDescriptorImageInfo){.imageView = slot->sampled->handle,
                                               .imageLayout = slot->sampled->texture->read_layout},
                      NULL);
    if (slot->storage)
        write_element(device, RHI_BE_TABLE_STORAGE_TEXTURES, slot->index,
                      &(VkDescriptorImageInfo){.imageView = slot->storage->handle,
                                               .imageLayout = VK_IMAGE_LAYOUT_GENERAL},
                      NULL);
    if (slot->sampler)
        write_element(device, RHI_BE_TABLE_SAMPLERS, slot->index,
                      &(VkDescriptorImageInfo){.sampler = slot->sampler->handle}, NULL);
    return RHI_OK;
}

/* A partially bound descriptor may outlive its resource, so long as no shader reads it. */
void rhi_vk_slot_clear(rhi_be_device *device, const rhi_be_slot *slot) {
    (void)device, (void)slot;
}
