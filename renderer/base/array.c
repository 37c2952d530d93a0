#include "base/array.h"

#include <string.h>

bool ln_array_grow(void *items, uint32_t *capacity, size_t total, size_t item_size) {
    if (total <= *capacity)
        return true;
    size_t most = LN_MIN((size_t)UINT32_MAX - 1, SIZE_MAX / 2 / item_size);
    if (total > most)
        return false;
    size_t wanted = LN_MAX(total, (size_t)*capacity + *capacity / 2 + 4);
    wanted = LN_MIN(wanted, most);

    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, wanted * item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = (uint32_t)wanted;
    return true;
}

bool ln_array_set_count(void *items, uint32_t *count, uint32_t *capacity, size_t total,
                        size_t item_size) {
    if (!ln_array_grow(items, capacity, total, item_size))
        return false;
    if (total > *count) {
        char *block;
        memcpy(&block, items, sizeof block);
        memset(block + *count * item_size, 0, (total - *count) * item_size);
    }
    *count = (uint32_t)total;
    return true;
}
