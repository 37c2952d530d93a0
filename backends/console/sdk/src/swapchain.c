// Swapchains. Each slot has a timeline: acquire n passes once the display has released the image
// of present n - 1, and the image may be written from a wait for that until present n.
#include "gpu.h"
#include "window.h"

typedef struct swapchain_slot {
    image_descriptor image;
    uint32_t timeline;
    bool is_acquired;   // under the lock
    uint64_t presented; // the GPU's
    scanout frame;      // as of its last present
    GLuint buffer;
} swapchain_slot;

struct csim_swapchain {
    csim_window *window;
    swapchain_slot slots[CSIM_MAX_SWAPCHAIN_IMAGES];
    uint32_t count;
    uint32_t free_slots[CSIM_MAX_SWAPCHAIN_IMAGES], free_count; // longest presented first
    csim_rect crop;
    uint32_t interval;
    bool is_attached;
};

static uint32_t image_bytes(const image_descriptor *image) {
    return 4u * image->width * image->height;
}

static bool map_scanout(gpu_state *gpu, swapchain_slot *slot) {
    const GLbitfield mapping = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    uint32_t size = image_bytes(&slot->image);
    gpu->gl.CreateBuffers(1, &slot->buffer);
    gpu->gl.NamedBufferStorage(slot->buffer, size, NULL, mapping | GL_CLIENT_STORAGE_BIT);
    slot->frame.texels = gpu->gl.MapNamedBufferRange(slot->buffer, 0, size, mapping);
    return !gpu->gl.GetError() && slot->frame.texels;
}

static void attach_swapchain(gpu_state *gpu, void *argument) {
    csim_swapchain *swapchain = argument;
    bool is_mapped = true;
    for (uint32_t i = 0; swapchain->window->system && i < swapchain->count; i++)
        is_mapped &= map_scanout(gpu, &swapchain->slots[i]);
    swapchain->is_attached = is_mapped && ARRAY_PUSH(gpu->swapchains, swapchain);
}

// Takes a timeline for each slot. Returns what is wrong, or NULL.
static const char *claim_window(csim_swapchain *swapchain) {
    csim_device *device = swapchain->window->device;
    if (swapchain->window->swapchain)
        return "the window has a swapchain already";
    uint32_t found = 0;
    for (uint32_t i = CSIM_MAX_QUEUES; i < MAX_TIMELINES && found < swapchain->count; i++) {
        if (!device->timelines[i].in_use)
            swapchain->slots[found++].timeline = i;
    }
    if (found < swapchain->count)
        return "the device has too many swapchains";
    for (uint32_t i = 0; i < found; i++) {
        swapchain_slot *slot = &swapchain->slots[i];
        timeline *line = &device->timelines[slot->timeline];
        line->in_use = true;
        line->issued = line->retired = line->assigned + 1;
        line->flushed = UINT64_MAX;
        slot->presented = line->observed = line->assigned;
        slot->frame.timeline = slot->timeline;
    }
    swapchain->window->swapchain = swapchain;
    return NULL;
}

static const char *take_images(csim_swapchain *swapchain, const csim_view *images, uint32_t count) {
    if (!count || count > CSIM_MAX_SWAPCHAIN_IMAGES)
        return "a swapchain has 1 to 8 images";
    const image_descriptor *first = &swapchain->slots[0].image;
    for (uint32_t i = 0; i < count; i++) {
        swapchain_slot *slot = &swapchain->slots[i];
        const image_descriptor *image = memcpy(&slot->image, &images[i], sizeof *image);
        const format_info *format = csim_format_info(image->format);
        if (image->seal != csim_image_seal(image) || !(image->usage & CSIM_USAGE_PRESENT))
            return "an image lacks CSIM_USAGE_PRESENT";
        if (!format->twin || format->kind != KIND_NORMALIZED || image->samples > 1 ||
            image->mips > 1 || image->depth_or_layers > 1 || image->width != first->width ||
            image->height != first->height)
            return "the images must be plain 2D RGBA8 or BGRA8, and all of one size";
        slot->frame.channels = format->channels;
        slot->frame.row_length = image->width;
        swapchain->free_slots[i] = i;
    }
    swapchain->count = swapchain->free_count = count;
    swapchain->crop = (csim_rect){0, 0, first->width, first->height};
    swapchain->interval = 1;
    return NULL;
}

