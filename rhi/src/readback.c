/* Blocking reads of buffers and textures, through a staging buffer on the graphics queue. */
#include "device.h"
#include "resources.h"

typedef struct readback {
    rhi_buffer_object *staging;
    rhi_list *list;
} readback;

/* Takes the device's lock, which end_readback gives back whatever the result. */
static rhi_result begin_readback(rhi_device *device, uint64_t size, readback *read) {
    rhi_mutex_lock(&device->lock);
    RHI_TRY(
        rhi_buffer_create_own(device, "RHI readback", size, RHI_MEMORY_READBACK, &read->staging));
    RHI_TRY(rhi_uploads_flush(device));
    return rhi_list_open(device, RHI_QUEUE_GRAPHICS, "RHI readback", &read->list);
}

static rhi_result run_readback(rhi_device *device, const readback *read) {
    RHI_TRY(rhi_queue_issue_own(read->list, true));
    device->submit_count++;
    rhi_queue_point done = {RHI_QUEUE_GRAPHICS, device->queues.of[RHI_QUEUE_GRAPHICS].issued};
    return rhi_queue_wait(device, done, RHI_WAIT_FOREVER);
}

static void end_readback(rhi_device *device, const readback *read) {
    if (read->staging)
        rhi_object_retire(device, &read->staging->resource.base);
    rhi_mutex_unlock(&device->lock);
}

rhi_result rhi_core_buffer_read(rhi_device *device, rhi_buffer buffer, uint64_t offset, void *data,
                                size_t size) {
    rhi_buffer_object *object;
    RHI_TRY(rhi_buffer_require_range(device, "rhi_buffer_read", buffer, offset,
                                     (rhi_bytes){data, size}, &object));
    if (!size)
        return RHI_OK;
    readback read = {0};
    rhi_result result = begin_readback(device, size, &read);
    if (result >= 0) {
        device->backend.cmd_copy_buffer(read.list->native, read.staging->native, 0, object->native,
                                        offset, size);
        result = run_readback(device, &read);
    }
    if (result >= 0)
        memcpy(data, read.staging->mapping, size);
    end_readback(device, &read);
    return result;
}

static void record_texture_copy(const readback *read, const rhi_be_texture_region *region,
                                rhi_state state, uint32_t pitch, uint32_t row_count) {
    const rhi_backend *backend = read->list->backend;
    rhi_be_barrier barrier = {.texture = region->texture,
                              .range = {region->mip, 1, region->layer, 1},
                              .before = state,
                              .after = RHI_STATE_COPY_SOURCE};
    if (state != RHI_STATE_COPY_SOURCE)
        backend->cmd_barriers(read->list->native, &barrier, 1);
    backend->cmd_copy_texture_to_buffer(
        read->list->native, &(rhi_be_buffer_texels){read->staging->native, 0, pitch, row_count},
        region);
    barrier.before = RHI_STATE_COPY_SOURCE;
    barrier.after = state;
    if (state != RHI_STATE_COPY_SOURCE)
        backend->cmd_barriers(read->list->native, &barrier, 1);
}

rhi_result rhi_core_texture_read(rhi_device *device, const rhi_texture_region *region,
                                 rhi_state state, void *data, size_t size) {
    rhi_texture_object *texture;
    rhi_be_texture_region filled;
    RHI_TRY(rhi_texture_require_region(device, "rhi_texture_read", region, &texture, &filled));
    if (texture->refuses_copies)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "rhi_texture_read \"%s\": it was imported without `can_be_copied`",
                        texture->desc.label);
    rhi_format format = texture->desc.format;
    size_t row_bytes = rhi_format_row_bytes(format, filled.width);
    uint32_t pitch = rhi_copy_pitch(format, filled.width);
    uint32_t row_count = rhi_format_row_count(format, filled.height);
    size_t all_rows = (size_t)row_count * filled.depth;
    if (!data || size < row_bytes * all_rows || state == RHI_STATE_UNDEFINED)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC, "rhi_texture_read \"%s\": %s",
                        texture->desc.label,
                        state ? RHI_SAY("it needs room for %zu bytes, and has %zu",
                                        row_bytes * all_rows, data ? size : 0)
                              : "`state` is UNDEFINED; give the one that the texture is in");
    readback read = {0};
    rhi_result result = begin_readback(device, (uint64_t)pitch * all_rows, &read);
    if (result >= 0) {
        record_texture_copy(&read, &filled, state, pitch, row_count);
        result = run_readback(device, &read);
    }
    if (result >= 0)
        rhi_copy_rows(data, row_bytes, read.staging->mapping, pitch, row_bytes, all_rows);
    end_readback(device, &read);
    return result;
}
