/* Draws with a count buffer, on a device that lacks RHI_FEATURE_INDIRECT_COUNT. A pass cannot write
 * the counts that it draws with, so they are read back before it starts. */
#include <stdlib.h>
#include <string.h>

#include "player.h"

/* The draw's count buffer, if it is ours to read. A bad one is left for validation to name. */
static live_object *count_buffer_of(const player *self, const rhi_call *call) {
    bool is_indirect =
        call->type == RHI_CALL_DRAW_INDIRECT || call->type == RHI_CALL_DRAW_INDEXED_INDIRECT;
    if (!is_indirect || self->has_indirect_count)
        return NULL;
    live_object *buffer =
        player_find(self, RHI_CALL_BUFFER_CREATE, call->as.indirect.count_buffer.id);
    bool fits = buffer && buffer->size >= sizeof(uint32_t) &&
                call->as.indirect.count_offset <= buffer->size - sizeof(uint32_t);
    return fits ? buffer : NULL;
}

static status widen_range(player *self, live_object *buffer, uint64_t offset) {
    count_range *range = &buffer->counts;
    if (range->pass != self->pass_count) {
        free(range->bytes);
        *range = (count_range){self->pass_count, offset, offset, NULL};
    }
    range->first = offset < range->first ? offset : range->first;
    range->last = offset > range->last ? offset : range->last;
    return STATUS_OK;
}

static status read_range(player *self, live_object *buffer, uint64_t offset) {
    (void)offset;
    count_range *range = &buffer->counts;
    if (range->bytes)
        return STATUS_OK;
    size_t size = (size_t)(range->last - range->first) + sizeof(uint32_t);
    range->bytes = malloc(size);
    if (!range->bytes)
        return fail(STATUS_BAD_INPUT, "out of memory");
    rhi_buffer handle = {buffer->id};
    bool must_move = buffer->memory == RHI_MEMORY_DEVICE && buffer->state != RHI_STATE_COMMON;
    if (must_move)
        rhi_cmd_buffer_barrier(self->list, handle, buffer->state, RHI_STATE_COMMON);
    TRY(player_flush(self, true));
    const uint8_t *mapping = rhi_buffer_get_mapping(self->device, handle);
    if (mapping)
        memcpy(range->bytes, mapping + range->first, size);
    else
        TRY(status_of(rhi_buffer_read(self->device, handle, range->first, range->bytes, size)));
    if (must_move)
        rhi_cmd_buffer_barrier(self->list, handle, RHI_STATE_COMMON, buffer->state);
    return STATUS_OK;
}

static status for_each_count(player *self, size_t position,
                             status (*visit)(player *, live_object *, uint64_t offset)) {
    rhi_call call;
    do {
        TRY(cursor_peek(&self->cursor, &position, &call));
        live_object *buffer = count_buffer_of(self, &call);
        if (buffer)
            TRY(visit(self, buffer, call.as.indirect.count_offset));
    } while (call.type > RHI_CALL_SUBMIT && call.type != RHI_CALL_END_PASS &&
             call.type != RHI_CALL_BEGIN_PASS);
    return STATUS_OK;
}

status player_read_counts(player *self, size_t position) {
    self->pass_count++;
    if (self->has_indirect_count)
        return STATUS_OK;
    TRY(for_each_count(self, position, widen_range));
    return for_each_count(self, position, read_range);
}

void player_apply_count(const player *self, rhi_call *call) {
    const live_object *buffer = count_buffer_of(self, call);
    rhi_indirect_desc *draw = &call->as.indirect;
    if (!buffer || buffer->counts.pass != self->pass_count || !buffer->counts.bytes ||
        draw->count_offset < buffer->counts.first || draw->count_offset > buffer->counts.last)
        return;
    uint32_t count;
    memcpy(&count, buffer->counts.bytes + (draw->count_offset - buffer->counts.first),
           sizeof count);
    *draw = (rhi_indirect_desc){draw->buffer, draw->offset,
                                .draw_count = count < draw->draw_count ? count : draw->draw_count};
}
