/* Submission, and the fence that is each queue's counter. */
#include "internal.h"

/* vkd3d does not wake waiters when its device is lost, so long waits look up this often. */
#define WAIT_SLICE_NS UINT64_C(1000000000)

/* A queue that fails may have been given part of the work, and its counter may never rise. */
static rhi_result check_queue(rhi_be_device *device, HRESULT status, const char *action) {
    return rhi_d3d12_check(device, status, action) == RHI_OK ? RHI_OK : RHI_ERROR_DEVICE_LOST;
}

static rhi_result poll_fence(rhi_be_device *device, ID3D12Fence *fence, uint64_t *completed) {
    uint64_t value = ID3D12Fence_GetCompletedValue(fence);
    if (value == UINT64_MAX) /* what every fence of a removed device reads */
        return check_queue(device, E_FAIL, "read a fence");
    *completed = value;
    return RHI_OK;
}

static rhi_result wait_fence(rhi_be_device *device, ID3D12Fence *fence, uint64_t value,
                             uint64_t timeout_ns) {
    uint64_t start = rhi_now_ns();
    for (;;) {
        uint64_t completed = 0;
        rhi_result result = poll_fence(device, fence, &completed);
        if (result != RHI_OK || completed >= value)
            return result;
        uint64_t elapsed = rhi_now_ns() - start;
        if (elapsed >= timeout_ns)
            return RHI_TIMEOUT;
        uint64_t left = timeout_ns - elapsed;
        HRESULT status = rhi_d3d12_platform_wait(device, fence, value,
                                                 left < WAIT_SLICE_NS ? left : WAIT_SLICE_NS);
        if (SUCCEEDED(status))
            status = ID3D12Device_GetDeviceRemovedReason(device->native);
        if (FAILED(status))
            return rhi_d3d12_check_or(device, status, "wait for a fence", RHI_ERROR_DEVICE_LOST);
    }
}

rhi_result rhi_d3d12_queue_poll(rhi_be_device *device, rhi_queue queue, uint64_t *completed) {
    return poll_fence(device, device->fences[queue], completed);
}

rhi_result rhi_d3d12_queue_wait(rhi_be_device *device, rhi_queue queue, uint64_t value,
                                uint64_t timeout_ns) {
    return wait_fence(device, device->fences[queue], value, timeout_ns);
}

rhi_result rhi_d3d12_queue_drain(rhi_be_device *device, rhi_queue queue, ID3D12CommandList *last) {
    ID3D12Fence *fence = NULL;
    HRESULT status = ID3D12Device_CreateFence(device->native, 0, D3D12_FENCE_FLAG_NONE,
                                              &IID_ID3D12Fence, (void **)&fence);
    if (FAILED(status))
        return rhi_d3d12_check(device, status, "create a fence");
    if (last)
        ID3D12CommandQueue_ExecuteCommandLists(device->queues[queue], 1, &last);
    status = ID3D12CommandQueue_Signal(device->queues[queue], fence, 1);
    rhi_result result = check_queue(device, status, "signal a fence");
    if (result == RHI_OK)
        result = wait_fence(device, fence, 1, RHI_WAIT_FOREVER);
    RELEASE(fence);
    return result;
}

static void execute(ID3D12CommandQueue *queue, rhi_be_list *const *lists, uint32_t list_count) {
    ID3D12CommandList *batch[64];
    UINT count = 0;
    for (uint32_t i = 0; i < list_count; i++) {
        const list_part *end = lists[i]->last_part->next;
        for (const list_part *part = &lists[i]->first_part; part != end; part = part->next) {
            if (count == COUNT_OF(batch)) {
                ID3D12CommandQueue_ExecuteCommandLists(queue, count, batch);
                count = 0;
            }
            batch[count++] = (ID3D12CommandList *)part->native;
        }
    }
    if (count)
        ID3D12CommandQueue_ExecuteCommandLists(queue, count, batch);
}

rhi_result rhi_d3d12_queue_submit(rhi_be_device *device, const rhi_be_submit_desc *desc) {
    ID3D12CommandQueue *queue = device->queues[desc->queue];
    for (rhi_queue other = 0; other < RHI_QUEUE_COUNT; other++) {
        if (!desc->waits[other])
            continue;
        HRESULT status = ID3D12CommandQueue_Wait(queue, device->fences[other], desc->waits[other]);
        if (FAILED(status))
            return check_queue(device, status, "make one queue wait for another");
    }

    for (uint32_t i = 0; i < desc->list_count; i++)
        rhi_d3d12_fill_overflow_tables(desc->lists[i]);
    execute(queue, desc->lists, desc->list_count);
    HRESULT status = ID3D12CommandQueue_Signal(queue, device->fences[desc->queue], desc->signal);
    return check_queue(device, status, "submit");
}
