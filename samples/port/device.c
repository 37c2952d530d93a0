#define RHI_BACKEND_MODULE
#include "port.h"

#include <stdio.h>

const rhi_backend *rhi_backend_entry(void) {
#define ENTRY(result, name, parameters) .name = port_##name,
    /* clang-format off */
    static const rhi_backend table = {
        .version = RHI_BACKEND_VERSION,
        .size = sizeof table,
        .name = "template",
        .shader_target = "template",
        RHI_BACKEND_REQUIRED_FUNCTIONS(ENTRY)
    };
    /* clang-format on */
    return &table;
}

/* Load the driver here with host->library_open, and fail with RHI_ERROR_UNAVAILABLE without it. */
rhi_result port_adapter_describe(const rhi_host *host, uint32_t index, rhi_adapter_info *adapter,
                                 uint32_t *count) {
    snprintf(adapter->name, sizeof adapter->name, "Port template");
    snprintf(adapter->driver, sizeof adapter->driver, "memcpy");
    adapter->type = RHI_ADAPTER_SOFTWARE;
    *count = 1;
    return RHI_OK;
}

rhi_result port_device_create(const rhi_host *host, const rhi_be_device_desc *desc,
                              rhi_be_device_info *info, rhi_be_device **device) {
    *device = host->allocate(host, sizeof **device);
    if (!*device)
        return RHI_ERROR_OUT_OF_MEMORY;
    (*device)->host = host;
    info->limits = (rhi_limits){
        .max_texture_extent = RHI_MAX_TEXTURE_EXTENT,
        .max_texture_extent_3d = RHI_MAX_TEXTURE_EXTENT_3D,
        .max_texture_layers = RHI_MAX_TEXTURE_LAYERS,
        .max_anisotropy = 1,
        .max_storage_range = RHI_MAX_STORAGE_RANGE,
        .max_heap_size = 1U << 30,
    };
    /* Set a bit of info->features as each optional feature comes to work. Until then nothing of it
     * arrives here, and the kit skips its cases by name. */
    return RHI_OK;
}

void port_device_destroy(rhi_be_device *device) {
    device->host->free(device->host, device);
}

/* What most GPUs have. Ask the hardware here. */
void port_format_support(rhi_be_device *device, rhi_format format, rhi_format_support *support) {
    const rhi_format_info *info = rhi_format_describe(format);
    bool is_integer = info->numeric == RHI_NUMERIC_UINT || info->numeric == RHI_NUMERIC_SINT;
    bool is_plain = info->block_edge == 1, is_color = !rhi_format_has_depth(format);
    bool is_vertex_only = info->block_bytes == 12;
    if (!info->block_bytes) /* a format of a later release */
        return;
    if (is_plain && is_color && info->numeric != RHI_NUMERIC_SRGB)
        support->caps = RHI_FORMAT_CAP_VERTEX | (is_vertex_only ? 0 : RHI_FORMAT_CAP_STORAGE);
    if (is_vertex_only)
        return;
    support->caps |= RHI_FORMAT_CAP_SAMPLED | (is_integer ? 0 : RHI_FORMAT_CAP_FILTER);
    if (is_plain) {
        support->caps |=
            RHI_FORMAT_CAP_TARGET | (is_color && !is_integer ? RHI_FORMAT_CAP_BLEND : 0);
        support->sample_counts = 1 | 4;
    }
}
