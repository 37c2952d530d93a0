/* Batched draws. They are made of the public commands, so validation and capture see those.
 * Records fill the space from its start and arguments from its end, so that records lie without
 * gaps and the GPU reads whole cache lines. */
#include <string.h>

#include "device.h"

#define FAIL(list, id, format, ...)                                                           \
    rhi_list_fail(list, rhi_fail(&(list)->device->context, id,                                \
                                 "rhi_cmd_draw_batch in list \"%s\": " format, (list)->label, \
                                 __VA_ARGS__))

static inline uint32_t instances_of(const rhi_batch_draw *draw) {
    return RHI_OR_DEFAULT(draw->instance_count, 1);
}

/* Fails the list and returns null unless the buffer can hold batches. */
static const rhi_buffer_object *find_buffer(rhi_list *list, rhi_buffer handle) {
    const rhi_buffer_object *buffer = rhi_object_find(list->device, RHI_KIND_BUFFER, handle.id);
    if (RHI_UNLIKELY(!buffer)) {
        rhi_object_require(list->device, RHI_KIND_BUFFER, handle.id, "rhi_cmd_draw_batch");
        rhi_list_fail(list, RHI_ERROR_INVALID_ARGUMENT);
        return NULL;
    }
    if (RHI_UNLIKELY(buffer->desc.memory != RHI_MEMORY_UPLOAD ||
                     !(buffer->desc.usage & RHI_BUFFER_INDIRECT))) {
        FAIL(list, RHI_MESSAGE_BAD_DESC,
             "buffer \"%s\" cannot hold batches; give it RHI_MEMORY_UPLOAD and RHI_BUFFER_INDIRECT",
             buffer->desc.label);
        return NULL;
    }
    return buffer;
}

/* Fails the list and returns 0 unless each instance has one record. */
static uint32_t count_records(rhi_list *list, const rhi_batch_desc *desc) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < desc->draw_count; i++)
        count += instances_of(&desc->draws[i]);
    if (RHI_UNLIKELY(desc->record_size == 0 || desc->record_size % 4 != 0 || !desc->records.data ||
                     count > UINT32_MAX || count * desc->record_size != desc->records.size)) {
        FAIL(list, RHI_MESSAGE_BAD_DESC,
             "%llu instances have %zu bytes of records of size %u; give each instance one record, "
             "whose size is a multiple of 4",
             (unsigned long long)count, desc->records.data ? desc->records.size : 0,
             desc->record_size);
        return 0;
    }
    return (uint32_t)count;
}

static void draw_directly(rhi_list *list, const rhi_batch_desc *desc, uint32_t record) {
    for (uint32_t i = 0; i < desc->draw_count; i++) {
        const rhi_batch_draw *draw = &desc->draws[i];
        rhi_cmd_draw_indexed(list, draw->index_count, instances_of(draw), draw->first_index,
                             draw->base_vertex, record);
        record += instances_of(draw);
    }
}

static void write_arguments(rhi_draw_indexed_args *arguments, const rhi_batch_desc *desc,
                            uint32_t record) {
    const rhi_batch_draw *end = desc->draws + desc->draw_count;
    for (const rhi_batch_draw *draw = desc->draws; draw < end; draw++) {
        uint32_t instances = instances_of(draw);
        *arguments++ = (rhi_draw_indexed_args){draw->index_count, instances, draw->first_index,
                                               draw->base_vertex, record};
        record += instances;
    }
}

void rhi_cmd_draw_batch(rhi_list *list, rhi_batch_space *space, const rhi_batch_desc *desc) {
    if (list->result < 0 || desc->draw_count == 0)
        return;
    const rhi_buffer_object *buffer = find_buffer(list, space->buffer);
    uint32_t record_count = buffer ? count_records(list, desc) : 0;
    if (record_count == 0)
        return;

    /* The arguments take their room on every backend, so that what fits on one fits on all. */
    uint64_t capacity = buffer->desc.size & ~(uint64_t)3;
    uint64_t first_record = (space->record_bytes + desc->record_size - 1) / desc->record_size;
    uint64_t start = first_record * desc->record_size, end = start + desc->records.size;
    uint64_t argument_bytes =
        space->argument_bytes + (uint64_t)desc->draw_count * sizeof(rhi_draw_indexed_args);
    if (RHI_UNLIKELY(space->record_bytes > capacity || space->argument_bytes > capacity ||
                     first_record + record_count > RHI_MAX_SHADER_INDEX ||
                     end + argument_bytes > capacity)) {
        FAIL(list, RHI_MESSAGE_OUT_OF_MEMORY,
             "buffer \"%s\" is full: it has %llu bytes, for at most %d records, and its batches "
             "need %llu; enlarge it, or start its rhi_batch_space again once the GPU is done",
             buffer->desc.label, (unsigned long long)capacity, RHI_MAX_SHADER_INDEX,
             (unsigned long long)(end + argument_bytes));
        return;
    }
    space->record_bytes = end;
    space->argument_bytes = argument_bytes;

    char *mapping = buffer->mapping;
    memcpy(mapping + start, desc->records.data, desc->records.size);
    if (!(list->device->info.features & RHI_FEATURE_NATIVE_MULTI_DRAW)) {
        draw_directly(list, desc, (uint32_t)first_record);
        return;
    }
    const rhi_indirect_desc indirect = {.buffer = space->buffer,
                                        .offset = capacity - argument_bytes,
                                        .draw_count = desc->draw_count};
    write_arguments((void *)(mapping + indirect.offset), desc, (uint32_t)first_record);
    rhi_cmd_draw_indexed_indirect(list, &indirect);
}
