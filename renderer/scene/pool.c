#include "scene/pool.h"

#include <stdlib.h>
#include <string.h>

static bool resize(void *pointer, size_t count, size_t item_size) {
    void *block;
    memcpy(&block, pointer, sizeof block);
    block = count <= SIZE_MAX / item_size ? realloc(block, count * item_size) : NULL;
    if (block)
        memcpy(pointer, &block, sizeof block);
    return block != NULL;
}

static bool grow(ln_pool *pool) {
    uint32_t capacity = pool->capacity ? pool->capacity * 2 : 16;
    if (capacity > LN_SLOT_MASK + 1u || !resize(&pool->records, capacity, pool->record_size) ||
        !resize(&pool->ids, capacity, sizeof *pool->ids) ||
        !resize(&pool->stamps, capacity, sizeof *pool->stamps) ||
        !resize(&pool->births, capacity, sizeof *pool->births) ||
        !resize(&pool->journal, capacity, sizeof *pool->journal) ||
        !resize(&pool->free_ids, capacity, sizeof *pool->free_ids))
        return false;
    if (pool->capacity == 0) {
        memset(pool->records, 0, pool->record_size);
        pool->ids[0] = 0;
        pool->stamps[0] = pool->births[0] = 0;
        pool->end = 1;
    }
    pool->capacity = capacity;
    pool->journal_start = pool->revision;
    return true;
}

uint32_t ln_pool_add(ln_pool *pool) {
    if (pool->free_count == 0 && pool->end == pool->capacity && !grow(pool))
        return 0;
    uint32_t id = pool->free_count ? pool->free_ids[--pool->free_count] : pool->end++;
    uint32_t slot = ln_slot(id);
    pool->ids[slot] = id;
    pool->live_count++;
    memset(ln_pool_at(pool, slot), 0, pool->record_size);
    ln_pool_touch(pool, slot);
    pool->births[slot] = pool->revision;
    return id;
}

void ln_pool_remove(ln_pool *pool, uint32_t id) {
    uint32_t slot = ln_pool_slot(pool, id);
    if (!slot)
        return;
    pool->ids[slot] = 0;
    pool->free_ids[pool->free_count++] = id + (1u << LN_SLOT_BITS);
    pool->live_count--;
    ln_pool_touch(pool, slot);
}

void ln_pool_free(ln_pool *pool) {
    free(pool->records);
    free(pool->ids);
    free(pool->stamps);
    free(pool->births);
    free(pool->journal);
    free(pool->free_ids);
    *pool = (ln_pool){.record_size = pool->record_size};
}
