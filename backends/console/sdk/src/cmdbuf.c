// Command memory and lists.
#include "cmdbuf.h"

bool csim_cmdbuf_fault(csim_cmdbuf *cmdbuf, csim_fault fault, const char *function,
                       const char *problem) {
    if (!cmdbuf->is_faulted)
        csim_device_fault(cmdbuf->device, fault, "%s: %s", function, problem);
    cmdbuf->is_faulted = true;
    return false;
}

csim_cmdbuf *csim_cmdbuf_create(csim_device *device, const csim_cmdbuf_desc *desc) {
    csim_cmdbuf *cmdbuf = calloc(1, sizeof *cmdbuf);
    csim_list *list = calloc(1, sizeof *list);
    if (!cmdbuf || !list) {
        free(cmdbuf);
        free(list);
        csim_device_out_of_memory(device);
        return NULL;
    }
    *cmdbuf = (csim_cmdbuf){.device = device, .desc = *desc, .lists = list, .open = list};
    return cmdbuf;
}

void csim_cmdbuf_destroy(csim_cmdbuf *cmdbuf) {
    if (!cmdbuf)
        return;
    for (csim_list *list = cmdbuf->lists, *next; list; list = next) {
        next = list->next;
        free(list->entries.items);
        free(list);
    }
    free(cmdbuf);
}

void csim_cmdbuf_clear(csim_cmdbuf *cmdbuf) {
    for (csim_list *list = cmdbuf->lists; list; list = list->next) {
        list->entries.count = 0;
        list->is_finished = false;
    }
    cmdbuf->open = cmdbuf->lists;
    cmdbuf->start = cmdbuf->cursor = cmdbuf->end = NULL;
    cmdbuf->is_faulted = false;
}

static void push_entry(csim_cmdbuf *cmdbuf, entry item) {
    REQUIRE(ARRAY_PUSH(cmdbuf->open->entries, item), OUT_OF_MEMORY, "the host is out of memory");
}

static void close_commands(csim_cmdbuf *cmdbuf) {
    uint32_t size = (uint32_t)(cmdbuf->cursor - cmdbuf->start);
    if (!size)
        return;
    push_entry(cmdbuf, (entry){.kind = ENTRY_COMMANDS,
                               .address = cmdbuf->address,
                               .size = size,
                               .value = csim_hash_words(cmdbuf->start, size)});
    cmdbuf->start = cmdbuf->cursor;
    cmdbuf->address += size;
}

void csim_cmdbuf_append(csim_cmdbuf *cmdbuf, entry item) {
    close_commands(cmdbuf);
    push_entry(cmdbuf, item);
}

void csim_cmdbuf_add_memory(csim_cmdbuf *cmdbuf, csim_block *block, uint32_t offset,
                            uint32_t size) {
    REQUIRE(block->desc.cpu == CSIM_ACCESS_UNCACHED && block->desc.gpu != CSIM_ACCESS_NONE,
            BLOCK_FLAGS, "command memory must be CPU-uncached and GPU-visible");
    REQUIRE(!((offset | size) % CSIM_COMMAND_ALIGNMENT), ALIGNMENT, "command memory aligns to 4");
    REQUIRE((uint64_t)offset + size <= block->desc.size, ADDRESS, "the range leaves the block");
    rhi_mutex_lock(&cmdbuf->device->lock);
    bool is_busy = csim_commands_are_busy(cmdbuf->device, block->address + offset, size);
    rhi_mutex_unlock(&cmdbuf->device->lock);
    REQUIRE(!is_busy, COMMAND_MEMORY_BUSY,
            "the memory holds submitted commands, and no signal after them has finished");
    close_commands(cmdbuf);
    cmdbuf->start = cmdbuf->cursor = block->cpu + offset;
    cmdbuf->end = cmdbuf->start + size;
    cmdbuf->address = block->address + offset;
}

bool csim_cmdbuf_make_room(csim_cmdbuf *cmdbuf, uint32_t size) {
    if (cmdbuf->desc.on_full && !cmdbuf->is_faulted)
        cmdbuf->desc.on_full(cmdbuf->desc.user, cmdbuf, size);
    return (size_t)(cmdbuf->end - cmdbuf->cursor) >= size ||
           csim_cmdbuf_fault(cmdbuf, CSIM_FAULT_COMMAND_MEMORY_FULL, "recording",
                             "command memory is full, and the callback added too little");
}

const csim_list *csim_cmdbuf_finish(csim_cmdbuf *cmdbuf) {
    close_commands(cmdbuf);
    csim_list *list = cmdbuf->open;
    if (!list->next)
        list->next = calloc(1, sizeof *list);
    if (!list->next)
        csim_cmdbuf_fault(cmdbuf, CSIM_FAULT_OUT_OF_MEMORY, __func__, "the host is out of memory");
    if (cmdbuf->is_faulted)
        return NULL;
    list->is_finished = true;
    cmdbuf->open = list->next;
    return list;
}

void csim_cmd_call(csim_cmdbuf *cmdbuf, const csim_list *list) {
    csim_cmdbuf_append(cmdbuf, (entry){.kind = ENTRY_CALL, .list = list});
}

// Marks the fence with its address, so that submitting can tell whether it is still there.
static void append_fence(csim_cmdbuf *cmdbuf, entry item) {
    fence_words words;
    rhi_mutex_lock(&cmdbuf->device->lock);
    memcpy(&words, item.fence, sizeof words);
    if (!words.home || item.kind == ENTRY_SIGNAL_FENCE)
        words.home = item.fence;
    memcpy(item.fence, &words, sizeof words);
    rhi_mutex_unlock(&cmdbuf->device->lock);
    csim_cmdbuf_append(cmdbuf, item);
}

void csim_cmd_signal_fence(csim_cmdbuf *cmdbuf, csim_fence *fence, bool flush_caches) {
    append_fence(cmdbuf,
                 (entry){.kind = ENTRY_SIGNAL_FENCE, .fence = fence, .flush_caches = flush_caches});
}

void csim_cmd_wait_fence(csim_cmdbuf *cmdbuf, csim_fence *fence) {
    append_fence(cmdbuf, (entry){.kind = ENTRY_WAIT_FENCE, .fence = fence});
}

void csim_cmd_wait_variable(csim_cmdbuf *cmdbuf, const csim_variable *variable, uint32_t value) {
    csim_cmdbuf_append(cmdbuf, (entry){.kind = ENTRY_WAIT_VARIABLE,
                                       .address = variable->block->address + variable->offset,
                                       .value = value});
}
