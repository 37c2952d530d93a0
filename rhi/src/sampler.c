#include "device.h"

#define NO_LOD_LIMIT 1000.0F

static bool has_known_values(const rhi_sampler_desc *desc) {
    return (uint32_t)(desc->min_filter | desc->mag_filter | desc->mip_filter) <=
               RHI_FILTER_NEAREST &&
           (uint32_t)(desc->address_u | desc->address_v | desc->address_w) <= RHI_ADDRESS_BORDER &&
           (uint32_t)desc->border <= RHI_BORDER_WHITE &&
           (uint32_t)desc->compare <= RHI_COMPARE_ALWAYS;
}

rhi_result rhi_core_sampler_create(rhi_device *device, const rhi_sampler_desc *desc,
                                   rhi_sampler *handle) {
    if (!has_known_values(desc))
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "rhi_sampler_create \"%s\": a field is not one of its enum's values",
                        rhi_label_or_default(desc->label));
    rhi_sampler_object *sampler =
        rhi_object_allocate(device, RHI_KIND_SAMPLER, sizeof *sampler, desc->label);
    if (!sampler)
        return RHI_ERROR_OUT_OF_MEMORY;
    bool all_linear = (desc->min_filter | desc->mag_filter | desc->mip_filter) == RHI_FILTER_LINEAR;
    uint32_t anisotropy = RHI_MIN(desc->max_anisotropy, device->info.limits.max_anisotropy);
    sampler->desc = *desc;
    sampler->desc.label = sampler->base.label;
    sampler->desc.max_anisotropy = all_linear && anisotropy ? anisotropy : 1;
    sampler->desc.max_lod = desc->max_lod > 0 ? desc->max_lod : NO_LOD_LIMIT;

    rhi_be_sampler *native = NULL;
    rhi_mutex_lock(&device->lock);
    rhi_result result = device->backend.sampler_create(device->native, &sampler->desc, &native);
    sampler->native = result < 0 ? NULL : native;
    result = rhi_object_publish(device, &sampler->base, native, result, &handle->id);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_sampler_release(rhi_device *device, rhi_sampler_object *self) {
    if (self->native)
        device->backend.sampler_destroy(device->native, self->native);
}
