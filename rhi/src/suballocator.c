#include "suballocator.h"

typedef struct size_class {
    uint32_t octave, step;
} size_class;

static uint32_t highest_bit(uint64_t bits) {
    uint32_t bit = 0;
    for (uint32_t shift = 32; shift; shift /= 2)
        if (bits >> (bit + shift))
            bit += shift;
    return bit;
}

static uint32_t lowest_bit(uint64_t bits) {
    return highest_bit(bits & (0 - bits));
}

static size_class class_of(uint64_t size) {
    uint32_t octave = highest_bit(size);
    return (size_class){octave, (uint32_t)(size >> (octave - RHI_SPAN_STEP_BITS)) % RHI_SPAN_STEPS};
}

static void list_free_span(rhi_suballocator *allocator, rhi_span *span) {
    size_class where = class_of(span->size);
    rhi_span **head = &allocator->free_spans[where.octave][where.step];
    span->is_free = true;
    span->previous = NULL;
    span->next = *head;
    if (*head)
        (*head)->previous = span;
    *head = span;
    allocator->step_masks[where.octave] |= (uint8_t)(1U << where.step);
    allocator->octave_mask |= (uint64_t)1 << where.octave;
}

static void unlist_free_span(rhi_suballocator *allocator, rhi_span *span) {
    size_class where = class_of(span->size);
    rhi_span **head = &allocator->free_spans[where.octave][where.step];
    span->is_free = false;
    *(span->previous ? &span->previous->next : head) = span->next;
    if (span->next)
        span->next->previous = span->previous;
    if (!*head)
        allocator->step_masks[where.octave] &= (uint8_t) ~(1U << where.step);
    if (!allocator->step_masks[where.octave])
        allocator->octave_mask &= ~((uint64_t)1 << where.octave);
}

/* Looks from the first class whose every span is large enough. */
static rhi_span *find_free_span(const rhi_suballocator *allocator, uint64_t size) {
    uint64_t step_size = (uint64_t)1 << (highest_bit(size) - RHI_SPAN_STEP_BITS);
    size_class from = class_of(size + step_size - 1);
    uint32_t octave = from.octave;
    uint32_t steps = (uint32_t)allocator->step_masks[octave] >> from.step << from.step;
    if (!steps) {
        uint64_t octaves = allocator->octave_mask >> octave >> 1;
        if (!octaves)
            return NULL;
        octave += 1 + lowest_bit(octaves);
        steps = allocator->step_masks[octave];
    }
    return allocator->free_spans[octave][lowest_bit(steps)];
}

/* Leaves the first `size` bytes in `span` and makes `rest` the remainder. */
static void split(rhi_span *span, uint64_t size, rhi_span *rest) {
    *rest = (rhi_span){.block = span->block,
                       .offset = span->offset + size,
                       .size = span->size - size,
                       .below = span,
                       .above = span->above};
    if (rest->above)
        rest->above->below = rest;
    span->above = rest;
    span->size = size;
}

static void absorb_above(rhi_context *context, rhi_span *span) {
    rhi_span *absorbed = span->above;
    span->size += absorbed->size;
    span->above = absorbed->above;
    if (span->above)
        span->above->below = span;
    rhi_free(context, absorbed);
}

rhi_span *rhi_suballocator_add_block(rhi_suballocator *allocator, rhi_context *context, void *block,
                                     uint64_t size) {
    rhi_span *whole = rhi_allocate(context, sizeof *whole);
    if (!whole)
        return NULL;
    whole->block = block;
    whole->size = size;
    list_free_span(allocator, whole);
    return whole;
}

void rhi_suballocator_remove_block(rhi_suballocator *allocator, rhi_context *context,
                                   rhi_span *whole) {
    unlist_free_span(allocator, whole);
    rhi_free(context, whole);
}

rhi_result rhi_suballocator_take(rhi_suballocator *allocator, rhi_context *context,
                                 rhi_requirements needs, rhi_span **span) {
    uint64_t size = rhi_align_up(RHI_MAX(needs.size, 1), RHI_SPAN_GRANULE);
    uint64_t alignment = RHI_MAX(needs.alignment, RHI_SPAN_GRANULE);
    *span = NULL;

    /* Most spans are aligned already, so room for padding is sought only when one is not. */
    rhi_span *found = find_free_span(allocator, size);
    if (found && rhi_align_up(found->offset, alignment) + size > found->offset + found->size)
        found = find_free_span(allocator, size + alignment - RHI_SPAN_GRANULE);
    if (!found)
        return RHI_OK;

    uint64_t padding = rhi_align_up(found->offset, alignment) - found->offset;
    bool has_tail = padding + size < found->size;
    rhi_span *aligned = padding ? rhi_allocate(context, sizeof *aligned) : found;
    rhi_span *tail = aligned && has_tail ? rhi_allocate(context, sizeof *tail) : NULL;
    if (!aligned || (has_tail && !tail)) {
        if (padding)
            rhi_free(context, aligned);
        return RHI_ERROR_OUT_OF_MEMORY;
    }

    unlist_free_span(allocator, found);
    if (padding) {
        split(found, padding, aligned);
        list_free_span(allocator, found);
    }
    if (tail) {
        split(aligned, size, tail);
        list_free_span(allocator, tail);
    }
    *span = aligned;
    return RHI_OK;
}

rhi_span *rhi_suballocator_give_back(rhi_suballocator *allocator, rhi_context *context,
                                     rhi_span *span) {
    if (span->above && span->above->is_free) {
        unlist_free_span(allocator, span->above);
        absorb_above(context, span);
    }
    if (span->below && span->below->is_free) {
        span = span->below;
        unlist_free_span(allocator, span);
        absorb_above(context, span);
    }
    list_free_span(allocator, span);
    return span;
}
