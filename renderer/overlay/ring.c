#include "overlay/ring.h"

#include "base/array.h"

// The RHI keeps the old buffer until the lists that were begun before now have finished.
static rhi_result replace_buffer(ln_sprite_ring *ring, uint32_t capacity) {
    rhi_buffer buffer;
    rhi_buffer_desc desc = {.label = "sprites",
                            .size = (uint64_t)capacity * sizeof(ln_sprite_quad),
                            .usage = RHI_BUFFER_VERTEX,
                            .memory = RHI_MEMORY_UPLOAD};
    rhi_result result = rhi_buffer_create(ring->device, &desc, &buffer);
    if (result != RHI_OK)
        return result;
    rhi_buffer_destroy(ring->device, ring->buffer);
    *ring = (ln_sprite_ring){.device = ring->device,
                             .buffer = buffer,
                             .quads = rhi_buffer_get_mapping(ring->device, buffer),
                             .capacity = capacity,
                             .room = capacity,
                             .fence = ring->fence,
                             .submissions = ring->submissions};
    return RHI_OK;
}

rhi_result ln_ring_open(ln_sprite_ring *ring, rhi_device *device, uint32_t capacity) {
    *ring = (ln_sprite_ring){.device = device};
    rhi_result result =
        rhi_fence_create(device, &(rhi_fence_desc){.label = "sprites"}, &ring->fence);
    return result == RHI_OK ? replace_buffer(ring, capacity) : result;
}

void ln_ring_close(ln_sprite_ring *ring) {
    rhi_buffer_destroy(ring->device, ring->buffer);
    rhi_fence_destroy(ring->device, ring->fence);
}

rhi_result ln_ring_make_room(ln_sprite_ring *ring, uint32_t count) {
    if (ring->room >= count)
        return RHI_OK;
    uint64_t finished = rhi_fence_get_value(ring->device, ring->fence);
    if (ring->submissions - finished < LN_RING_MARKS)
        ring->released = ring->marks[finished % LN_RING_MARKS];
    uint32_t vacant = ring->capacity - (uint32_t)(ring->taken - ring->released);
    uint32_t to_end = ring->capacity - ring->head;
    if (to_end < count && vacant >= to_end + count) {
        ring->taken += to_end;
        ring->head = 0;
        ring->room = vacant - to_end;
        return RHI_OK;
    }
    if (LN_MIN(vacant, to_end) >= count) {
        ring->room = LN_MIN(vacant, to_end);
        return RHI_OK;
    }
    uint64_t wanted = 2 * (uint64_t)LN_MAX(ring->capacity, count);
    return count > LN_RING_MAX_QUADS
               ? RHI_ERROR_OUT_OF_MEMORY
               : replace_buffer(ring, (uint32_t)LN_MIN(wanted, LN_RING_MAX_QUADS));
}

rhi_result ln_ring_submit(ln_sprite_ring *ring, rhi_list *list) {
    rhi_submit_desc desc = {
        .lists = &list, .list_count = 1, .signals = {{ring->fence, ring->submissions + 1}}};
    rhi_result result = rhi_submit(ring->device, &desc);
    if (result == RHI_OK)
        ring->marks[++ring->submissions % LN_RING_MARKS] = ring->taken;
    return result;
}
