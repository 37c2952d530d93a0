// A hash map from 64-bit keys to numbers. A zeroed map is empty and valid.
#ifndef LANTERN_BASE_NUMBER_MAP_H
#define LANTERN_BASE_NUMBER_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ln_number_map {
    struct ln_number_map_slot *slots;
    size_t count, capacity;
} ln_number_map;

// Makes room for `total` keys. False when memory runs out.
bool ln_number_map_reserve(ln_number_map *map, size_t total);
// Adds or replaces. False when memory runs out, which it can't while there is room.
bool ln_number_map_put(ln_number_map *map, uint64_t key, uint32_t value);
// False, leaving `value` alone, when the key is absent.
bool ln_number_map_get(const ln_number_map *map, uint64_t key, uint32_t *value);
// Keeps the room.
void ln_number_map_clear(ln_number_map *map);
void ln_number_map_free(ln_number_map *map);

#endif
