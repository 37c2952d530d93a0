#include <inttypes.h>
#include <string.h>

#include "device.h"

static void fifo_push(rhi_submission_fifo *fifo, rhi_submission *submission) {
    submission->next = NULL;
    *(fifo->first ? &fifo->last->next : &fifo->first) = submission;
    fifo->last = submission;
}

static rhi_submission *fifo_pop(rhi_submission_fifo *fifo) {
    rhi_submission *submission = fifo->first;
    fifo->first = submission->next;
    return submission;
}

static void recycle_lists(rhi_list *list) {
    while (list) {
        rhi_list *next = list->next;
        rhi_list_recycle(list);
        list = next;
    }
}

static void recycle_submission(rhi_device *device, rhi_submission *submission) {
    recycle_lists(submission->lists);
    submission->next = device->queues.spare;
    device->queues.spare = submission;
}

rhi_result rhi_queues_reserve(rhi_device *device, uint32_t submission_count, uint32_t list_count) {
    rhi_queues *queues = &device->queues;
    if (list_count > queues->native_list_capacity) {
        rhi_be_list **larger = rhi_allocate(&device->context, sizeof *larger * list_count);
        if (!larger)
            return RHI_ERROR_OUT_OF_MEMORY;
        rhi_free(&device->context, queues->native_lists);
        queues->native_lists = larger;
        queues->native_list_capacity = list_count;
    }
    for (rhi_submission **link = &queues->spare; submission_count--; link = &(*link)->next) {
        if (!*link)
            *link = rhi_allocate(&device->context, sizeof **link);
        if (!*link)
            return RHI_ERROR_OUT_OF_MEMORY;
    }
    return RHI_OK;
}

/* Makes all the allocations of a submission now, so that issuing it later cannot run short. */
static rhi_submission *new_submission(rhi_device *device, rhi_list *lists, uint32_t list_count) {
    if (rhi_queues_reserve(device, 1, list_count) < 0)
        return NULL;
    rhi_submission *submission = device->queues.spare;
    device->queues.spare = submission->next;
    *submission = (rhi_submission){.lists = lists};
    return submission;
}

static void chain_signals(rhi_device *device, rhi_queue queue, rhi_submission *submission) {
    for (uint32_t i = 0; i < RHI_MAX_SUBMIT_FENCES; i++) {
        rhi_fence_point point = submission->signals[i];
        rhi_fence_object *fence = rhi_object_find(device, RHI_KIND_FENCE, point.fence.id);
        if (!fence || point.value <= fence->last_signal.value)
            continue;
        rhi_issued_signal *signal = &submission->issued_signals[i];
        *signal = (rhi_issued_signal){{queue, submission->serial}, fence->last_signal};
        fence->last_signal = (rhi_signal_link){signal, point.value};
    }
}

static rhi_result issue(rhi_device *device, rhi_queue queue, rhi_submission *submission,
                        const uint64_t waits[RHI_QUEUE_COUNT]) {
    rhi_queues *queues = &device->queues;
    rhi_be_submit_desc desc = {
        .queue = queue, .lists = queues->native_lists, .signal = queues->of[queue].issued + 1};
    for (const rhi_list *list = submission->lists; list; list = list->next)
        queues->native_lists[desc.list_count++] = list->native;
    for (rhi_queue other = 0; other < RHI_QUEUE_COUNT; other++)
        if (other != queue)
            desc.waits[other] = RHI_MAX(waits[other], queues->of[other].last_upload);

    rhi_result result = device->backend.queue_submit(device->native, &desc);
    if (result < 0) {
        /* Later work may depend on this, so the device cannot go on without it. */
        rhi_device_note_result(device, RHI_ERROR_DEVICE_LOST);
        recycle_submission(device, submission);
        return RHI_ERROR_DEVICE_LOST;
    }
    submission->serial = queues->of[queue].issued = desc.signal;
    chain_signals(device, queue, submission);
    fifo_push(&queues->of[queue].running, submission);
    return RHI_OK;
}

rhi_result rhi_queue_issue_own(rhi_list *list, bool after_all) {
    rhi_device *device = list->device;
    rhi_result result = device->is_lost ? rhi_device_check_lost(device) : rhi_list_close(list);
    rhi_submission *submission = result < 0 ? NULL : new_submission(device, list, 1);
    if (!submission) {
        rhi_list_recycle(list);
        return result < 0 ? rhi_device_note_result(device, result) : RHI_ERROR_OUT_OF_MEMORY;
    }
    uint64_t waits[RHI_QUEUE_COUNT];
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++)
        waits[queue] = after_all ? device->queues.of[queue].issued : 0;
    list->state = RHI_LIST_SUBMITTED;
    return issue(device, list->queue, submission, waits);
}

bool rhi_queues_find_signal(const rhi_fence_object *fence, uint64_t value, rhi_queue_point *found) {
    for (rhi_signal_link link = fence->last_signal; link.value >= value;
         link = link.signal->earlier)
        *found = link.signal->at;
    return fence->last_signal.value >= value;
}

