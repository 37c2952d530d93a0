#include "overlay/sort.h"

ln_sort_item *ln_sort_items(ln_sort_item *items, ln_sort_item *spare, uint32_t count) {
    uint32_t varying_bits = 0;
    for (uint32_t i = 0; i < count; i++)
        varying_bits |= items[i].key ^ items[0].key;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        if (!(varying_bits >> shift & 255))
            continue;
        uint32_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(items[i].key >> shift & 255) + 1]++;
        for (uint32_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            spare[starts[items[i].key >> shift & 255]++] = items[i];
        ln_sort_item *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