csim_swapchain *csim_swapchain_create(csim_window *window, const csim_view *images,
                                      uint32_t count) {
    csim_device *device = window->device;
    csim_swapchain *swapchain = calloc(1, sizeof *swapchain);
    if (!swapchain) {
        csim_device_out_of_memory(device);
        return NULL;
    }
    swapchain->window = window;
    csim_fault fault = CSIM_FAULT_IMAGE_USAGE;
    const char *problem = take_images(swapchain, images, count);
    if (!problem) {
        fault = CSIM_FAULT_ARGUMENT;
        rhi_mutex_lock(&device->lock);
        problem = claim_window(swapchain);
        rhi_mutex_unlock(&device->lock);
    }
    if (problem) {
        csim_device_fault(device, fault, "%s: %s", __func__, problem);
        free(swapchain);
        return NULL;
    }
    csim_device_call(device, attach_swapchain, swapchain);
    if (swapchain->is_attached)
        return swapchain;
    csim_device_out_of_memory(device);
    csim_swapchain_destroy(swapchain);
    return NULL;
}

static bool has_queued_present(const csim_device *device, const csim_swapchain *swapchain) {
    for (uint32_t q = 0; q < CSIM_MAX_QUEUES; q++) {
        const csim_queue *queue = device->queues[q];
        for (uint32_t i = queue ? queue->next : 0; queue && !queue->fault && i < queue->flushed;
             i++) {
            const entry *item = &queue->entries.items[i];
            if (item->kind == ENTRY_PRESENT && item->swapchain == swapchain)
                return true;
        }
    }
    return false;
}

static void finish_presents(gpu_state *gpu, void *argument) {
    (void)argument;
    csim_gpu_finish(gpu);
}

static void detach_swapchain(gpu_state *gpu, void *argument) {
    csim_swapchain *swapchain = argument;
    for (uint32_t i = 0; i < swapchain->count; i++)
        gpu->gl.DeleteBuffers(1, &swapchain->slots[i].buffer);
    for (uint32_t i = 0; i < gpu->swapchains.count; i++) {
        if (gpu->swapchains.items[i] == swapchain)
            gpu->swapchains.items[i] = gpu->swapchains.items[--gpu->swapchains.count];
    }
}

void csim_swapchain_destroy(csim_swapchain *swapchain) {
    if (!swapchain)
        return;
    csim_window *window = swapchain->window;
    csim_device *device = window->device;
    rhi_mutex_lock(&device->lock);
    while (has_queued_present(device, swapchain))
        rhi_condition_wait(&device->progressed, &device->lock);
    rhi_mutex_unlock(&device->lock);
    csim_device_call(device, finish_presents, NULL);
    rhi_mutex_lock(&device->lock);
    while (window->waiting_count)
        rhi_condition_wait(&device->progressed, &device->lock);
    for (uint32_t i = 0; i < swapchain->count; i++) {
        timeline *line = &device->timelines[swapchain->slots[i].timeline];
        line->in_use = false;
        line->issued = line->retired = line->assigned;
    }
    window->swapchain = NULL;
    rhi_condition_wake_all(&device->progressed);
    rhi_mutex_unlock(&device->lock);
    csim_device_call(device, detach_swapchain, swapchain);
    free(swapchain);
}

csim_result csim_swapchain_set_crop(csim_swapchain *swapchain, const csim_rect *crop) {
    csim_device *device = swapchain->window->device;
    const image_descriptor *image = &swapchain->slots[0].image;
    if (!crop->width || !crop->height || (uint64_t)crop->x + crop->width > image->width ||
        (uint64_t)crop->y + crop->height > image->height)
        return csim_device_fault(device, CSIM_FAULT_ARGUMENT,
                                 "%s: the crop is empty or leaves the image", __func__);
    rhi_mutex_lock(&device->lock);
    swapchain->crop = *crop;
    rhi_mutex_unlock(&device->lock);
    return CSIM_OK;
}

void csim_swapchain_set_interval(csim_swapchain *swapchain, uint32_t refreshes) {
    rhi_mutex_lock(&swapchain->window->device->lock);
    swapchain->interval = refreshes;
    rhi_mutex_unlock(&swapchain->window->device->lock);
}

