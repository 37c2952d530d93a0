#include <inttypes.h>

#include "device.h"

/* A pool's blocks double in size, so small programs stay small and large ones need few. */
enum {
    FIRST_BLOCK_SIZE = 4 << 20,
    BLOCK_DOUBLINGS = 4,
    LARGEST_BLOCK_SIZE = FIRST_BLOCK_SIZE << BLOCK_DOUBLINGS,
};

static rhi_result block_create(rhi_device *device, const rhi_heap_desc *desc, rhi_block *block) {
    if (desc->size > device->info.limits.max_heap_size)
        return rhi_fail(&device->context, RHI_MESSAGE_OUT_OF_MEMORY,
                        "\"%s\" needs %" PRIu64
                        " bytes in one piece, and the device allows %" PRIu64,
                        desc->label, desc->size, device->info.limits.max_heap_size);
    rhi_be_heap *native = NULL;
    RHI_TRY(device->backend.heap_create(device->native, desc, &native));
    *block = (rhi_block){native, desc->size, desc->memory, desc->holds};
    device->stats.memory[block->memory].reserved_bytes += block->size;
    device->stats.memory[block->memory].heap_count++;
    return RHI_OK;
}

static void block_destroy(rhi_device *device, const rhi_block *block) {
    device->backend.heap_destroy(device->native, block->native);
    device->stats.memory[block->memory].reserved_bytes -= block->size;
    device->stats.memory[block->memory].heap_count--;
}

/* A block with one owner counts as wholly used. */
static rhi_result whole_block_create(rhi_device *device, const rhi_heap_desc *desc,
                                     rhi_block *block) {
    RHI_TRY(rhi_memory_reclaim(device));
    RHI_TRY(block_create(device, desc, block));
    device->stats.memory[block->memory].used_bytes += block->size;
    return RHI_OK;
}

static void whole_block_destroy(rhi_device *device, const rhi_block *block) {
    if (!block->native)
        return;
    device->stats.memory[block->memory].used_bytes -= block->size;
    block_destroy(device, block);
}

static void pool_shrink(rhi_device *device, rhi_memory_pool *pool, rhi_span *whole) {
    rhi_block *block = whole->block;
    rhi_suballocator_remove_block(&pool->spans, &device->context, whole);
    block_destroy(device, block);
    rhi_free(&device->context, block);
    pool->block_count--;
}

static void pool_set_spare(rhi_device *device, rhi_memory_pool *pool, rhi_span *whole) {
    if (pool->spare)
        pool_shrink(device, pool, pool->spare);
    pool->spare = whole;
}

static rhi_result pool_grow(rhi_device *device, rhi_memory_pool *pool,
                            const rhi_memory_request *request) {
    uint64_t size = (uint64_t)FIRST_BLOCK_SIZE << RHI_MIN(pool->block_count, BLOCK_DOUBLINGS);
    while (size < 2 * (request->needs.size + request->needs.alignment))
        size *= 2;
    rhi_block *block = rhi_allocate(&device->context, sizeof *block);
    if (!block)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_result result = block_create(
        device, &(rhi_heap_desc){"RHI pool", size, request->memory, request->holds}, block);
    rhi_span *whole =
        result < 0 ? NULL : rhi_suballocator_add_block(&pool->spans, &device->context, block, size);
    if (!whole) {
        if (block->native)
            block_destroy(device, block);
        rhi_free(&device->context, block);
        return result < 0 ? result : RHI_ERROR_OUT_OF_MEMORY;
    }
    pool->block_count++;
    pool_set_spare(device, pool, whole);
    return RHI_OK;
}

static rhi_result place_in_pool(rhi_device *device, const rhi_memory_request *request,
                                rhi_allocation *allocation) {
    rhi_memory_pool *pool = &device->pools[request->memory][request->holds];
    rhi_span *span;
    RHI_TRY(rhi_suballocator_take(&pool->spans, &device->context, request->needs, &span));
    if (!span && device->has_run_short) {
        RHI_TRY(rhi_memory_reclaim(device));
        RHI_TRY(rhi_suballocator_take(&pool->spans, &device->context, request->needs, &span));
    }
    if (!span) {
        RHI_TRY(pool_grow(device, pool, request));
        RHI_TRY(rhi_suballocator_take(&pool->spans, &device->context, request->needs, &span));
    }
    const rhi_block *block = span->block;
    if (pool->spare && pool->spare->block == block)
        pool->spare = NULL;
    *allocation = (rhi_allocation){.heap = block->native, .offset = span->offset, .span = span};
    device->stats.memory[block->memory].used_bytes += span->size;
    return RHI_OK;
}

