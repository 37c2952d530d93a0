/* Layouts and bind groups: pipeline layouts and descriptor sets. */
#include "internal.h"

/* Pools double in size, since most layouts have a few groups and some have thousands. */
enum {
    FIRST_POOL_SETS = 8,
    MAX_POOL_SETS = 1024,
};

typedef struct rhi_vk_set_pool {
    struct rhi_vk_set_pool *older;
    VkDescriptorPool handle;
    uint32_t used, capacity;
    rhi_be_bind_group groups[];
} rhi_vk_set_pool;

static VkDescriptorType descriptor_type(const rhi_binding_layout *binding) {
    bool dynamic = binding->flags & RHI_BINDING_FLAG_DYNAMIC;
    if (binding->flags & RHI_BINDING_FLAG_RAY_SCENE)
        return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    switch (binding->type) {
    case RHI_BINDING_SAMPLED_TEXTURE: return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case RHI_BINDING_STORAGE_TEXTURE: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case RHI_BINDING_TEXTURE: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case RHI_BINDING_SAMPLER: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case RHI_BINDING_READONLY_TEXEL_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case RHI_BINDING_WRITABLE_TEXEL_BUFFER: return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    case RHI_BINDING_UNIFORM_BUFFER:
        return dynamic ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                       : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    default:
        return dynamic ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
                       : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    }
}

/* ---- Layouts ---- */

static rhi_result create_set_layout(rhi_be_device *device, const rhi_binding_layout *declared,
                                    VkDescriptorSetLayout *layout) {
    VkDescriptorSetLayoutBinding bindings[RHI_MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++)
        if (declared[i].type != RHI_BINDING_NONE)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                .binding = i,
                .descriptorType = descriptor_type(&declared[i]),
                .descriptorCount = 1,
                .stageFlags = rhi_vk_all_stages(device),
            };
    return RHI_VK_CREATE(device, vkCreateDescriptorSetLayout, &info, layout);
}

static uint32_t count_groups(const rhi_layout *desc) {
    uint32_t count = 0;
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++)
        for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++)
            if (desc->groups[group][i].type != RHI_BINDING_NONE)
                count = group + 1;
    return count;
}

/* Graphics and compute get a pipeline layout each, so that a push reaches only its own stages. */
static rhi_result create_target(rhi_be_device *device, const rhi_be_layout *layout,
                                VkPipelineBindPoint point, rhi_vk_bind_target *target) {
    target->point = point;
    VkShaderStageFlags geometry = layout->desc->inputs & RHI_LAYOUT_MESH_STAGES
                                      ? RHI_VK_MESH_STAGES
                                      : VK_SHADER_STAGE_VERTEX_BIT;
    target->stages = point == VK_PIPELINE_BIND_POINT_COMPUTE
                         ? VK_SHADER_STAGE_COMPUTE_BIT
                         : geometry | VK_SHADER_STAGE_FRAGMENT_BIT;
    if (layout->desc->inputs & RHI_LAYOUT_BINDLESS)
        target->tables = device->tables.set;
    VkDescriptorSetLayout sets[] = {[RHI_BE_TABLE_SET] = device->tables.layout};
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++)
        sets[group] = layout->stores[group].layout;
    const VkPushConstantRange constants = {target->stages, 0, layout->desc->push_constant_size};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = target->tables ? RHI_VK_COUNT_OF(sets) : count_groups(layout->desc),
        .pSetLayouts = sets,
        .pushConstantRangeCount = constants.size > 0,
        .pPushConstantRanges = &constants,
    };
    return RHI_VK_CREATE(device, vkCreatePipelineLayout, &info, &target->layout);
}

