/* rhi_native_desc: the caller's extensions and features, and the objects that it lends. */
#include "internal.h"

enum {
    MAX_LINKS = 64
};

rhi_result rhi_vk_native_describe(const rhi_host *host, const rhi_native_desc *desc,
                                  rhi_adapter_info *adapter) {
    const rhi_native_device *adopt = &desc->adopt;
    const char *problem =
        adopt->adapter && !adopt->instance ? "`adopt.adapter` needs its `adopt.instance`"
        : adopt->device && !adopt->adapter ? "`adopt.device` needs its `adopt.adapter`"
        : adopt->device && !adopt->queues[RHI_QUEUE_GRAPHICS]
            ? "`adopt.device` needs a graphics queue in `adopt.queues`"
        : !adopt->device && (adopt->queues[0] | adopt->queues[1] | adopt->queues[2])
            ? "`adopt.queues` need their `adopt.device`"
            : NULL;
    if (problem)
        return RHI_VK_FAIL(host, RHI_ERROR_INVALID_ARGUMENT, "%s", problem);
    if (!adopt->adapter)
        return RHI_OK;
    VkPhysicalDevice physical = RHI_VK_HANDLE(VkPhysicalDevice, adopt->adapter);
    rhi_vk_instance instance = {0};
    rhi_result result = rhi_vk_instance_create(host, false, desc, &instance);
    if (result == RHI_OK)
        result = rhi_vk_check_adapter(&instance, physical);
    if (result == RHI_OK) {
        *adapter = (rhi_adapter_info){0};
        rhi_vk_describe_adapter(&instance, physical, adapter);
    }
    rhi_vk_instance_destroy(&instance);
    return result;
}

/* ---- Extensions ---- */

