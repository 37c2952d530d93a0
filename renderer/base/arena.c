#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 16,
    FIRST_BLOCK_SIZE = 1 << 10,
    LARGEST_BLOCK_SIZE = 1 << 18,
};

struct ln_arena_block {
    alignas(ALIGNMENT) struct ln_arena_block *older;
    size_t size, used;
};

static struct ln_arena_block *add_block(ln_arena *arena, size_t needed) {
    struct ln_arena_block *newest = arena->newest;
    size_t usual = newest ? newest->size * 2 : FIRST_BLOCK_SIZE;
    if (usual > LARGEST_BLOCK_SIZE)
        usual = LARGEST_BLOCK_SIZE;
    bool dedicated = needed > usual / 4;
    size_t size = dedicated ? needed : usual;

    struct ln_arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    // A block filled by one request goes behind the newest, whose free space stays in use.
    struct ln_arena_block **link = dedicated && newest ? &newest->older : &arena->newest;
    block->older = *link;
    *link = block;
    return block;
}

void *ln_arena_alloc(ln_arena *arena, size_t count, size_t item_size) {
    if (item_size && count > SIZE_MAX / 4 / item_size)
        return NULL;
    size_t size = (count * item_size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    struct ln_arena_block *block = arena->newest;
    if (!block || block->size - block->used < size)
        block = add_block(arena, size);
    if (!block)
        return NULL;
    char *memory = (char *)(block + 1) + block->used;
    block->used += size;
    return memory;
}

void *ln_arena_copy(ln_arena *arena, const void *bytes, size_t size) {
    void *copy = size < SIZE_MAX ? ln_arena_alloc(arena, size + 1, 1) : NULL;
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}

char *ln_arena_string(ln_arena *arena, const char *text) {
    return ln_arena_copy(arena, text, strlen(text));
}

void ln_arena_free(ln_arena *arena) {
    while (arena->newest) {
        struct ln_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
