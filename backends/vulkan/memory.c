/* Heaps and their memory types. A heap never mixes buffers with images, so
 * bufferImageGranularity does not arise. */
#include "internal.h"

/* Vulkan promises that a buffer with fewer usages fits wherever one with more does, that all
 * colour images of one tiling fit the same types, and that all of one depth format do. */
void rhi_vk_probe_memory(rhi_be_device *device) {
    device->instance.vkGetPhysicalDeviceMemoryProperties(device->adapter, &device->memory);
    const rhi_buffer_desc buffer = {.size = 256, .usage = ~(rhi_buffer_usage)0};
    rhi_texture_desc texture = {.format = RHI_FORMAT_RGBA8_UNORM,
                                .width = 64,
                                .height = 64,
                                .depth = 1,
                                .layer_count = 1,
                                .mip_count = 1,
                                .sample_count = 1,
                                .usage = RHI_TEXTURE_TARGET};
    uint32_t *allowed = device->allowed_memory_types;
    allowed[RHI_HEAP_BUFFERS] = rhi_vk_buffer_memory(device, &buffer).memoryTypeBits;
    uint32_t image_types = rhi_vk_texture_memory(device, &texture).memoryTypeBits;
    for (texture.format = RHI_FORMAT_NONE; texture.format < RHI_FORMAT_COUNT; texture.format++) {
        rhi_format_support support = {0};
        if (rhi_format_has_depth(texture.format))
            rhi_vk_format_support(device, texture.format, &support);
        if (support.caps & RHI_FORMAT_CAP_TARGET)
            image_types &= rhi_vk_texture_memory(device, &texture).memoryTypeBits;
    }
    allowed[RHI_HEAP_TEXTURES] = allowed[RHI_HEAP_TARGETS] = image_types;
}

/* Of equally good types the first is taken: Vulkan lists plainer and faster ones first. */
uint32_t rhi_vk_choose_memory_type(const rhi_be_device *device, const rhi_heap_desc *desc) {
    enum {
        LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        /* Every other kind, such as protected memory, needs a feature or a special resource. */
        PLAIN = LOCAL | MAPPED | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    };
    /* Video memory that can be mapped is often a small window, and is slow to read. */
    static const struct {
        VkMemoryPropertyFlags needed, wanted, unwanted;
    } rules[RHI_MEMORY_COUNT] = {
        [RHI_MEMORY_DEVICE] = {0, LOCAL, MAPPED},
        [RHI_MEMORY_UPLOAD] = {MAPPED, 0, LOCAL},
        [RHI_MEMORY_READBACK] = {MAPPED, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, LOCAL},
    };
    uint32_t best = VK_MAX_MEMORY_TYPES;
    int best_score = -1;
    for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags flags = device->memory.memoryTypes[type].propertyFlags;
        bool suits = (device->allowed_memory_types[desc->holds] >> type & 1) &&
                     !(rules[desc->memory].needed & ~flags) && !(flags & ~(VkFlags)PLAIN);
        int score = (flags & rules[desc->memory].wanted ? 2 : 0) +
                    (flags & rules[desc->memory].unwanted ? 0 : 1);
        if (suits && score > best_score) {
            best = type;
            best_score = score;
        }
    }
    return best;
}

rhi_result rhi_vk_heap_create(rhi_be_device *device, const rhi_heap_desc *desc,
                              rhi_be_heap **heap) {
    uint32_t type = rhi_vk_choose_memory_type(device, desc);
    if (type == VK_MAX_MEMORY_TYPES)
        return RHI_VK_FAIL(device->host, RHI_ERROR_UNSUPPORTED,
                           "heap '%s': no memory type suits all that it may hold", desc->label);
    VkDeviceSize room = device->memory.memoryHeaps[device->memory.memoryTypes[type].heapIndex].size;
    if (desc->size > room || desc->size > device->max_heap_size)
        return RHI_VK_FAIL(device->host, RHI_ERROR_OUT_OF_MEMORY,
                           "heap '%s': %llu bytes are more than the device can allocate",
                           desc->label, (unsigned long long)desc->size);
    if (device->heap_count == device->limits.maxMemoryAllocationCount)
        return RHI_VK_FAIL(device->host, RHI_ERROR_OUT_OF_MEMORY,
                           "heap '%s': the driver allows only %u heaps", desc->label,
                           device->heap_count);

    rhi_be_heap *created = rhi_vk_allocate(device, sizeof *created);
    if (!created)
        return RHI_ERROR_OUT_OF_MEMORY;
    const VkMemoryAllocateFlagsInfo addressed = {.sType =
                                                     VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    bool may_hold_rays = device->has_ray_queries && desc->holds == RHI_HEAP_BUFFERS &&
                         desc->memory == RHI_MEMORY_DEVICE;
    const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .pNext = may_hold_rays ? &addressed : NULL,
                                       .allocationSize = desc->size,
                                       .memoryTypeIndex = type};
    rhi_result result = RHI_VK_CALL(device, vkAllocateMemory, &info, NULL, &created->handle);
    if (result != RHI_OK) {
        rhi_vk_free(device, created);
        return result;
    }
    device->heap_count++;
    void *mapping = NULL;
    if (desc->memory != RHI_MEMORY_DEVICE)
        result = RHI_VK_CALL(device, vkMapMemory, created->handle, 0, VK_WHOLE_SIZE, 0, &mapping);
    if (result != RHI_OK) {
        rhi_vk_heap_destroy(device, created);
        return result;
    }
    created->mapping = mapping;
    rhi_vk_set_name(device, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)created->handle, desc->label);
    *heap = created;
    return RHI_OK;
}

void rhi_vk_heap_destroy(rhi_be_device *device, rhi_be_heap *heap) {
    device->vk.vkFreeMemory(device->handle, heap->handle, NULL);
    device->heap_count--;
    rhi_vk_free(device, heap);
}

/* Of the heap that device buffers lie in. A query of the adapter needs no extension enabled. */
void rhi_vk_memory_budget(rhi_be_device *device, rhi_memory_budget *budget) {
    uint32_t type =
        rhi_vk_choose_memory_type(device, &(rhi_heap_desc){.memory = RHI_MEMORY_DEVICE});
    if (!device->has_memory_budget || type == VK_MAX_MEMORY_TYPES)
        return;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT now = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 all = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &now};
    device->instance.vkGetPhysicalDeviceMemoryProperties2(device->adapter, &all);
    uint32_t heap = device->memory.memoryTypes[type].heapIndex;
    *budget = (rhi_memory_budget){now.heapBudget[heap], now.heapUsage[heap], .from_driver = true};
}
