// Submitting, flushing and fences, on the caller's side.
#include "device.h"

enum {
    MAX_CALL_DEPTH = 16
}; // invented

csim_result csim_queue_check(csim_queue *queue, const char *function) {
    if (!queue->fault)
        return CSIM_OK;
    return csim_device_fault(queue->device, CSIM_FAULT_QUEUE_FAULTED,
                             "%s: the queue faulted (%s) and can only be destroyed", function,
                             csim_fault_name(queue->fault));
}

void csim_queue_mark_faulted(csim_queue *queue, csim_fault fault) {
    if (queue->fault)
        return;
    timeline *line = &queue->device->timelines[queue->index];
    line->lost_after = line->retired;
    line->lost = line->assigned;
    queue->fault = fault;
    csim_queue_release_commands(queue, UINT64_MAX);
    rhi_condition_wake_all(&queue->device->progressed);
    rhi_condition_wake_all(&queue->device->work_arrived);
}

static bool hold_commands(csim_queue *queue, const entry *item) {
    busy_commands *busy = malloc(sizeof *busy);
    if (!busy)
        return false;
    *busy = (busy_commands){.range = {.start = item->address,
                                      .end = item->address + item->size,
                                      .time = queue->submitted + 1}};
    csim_intervals_add(&queue->busy, &busy->range);
    *(queue->oldest_busy ? &queue->newest_busy->next : &queue->oldest_busy) = busy;
    queue->newest_busy = busy;
    return true;
}

void csim_queue_release_commands(csim_queue *queue, uint64_t last_entry) {
    while (queue->oldest_busy && queue->oldest_busy->range.time <= last_entry) {
        busy_commands *busy = queue->oldest_busy;
        queue->oldest_busy = busy->next;
        csim_intervals_remove(&queue->busy, &busy->range);
        free(busy);
    }
}

csim_result csim_queue_append(csim_queue *queue, entry item) {
    if ((item.kind == ENTRY_COMMANDS && !hold_commands(queue, &item)) ||
        !ARRAY_PUSH(queue->entries, item)) {
        csim_queue_mark_faulted(queue, CSIM_FAULT_OUT_OF_MEMORY);
        return csim_device_out_of_memory(queue->device);
    }
    queue->submitted++;
    return CSIM_OK;
}

bool csim_commands_are_busy(const csim_device *device, csim_address address, uint32_t size) {
    for (uint32_t q = 0; q < CSIM_MAX_QUEUES; q++) {
        const csim_queue *queue = device->queues[q];
        if (queue &&
            csim_intervals_next(
                queue->busy, (interval_query){address, address + size, queue->completed + 1}, NULL))
            return true;
    }
    return false;
}

void csim_fence_assign(csim_fence *fence, csim_device *device, uint32_t timeline_index) {
    fence_words words = {fence, device, timeline_index,
                         ++device->timelines[timeline_index].assigned};
    memcpy(fence, &words, sizeof words);
}

static csim_result fence_moved(csim_device *device) {
    return csim_device_fault(device, CSIM_FAULT_FENCE_MOVED,
                             "the fence at this address was copied, moved or overwritten");
}

static csim_result append_fence(csim_queue *queue, entry item, bool is_from_list) {
    fence_words words;
    memcpy(&words, item.fence, sizeof words);
    bool is_signal = item.kind == ENTRY_SIGNAL_FENCE;
    if (words.home != item.fence && (is_from_list || (!is_signal && words.home)))
        return fence_moved(queue->device);
    if (is_signal) {
        csim_fence_assign(item.fence, queue->device, queue->index);
        memcpy(&words, item.fence, sizeof words);
    } else if (!words.device) {
        return CSIM_OK;
    }
    item.timeline = (uint32_t)words.timeline;
    item.value = words.sequence;
    return csim_queue_append(queue, item);
}