csim_result csim_swapchain_acquire(csim_swapchain *swapchain, uint32_t *slot, csim_fence *ready) {
    csim_device *device = swapchain->window->device;
    rhi_mutex_lock(&device->lock);
    bool is_available = swapchain->free_count;
    if (is_available) {
        *slot = swapchain->free_slots[0];
        memmove(swapchain->free_slots, swapchain->free_slots + 1,
                --swapchain->free_count * sizeof *slot);
        swapchain->slots[*slot].is_acquired = true;
        csim_fence_assign(ready, device, swapchain->slots[*slot].timeline);
    }
    rhi_mutex_unlock(&device->lock);
    return is_available ? CSIM_OK
                        : csim_device_fault(device, CSIM_FAULT_NOT_ACQUIRED,
                                            "%s: every image is acquired already", __func__);
}

csim_result csim_queue_present(csim_queue *queue, csim_swapchain *swapchain, uint32_t slot) {
    rhi_mutex_lock(&queue->device->lock);
    csim_result result = csim_queue_check(queue, __func__);
    if (!result && !queue->desc.graphics)
        result = csim_device_fault(queue->device, CSIM_FAULT_QUEUE_FLAGS,
                                   "%s: the queue lacks the graphics flag", __func__);
    if (!result && (slot >= swapchain->count || !swapchain->slots[slot].is_acquired))
        result = csim_device_fault(queue->device, CSIM_FAULT_NOT_ACQUIRED,
                                   "%s: slot %u is not acquired", __func__, slot);
    if (!result) {
        swapchain->slots[slot].is_acquired = false;
        swapchain->free_slots[swapchain->free_count++] = slot;
        result = csim_queue_append(
            queue, (entry){.kind = ENTRY_PRESENT, .swapchain = swapchain, .timeline = slot});
    }
    if (!result)
        result = csim_queue_flush_locked(queue);
    rhi_mutex_unlock(&queue->device->lock);
    return result;
}

static bool check_slot(gpu_state *gpu, const csim_swapchain *swapchain, uint32_t index) {
    const swapchain_slot *slot = &swapchain->slots[index];
    rhi_mutex_lock(&gpu->device->lock);
    bool is_owned = gpu->device->timelines[slot->timeline].observed > slot->presented;
    rhi_mutex_unlock(&gpu->device->lock);
    return is_owned ||
           csim_gpu_fault(gpu, CSIM_FAULT_NOT_ACQUIRED,
                          "swapchain image %u is used before its acquire, or before a wait for "
                          "that acquire's fence",
                          index);
}

bool csim_gpu_check_acquired(gpu_state *gpu, const image_descriptor *image) {
    for (uint32_t s = 0; s < gpu->swapchains.count; s++) {
        const csim_swapchain *swapchain = gpu->swapchains.items[s];
        for (uint32_t i = 0; i < swapchain->count; i++) {
            if (swapchain->slots[i].image.address == image->address)
                return check_slot(gpu, swapchain, i);
        }
    }
    return true;
}

bool csim_gpu_present(gpu_state *gpu, const entry *item) {
    static const gpu_access access = {"a presented image", UNIT_OTHER, .reads = true};
    swapchain_slot *slot = &item->swapchain->slots[item->timeline];
    const image_descriptor *image = &slot->image;
    csim_box box = {.width = image->width, .height = image->height, .depth = 1};
    if (!check_slot(gpu, item->swapchain, item->timeline))
        return false;
    csim_gpu_barrier(gpu, CSIM_ORDER_FULL, 0);
    surface_view *view = csim_gpu_use_view(gpu, image, &box, &access);
    if (!view)
        return false;
    slot->presented++;
    if (slot->buffer)
        csim_gpu_read_texels(gpu, view, &box, &(csim_linear_image){.row_pitch = 4u * image->width},
                             (host_range){.buffer = slot->buffer});
    entry signal = *item;
    signal.flush_caches = true;
    return csim_gpu_signal(gpu, signal);
}

void csim_swapchain_show(csim_swapchain *swapchain, uint32_t slot) {
    scanout frame = swapchain->slots[slot].frame;
    frame.crop = swapchain->crop;
    frame.interval = swapchain->interval;
    csim_window_show(swapchain->window, &frame);
}
