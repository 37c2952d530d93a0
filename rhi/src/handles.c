#include "handles.h"

enum {
    GENERATION_STEP = 1 << RHI_HANDLE_INDEX_BITS,
    /* Freed slots queue up before reuse, so an id recurs only after about a million others. */
    RESTING_SLOTS = 256,
};

/* Stands in for every page that does not exist yet, which spares lookups a branch. */
static const rhi_handle_slot empty_page[RHI_HANDLE_PAGE_SLOTS] = {{0}};

void rhi_handles_init(rhi_handles *handles) {
    for (uint32_t page = 0; page < RHI_HANDLE_PAGES; page++)
        handles->pages[page] = (rhi_handle_slot *)empty_page;
    handles->slot_count = handles->free_count = 0;
}

void rhi_handles_destroy(rhi_handles *handles, rhi_context *context) {
    for (uint32_t page = 0; page * RHI_HANDLE_PAGE_SLOTS < handles->slot_count; page++)
        rhi_free(context, handles->pages[page]);
}

static rhi_handle_slot *take_free_slot(rhi_handles *handles) {
    rhi_handle_slot *slot = rhi_handles_slot(handles, handles->first_free);
    handles->first_free = slot->next_free;
    handles->free_count--;
    return slot;
}

static rhi_handle_slot *take_new_slot(rhi_handles *handles, rhi_context *context) {
    uint32_t index = handles->slot_count;
    if (index > RHI_HANDLE_INDEX_MASK) {
        rhi_fail(context, RHI_MESSAGE_OUT_OF_MEMORY,
                 "%u objects of one kind are alive, which is the most; destroy some", index);
        return NULL;
    }
    if (index % RHI_HANDLE_PAGE_SLOTS == 0) {
        rhi_handle_slot *page = rhi_allocate(context, sizeof empty_page);
        if (!page)
            return NULL;
        for (uint32_t i = 0; i < RHI_HANDLE_PAGE_SLOTS; i++)
            page[i].id = GENERATION_STEP | (index + i);
        RHI_STORE_RELEASE(handles->pages[index / RHI_HANDLE_PAGE_SLOTS], page);
    }
    handles->slot_count++;
    return rhi_handles_slot(handles, index);
}

uint32_t rhi_handles_add(rhi_handles *handles, rhi_context *context, void *object, void *native) {
    uint32_t resting = handles->slot_count > RHI_HANDLE_INDEX_MASK ? 0 : RESTING_SLOTS;
    rhi_handle_slot *slot =
        handles->free_count > resting ? take_free_slot(handles) : take_new_slot(handles, context);
    if (!slot)
        return 0;
    slot->object = object;
    slot->native = native;
    return slot->id;
}

void rhi_handles_remove(rhi_handles *handles, uint32_t id) {
    rhi_handle_slot *slot = rhi_handles_slot(handles, id);
    uint32_t next_id = id + GENERATION_STEP;
    /* Generation 0 is skipped, so that no id is ever null. */
    RHI_STORE_RELEASE(slot->id, next_id < GENERATION_STEP ? next_id + GENERATION_STEP : next_id);
    slot->object = slot->native = NULL;
    if (handles->free_count++)
        rhi_handles_slot(handles, handles->last_free)->next_free = id;
    else
        handles->first_free = id;
    handles->last_free = id;
}
