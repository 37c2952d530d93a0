/* The backend's table, and its errors, names and native handles. */
#include <string.h>

#include "internal.h"

rhi_result rhi_vk_check(const rhi_host *host, VkResult code, const char *call) {
    static const struct {
        VkResult code;
        rhi_result result;
        const char *text;
    } failures[] = {
        {VK_ERROR_OUT_OF_HOST_MEMORY, RHI_ERROR_OUT_OF_MEMORY, "out of host memory"},
        {VK_ERROR_OUT_OF_DEVICE_MEMORY, RHI_ERROR_OUT_OF_MEMORY, "out of device memory"},
        {VK_ERROR_OUT_OF_POOL_MEMORY, RHI_ERROR_OUT_OF_MEMORY, "out of descriptors"},
        {VK_ERROR_FRAGMENTED_POOL, RHI_ERROR_OUT_OF_MEMORY, "out of descriptors"},
        {VK_ERROR_FRAGMENTATION, RHI_ERROR_OUT_OF_MEMORY, "out of descriptors"},
        {VK_ERROR_TOO_MANY_OBJECTS, RHI_ERROR_OUT_OF_MEMORY, "too many objects"},
        {VK_ERROR_MEMORY_MAP_FAILED, RHI_ERROR_OUT_OF_MEMORY, "out of address space"},
        {VK_ERROR_DEVICE_LOST, RHI_ERROR_DEVICE_LOST, "the device was lost"},
        {VK_ERROR_SURFACE_LOST_KHR, RHI_ERROR_SURFACE_LOST, "the window is gone"},
        {VK_ERROR_NATIVE_WINDOW_IN_USE_KHR, RHI_ERROR_UNSUPPORTED, "the window is already in use"},
        {VK_ERROR_INCOMPATIBLE_DRIVER, RHI_ERROR_UNSUPPORTED, "no Vulkan driver is installed"},
        {VK_ERROR_INITIALIZATION_FAILED, RHI_ERROR_UNSUPPORTED, "initialisation failed"},
        {VK_ERROR_FEATURE_NOT_PRESENT, RHI_ERROR_UNSUPPORTED,
         "the driver lacks a feature that was asked for"},
        {VK_ERROR_LAYER_NOT_PRESENT, RHI_ERROR_UNSUPPORTED, "a layer cannot be loaded"},
        {VK_ERROR_FORMAT_NOT_SUPPORTED, RHI_ERROR_UNSUPPORTED, "the format is not supported"},
    };
    if (code >= 0)
        return RHI_OK;
    for (uint32_t i = 0; i < RHI_VK_COUNT_OF(failures); i++)
        if (failures[i].code == code)
            return RHI_VK_FAIL(host, failures[i].result, "%s: %s", call, failures[i].text);
    return RHI_VK_FAIL(host, RHI_ERROR_UNSUPPORTED, "%s failed with VkResult %d", call, (int)code);
}

bool rhi_vk_lists_extension(const VkExtensionProperties *extensions, uint32_t count,
                            const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

void rhi_vk_set_name(const rhi_be_device *device, VkObjectType type, uint64_t handle,
                     const char *name) {
    if (!device->instance.has_debug_utils || !name[0])
        return;
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    (void)device->instance.vkSetDebugUtilsObjectNameEXT(device->handle, &info);
}

uint64_t rhi_vk_native_handle(rhi_be_device *device, rhi_be_native kind, const void *object) {
    switch (kind) {
    case RHI_BE_NATIVE_INSTANCE: return (uintptr_t)device->instance.handle;
    case RHI_BE_NATIVE_ADAPTER: return (uintptr_t)device->adapter;
    case RHI_BE_NATIVE_DEVICE: return (uintptr_t)device->handle;
    case RHI_BE_NATIVE_QUEUE: return (uintptr_t)device->queues[*(const rhi_queue *)object].handle;
    case RHI_BE_NATIVE_QUEUE_FAMILY: return device->queues[*(const rhi_queue *)object].family;
    case RHI_BE_NATIVE_BUFFER: return (uint64_t)((const rhi_be_buffer *)object)->handle;
    case RHI_BE_NATIVE_TEXTURE: return (uint64_t)((const rhi_be_texture *)object)->handle;
    case RHI_BE_NATIVE_LIST: return (uintptr_t)((const rhi_be_list *)object)->handle;
    }
    return 0;
}

const rhi_backend *rhi_vulkan_backend(void) {
#define ENTRY(result, name, parameters) .name = rhi_vk_##name,
    /* clang-format off */
    static const rhi_backend table = {
        .version = RHI_BACKEND_VERSION,
        .size = sizeof table,
        .name = "vulkan",
        .shader_target = "spirv",
        RHI_BACKEND_REQUIRED_FUNCTIONS(ENTRY)
        RHI_BACKEND_QUERY_FUNCTIONS(ENTRY)
        RHI_BACKEND_SWAPCHAIN_FUNCTIONS(ENTRY)
        RHI_BACKEND_BINDLESS_FUNCTIONS(ENTRY)
        RHI_BACKEND_MESH_FUNCTIONS(ENTRY)
        RHI_BACKEND_NATIVE_FUNCTIONS(ENTRY)
        RHI_BACKEND_UTILITY_FUNCTIONS(ENTRY)
        RHI_BACKEND_RAY_FUNCTIONS(ENTRY)
        .cmd_begin_marker = rhi_vk_cmd_begin_marker,
        .cmd_end_marker = rhi_vk_cmd_end_marker,
        .pipeline_cache_save = rhi_vk_pipeline_cache_save,
        .native_handle = rhi_vk_native_handle,
        .list_shortcut = rhi_vk_list_shortcut,
    };
    /* clang-format on */
#undef ENTRY
    return &table;
}