rhi_result rhi_vk_layout_create(rhi_be_device *device, const rhi_layout *desc,
                                rhi_be_layout **layout) {
    rhi_be_layout *created = rhi_vk_allocate(device, sizeof *created);
    if (!created)
        return RHI_ERROR_OUT_OF_MEMORY;
    created->desc = desc;
    rhi_result result = desc->inputs & RHI_LAYOUT_BINDLESS ? rhi_vk_tables_prepare(device) : RHI_OK;
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS && result == RHI_OK; group++)
        result = create_set_layout(device, desc->groups[group], &created->stores[group].layout);
    if (result == RHI_OK)
        result =
            create_target(device, created, VK_PIPELINE_BIND_POINT_GRAPHICS, &created->graphics);
    if (result == RHI_OK)
        result = create_target(device, created, VK_PIPELINE_BIND_POINT_COMPUTE, &created->compute);
    if (result != RHI_OK) {
        rhi_vk_layout_destroy(device, created);
        return result;
    }
    *layout = created;
    return RHI_OK;
}

void rhi_vk_layout_destroy(rhi_be_device *device, rhi_be_layout *layout) {
    device->vk.vkDestroyPipelineLayout(device->handle, layout->graphics.layout, NULL);
    device->vk.vkDestroyPipelineLayout(device->handle, layout->compute.layout, NULL);
    for (uint32_t group = 0; group < RHI_MAX_BIND_GROUPS; group++) {
        rhi_vk_set_store *store = &layout->stores[group];
        while (store->pools) {
            rhi_vk_set_pool *pool = store->pools;
            store->pools = pool->older;
            device->vk.vkDestroyDescriptorPool(device->handle, pool->handle, NULL);
            rhi_vk_free(device, pool);
        }
        device->vk.vkDestroyDescriptorSetLayout(device->handle, store->layout, NULL);
    }
    rhi_vk_free(device, layout);
}

/* ---- Bind groups ---- */

static rhi_result add_pool(rhi_be_device *device, rhi_vk_set_store *store,
                           const rhi_binding_layout *declared) {
    uint32_t capacity = store->pools ? 2 * store->pools->capacity : FIRST_POOL_SETS;
    if (capacity > MAX_POOL_SETS)
        capacity = MAX_POOL_SETS;
    /* Vulkan adds up the sizes of one type, and wants at least one size. */
    VkDescriptorPoolSize sizes[RHI_MAX_BINDINGS] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}};
    uint32_t size_count = 0;
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++)
        if (declared[i].type != RHI_BINDING_NONE)
            sizes[size_count++] = (VkDescriptorPoolSize){descriptor_type(&declared[i]), capacity};
    const VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = capacity,
        .poolSizeCount = size_count ? size_count : 1,
        .pPoolSizes = sizes,
    };
    rhi_vk_set_pool *pool =
        rhi_vk_allocate(device, sizeof *pool + capacity * sizeof pool->groups[0]);
    if (!pool)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_result result = RHI_VK_CREATE(device, vkCreateDescriptorPool, &info, &pool->handle);
    if (result != RHI_OK) {
        rhi_vk_free(device, pool);
        return result;
    }
    pool->capacity = capacity;
    pool->older = store->pools;
    store->pools = pool;
    return RHI_OK;
}

static rhi_result add_unused_group(rhi_be_device *device, rhi_be_layout *layout, uint32_t number) {
    rhi_vk_set_store *store = &layout->stores[number];
    rhi_result result = RHI_OK;
    if (!store->pools || store->pools->used == store->pools->capacity)
        result = add_pool(device, store, layout->desc->groups[number]);
    if (result != RHI_OK)
        return result;
    rhi_vk_set_pool *pool = store->pools;
    rhi_be_bind_group *group = &pool->groups[pool->used];
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pool->handle,
        .descriptorSetCount = 1,
        .pSetLayouts = &store->layout,
    };
    result = RHI_VK_CALL(device, vkAllocateDescriptorSets, &info, &group->set);
    if (result != RHI_OK)
        return result;
    pool->used++;
    group->number = number;
    group->store = store;
    store->unused = group;
    return RHI_OK;
}

