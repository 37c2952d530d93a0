#include "device.h"

rhi_result rhi_core_fence_create(rhi_device *device, const rhi_fence_desc *desc,
                                 rhi_fence *handle) {
    rhi_fence_object *fence =
        rhi_object_allocate(device, RHI_KIND_FENCE, sizeof *fence, desc->label);
    if (!fence)
        return RHI_ERROR_OUT_OF_MEMORY;
    fence->value = desc->initial_value;
    rhi_mutex_lock(&device->lock);
    rhi_result result = rhi_object_publish(device, &fence->base, NULL, RHI_OK, &handle->id);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_fence_release(rhi_device *device, rhi_fence_object *self) {
    (void)device;
    (void)self;
}

uint64_t rhi_core_fence_get_value(rhi_device *device, rhi_fence fence) {
    rhi_mutex_lock(&device->lock);
    rhi_queues_retire(device);
    const rhi_fence_object *object =
        rhi_object_require(device, RHI_KIND_FENCE, fence.id, "rhi_fence_get_value");
    uint64_t value = object ? object->value : 0;
    rhi_mutex_unlock(&device->lock);
    return value;
}

static rhi_result raise_fence(rhi_device *device, rhi_fence_point point) {
    rhi_fence_object *fence =
        rhi_object_require(device, RHI_KIND_FENCE, point.fence.id, "rhi_fence_signal");
    if (!fence)
        return RHI_ERROR_INVALID_ARGUMENT;
    fence->value = RHI_MAX(fence->value, point.value);
    return rhi_queues_advance(device);
}

rhi_result rhi_core_fence_signal(rhi_device *device, rhi_fence fence, uint64_t value) {
    rhi_mutex_lock(&device->lock);
    /* The submissions that this releases come after the uploads made so far. */
    rhi_result result = rhi_uploads_flush(device);
    if (result >= 0)
        result = raise_fence(device, (rhi_fence_point){fence, value});
    rhi_mutex_unlock(&device->lock);
    return result;
}

static rhi_result wait_for_fence(rhi_device *device, rhi_fence_point point, uint64_t timeout_ns) {
    uint64_t start = rhi_now_ns();
    rhi_queues_retire(device);
    for (;;) {
        RHI_TRY(rhi_device_check_lost(device));
        const rhi_fence_object *fence =
            rhi_object_require(device, RHI_KIND_FENCE, point.fence.id, "rhi_fence_wait");
        if (!fence)
            return RHI_ERROR_INVALID_ARGUMENT;
        if (fence->value >= point.value)
            return RHI_OK;

        uint64_t spent = timeout_ns == RHI_WAIT_FOREVER ? 0 : rhi_now_ns() - start;
        if (spent >= timeout_ns)
            return RHI_TIMEOUT;
        rhi_queue_point signal = {0};
        if (rhi_queues_find_signal(fence, point.value, &signal))
            RHI_TRY(rhi_queue_wait(device, signal, timeout_ns - spent));
        else
            rhi_condition_wait_for(&device->queues.progress, &device->lock, timeout_ns - spent);
    }
}

rhi_result rhi_core_fence_wait(rhi_device *device, rhi_fence fence, uint64_t value,
                               uint64_t timeout_ns) {
    rhi_mutex_lock(&device->lock);
    rhi_result result = wait_for_fence(device, (rhi_fence_point){fence, value}, timeout_ns);
    rhi_mutex_unlock(&device->lock);
    return result;
}
