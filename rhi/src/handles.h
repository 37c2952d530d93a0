/* A table from handles to objects. Lookups take no lock, since slots never move. That
 * of a null or dead handle may meet a slot that is changing, so it reads no more than the id. */
#ifndef RHI_HANDLES_H
#define RHI_HANDLES_H

#include "context.h"

enum {
    RHI_HANDLE_INDEX_BITS = 20,
    RHI_HANDLE_INDEX_MASK = (1 << RHI_HANDLE_INDEX_BITS) - 1,
    RHI_HANDLE_PAGE_SLOTS = 1024,
    RHI_HANDLE_PAGES = (1 << RHI_HANDLE_INDEX_BITS) / RHI_HANDLE_PAGE_SLOTS,
};

typedef struct rhi_handle_slot {
    uint32_t id; /* of the present object, or of the next one */
    uint32_t next_free;
    void *object; /* null while free */
    void *native; /* the backend's object, so that recording need not touch ours */
} rhi_handle_slot;

typedef struct rhi_handles {
    rhi_handle_slot *pages[RHI_HANDLE_PAGES];
    uint32_t slot_count;
    uint32_t first_free, last_free, free_count;
} rhi_handles;

void rhi_handles_init(rhi_handles *handles);
void rhi_handles_destroy(rhi_handles *handles, rhi_context *context);

/* Returns the new id, or reports why not and returns 0. */
uint32_t rhi_handles_add(rhi_handles *handles, rhi_context *context, void *object, void *native);

/* `id` is live. */
void rhi_handles_remove(rhi_handles *handles, uint32_t id);

/* Takes an index or a whole id, and does not check the generation. */
static inline rhi_handle_slot *rhi_handles_slot(const rhi_handles *handles, uint32_t id) {
    uint32_t index = id & RHI_HANDLE_INDEX_MASK;
    return RHI_LOAD_ACQUIRE(handles->pages[index / RHI_HANDLE_PAGE_SLOTS]) +
           index % RHI_HANDLE_PAGE_SLOTS;
}

/* Both give null for a null or dead handle. */
static inline void *rhi_handles_object(const rhi_handles *handles, uint32_t id) {
    const rhi_handle_slot *slot = rhi_handles_slot(handles, id);
    return RHI_LOAD_ACQUIRE(slot->id) == id ? slot->object : NULL;
}

static inline void *rhi_handles_native(const rhi_handles *handles, uint32_t id) {
    const rhi_handle_slot *slot = rhi_handles_slot(handles, id);
    return RHI_LOAD_ACQUIRE(slot->id) == id ? slot->native : NULL;
}

#endif
