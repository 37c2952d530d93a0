#include "checks.h"

static rhi_query_pool_object *find_queries(command at, rhi_query_pool handle, uint32_t first,
                                           uint32_t count) {
    rhi_query_pool_object *pool = rhi_check_find(at, RHI_KIND_QUERY_POOL, handle.id);
    if (pool && !fits(first, count, pool->desc.count)) {
        rhi_check_reject(at, RHI_MESSAGE_RANGE,
                         "pool \"%s\" has %u queries, so it lacks query %" PRIu64, pool->desc.label,
                         pool->desc.count, (uint64_t)first + (count ? count - 1 : 0));
        return NULL;
    }
    return pool;
}

static bool log_query(command at, event_kind kind, rhi_query_pool_object *pool, uint32_t query) {
    event *logged = rhi_log_event(at, kind);
    if (logged) {
        logged->pool = pool;
        logged->query = query;
        at.record->has_queries = true;
    }
    return logged;
}

static const rhi_query_pool_object *check_write(command at, rhi_query_pool handle, uint32_t index,
                                                rhi_query_type type) {
    rhi_query_pool_object *pool = find_queries(at, handle, index, 1);
    if (pool && pool->desc.type != type) {
        rhi_check_reject(at, RHI_MESSAGE_USAGE, "pool \"%s\" is for %s; use one for %s",
                         pool->desc.label, type == RHI_QUERY_TIMESTAMP ? "occlusion" : "timestamps",
                         type == RHI_QUERY_TIMESTAMP ? "timestamps" : "occlusion");
        return NULL;
    }
    return pool && log_query(at, EVENT_QUERY_WRITE, pool, index) ? pool : NULL;
}

void rhi_check_write_timestamp(rhi_list *list, rhi_query_pool pool, uint32_t index) {
    command at = COMMAND(write_timestamp);
    if (rhi_check_place(at, ANYWHERE, RHI_QUEUE_COMPUTE) &&
        check_write(at, pool, index, RHI_QUERY_TIMESTAMP))
        at.record->next->write_timestamp(list, pool, index);
}

void rhi_check_begin_occlusion(rhi_list *list, rhi_query_pool pool, uint32_t index) {
    command at = COMMAND(begin_occlusion);
    if (!rhi_check_place(at, IN_PASS, RHI_QUEUE_GRAPHICS))
        return;
    pass_record *pass = &at.record->pass;
    if (pass->occlusion_pool) {
        rhi_check_reject(at, RHI_MESSAGE_QUERY_ORDER,
                         "query %u of \"%s\" is still counting; end it first",
                         pass->occlusion_query, pass->occlusion_pool->desc.label);
        return;
    }
    pass->occlusion_pool = check_write(at, pool, index, RHI_QUERY_OCCLUSION);
    pass->occlusion_query = index;
    if (pass->occlusion_pool)
        at.record->next->begin_occlusion(list, pool, index);
}

void rhi_check_end_occlusion(rhi_list *list, rhi_query_pool pool, uint32_t index) {
    command at = COMMAND(end_occlusion);
    const rhi_query_pool_object *object =
        rhi_check_place(at, IN_PASS, RHI_QUEUE_GRAPHICS) ? find_queries(at, pool, index, 1) : NULL;
    pass_record *pass = &at.record->pass;
    if (object && (object != pass->occlusion_pool || index != pass->occlusion_query)) {
        rhi_check_reject(at, RHI_MESSAGE_QUERY_ORDER,
                         "query %u of \"%s\" is not counting; begin it first", index,
                         object->desc.label);
    } else if (object) {
        pass->occlusion_pool = NULL;
        at.record->next->end_occlusion(list, pool, index);
    }
}

void rhi_check_resolve_queries(rhi_list *list, rhi_query_pool pool, uint32_t first, uint32_t count,
                               rhi_buffer dest, uint64_t dest_offset) {
    command at = COMMAND(resolve_queries);
    if (!rhi_check_place(at, OUTSIDE_PASS, RHI_QUEUE_COMPUTE) || !rhi_log_scope(at, NULL))
        return;
    rhi_query_pool_object *object = find_queries(at, pool, first, count);
    bool is_valid = object && rhi_check_buffer(at, dest, dest_offset, sizeof(uint64_t),
                                               sizeof(uint64_t) * count, RHI_STATE_COPY_DEST);
    for (uint32_t i = 0; i < count && is_valid; i++)
        is_valid = log_query(at, EVENT_QUERY_RESOLVE, object, first + i);
    if (is_valid)
        at.record->next->resolve_queries(list, pool, first, count, dest, dest_offset);
}

static query_record *query_of(const event *logged) {
    if (logged->kind != EVENT_QUERY_WRITE && logged->kind != EVENT_QUERY_RESOLVE)
        return NULL;
    return (query_record *)logged->pool->base.checks + logged->query;
}

static void undo_queries(const list_record *log, uint32_t event_count) {
    while (log->has_queries && event_count-- > 0)
        if (query_of(&log->events[event_count]))
            query_of(&log->events[event_count])->written_on =
                log->events[event_count].was_written_on;
}

static bool apply_queries(rhi_device *device, const rhi_list *list) {
    const list_record *log = list->checks;
    uint8_t here = (uint8_t)(1 + list->queue);
    for (uint32_t i = 0; log->has_queries && i < log->event_count; i++) {
        event *logged = &log->events[i];
        query_record *query = query_of(logged);
        bool writes = logged->kind == EVENT_QUERY_WRITE;
        if (!query)
            continue;
        if (query->written_on != (writes ? 0 : here)) {
            rhi_fail(&device->context, RHI_MESSAGE_QUERY_ORDER,
                     "rhi_cmd_%s in list \"%s\": query %u of \"%s\" %s", logged->command,
                     list->label, logged->query, logged->pool->desc.label,
                     writes ? "is written twice; resolve it in between"
                            : "has not been written on this queue; resolve only those that have");
            undo_queries(log, i);
            return false;
        }
        logged->was_written_on = query->written_on;
        query->written_on = writes ? here : 0;
    }
    return true;
}

/* Unlike a wrong state, this must stop the submission: resolving an unwritten query can hang. */
bool rhi_check_query_order(rhi_device *device, rhi_list *const *lists, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!apply_queries(device, lists[i])) {
            while (i-- > 0)
                undo_queries(lists[i]->checks,
                             ((const list_record *)lists[i]->checks)->event_count);
            return false;
        }
    }
    return true;
}