static bool has_name(rhi_vk_names names, const char *name) {
    for (uint32_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

rhi_result rhi_vk_match_extensions(const rhi_host *host, const char *kind, rhi_vk_names wanted,
                                   bool is_adopted, VkExtensionProperties *present,
                                   uint32_t *count) {
    if (is_adopted) { /* it may also have those of its layers */
        uint32_t kept = 0;
        for (uint32_t i = 0; i < *count; i++)
            if (has_name(wanted, present[i].extensionName))
                present[kept++] = present[i];
        *count = kept;
        return RHI_OK;
    }
    for (uint32_t i = 0; i < wanted.count; i++)
        if (!rhi_vk_lists_extension(present, *count, wanted.items[i]))
            return RHI_VK_FAIL(host, RHI_ERROR_UNSUPPORTED, "the driver has no %s extension %s",
                               kind, wanted.items[i]);
    return RHI_OK;
}

const char **rhi_vk_join_names(const rhi_host *host, rhi_vk_names own, rhi_vk_names wanted,
                               uint32_t *count) {
    const char **names =
        host->allocate(host, ((size_t)own.count + wanted.count + 1) * sizeof *names);
    *count = 0;
    for (uint32_t i = 0; names && i < own.count + wanted.count; i++) {
        const char *name = i < own.count ? own.items[i] : wanted.items[i - own.count];
        if (!has_name((rhi_vk_names){names, *count}, name))
            names[(*count)++] = name;
    }
    return names;
}

/* ---- Features ---- */

/* How many VkBool32 follow the head of a struct that the backend uses; 0 for any other. */
static size_t flag_count(VkStructureType type) {
#define FLAGS_OF(name, last) \
    ((offsetof(VkPhysicalDevice##name, last) - sizeof(VkBaseOutStructure)) / sizeof(VkBool32) + 1)
    switch (type) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
        return FLAGS_OF(Features2, features.inheritedQueries);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
        return FLAGS_OF(Vulkan11Features, shaderDrawParameters);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
        return FLAGS_OF(Vulkan12Features, subgroupBroadcastDynamicId);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
        return FLAGS_OF(Vulkan13Features, maintenance4);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_CLIP_ENABLE_FEATURES_EXT:
        return FLAGS_OF(DepthClipEnableFeaturesEXT, depthClipEnable);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT:
        return FLAGS_OF(LineRasterizationFeaturesEXT, stippledSmoothLines);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT:
        return FLAGS_OF(MeshShaderFeaturesEXT, meshShaderQueries);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR:
        return FLAGS_OF(AccelerationStructureFeaturesKHR,
                        descriptorBindingAccelerationStructureUpdateAfterBind);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR:
        return FLAGS_OF(RayQueryFeaturesKHR, rayQuery);
    default: return 0;
    }
#undef FLAGS_OF
}

/* Turns on the features of `given` in the chain's struct of its type; false if there is none. */
static bool merge_into(void *chain, const VkBaseOutStructure *given) {
    VkBaseOutStructure *own = chain;
    while (own && own->sType != given->sType)
        own = own->pNext;
    for (size_t i = 0; own && i < flag_count(own->sType); i++)
        ((VkBool32 *)(own + 1))[i] |= ((const VkBool32 *)(given + 1))[i];
    return own;
}

/* Vulkan forbids these beside the structs of its versions, which the backend passes. */
static const char *find_promoted(VkStructureType type) {
#define PROMOTED(name) \
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name##_FEATURES: return #name;
    /* clang-format off */
    switch (type) {
    PROMOTED(16BIT_STORAGE) PROMOTED(8BIT_STORAGE) PROMOTED(BUFFER_DEVICE_ADDRESS)
    PROMOTED(DESCRIPTOR_INDEXING) PROMOTED(DYNAMIC_RENDERING) PROMOTED(HOST_QUERY_RESET)
    PROMOTED(IMAGELESS_FRAMEBUFFER) PROMOTED(IMAGE_ROBUSTNESS) PROMOTED(INLINE_UNIFORM_BLOCK)
    PROMOTED(MAINTENANCE_4) PROMOTED(MULTIVIEW) PROMOTED(PIPELINE_CREATION_CACHE_CONTROL)
    PROMOTED(PRIVATE_DATA) PROMOTED(PROTECTED_MEMORY) PROMOTED(SAMPLER_YCBCR_CONVERSION)
    PROMOTED(SCALAR_BLOCK_LAYOUT) PROMOTED(SEPARATE_DEPTH_STENCIL_LAYOUTS)
    PROMOTED(SHADER_ATOMIC_INT64) PROMOTED(SHADER_DEMOTE_TO_HELPER_INVOCATION)
    PROMOTED(SHADER_DRAW_PARAMETERS) PROMOTED(SHADER_FLOAT16_INT8)
    PROMOTED(SHADER_INTEGER_DOT_PRODUCT) PROMOTED(SHADER_SUBGROUP_EXTENDED_TYPES)
    PROMOTED(SHADER_TERMINATE_INVOCATION) PROMOTED(SUBGROUP_SIZE_CONTROL)
    PROMOTED(SYNCHRONIZATION_2) PROMOTED(TEXTURE_COMPRESSION_ASTC_HDR) PROMOTED(TIMELINE_SEMAPHORE)
    PROMOTED(UNIFORM_BUFFER_STANDARD_LAYOUT) PROMOTED(VARIABLE_POINTERS)
    PROMOTED(VULKAN_MEMORY_MODEL) PROMOTED(ZERO_INITIALIZE_WORKGROUP_MEMORY)
    default: return NULL;
    }
    /* clang-format on */
#undef PROMOTED
}

rhi_result rhi_vk_create_device(rhi_be_device *device, VkDeviceCreateInfo info,
                                const rhi_native_desc *native) {
    VkBaseOutStructure *links[MAX_LINKS + 1] = {0};
    uint32_t count = 0;
    for (VkBaseOutStructure *link = native->device_features; link; link = link->pNext) {
        if (count == MAX_LINKS)
            return RHI_VK_FAIL(device->host, RHI_ERROR_INVALID_ARGUMENT,
                               "`device_features` has more than %d structs", MAX_LINKS);
        if (find_promoted(link->sType))
            return RHI_VK_FAIL(
                device->host, RHI_ERROR_INVALID_ARGUMENT,
                "`device_features` has the struct for %s, which is part of Vulkan 1.3; set "
                "its members in VkPhysicalDeviceVulkan11Features, 12 or 13 instead",
                find_promoted(link->sType));
        links[count++] = link;
    }
    const char **names = rhi_vk_join_names(
        device->host, (rhi_vk_names){info.ppEnabledExtensionNames, info.enabledExtensionCount},
        (rhi_vk_names){native->device_extensions, native->device_extension_count},
        &info.enabledExtensionCount);
    if (!names)
        return RHI_ERROR_OUT_OF_MEMORY;
    info.ppEnabledExtensionNames = names;

    /* A chain may have each type once, so those that the backend also passes are left out. */
    VkBaseOutStructure *own = (VkBaseOutStructure *)info.pNext;
    for (uint32_t i = 0; i < count; i++) {
        if (!merge_into(own, links[i])) {
            links[i]->pNext = own->pNext;
            own->pNext = links[i];
        }
    }
    VkDevice handle;
    VkResult code = device->instance.vkCreateDevice(device->adapter, &info, NULL, &handle);
    for (uint32_t i = 0; i < count; i++)
        links[i]->pNext = links[i + 1];
    rhi_vk_free(device, names);
    if (code >= 0)
        device->handle = handle;
    return code == VK_ERROR_FEATURE_NOT_PRESENT && count
               ? rhi_vk_check(device->host, code, "vkCreateDevice")
               : rhi_vk_check_start(device->host, code, "vkCreateDevice");
}

void rhi_vk_offer_adopted_features(const rhi_native_desc *native, rhi_vk_device_request *offer) {
    for (const VkBaseOutStructure *link = native->device_features; link; link = link->pNext)
        merge_into(&offer->base, link);
}

static const char *find_missing_feature(const rhi_native_desc *native) {
    VkPhysicalDeviceVulkan13Features v13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    VkPhysicalDeviceFeatures2 base = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                      .pNext = &v12};
    for (const VkBaseOutStructure *link = native->device_features; link; link = link->pNext)
        merge_into(&base, link);
#define NEED(group, type, name) \
    { (group).name, "VkPhysicalDevice" type "." #name }
#define NEED_BASE(name) NEED(base.features, "Features2.features", name)
    const struct {
        VkBool32 is_on;
        const char *name;
    } needs[] = {
        NEED_BASE(depthBiasClamp),
        NEED_BASE(drawIndirectFirstInstance),
        NEED_BASE(fragmentStoresAndAtomics),
        NEED_BASE(fullDrawIndexUint32),
        NEED_BASE(imageCubeArray),
        NEED_BASE(independentBlend),
        NEED_BASE(sampleRateShading),
        NEED(v12, "Vulkan12Features", hostQueryReset),
        NEED(v12, "Vulkan12Features", timelineSemaphore),
        NEED(v13, "Vulkan13Features", dynamicRendering),
        NEED(v13, "Vulkan13Features", maintenance4),
        NEED(v13, "Vulkan13Features", shaderDemoteToHelperInvocation),
        NEED(v13, "Vulkan13Features", synchronization2),
    };
#undef NEED_BASE
#undef NEED
    for (uint32_t i = 0; i < RHI_VK_COUNT_OF(needs); i++)
        if (!needs[i].is_on)
            return needs[i].name;
    return NULL;
}

/* ---- Adopting ---- */

static bool suits_queue(const VkQueueFamilyProperties *family, rhi_queue queue) {
    const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkExtent3D grain = family->minImageTransferGranularity;
    if (queue == RHI_QUEUE_GRAPHICS)
        return (family->queueFlags & both) == both;
    if (queue == RHI_QUEUE_COMPUTE)
        return family->queueFlags & VK_QUEUE_COMPUTE_BIT;
    return family->queueFlags & (both | VK_QUEUE_TRANSFER_BIT) && grain.width == 1 &&
           grain.height == 1 && grain.depth == 1;
}

/* A queue that is not given is the one before it. */
static rhi_result adopt_queues(rhi_be_device *device, const rhi_native_device *adopt) {
    static const char *const work[RHI_QUEUE_COUNT] = {"both graphics and compute", "compute",
                                                      "copies of single texels"};
    VkQueueFamilyProperties families[RHI_VK_MAX_FAMILIES];
    uint32_t count = RHI_VK_MAX_FAMILIES;
    device->instance.vkGetPhysicalDeviceQueueFamilyProperties(device->adapter, &count, families);
    device->family_count = 0;
    device->has_timestamps = true;
    for (rhi_queue queue = 0, given = 0; queue < RHI_QUEUE_COUNT; queue++) {
        given = adopt->queues[queue] ? queue : given;
        uint32_t family = adopt->queue_families[given], place = 0;
        if (family >= count || !suits_queue(&families[family], queue))
            return RHI_VK_FAIL(device->host, RHI_ERROR_INVALID_ARGUMENT,
                               "`adopt.queue_families[%d]` is %u, which is not a family for %s",
                               (int)given, family, work[queue]);
        device->queues[queue] = (rhi_vk_queue){
            .handle = RHI_VK_HANDLE(VkQueue, adopt->queues[given]), .family = family};
        while (place < device->family_count && device->families[place] != family)
            place++;
        if (place == device->family_count)
            device->families[device->family_count++] = family;
        if (queue != RHI_QUEUE_COPY && !families[family].timestampValidBits)
            device->has_timestamps = false;
    }
    return RHI_OK;
}

rhi_result rhi_vk_adopt_device(rhi_be_device *device, const rhi_native_desc *native) {
    VkDevice handle = RHI_VK_HANDLE(VkDevice, native->adopt.device);
    const char *missing = find_missing_feature(native);
    if (missing)
        return RHI_VK_FAIL(device->host, RHI_ERROR_UNSUPPORTED,
                           "an adopted device needs %s; create it with that on, and pass its chain "
                           "as `device_features`",
                           missing);
    if (!device->instance.vkGetDeviceProcAddr(handle, "vkQueueSubmit2"))
        return RHI_VK_FAIL(
            device->host, RHI_ERROR_UNSUPPORTED,
            "the adopted device lacks Vulkan 1.3; create its instance with that `apiVersion`");
    rhi_result result = adopt_queues(device, &native->adopt);
    if (result == RHI_OK)
        device->handle = handle;
    return result;
}
