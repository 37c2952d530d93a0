// Tracks writes by address, so that a missing barrier faults although OpenGL would forgive it.
// A barrier only notes the time; an access compares that with the time of each write under it.
#include "gpu.h"

#include <inttypes.h>

static const char *const order_names[] = {"NONE", "TILES", "FRAGMENTS", "PRIMITIVES", "FULL"};

static const csim_order drained_by[] = {
    [UNIT_TARGET] = CSIM_ORDER_FRAGMENTS,
    [UNIT_DRAW_STORE] = CSIM_ORDER_PRIMITIVES,
    [UNIT_COMPUTE_STORE] = CSIM_ORDER_PRIMITIVES,
    [UNIT_COPY] = CSIM_ORDER_FULL,
};

void csim_engine_order(engine *state, uint64_t now, csim_order order, uint32_t caches) {
    for (uint32_t level = 0; level <= CSIM_ORDER_FULL; level++) {
        if (level <= order)
            state->ordered_at[level] = now;
        if (caches & CSIM_CACHE_IMAGE)
            state->visible_at[level][0] = state->ordered_at[level];
        if (caches & CSIM_CACHE_SHADER)
            state->visible_at[level][1] = state->ordered_at[level];
    }
    if (caches & CSIM_CACHE_DESCRIPTOR)
        state->descriptor_epoch = now;
}

void csim_gpu_fence_transfers(gpu_state *gpu) {
    if (gpu->transfers_need_barrier)
        gpu->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    gpu->transfers_need_barrier = false;
}

// Only for draws and dispatches: the other bits can cost a flush to system memory.
static void fence_stores(gpu_state *gpu) {
    gpu->stores_follow_barrier = !gpu->has_unfenced_stores;
    if (gpu->has_unfenced_stores)
        gpu->gl.MemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT |
                              GL_UNIFORM_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                              GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
                              GL_FRAMEBUFFER_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
    gpu->has_unfenced_stores = false;
}

void csim_gpu_barrier(gpu_state *gpu, csim_order order, uint32_t caches) {
    csim_engine_order(gpu->engine, ++gpu->clock, order, caches);
    uint64_t copies_drained_at = gpu->engine->ordered_at[CSIM_ORDER_FULL];
    if (caches & CSIM_CACHE_ZCULL && gpu->zcull_invalidated_at < copies_drained_at)
        gpu->zcull_invalidated_at = copies_drained_at;
    if (caches & CSIM_CACHE_L2)
        csim_gpu_write_back(gpu);
    fence_stores(gpu);
    gpu->may_need_texture_barrier = true;
    gpu->bound.copied_indices.address = 0;
    csim_gpu_recheck(gpu);
}

static bool is_known(const gpu_state *gpu, const write_record *write) {
    return gpu->engine->knows[write->queue] > write->time ||
           gpu->cpu_knows[write->queue] > write->time;
}

// Targets blend in order, the copy unit writes in order, and stores that only write, or that
// come from draws, may race as they do on any GPU.
static bool needs_no_barrier(const write_record *write, const gpu_access *access) {
    return write->unit == access->unit &&
           (access->unit == UNIT_TARGET || access->unit == UNIT_DRAW_STORE || !access->reads);
}

static bool check_write(gpu_state *gpu, const csim_block *block, const write_record *write,
                        const gpu_access *access) {
    csim_address address = block->address + write->offset;
    if (write->queue != gpu->queue->index)
        return is_known(gpu, write) ||
               csim_gpu_fault(gpu, CSIM_FAULT_QUEUE_RACE,
                              "%s uses 0x%" PRIx64 ", written as %s by queue %u, with no wait "
                              "for a signal after that",
                              access->what, address, write->what, write->queue);
    if (needs_no_barrier(write, access))
        return true;
    const engine *state = gpu->engine;
    csim_order drain = drained_by[write->unit];
    csim_order order = access->order > drain ? access->order : drain;
    if (state->ordered_at[order] <= write->time)
        return csim_gpu_fault(gpu, CSIM_FAULT_MISSING_ORDER,
                              "%s uses 0x%" PRIx64 ", written as %s, with no CSIM_ORDER_%s "
                              "barrier between",
                              access->what, address, write->what, order_names[order]);
    bool is_shader_cache = access->cache == CSIM_CACHE_SHADER;
    if (access->reads && access->cache && state->visible_at[drain][is_shader_cache] <= write->time)
        return csim_gpu_fault(gpu, CSIM_FAULT_STALE_CACHE,
                              "%s reads 0x%" PRIx64 ", written as %s, but CSIM_CACHE_%s was not "
                              "invalidated after that write had finished",
                              access->what, address, write->what,
                              is_shader_cache ? "SHADER" : "IMAGE");
    return true;
}

// Whether no queue could fault over this write any more.
static bool is_settled(const gpu_state *gpu, const write_record *write) {
    const csim_queue *queue = gpu->device->queues[write->queue];
    if (gpu->cpu_knows[write->queue] <= write->time)
        return false;
    const uint64_t *visible_at = queue ? queue->engine->visible_at[CSIM_ORDER_FULL] : NULL;
    return !queue || (visible_at[0] > write->time && visible_at[1] > write->time);
}

bool csim_gpu_check_hazards(gpu_state *gpu, csim_block *block, uint32_t offset, uint32_t size,
                            const gpu_access *access) {
    gpu_block *host = block->host;
    if (host->pruned_flush != gpu->flush_count) {
        host->pruned_flush = gpu->flush_count;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < host->writes.count; i++) {
            if (!is_settled(gpu, &host->writes.items[i]))
                host->writes.items[kept++] = host->writes.items[i];
        }
        host->writes.count = kept;
    }
    for (uint32_t i = 0; i < host->writes.count; i++) {
        const write_record *write = &host->writes.items[i];
        if (ranges_overlap(offset, size, write->offset, write->size) &&
            !check_write(gpu, block, write, access))
            return false;
    }
    return true;
}

bool csim_gpu_record_write(gpu_state *gpu, csim_block *block, uint32_t offset, uint32_t size,
                           const gpu_access *access) {
    gpu_block *host = block->host;
    write_record added = {
        offset, size, gpu->clock, (uint8_t)gpu->queue->index, (uint8_t)access->unit, access->what};
    for (uint32_t i = host->writes.count; i--;) {
        write_record *old = &host->writes.items[i];
        if (old->time == added.time && old->unit == added.unit && old->queue == added.queue &&
            old->offset <= offset && offset + size <= old->offset + old->size)
            return true;
        if (offset <= old->offset && old->offset + old->size <= offset + size)
            *old = host->writes.items[--host->writes.count];
    }
    csim_gpu_recheck(gpu);
    return ARRAY_PUSH(host->writes, added) || csim_gpu_out_of_memory(gpu);
}
