/* Divides blocks of any kind of memory, in constant time, by two-level segregated fit. */
#ifndef RHI_SUBALLOCATOR_H
#define RHI_SUBALLOCATOR_H

#include "context.h"

enum {
    RHI_SPAN_GRANULE = 256,
    RHI_SPAN_OCTAVES = 64,
    RHI_SPAN_STEP_BITS = 3,
    RHI_SPAN_STEPS = 1 << RHI_SPAN_STEP_BITS,
};

typedef struct rhi_span rhi_span;
struct rhi_span {
    void *block;
    uint64_t offset, size;
    bool is_free;
    rhi_span *below, *above;   /* its neighbours in the block */
    rhi_span *previous, *next; /* free spans of its size class */
};

/* Ready when zeroed. */
typedef struct rhi_suballocator {
    uint64_t octave_mask;
    uint8_t step_masks[RHI_SPAN_OCTAVES];
    rhi_span *free_spans[RHI_SPAN_OCTAVES][RHI_SPAN_STEPS];
} rhi_suballocator;

/* `size` is a multiple of RHI_SPAN_GRANULE. Returns the free span that covers it, or null. */
rhi_span *rhi_suballocator_add_block(rhi_suballocator *allocator, rhi_context *context, void *block,
                                     uint64_t size);

/* `whole` is a free span that covers its block. */
void rhi_suballocator_remove_block(rhi_suballocator *allocator, rhi_context *context,
                                   rhi_span *whole);

/* Sets `span` to null if no block has room. An empty block of twice size + alignment always has. */
rhi_result rhi_suballocator_take(rhi_suballocator *allocator, rhi_context *context,
                                 rhi_requirements needs, rhi_span **span);

/* Returns the free span that it has become part of. */
rhi_span *rhi_suballocator_give_back(rhi_suballocator *allocator, rhi_context *context,
                                     rhi_span *span);

static inline bool rhi_span_is_empty_block(const rhi_span *span) {
    return span->is_free && !span->below && !span->above;
}

#endif
