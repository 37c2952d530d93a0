#include "util.h"

bool csim_array_grow(void *items, uint32_t *capacity, uint32_t wanted, size_t item_size) {
    if (wanted > UINT32_MAX / 2)
        return false;
    uint32_t grown = wanted + wanted / 2 + 8;
    char *memory;
    memcpy(&memory, items, sizeof memory);
    char *larger = realloc(memory, grown * item_size);
    if (!larger)
        return false;
    memset(larger + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items, &larger, sizeof larger);
    *capacity = grown;
    return true;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    return ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15u;
}

uint64_t csim_hash_words(const void *data, size_t size) {
    const char *bytes = data;
    uint64_t hash = mix(1, size), word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    if (size)
        memcpy(&word, bytes, sizeof(uint32_t));
    return mix(hash, word);
}
