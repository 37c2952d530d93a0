/* Filling buffers on a backend that can only copy. */
#ifndef RHI_UTILITY_FILL_H
#define RHI_UTILITY_FILL_H

#include <rhi/backend.h>

/* A list's upload memory for the words, which it keeps when it is recycled. */
typedef struct rhi_fill_memory {
    struct rhi_fill_chunk *first;
    struct rhi_fill_chunk *current; /* null until the recording's first fill */
    uint32_t run_start, run_size;   /* the latest run of words in `current`, in bytes */
    uint32_t run_word;
} rhi_fill_memory;

/* Takes the device's lock if the list's memory has to grow, and fails the list if it cannot. */
void rhi_fill_by_copies(rhi_list *list, rhi_be_buffer *dest, uint64_t offset, uint64_t size,
                        uint32_t word);

void rhi_fill_memory_destroy(rhi_device *device, rhi_fill_memory *memory);

#endif
