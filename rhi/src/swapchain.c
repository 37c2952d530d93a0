#include "device.h"
#include "resources.h"

enum {
    DEFAULT_IMAGE_COUNT = 3,
    DEFAULT_FRAMES_IN_FLIGHT = 2,
    /* A window that is being dragged can change again between configuring and acquiring. */
    ACQUIRE_ATTEMPTS = 3,
};

static void remove_images(rhi_device *device, rhi_swapchain_object *swapchain) {
    for (uint32_t i = 0; i < RHI_MAX_SWAPCHAIN_IMAGES; i++) {
        rhi_object *image = rhi_object_find(device, RHI_KIND_TEXTURE, swapchain->images[i].id);
        if (image)
            rhi_object_remove(device, image);
        swapchain->images[i].id = 0;
    }
}

static rhi_result configure(rhi_device *device, rhi_swapchain_object *swapchain) {
    const rhi_swapchain_desc *wanted = &swapchain->wanted;
    if (!wanted->width || !wanted->height)
        return RHI_SKIP_FRAME;
    RHI_TRY(rhi_queue_drain(device, RHI_QUEUE_GRAPHICS));
    remove_images(device, swapchain);
    rhi_be_swapchain_config config = {.width = wanted->width,
                                      .height = wanted->height,
                                      .present_mode = wanted->present_mode,
                                      .image_count = wanted->image_count};
    rhi_result result =
        device->backend.swapchain_configure(device->native, swapchain->native, &config);
    if (result != RHI_OK)
        return result;

    rhi_swapchain_info *info = &swapchain->info;
    info->width = config.width;
    info->height = config.height;
    info->present_mode = config.present_mode;
    info->image_count = config.image_count;
    rhi_texture_desc desc = {.label = swapchain->base.label,
                             .format = info->format,
                             .width = info->width,
                             .height = info->height,
                             .usage = RHI_TEXTURE_TARGET};
    if (wanted->blit_dest)
        desc.usage |= RHI_TEXTURE_BLIT_DEST;
    for (uint32_t i = 0; i < config.image_count; i++)
        RHI_TRY(rhi_texture_adopt(device, &desc, config.images[i], &swapchain->images[i]));
    swapchain->is_configured = true;
    return RHI_OK;
}

static rhi_result create_native(rhi_device *device, rhi_swapchain_object *swapchain) {
    rhi_be_swapchain *native = NULL;
    RHI_TRY(device->backend.swapchain_create(device->native, &swapchain->wanted,
                                             &swapchain->info.format, &native));
    swapchain->native = native;
    swapchain->info.color_space =
        swapchain->info.format == RHI_FORMAT_RGBA16_FLOAT    ? RHI_COLOR_SPACE_SCRGB
        : swapchain->info.format == RHI_FORMAT_RGB10A2_UNORM ? RHI_COLOR_SPACE_HDR10
                                                             : RHI_COLOR_SPACE_SRGB;
    return configure(device, swapchain);
}

rhi_result rhi_core_swapchain_create(rhi_device *device, const rhi_swapchain_desc *desc,
                                     rhi_swapchain *handle) {
    const char *label = rhi_label_or_default(desc->label);
    RHI_TRY(rhi_device_require_feature(device, "rhi_swapchain_create", label, RHI_FEATURE_PRESENT));
    rhi_phrase room;
    const char *problem =
        RHI_SAY_UNKNOWN(&room, "present_mode", desc->present_mode, RHI_PRESENT_IMMEDIATE);
    if (desc->frames_in_flight > RHI_MAX_FRAMES_IN_FLIGHT)
        problem = rhi_say(&room, "`frames_in_flight` is %u; use at most %d", desc->frames_in_flight,
                          RHI_MAX_FRAMES_IN_FLIGHT);
    if (desc->image_count > RHI_MAX_SWAPCHAIN_IMAGES)
        problem = rhi_say(&room, "`image_count` is %u; use at most %d", desc->image_count,
                          RHI_MAX_SWAPCHAIN_IMAGES);
    if (problem)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC, "rhi_swapchain_create \"%s\": %s",
                        label, problem);
    if ((uint32_t)desc->color_space > RHI_COLOR_SPACE_HDR10)
        return rhi_fail(
            &device->context, RHI_MESSAGE_BAD_DESC,
            "rhi_swapchain_create \"%s\": `color_space` is %d; use an RHI_COLOR_SPACE_ value",
            label, (int)desc->color_space);
    rhi_swapchain_object *swapchain =
        rhi_object_allocate(device, RHI_KIND_SWAPCHAIN, sizeof *swapchain, label);
    if (!swapchain)
        return RHI_ERROR_OUT_OF_MEMORY;
    swapchain->wanted = *desc;
    swapchain->wanted.label = swapchain->base.label;
    if (!(device->info.features & RHI_FEATURE_HDR_SWAPCHAINS))
        swapchain->wanted.color_space = RHI_COLOR_SPACE_SRGB;
    swapchain->wanted.image_count = RHI_OR_DEFAULT(desc->image_count, DEFAULT_IMAGE_COUNT);
    swapchain->wanted.frames_in_flight = swapchain->info.frames_in_flight =
        RHI_OR_DEFAULT(desc->frames_in_flight, DEFAULT_FRAMES_IN_FLIGHT);

    rhi_mutex_lock(&device->lock);
    rhi_result result = create_native(device, swapchain);
    result = rhi_object_publish(device, &swapchain->base, swapchain->native, result, &handle->id);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_swapchain_release(rhi_device *device, rhi_swapchain_object *self) {
    remove_images(device, self);
    if (self->native)
        device->backend.swapchain_destroy(device->native, self->native);
}