/* Turns fence waits into serials. Returns the first wait whose signal is not issued, or null. */
static const rhi_fence_point *resolve_waits(rhi_device *device, const rhi_submission *submission,
                                            uint64_t waits[RHI_QUEUE_COUNT]) {
    for (uint32_t i = 0; i < RHI_MAX_SUBMIT_FENCES; i++) {
        const rhi_fence_point *wait = &submission->waits[i];
        const rhi_fence_object *fence = rhi_object_find(device, RHI_KIND_FENCE, wait->fence.id);
        rhi_queue_point signal = {0};
        if (!fence)
            continue;
        if (fence->value >= wait->value) {
            /* Still named to the backend, whose caches and checks may not know that it is over. */
            for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++)
                waits[queue] = RHI_MAX(waits[queue], device->queues.of[queue].completed);
        } else if (rhi_queues_find_signal(fence, wait->value, &signal)) {
            waits[signal.queue] = RHI_MAX(waits[signal.queue], signal.serial);
        } else {
            return wait;
        }
    }
    return NULL;
}

rhi_result rhi_queues_advance(rhi_device *device) {
    rhi_condition_wake_all(&device->queues.progress);
    for (bool moved = !device->is_lost; moved;) {
        moved = false;
        for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++) {
            rhi_submission_fifo *held = &device->queues.of[queue].held;
            uint64_t waits[RHI_QUEUE_COUNT] = {0};
            if (held->first && !resolve_waits(device, held->first, waits)) {
                if (device->validation)
                    rhi_validation_follow(device, queue, held->first);
                if (device->capture)
                    rhi_capture_submission(device, held->first);
                RHI_TRY(issue(device, queue, fifo_pop(held), waits));
                moved = true;
            }
        }
    }
    return RHI_OK;
}

static void finish(rhi_device *device, rhi_submission *submission) {
    for (uint32_t i = 0; i < RHI_MAX_SUBMIT_FENCES; i++) {
        rhi_fence_point signal = submission->signals[i];
        rhi_fence_object *fence = rhi_object_find(device, RHI_KIND_FENCE, signal.fence.id);
        if (fence)
            fence->value = RHI_MAX(fence->value, signal.value);
    }
    for (const rhi_list *list = submission->lists; list; list = list->next)
        if (*list->last_marker)
            memcpy(device->queues.last_finished_marker, list->last_marker, RHI_MARKER_LENGTH);
    recycle_submission(device, submission);
}

void rhi_queues_retire(rhi_device *device) {
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT && !device->is_lost; queue++) {
        rhi_queue_state *state = &device->queues.of[queue];
        uint64_t completed = 0;
        if (state->running.first &&
            rhi_device_note_result(
                device, device->backend.queue_poll(device->native, queue, &completed)) >= 0)
            state->completed = RHI_MAX(state->completed, RHI_MIN(completed, state->issued));
        /* Even if the poll failed: a wait may have seen more, and relies on this. */
        while (state->running.first && state->running.first->serial <= state->completed)
            finish(device, fifo_pop(&state->running));
    }
    rhi_objects_collect(device);
}

rhi_result rhi_queue_wait(rhi_device *device, rhi_queue_point point, uint64_t timeout_ns) {
    rhi_queue_state *state = &device->queues.of[point.queue];
    RHI_TRY(rhi_device_check_lost(device));
    if (state->completed >= point.serial)
        return RHI_OK;
    rhi_mutex_unlock(&device->lock);
    rhi_result result =
        device->backend.queue_wait(device->native, point.queue, point.serial, timeout_ns);
    rhi_mutex_lock(&device->lock);
    RHI_TRY(rhi_device_note_result(device, result));
    if (result == RHI_OK)
        state->completed = RHI_MAX(state->completed, point.serial);
    rhi_queues_retire(device);
    return device->is_lost ? RHI_ERROR_DEVICE_LOST : result;
}

rhi_result rhi_queue_drain(rhi_device *device, rhi_queue queue) {
    /* Other threads may submit while this one waits, and the queue is to be idle on return. */
    const rhi_queue_state *state = &device->queues.of[queue];
    while (state->completed < state->issued)
        RHI_TRY(rhi_queue_wait(device, (rhi_queue_point){queue, state->issued}, RHI_WAIT_FOREVER));
    return RHI_OK;
}

rhi_result rhi_queue_check_not_held(rhi_device *device, rhi_queue queue, const char *call) {
    RHI_TRY(rhi_device_check_lost(device));
    const rhi_submission *held = device->queues.of[queue].held.first;
    uint64_t waits[RHI_QUEUE_COUNT] = {0};
    const rhi_fence_point *wait = held ? resolve_waits(device, held, waits) : NULL;
    if (!wait)
        return RHI_OK;
    const rhi_object *fence = rhi_object_find(device, RHI_KIND_FENCE, wait->fence.id);
    return rhi_fail(&device->context, RHI_MESSAGE_NEVER_SIGNALLED,
                    "%s: a submission waits for fence \"%s\" to reach %" PRIu64
                    ", which nothing has signalled; signal it first",
                    call, fence->label, wait->value);
}