static rhi_result create_texel_views(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                     rhi_be_bind_group *group) {
    rhi_result result = RHI_OK;
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS && result == RHI_OK; i++) {
        const rhi_be_binding *bound = &desc->bindings[i];
        if (!bound->format)
            continue;
        if (!group->texel_views)
            group->texel_views = rhi_vk_allocate(device, RHI_MAX_BINDINGS * sizeof(VkBufferView));
        if (!group->texel_views)
            return RHI_ERROR_OUT_OF_MEMORY;
        const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                             .buffer = bound->buffer->handle,
                                             .format = rhi_vk_format(bound->format),
                                             .offset = bound->offset,
                                             .range = bound->size};
        result = RHI_VK_CREATE(device, vkCreateBufferView, &info, &group->texel_views[i]);
    }
    return result;
}

static VkDescriptorImageInfo image_info(rhi_binding_type type, const rhi_be_binding *bound) {
    VkDescriptorImageInfo info = {.sampler =
                                      bound->sampler ? bound->sampler->handle : VK_NULL_HANDLE};
    if (bound->view) {
        info.imageView = bound->view->handle;
        info.imageLayout = type == RHI_BINDING_STORAGE_TEXTURE ? VK_IMAGE_LAYOUT_GENERAL
                                                               : bound->view->texture->read_layout;
    }
    return info;
}

static void write_set(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                      const rhi_be_bind_group *group) {
    const rhi_binding_layout *declared = desc->layout->desc->groups[desc->group];
    VkDescriptorBufferInfo buffers[RHI_MAX_BINDINGS];
    VkDescriptorImageInfo images[RHI_MAX_BINDINGS];
    VkWriteDescriptorSetAccelerationStructureKHR structures[RHI_MAX_BINDINGS];
    VkWriteDescriptorSet writes[RHI_MAX_BINDINGS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        const rhi_be_binding *bound = &desc->bindings[i];
        if (declared[i].type == RHI_BINDING_NONE)
            continue;
        if (bound->ray_structure)
            structures[i] = rhi_vk_ray_descriptor(bound->ray_structure);
        else if (bound->buffer)
            buffers[i] =
                (VkDescriptorBufferInfo){bound->buffer->handle, bound->offset, bound->size};
        else
            images[i] = image_info(declared[i].type, bound);
        writes[count++] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .pNext = bound->ray_structure ? &structures[i] : NULL,
            .dstSet = group->set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = descriptor_type(&declared[i]),
            .pImageInfo = bound->buffer || bound->ray_structure ? NULL : &images[i],
            .pBufferInfo = bound->buffer && !bound->format ? &buffers[i] : NULL,
            .pTexelBufferView = bound->format ? &group->texel_views[i] : NULL,
        };
    }
    if (count)
        device->vk.vkUpdateDescriptorSets(device->handle, count, writes, 0, NULL);
}

rhi_result rhi_vk_bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                    rhi_be_bind_group **group) {
    rhi_vk_set_store *store = &desc->layout->stores[desc->group];
    rhi_result result =
        store->unused ? RHI_OK : add_unused_group(device, desc->layout, desc->group);
    if (result != RHI_OK)
        return result;
    rhi_be_bind_group *taken = store->unused;
    store->unused = taken->next_unused;
    result = create_texel_views(device, desc, taken);
    if (result != RHI_OK) {
        rhi_vk_bind_group_destroy(device, taken);
        return result;
    }
    write_set(device, desc, taken);
    rhi_vk_set_name(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, (uint64_t)taken->set, desc->label);
    *group = taken;
    return RHI_OK;
}

void rhi_vk_bind_group_destroy(rhi_be_device *device, rhi_be_bind_group *group) {
    for (uint32_t i = 0; group->texel_views && i < RHI_MAX_BINDINGS; i++)
        device->vk.vkDestroyBufferView(device->handle, group->texel_views[i], NULL);
    rhi_vk_free(device, group->texel_views);
    group->texel_views = NULL;
    group->next_unused = group->store->unused;
    group->store->unused = group;
}