rhi_swapchain_info rhi_swapchain_get_info(rhi_device *device, rhi_swapchain swapchain) {
    const rhi_swapchain_object *object = rhi_object_find(device, RHI_KIND_SWAPCHAIN, swapchain.id);
    return object ? object->info : (rhi_swapchain_info){0};
}

void rhi_swapchain_resize(rhi_device *device, rhi_swapchain swapchain, uint32_t width,
                          uint32_t height) {
    rhi_swapchain_object *object =
        rhi_object_require(device, RHI_KIND_SWAPCHAIN, swapchain.id, "rhi_swapchain_resize");
    if (object && (object->wanted.width != width || object->wanted.height != height)) {
        object->wanted.width = width;
        object->wanted.height = height;
        object->is_configured = false;
    }
}

void rhi_swapchain_set_present_mode(rhi_device *device, rhi_swapchain swapchain,
                                    rhi_present_mode mode) {
    rhi_swapchain_object *object = rhi_object_require(device, RHI_KIND_SWAPCHAIN, swapchain.id,
                                                      "rhi_swapchain_set_present_mode");
    if (object && object->wanted.present_mode != mode) {
        object->wanted.present_mode =
            (uint32_t)mode <= RHI_PRESENT_IMMEDIATE ? mode : RHI_PRESENT_VSYNC;
        object->is_configured = false;
    }
}

static rhi_result acquire_image(rhi_device *device, rhi_swapchain_object *swapchain,
                                uint32_t *image) {
    RHI_TRY(rhi_device_check_lost(device));
    if (swapchain->is_acquired)
        return rhi_fail(&device->context, RHI_MESSAGE_FRAME_ORDER,
                        "rhi_swapchain_acquire \"%s\": a frame is still held; present it first",
                        swapchain->base.label);
    rhi_queue_point slot_free = {RHI_QUEUE_GRAPHICS, swapchain->slot_serials[swapchain->slot]};
    RHI_TRY(rhi_queue_wait(device, slot_free, RHI_WAIT_FOREVER));
    for (uint32_t attempt = 0; attempt < ACQUIRE_ATTEMPTS; attempt++) {
        rhi_result result = swapchain->is_configured ? RHI_OK : configure(device, swapchain);
        if (result != RHI_OK)
            return result;
        rhi_mutex_unlock(&device->lock);
        result = device->backend.swapchain_acquire(device->native, swapchain->native, image);
        rhi_mutex_lock(&device->lock);
        /* An image that is held and cannot be waited for can be neither shown nor given back. */
        if (result == RHI_OK)
            return device->backend.swapchain_wait_image(device->native, swapchain->native) < 0
                       ? RHI_ERROR_DEVICE_LOST
                       : RHI_OK;
        RHI_TRY(result);
        swapchain->is_configured = false;
    }
    return RHI_SKIP_FRAME;
}

rhi_result rhi_core_swapchain_acquire(rhi_device *device, rhi_swapchain swapchain,
                                      rhi_frame *frame) {
    *frame = (rhi_frame){0};
    rhi_swapchain_object *object =
        rhi_object_require(device, RHI_KIND_SWAPCHAIN, swapchain.id, "rhi_swapchain_acquire");
    if (!object)
        return RHI_ERROR_INVALID_ARGUMENT;
    uint32_t image = 0;
    rhi_mutex_lock(&device->lock);
    rhi_result result = rhi_device_note_result(device, acquire_image(device, object, &image));
    rhi_mutex_unlock(&device->lock);
    if (result == RHI_OK) {
        object->is_acquired = true;
        *frame = (rhi_frame){object->images[image], object->info.width, object->info.height,
                             object->slot};
    }
    return result;
}

static rhi_result present_image(rhi_device *device, rhi_swapchain_object *swapchain) {
    RHI_TRY(rhi_device_check_lost(device));
    if (!swapchain->is_acquired)
        return rhi_fail(&device->context, RHI_MESSAGE_FRAME_ORDER,
                        "rhi_swapchain_present \"%s\": no frame is held; acquire one first",
                        swapchain->base.label);
    RHI_TRY(rhi_queue_check_not_held(device, RHI_QUEUE_GRAPHICS, "rhi_swapchain_present"));
    swapchain->is_acquired = false;
    swapchain->slot_serials[swapchain->slot] = device->queues.of[RHI_QUEUE_GRAPHICS].issued;
    swapchain->slot = (swapchain->slot + 1) % swapchain->info.frames_in_flight;
    rhi_result result = device->backend.swapchain_present(device->native, swapchain->native);
    if (result != RHI_OK)
        swapchain->is_configured = false;
    return result < 0 ? rhi_device_note_result(device, result) : RHI_OK;
}

rhi_result rhi_core_swapchain_present(rhi_device *device, rhi_swapchain swapchain) {
    rhi_swapchain_object *object =
        rhi_object_require(device, RHI_KIND_SWAPCHAIN, swapchain.id, "rhi_swapchain_present");
    if (!object)
        return RHI_ERROR_INVALID_ARGUMENT;
    rhi_mutex_lock(&device->lock);
    rhi_result result = present_image(device, object);
    rhi_mutex_unlock(&device->lock);
    return result;
}
