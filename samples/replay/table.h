/* A hash table from numbers to pointers. Its size follows the entries that are in it at once. */
#ifndef REPLAY_TABLE_H
#define REPLAY_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct table_slot {
    uint64_t key;
    void *value; /* null in an empty slot */
} table_slot;

/* Start from zero. */
typedef struct table {
    table_slot *slots;
    size_t capacity, count;
} table;

void *table_find(const table *self, uint64_t key);

/* The key is new. Returns false if memory runs out. */
bool table_add(table *self, uint64_t key, void *value);
void table_remove(table *self, uint64_t key);

/* Calls `release`, unless it is null, for each value. */
void table_destroy(table *self, void (*release)(void *value));

#endif
