#include <string.h>

#include "device.h"

static rhi_result share_layout(rhi_device *device, const rhi_layout *desc,
                               rhi_shared_layout **shared) {
    for (*shared = device->layouts; *shared; *shared = (*shared)->next)
        if (memcmp(&(*shared)->desc, desc, sizeof *desc) == 0)
            return RHI_OK;
    rhi_shared_layout *layout = rhi_allocate(&device->context, sizeof *layout);
    if (!layout)
        return RHI_ERROR_OUT_OF_MEMORY;
    layout->desc = *desc;
    rhi_result result =
        device->backend.layout_create(device->native, &layout->desc, &layout->native);
    if (result < 0) {
        rhi_free(&device->context, layout);
        return result;
    }
    layout->next = device->layouts;
    *shared = device->layouts = layout;
    return RHI_OK;
}

void rhi_layouts_destroy(rhi_device *device) {
    while (device->layouts) {
        rhi_shared_layout *layout = device->layouts;
        device->layouts = layout->next;
        device->backend.layout_destroy(device->native, layout->native);
        rhi_free(&device->context, layout);
    }
}

static rhi_result read_package(rhi_device *device, rhi_shader_object *shader, rhi_bytes package) {
    size_t size = package.data ? package.size : 0;
    shader->bytes = rhi_allocate(&device->context, size);
    if (!shader->bytes)
        return RHI_ERROR_OUT_OF_MEMORY;
    if (size)
        memcpy(shader->bytes, package.data, size);
    char cause[256];
    rhi_result result =
        rhi_package_read((rhi_bytes){shader->bytes, size}, device->backend.shader_target,
                         &shader->package, cause, sizeof cause);
    if (result < 0)
        rhi_fail(&device->context, RHI_MESSAGE_BAD_SHADER_PACKAGE, "rhi_shader_create \"%s\": %s",
                 shader->base.label, cause);
    return result;
}

rhi_result rhi_core_shader_create(rhi_device *device, const rhi_shader_desc *desc,
                                  rhi_shader *handle) {
    rhi_shader_object *shader =
        rhi_object_allocate(device, RHI_KIND_SHADER, sizeof *shader, desc->label);
    if (!shader)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_result result = read_package(device, shader, desc->package);
    rhi_mutex_lock(&device->lock);
    if (result >= 0)
        result = share_layout(device, &shader->package.layout, &shader->layout);
    if (result >= 0)
        shader->package.info.layout = &shader->layout->desc;
    result = rhi_object_publish(device, &shader->base, NULL, result, &handle->id);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_shader_release(rhi_device *device, rhi_shader_object *self) {
    rhi_free(&device->context, self->bytes);
}

const rhi_shader_info *rhi_shader_get_info(rhi_device *device, rhi_shader shader) {
    const rhi_shader_object *object = rhi_object_find(device, RHI_KIND_SHADER, shader.id);
    return object ? &object->package.info : NULL;
}
