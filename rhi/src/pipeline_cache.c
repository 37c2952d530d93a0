/* Wraps a backend's saved pipelines, since drivers do not all survive stale or damaged data. */
#include <string.h>

#include "device.h"

#define CACHE_MAGIC 0x3143504cU /* "LPC1" */

typedef struct cache_header {
    uint64_t magic;
    uint64_t checksum; /* of the backend, the adapter, the driver and the contents */
} cache_header;

static cache_header header_for(const rhi_device *device, const void *contents, size_t size) {
    const rhi_device_info *info = &device->info;
    uint64_t hash = rhi_hash(RHI_HASH_SEED, info->backend, strlen(info->backend));
    hash = rhi_hash(hash, info->adapter.name, strlen(info->adapter.name));
    hash = rhi_hash(hash, info->adapter.driver, strlen(info->adapter.driver));
    return (cache_header){CACHE_MAGIC, rhi_hash(hash, contents, size)};
}

rhi_bytes rhi_pipeline_cache_unwrap(const rhi_device *device, rhi_bytes saved) {
    if (!saved.size)
        return saved;
    if (saved.data && saved.size >= sizeof(cache_header)) {
        rhi_bytes contents = {(const char *)saved.data + sizeof(cache_header),
                              saved.size - sizeof(cache_header)};
        cache_header expected = header_for(device, contents.data, contents.size);
        if (memcmp(saved.data, &expected, sizeof expected) == 0)
            return contents;
    }
    rhi_report(&device->context, RHI_SEVERITY_INFO, RHI_MESSAGE_PIPELINE_CACHE_IGNORED,
               "rhi_device_create: the pipeline cache is damaged, or from another backend, adapter "
               "or driver; save a new one");
    return (rhi_bytes){0};
}

rhi_result rhi_pipeline_cache_save(rhi_device *device, void *data, size_t *size) {
    size_t capacity = *size, needed = 0;
    *size = 0;
    RHI_TRY(rhi_device_require_feature(device, "rhi_pipeline_cache_save", device->label,
                                       RHI_FEATURE_PIPELINE_CACHE));
    RHI_TRY(device->backend.pipeline_cache_save(device->native, NULL, &needed));
    if (data) {
        if (capacity < sizeof(cache_header) + needed)
            return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                            "rhi_pipeline_cache_save: it needs %zu bytes, not %zu; ask for the "
                            "length first",
                            sizeof(cache_header) + needed, capacity);
        char *contents = (char *)data + sizeof(cache_header);
        RHI_TRY(device->backend.pipeline_cache_save(device->native, contents, &needed));
        cache_header header = header_for(device, contents, needed);
        memcpy(data, &header, sizeof header);
    }
    *size = sizeof(cache_header) + needed;
    return RHI_OK;
}
