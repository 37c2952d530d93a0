#include "device.h"

rhi_result rhi_core_query_pool_create(rhi_device *device, const rhi_query_pool_desc *desc,
                                      rhi_query_pool *handle) {
    const char *label = rhi_label_or_default(desc->label);
    if (!desc->count || (uint32_t)desc->type > RHI_QUERY_OCCLUSION)
        return rhi_fail(
            &device->context, RHI_MESSAGE_BAD_DESC, "rhi_query_pool_create \"%s\": %s", label,
            desc->count ? RHI_SAY("`type` is %d, which is not an RHI_QUERY_ value", (int)desc->type)
                        : "its `count` is 0");
    RHI_TRY(rhi_device_require_feature(device, "rhi_query_pool_create", label,
                                       desc->type == RHI_QUERY_TIMESTAMP
                                           ? RHI_FEATURE_TIMESTAMPS
                                           : RHI_FEATURE_OCCLUSION_QUERIES));
    rhi_query_pool_object *pool =
        rhi_object_allocate(device, RHI_KIND_QUERY_POOL, sizeof *pool, label);
    if (!pool)
        return RHI_ERROR_OUT_OF_MEMORY;
    pool->desc = *desc;
    pool->desc.label = pool->base.label;

    rhi_be_query_pool *native = NULL;
    rhi_mutex_lock(&device->lock);
    rhi_result result = device->backend.query_pool_create(device->native, &pool->desc, &native);
    pool->native = result < 0 ? NULL : native;
    result = rhi_object_publish(device, &pool->base, native, result, &handle->id);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_query_pool_release(rhi_device *device, rhi_query_pool_object *self) {
    if (self->native)
        device->backend.query_pool_destroy(device->native, self->native);
}