static csim_result append_list(csim_queue *queue, const csim_list *list, uint32_t depth) {
    if (!list || !list->is_finished || depth > MAX_CALL_DEPTH)
        return csim_device_fault(queue->device, CSIM_FAULT_ARGUMENT,
                                 "csim_queue_submit: a list is NULL, cleared or called too deeply");
    csim_result result = CSIM_OK;
    for (uint32_t i = 0; i < list->entries.count && !result; i++) {
        entry item = list->entries.items[i];
        if (item.kind == ENTRY_CALL)
            result = append_list(queue, item.list, depth + 1);
        else if (item.kind == ENTRY_SIGNAL_FENCE || item.kind == ENTRY_WAIT_FENCE)
            result = append_fence(queue, item, true);
        else
            result = csim_queue_append(queue, item);
    }
    return result;
}

csim_result csim_queue_flush_locked(csim_queue *queue) {
    csim_device *device = queue->device;
    if (queue->flushed == queue->entries.count)
        return CSIM_OK;
    device->timelines[queue->index].flushed = device->timelines[queue->index].assigned;
    for (uint32_t i = queue->flushed; i < queue->entries.count; i++) {
        const entry *item = &queue->entries.items[i];
        if (item->kind == ENTRY_WAIT_FENCE &&
            item->value > device->timelines[item->timeline].flushed) {
            csim_queue_mark_faulted(queue, CSIM_FAULT_UNFLUSHED_WAIT);
            return csim_device_fault(device, CSIM_FAULT_UNFLUSHED_WAIT,
                                     "queue %u waits for a fence that queue %u has not flushed",
                                     queue->index, item->timeline);
        }
    }
    if (csim_queue_append(queue, (entry){.kind = ENTRY_FLUSH}))
        return CSIM_FAULTED;
    if (queue->next >= queue->entries.count / 2) { // so that a backlog is not moved at each flush
        ARRAY_DROP_FIRST(queue->entries, queue->next);
        queue->next = 0;
    }
    queue->flushed = queue->entries.count;
    queue->unflushed_lists = 0;
    csim_queue_release_commands(queue, queue->completed);
    rhi_condition_wake_all(&device->work_arrived);
    return CSIM_OK;
}

csim_result csim_queue_submit(csim_queue *queue, const csim_list *list) {
    rhi_mutex_lock(&queue->device->lock);
    csim_result result = csim_queue_check(queue, __func__);
    if (!result && queue->unflushed_lists == CSIM_MAX_UNFLUSHED_LISTS)
        result = csim_queue_flush_locked(queue);
    if (!result && append_list(queue, list, 0)) {
        csim_queue_mark_faulted(queue, CSIM_FAULT_ARGUMENT); // part of the list may be queued
        result = CSIM_FAULTED;
    }
    queue->unflushed_lists++;
    rhi_mutex_unlock(&queue->device->lock);
    return result;
}

static csim_result submit_fence(csim_queue *queue, entry item, const char *function) {
    rhi_mutex_lock(&queue->device->lock);
    csim_result result = csim_queue_check(queue, function);
    if (!result)
        result = append_fence(queue, item, false);
    rhi_mutex_unlock(&queue->device->lock);
    return result;
}

csim_result csim_queue_signal_fence(csim_queue *queue, csim_fence *fence, bool flush_caches) {
    entry item = {.kind = ENTRY_SIGNAL_FENCE, .fence = fence, .flush_caches = flush_caches};
    return submit_fence(queue, item, __func__);
}

csim_result csim_queue_wait_fence(csim_queue *queue, csim_fence *fence) {
    return submit_fence(queue, (entry){.kind = ENTRY_WAIT_FENCE, .fence = fence}, __func__);
}

csim_result csim_queue_flush(csim_queue *queue) {
    rhi_mutex_lock(&queue->device->lock);
    csim_result result = csim_queue_check(queue, __func__);
    if (!result)
        result = csim_queue_flush_locked(queue);
    rhi_mutex_unlock(&queue->device->lock);
    return result;
}

