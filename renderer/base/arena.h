// Memory that is given out piece by piece and freed at once. A zeroed arena is empty and valid.
#ifndef LANTERN_BASE_ARENA_H
#define LANTERN_BASE_ARENA_H

#include <stddef.h>

typedef struct ln_arena {
    struct ln_arena_block *newest;
} ln_arena;

// Zeroed and aligned to 16 bytes. NULL only when memory runs out or the size overflows.
void *ln_arena_alloc(ln_arena *arena, size_t count, size_t item_size);
#define ln_arena_new(arena, type, count) ((type *)ln_arena_alloc((arena), (count), sizeof(type)))

// A copy followed by a zero byte, so that part of a string becomes a string.
void *ln_arena_copy(ln_arena *arena, const void *bytes, size_t size);
char *ln_arena_string(ln_arena *arena, const char *text);

void ln_arena_free(ln_arena *arena);

#endif
