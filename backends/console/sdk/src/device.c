#include "device.h"

#include <stdio.h>

const char *csim_fault_name(csim_fault fault) {
    static const char *const names[] = {
#define NAME(name) #name,
        CSIM_FAULTS(NAME)
#undef NAME
    };
    return (unsigned)fault < CSIM_FAULT_COUNT ? names[fault] : "UNKNOWN";
}

csim_result csim_device_fault(csim_device *device, csim_fault fault, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (device->desc.on_fault)
        device->desc.on_fault(device->desc.user, fault, message);
    return CSIM_FAULTED;
}

csim_result csim_device_out_of_memory(csim_device *device) {
    return csim_device_fault(device, CSIM_FAULT_OUT_OF_MEMORY, "the host is out of memory");
}

static void free_device(csim_device *device) {
    rhi_condition_destroy(&device->progressed);
    rhi_condition_destroy(&device->work_arrived);
    rhi_mutex_destroy(&device->lock);
    free(device);
}

csim_device *csim_device_create(const csim_device_desc *desc) {
    csim_device *device = calloc(1, sizeof *device);
    if (!device) {
        if (desc->on_fault)
            desc->on_fault(desc->user, CSIM_FAULT_OUT_OF_MEMORY, "the host is out of memory");
        return NULL;
    }
    device->desc = *desc;
    rhi_condition_init(&device->progressed);
    rhi_condition_init(&device->work_arrived);
    rhi_mutex_init(&device->lock);
    if (!rhi_thread_start(&device->thread, csim_gpu_thread, device)) {
        csim_device_fault(device, CSIM_FAULT_HOST, "cannot start the GPU's thread");
        free_device(device);
        return NULL;
    }
    rhi_mutex_lock(&device->lock);
    while (!device->has_started)
        rhi_condition_wait(&device->progressed, &device->lock);
    rhi_mutex_unlock(&device->lock);
    if (device->has_failed) {
        csim_device_destroy(device);
        return NULL;
    }
    return device;
}

void csim_device_destroy(csim_device *device) {
    if (!device)
        return;
    rhi_mutex_lock(&device->lock);
    device->is_stopping = true;
    rhi_condition_wake_all(&device->work_arrived);
    rhi_mutex_unlock(&device->lock);
    rhi_thread_join(&device->thread);
    free_device(device);
}

const csim_gpu_info *csim_device_gpu(const csim_device *device) {
    return &device->info;
}

void csim_device_call(csim_device *device, void (*run)(gpu_state *gpu, void *argument),
                      void *argument) {
    rhi_mutex_lock(&device->lock);
    gpu_call call = {.run = run, .argument = argument, .next = device->calls};
    device->calls = &call;
    rhi_condition_wake_all(&device->work_arrived);
    while (!call.is_done)
        rhi_condition_wait(&device->progressed, &device->lock);
    rhi_mutex_unlock(&device->lock);
}
