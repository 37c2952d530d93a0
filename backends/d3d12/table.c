#include "internal.h"

uint64_t rhi_d3d12_native_handle(rhi_be_device *device, rhi_be_native kind, const void *object) {
    switch (kind) {
    case RHI_BE_NATIVE_INSTANCE:
    case RHI_BE_NATIVE_ADAPTER: return (uintptr_t)rhi_d3d12_platform_handle(device, kind);
    case RHI_BE_NATIVE_DEVICE: return (uintptr_t)device->native;
    case RHI_BE_NATIVE_QUEUE: return (uintptr_t)device->queues[*(const rhi_queue *)object];
    case RHI_BE_NATIVE_BUFFER: return (uintptr_t)((const rhi_be_buffer *)object)->native;
    case RHI_BE_NATIVE_TEXTURE: return (uintptr_t)((const rhi_be_texture *)object)->native;
    case RHI_BE_NATIVE_LIST: return (uintptr_t)((const rhi_be_list *)object)->native;
    default: return 0;
    }
}

const rhi_backend *rhi_d3d12_backend(void) {
#define ENTRY(result, name, parameters) .name = rhi_d3d12_##name,
    /* clang-format off */
    static const rhi_backend table = {
        .version = RHI_BACKEND_VERSION,
        .size = sizeof table,
        .name = "d3d12",
        .shader_target = "dxil,dxbc",
        RHI_BACKEND_REQUIRED_FUNCTIONS(ENTRY)
        RHI_BACKEND_QUERY_FUNCTIONS(ENTRY)
        RHI_BACKEND_SWAPCHAIN_FUNCTIONS(ENTRY)
        RHI_BACKEND_NATIVE_FUNCTIONS(ENTRY)
        RHI_BACKEND_BINDLESS_FUNCTIONS(ENTRY)
        .cmd_begin_marker = rhi_d3d12_cmd_begin_marker,
        .cmd_end_marker = rhi_d3d12_cmd_end_marker,
        .pipeline_cache_save = rhi_d3d12_pipeline_cache_save,
        .native_handle = rhi_d3d12_native_handle,
        .list_shortcut = rhi_d3d12_list_shortcut,
#if !ON_VKD3D
        .memory_budget = rhi_d3d12_memory_budget,
#endif
    };
    /* clang-format on */
    return &table;
}