csim_result csim_queue_wait_idle(csim_queue *queue) {
    csim_fence fence;
    memset(&fence, 0, sizeof fence);
    if (csim_queue_signal_fence(queue, &fence, true) || csim_queue_flush(queue))
        return CSIM_FAULTED;
    return csim_fence_wait(&fence, CSIM_WAIT_FOREVER);
}

csim_fault csim_queue_fault(csim_queue *queue) {
    rhi_mutex_lock(&queue->device->lock);
    csim_fault fault = queue->fault;
    rhi_mutex_unlock(&queue->device->lock);
    return fault;
}

void csim_queue_inject_fault(csim_queue *queue) {
    csim_device_fault(queue->device, CSIM_FAULT_INJECTED, "queue %u: a fault was injected",
                      queue->index);
    rhi_mutex_lock(&queue->device->lock);
    csim_queue_mark_faulted(queue, CSIM_FAULT_INJECTED);
    rhi_mutex_unlock(&queue->device->lock);
}

static csim_result wait_locked(csim_device *device, timeline *line, uint64_t sequence,
                               uint64_t timeout_ns) {
    uint64_t start = timeout_ns ? rhi_now_ns() : 0;
    for (uint64_t spent = 0;; spent = rhi_now_ns() - start) {
        if (timeline_lost(line, sequence))
            return CSIM_FAULTED;
        if (line->retired >= sequence)
            break;
        if (spent >= timeout_ns)
            return CSIM_TIMEOUT;
        if (line->flushed < sequence)
            return csim_device_fault(device, CSIM_FAULT_UNFLUSHED_WAIT,
                                     "csim_fence_wait: the fence's queue has not been flushed");
        rhi_condition_wait_for(&device->progressed, &device->lock, timeout_ns - spent);
    }
    if (line->observed < sequence)
        line->observed = sequence;
    memcpy(device->cpu_knows, device->retired_at, sizeof device->cpu_knows);
    return CSIM_OK;
}

csim_result csim_fence_wait(csim_fence *fence, uint64_t timeout_ns) {
    fence_words words;
    memcpy(&words, fence, sizeof words);
    if (!words.device)
        return CSIM_OK;
    if (words.home != fence)
        return fence_moved(words.device);
    rhi_mutex_lock(&words.device->lock);
    csim_result result = wait_locked(words.device, &words.device->timelines[words.timeline],
                                     words.sequence, timeout_ns);
    rhi_mutex_unlock(&words.device->lock);
    return result;
}

csim_result csim_variable_init(csim_variable *variable, csim_block *block, uint32_t offset) {
    if (block->desc.cpu != CSIM_ACCESS_UNCACHED || block->desc.gpu != CSIM_ACCESS_UNCACHED)
        return csim_device_fault(block->device, CSIM_FAULT_BLOCK_FLAGS,
                                 "%s: the block must be uncached for the CPU and GPU", __func__);
    if (offset % 4 || offset >= block->desc.size)
        return csim_device_fault(block->device,
                                 offset % 4 ? CSIM_FAULT_ALIGNMENT : CSIM_FAULT_ADDRESS,
                                 "%s: the offset must be a multiple of 4 in the block", __func__);
    *variable = (csim_variable){block, offset};
    csim_variable_write(variable, UINT32_MAX - 2);
    return CSIM_OK;
}

uint32_t csim_variable_read(const csim_variable *variable) {
    csim_device *device = variable->block->device;
    uint32_t value;
    rhi_mutex_lock(&device->lock);
    memcpy(&value, variable->block->cpu + variable->offset, sizeof value);
    memcpy(device->cpu_knows, device->retired_at, sizeof device->cpu_knows);
    rhi_mutex_unlock(&device->lock);
    return value;
}

void csim_variable_write(const csim_variable *variable, uint32_t value) {
    csim_device *device = variable->block->device;
    rhi_mutex_lock(&device->lock);
    memcpy(variable->block->cpu + variable->offset, &value, sizeof value);
    rhi_condition_wake_all(&device->work_arrived);
    rhi_mutex_unlock(&device->lock);
}
