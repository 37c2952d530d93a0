#include "base/number_map.h"

#include <stdlib.h>
#include <string.h>

typedef struct ln_number_map_slot {
    uint64_t key;
    uint32_t value;
    bool taken;
} slot;

// The key's slot, or the free one where it belongs. At least half of them are free.
static slot *find(const ln_number_map *map, uint64_t key) {
    uint64_t hash = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    size_t at = (size_t)(hash >> 32) & (map->capacity - 1);
    while (map->slots[at].taken && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

bool ln_number_map_reserve(ln_number_map *map, size_t total) {
    if (total <= map->capacity / 2)
        return true;
    ln_number_map grown = {.count = map->count, .capacity = 16};
    while (grown.capacity / 2 < total)
        grown.capacity *= 2;
    grown.slots = calloc(grown.capacity, sizeof(slot));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].taken)
            *find(&grown, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = grown;
    return true;
}

bool ln_number_map_put(ln_number_map *map, uint64_t key, uint32_t value) {
    if (!ln_number_map_reserve(map, map->count + 1))
        return false;
    slot *found = find(map, key);
    map->count += !found->taken;
    *found = (slot){key, value, true};
    return true;
}

bool ln_number_map_get(const ln_number_map *map, uint64_t key, uint32_t *value) {
    const slot *found = map->count > 0 ? find(map, key) : NULL;
    if (!found || !found->taken)
        return false;
    *value = found->value;
    return true;
}

void ln_number_map_clear(ln_number_map *map) {
    if (map->count > 0)
        memset(map->slots, 0, map->capacity * sizeof(slot));
    map->count = 0;
}

void ln_number_map_free(ln_number_map *map) {
    free(map->slots);
    *map = (ln_number_map){0};
}