static rhi_result place_in_heap(rhi_device *device, const rhi_memory_request *request,
                                rhi_resource *resource) {
    rhi_heap_object *heap =
        rhi_object_require(device, RHI_KIND_HEAP, request->placement.heap.id, request->call);
    if (!heap)
        return RHI_ERROR_INVALID_ARGUMENT;
    const rhi_block *block = &heap->block;
    uint64_t offset = request->placement.offset;
    static const char *const classes[] = {"RHI_HEAP_BUFFERS", "RHI_HEAP_TEXTURES",
                                          "RHI_HEAP_TARGETS"};
    if (block->memory != request->memory || block->holds != request->holds)
        return rhi_fail(
            &device->context, RHI_MESSAGE_BAD_DESC,
            "%s \"%s\": heap \"%s\" holds %s in %s memory, and this needs %s in %s memory",
            request->call, resource->base.label, heap->base.label, classes[block->holds],
            rhi_memory_name(block->memory), classes[request->holds],
            rhi_memory_name(request->memory));
    if (offset % request->needs.alignment || offset > block->size ||
        request->needs.size > block->size - offset)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "%s \"%s\": %" PRIu64 " bytes aligned to %" PRIu64 " do not fit at %" PRIu64
                        " in the %" PRIu64 " of heap \"%s\"; ask for its requirements first",
                        request->call, resource->base.label, request->needs.size,
                        request->needs.alignment, offset, block->size, heap->base.label);
    resource->heap = heap;
    resource->allocation =
        (rhi_allocation){.heap = block->native, .offset = offset, .size = request->needs.size};
    return RHI_OK;
}

rhi_result rhi_memory_place(rhi_device *device, const rhi_memory_request *request,
                            rhi_resource *resource) {
    resource->submits_before_it = device->submit_count;
    if (request->placement.heap.id)
        return place_in_heap(device, request, resource);
    rhi_allocation *allocation = &resource->allocation;
    if (request->needs.size < LARGEST_BLOCK_SIZE / 4)
        return place_in_pool(device, request, allocation);
    rhi_heap_desc desc = {resource->base.label,
                          rhi_align_up(request->needs.size, request->needs.alignment),
                          request->memory, request->holds};
    RHI_TRY(whole_block_create(device, &desc, &allocation->dedicated));
    allocation->heap = allocation->dedicated.native;
    return RHI_OK;
}

void rhi_memory_free(rhi_device *device, rhi_allocation *allocation) {
    whole_block_destroy(device, &allocation->dedicated);
    if (!allocation->span)
        return;
    const rhi_block *block = allocation->span->block;
    rhi_memory_pool *pool = &device->pools[block->memory][block->holds];
    device->stats.memory[block->memory].used_bytes -= allocation->span->size;
    rhi_span *merged = rhi_suballocator_give_back(&pool->spans, &device->context, allocation->span);
    if (!rhi_span_is_empty_block(merged))
        return;
    /* The smaller stays, so that what an unloaded level leaves does not depend on the order. */
    if (pool->spare && pool->spare->size < merged->size)
        pool_shrink(device, pool, merged);
    else
        pool_set_spare(device, pool, merged);
}

void rhi_memory_release_spares(rhi_device *device) {
    for (uint32_t memory = 0; memory < RHI_MEMORY_COUNT; memory++)
        for (uint32_t holds = 0; holds < RHI_HEAP_CLASS_COUNT; holds++)
            pool_set_spare(device, &device->pools[memory][holds], NULL);
}

rhi_result rhi_memory_reclaim(rhi_device *device) {
    if (!device->has_run_short)
        return RHI_OK;
    if (device->retiring_count) {
        RHI_TRY(rhi_uploads_flush(device));
        RHI_TRY(rhi_queues_wait_for_issued(device));
    }
    rhi_memory_release_spares(device);
    return RHI_OK;
}

rhi_result rhi_core_heap_create(rhi_device *device, const rhi_heap_desc *desc, rhi_heap *handle) {
    rhi_phrase room;
    const char *problem = desc->size ? NULL : "its `size` is 0";
    if (RHI_SAY_UNKNOWN(&room, "memory", desc->memory, RHI_MEMORY_COUNT - 1) ||
        RHI_SAY_UNKNOWN(&room, "holds", desc->holds, RHI_HEAP_CLASS_COUNT - 1))
        problem = room.text;
    else if (desc->memory != RHI_MEMORY_DEVICE && desc->holds != RHI_HEAP_BUFFERS)
        problem = rhi_say(&room, "%s memory holds only buffers; keep textures in RHI_MEMORY_DEVICE",
                          rhi_memory_name(desc->memory));
    if (problem)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC, "rhi_heap_create \"%s\": %s",
                        rhi_label_or_default(desc->label), problem);
    rhi_heap_object *heap = rhi_object_allocate(device, RHI_KIND_HEAP, sizeof *heap, desc->label);
    if (!heap)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_heap_desc filled = *desc;
    filled.label = heap->base.label;
    rhi_mutex_lock(&device->lock);
    rhi_result result = whole_block_create(device, &filled, &heap->block);
    result = rhi_object_publish(device, &heap->base, heap->block.native, result, &handle->id);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_heap_release(rhi_device *device, rhi_heap_object *self) {
    whole_block_destroy(device, &self->block);
}

rhi_memory_stats rhi_device_get_memory_stats(rhi_device *device) {
    rhi_mutex_lock(&device->lock);
    rhi_queues_retire(device);
    rhi_memory_stats stats = device->stats;
    stats.live_objects = device->live_count;
    stats.retiring_objects = device->retiring_count;
    rhi_mutex_unlock(&device->lock);
    stats.host_bytes = (uint64_t)rhi_atomic_add(&device->context.allocated_bytes, 0);
    return stats;
}

rhi_memory_budget rhi_device_get_memory_budget(rhi_device *device) {
    rhi_memory_budget budget = {
        .budget_bytes = device->info.adapter.memory_bytes,
        .used_bytes = rhi_device_get_memory_stats(device).memory[RHI_MEMORY_DEVICE].reserved_bytes,
    };
    if (device->backend.memory_budget)
        device->backend.memory_budget(device->native, &budget);
    return budget;
}