static rhi_result check_submit(rhi_device *device, const rhi_submit_desc *desc) {
    if ((uint32_t)desc->queue >= RHI_QUEUE_COUNT)
        return rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                        "rhi_submit: there is no queue %d; use an RHI_QUEUE_ value",
                        (int)desc->queue);
    for (uint32_t i = 0; i < 2 * RHI_MAX_SUBMIT_FENCES; i++) {
        uint32_t id = (i % 2 ? desc->signals : desc->waits)[i / 2].fence.id;
        if (id && !rhi_object_require(device, RHI_KIND_FENCE, id, "rhi_submit"))
            return RHI_ERROR_INVALID_ARGUMENT;
    }
    return RHI_OK;
}

/* Ends the caller's lists and chains them, whatever the result. */
static rhi_result take_lists(rhi_device *device, const rhi_submit_desc *desc, rhi_list **chain) {
    rhi_result result = RHI_OK;
    for (uint32_t i = 0; i < desc->list_count; i++) {
        rhi_list *list = desc->lists[i];
        if (!list || list->device != device) {
            result = rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                              "rhi_submit: list %u is null or of another device", i);
            continue;
        }
        if (!rhi_list_check_lent(list, "rhi_submit")) {
            result = RHI_ERROR_INVALID_ARGUMENT;
            continue;
        }
        if (rhi_list_close(list) < 0)
            result = list->result;
        else if (list->queue != desc->queue)
            result =
                rhi_fail(&device->context, RHI_MESSAGE_BAD_DESC,
                         "rhi_submit: list \"%s\" was begun for the %s queue, and is submitted to "
                         "the %s queue; set `queue` to the same in both descs",
                         list->label, rhi_queue_name(list->queue), rhi_queue_name(desc->queue));
        list->state = RHI_LIST_SUBMITTED;
        *chain = list;
        chain = &list->next;
    }
    return result;
}

rhi_result rhi_core_submit(rhi_device *device, const rhi_submit_desc *desc) {
    rhi_list *lists = NULL;
    rhi_result result = take_lists(device, desc, &lists);
    if (result >= 0)
        result = check_submit(device, desc);

    rhi_mutex_lock(&device->lock);
    if (result >= 0)
        result = rhi_uploads_flush(device);
    rhi_submission *submission =
        result < 0 ? NULL : new_submission(device, lists, desc->list_count);
    if (submission) {
        memcpy(submission->waits, desc->waits, sizeof desc->waits);
        memcpy(submission->signals, desc->signals, sizeof desc->signals);
        fifo_push(&device->queues.of[desc->queue].held, submission);
        device->submit_count++;
        result = rhi_queues_advance(device);
    } else {
        recycle_lists(lists);
        result = result < 0 ? rhi_device_note_result(device, result) : RHI_ERROR_OUT_OF_MEMORY;
    }
    rhi_queues_retire(device);
    rhi_mutex_unlock(&device->lock);
    return result;
}

rhi_result rhi_queues_wait_for_issued(rhi_device *device) {
    uint64_t serials[RHI_QUEUE_COUNT];
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++)
        serials[queue] = device->queues.of[queue].issued;
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++)
        RHI_TRY(rhi_queue_wait(device, (rhi_queue_point){queue, serials[queue]}, RHI_WAIT_FOREVER));
    return RHI_OK;
}

rhi_result rhi_core_device_wait_idle(rhi_device *device) {
    rhi_mutex_lock(&device->lock);
    rhi_result result = rhi_uploads_flush(device);
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT && result >= 0; queue++)
        result = rhi_queue_check_not_held(device, queue, "rhi_device_wait_idle");
    if (result >= 0)
        result = rhi_queues_wait_for_issued(device);
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_queue_settle(rhi_device *device, rhi_queue queue) {
    const rhi_queue_state *state = &device->queues.of[queue];
    if (state->completed < state->issued)
        device->backend.queue_wait(device->native, queue, state->issued, RHI_WAIT_FOREVER);
}

void rhi_queues_destroy(rhi_device *device) {
    rhi_queues *queues = &device->queues;
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++) {
        rhi_queue_state *state = &queues->of[queue];
        rhi_queue_settle(device, queue);
        while (state->running.first)
            recycle_submission(device, fifo_pop(&state->running));
        while (state->held.first)
            recycle_submission(device, fifo_pop(&state->held));
    }
    while (queues->spare) {
        rhi_submission *next = queues->spare->next;
        rhi_free(&device->context, queues->spare);
        queues->spare = next;
    }
    rhi_free(&device->context, queues->native_lists);
}
