/* Stands in for the process's malloc, so that the allocations of shared libraries, the C library's
 * among them, can fail and be counted too. */
#ifndef RELIABILITY_HEAP_H
#define RELIABILITY_HEAP_H

#include <rhi/rhi.h>

typedef enum heap_scope {
    HEAP_ALLOCATOR, /* only what goes through heap_allocator */
    HEAP_PROGRAM,   /* and what the executable's own code asks for */
    HEAP_PROCESS,   /* everything, which drivers would not survive */
} heap_scope;

/* Allocations in scope are faults' targets from now on, and are remembered until freed. */
void heap_watch(heap_scope scope);
/* Returns how many were never freed. */
uint32_t heap_stop_watching(void);

extern const rhi_allocator heap_allocator;

#endif
