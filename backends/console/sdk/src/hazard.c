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

_Static_assert(CSIM_MAX_QUEUES *UNIT_OTHER <= 32, "each set of writes has a bit in a word");

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// Targets blend in order, the copy unit writes in order, and stores that only write, or that
// come from draws, may race as they do on any GPU.
static bool needs_no_barrier(gpu_unit writer, const gpu_access *access) {
    return writer == access->unit &&
           (access->unit == UNIT_TARGET || access->unit == UNIT_DRAW_STORE || !access->reads);
}

// Looks only for writes that are too recent, so the many that are safe cost nothing.
static bool check_set(gpu_state *gpu, const csim_block *block, uint32_t set, interval_query query,
                      const gpu_access *access) {
    const engine *state = gpu->engine;
    interval *writes = block->host->writes[set];
    uint32_t queue = set / UNIT_OTHER;
    gpu_unit writer = set % UNIT_OTHER;
    if (queue != gpu->queue->index) {
        query.since = later(state->knows[queue], gpu->cpu_knows[queue]);
        const write_record *write = csim_intervals_next(writes, query, NULL);
        return !write || csim_gpu_fault(
                             gpu, CSIM_FAULT_QUEUE_RACE,
                             "%s uses 0x%" PRIx64 ", written as %s by queue %u, with no wait "
                             "for a signal after that",
                             access->what, block->address + write->range.start, write->what, queue);
    }
    if (needs_no_barrier(writer, access))
        return true;
    csim_order drain = drained_by[writer];
    csim_order order = access->order > drain ? access->order : drain;
    query.since = state->ordered_at[order];
    const write_record *write = csim_intervals_next(writes, query, NULL);
    if (write)
        return csim_gpu_fault(gpu, CSIM_FAULT_MISSING_ORDER,
                              "%s uses 0x%" PRIx64 ", written as %s, with no CSIM_ORDER_%s "
                              "barrier between",
                              access->what, block->address + write->range.start, write->what,
                              order_names[order]);
    bool is_shader_cache = access->cache == CSIM_CACHE_SHADER;
    query.since = state->visible_at[drain][is_shader_cache];
    write = access->reads && access->cache ? csim_intervals_next(writes, query, NULL) : NULL;
    return !write ||
           csim_gpu_fault(gpu, CSIM_FAULT_STALE_CACHE,
                          "%s reads 0x%" PRIx64 ", written as %s, but CSIM_CACHE_%s was not "
                          "invalidated after that write had finished",
                          access->what, block->address + write->range.start, write->what,
                          is_shader_cache ? "SHADER" : "IMAGE");
}

// Forgets the writes of one set that lie wholly in a range and came before a time.
static void forget_writes(gpu_block *host, uint32_t set, interval_query within, uint64_t before) {
    for (interval *write = csim_intervals_next(host->writes[set], within, NULL), *next; write;
         write = next) {
        next = csim_intervals_next(host->writes[set], within, write);
        if (write->start < within.start || write->end > within.end || write->time >= before)
            continue;
        csim_intervals_remove(&host->writes[set], write);
        free(write);
        host->write_count--;
    }
    if (!host->writes[set])
        host->written_sets &= ~(1u << set);
}

void csim_gpu_forget_writes(gpu_block *host) {
    for (uint32_t sets = host->written_sets; sets;)
        forget_writes(host, take_bit(&sets), EVERY_INTERVAL, UINT64_MAX);
}

// No queue could fault any more over this queue's writes before the time returned.
static uint64_t settled_at(const gpu_state *gpu, uint32_t index) {
    const csim_queue *queue = gpu->device->queues[index];
    uint64_t time = gpu->cpu_knows[index];
    for (uint32_t cache = 0; queue && cache < 2; cache++) {
        if (queue->engine->visible_at[CSIM_ORDER_FULL][cache] < time)
            time = queue->engine->visible_at[CSIM_ORDER_FULL][cache];
    }
    return time;
}

// It visits every write, so it waits for two checks for each that it last kept.
static void prune_writes(const gpu_state *gpu, gpu_block *host) {
    if (host->checks_before_pruning) {
        host->checks_before_pruning--;
        return;
    }
    for (uint32_t sets = host->written_sets; sets;) {
        uint32_t set = take_bit(&sets);
        forget_writes(host, set, EVERY_INTERVAL, settled_at(gpu, set / UNIT_OTHER));
    }
    host->checks_before_pruning = 2 * host->write_count;
}

bool csim_gpu_check_hazards(gpu_state *gpu, csim_block *block, uint32_t offset, uint32_t size,
                            const gpu_access *access) {
    interval_query range = {offset, (uint64_t)offset + size, 0};
    prune_writes(gpu, block->host);
    for (uint32_t sets = block->host->written_sets; sets;) {
        if (!check_set(gpu, block, take_bit(&sets), range, access))
            return false;
    }
    return true;
}

bool csim_gpu_record_write(gpu_state *gpu, csim_block *block, uint32_t offset, uint32_t size,
                           const gpu_access *access) {
    gpu_block *host = block->host;
    uint32_t set = gpu->queue->index * UNIT_OTHER + access->unit;
    interval_query range = {offset, (uint64_t)offset + size, 0};
    const interval *known = csim_intervals_next(
        host->writes[set], (interval_query){range.start, range.end, gpu->clock}, NULL);
    if (known && known->start <= range.start && range.end <= known->end)
        return true;
    for (uint32_t sets = host->written_sets; sets;)
        forget_writes(host, take_bit(&sets), range, UINT64_MAX);
    csim_gpu_recheck(gpu);
    write_record *added = malloc(sizeof *added);
    if (!added)
        return csim_gpu_out_of_memory(gpu);
    *added =
        (write_record){{.start = range.start, .end = range.end, .time = gpu->clock}, access->what};
    csim_intervals_add(&host->writes[set], &added->range);
    host->written_sets |= 1u << set;
    host->write_count++;
    return true;
}
