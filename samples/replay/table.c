#include "table.h"

#include <stdlib.h>

static size_t after(const table *self, size_t index) {
    return (index + 1) & (self->capacity - 1);
}

static size_t home_of(const table *self, uint64_t key) {
    return (size_t)(key * 0x9e3779b97f4a7c15U >> 32) & (self->capacity - 1);
}

/* The key's slot, or the empty one where it would go. */
static size_t index_of(const table *self, uint64_t key) {
    size_t index = home_of(self, key);
    while (self->slots[index].value && self->slots[index].key != key)
        index = after(self, index);
    return index;
}

void *table_find(const table *self, uint64_t key) {
    return self->capacity ? self->slots[index_of(self, key)].value : NULL;
}

bool table_add(table *self, uint64_t key, void *value) {
    if (2 * self->count >= self->capacity) {
        table larger = {.capacity = self->capacity ? 2 * self->capacity : 64, .count = self->count};
        larger.slots = calloc(larger.capacity, sizeof *larger.slots);
        if (!larger.slots)
            return false;
        for (size_t i = 0; i < self->capacity; i++)
            if (self->slots[i].value)
                larger.slots[index_of(&larger, self->slots[i].key)] = self->slots[i];
        free(self->slots);
        *self = larger;
    }
    self->slots[index_of(self, key)] = (table_slot){key, value};
    self->count++;
    return true;
}

void table_remove(table *self, uint64_t key) {
    if (!table_find(self, key))
        return;
    size_t hole = index_of(self, key), mask = self->capacity - 1;
    /* An entry that passed over the hole moves into it. */
    for (size_t i = after(self, hole); self->slots[i].value; i = after(self, i)) {
        if (((i - home_of(self, self->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            self->slots[hole] = self->slots[i];
            hole = i;
        }
    }
    self->slots[hole].value = NULL;
    self->count--;
}

void table_destroy(table *self, void (*release)(void *value)) {
    for (size_t i = 0; release && i < self->capacity; i++)
        if (self->slots[i].value)
            release(self->slots[i].value);
    free(self->slots);
    *self = (table){0};
}
