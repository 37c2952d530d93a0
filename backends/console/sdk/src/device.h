// The objects that the caller's threads and the GPU's thread share.
#ifndef CSIM_DEVICE_H
#define CSIM_DEVICE_H

#include "commands.h"
#include "interval.h"
#include "util.h"

#include <stdarg.h>

#include <os/clock.h>
#include <os/thread.h>

enum {
    MAX_TIMELINES = CSIM_MAX_QUEUES + 8 * CSIM_MAX_SWAPCHAIN_IMAGES
};

typedef struct gpu_state gpu_state; // private to the GPU's thread, as are the next two
typedef struct gpu_block gpu_block; // a block's host resources
typedef struct engine engine;       // a queue's bound state

struct csim_block {
    csim_device *device;
    csim_block_desc desc;
    csim_address address; // generation << 42 | table slot << 32, so addresses are never reused
    uint8_t *cpu;         // what the CPU sees
    uint8_t *memory;      // what the GPU sees; differs from `cpu` when that is cached
    gpu_block *host;
};

// Counts the signals of a queue or the acquires of a swapchain slot. A fence is a place on one.
typedef struct timeline {
    bool in_use;
    uint64_t assigned; // handed to a fence
    uint64_t flushed;
    uint64_t issued;   // reached by the GPU's thread: enough for another queue
    uint64_t retired;  // finished by the host's GPU: enough for the CPU
    uint64_t observed; // waited for
    uint64_t lost;     // signals after `retired` and up to here were dropped
    uint64_t lost_after;
} timeline;

typedef struct busy_commands {
    interval range; // its time is the number of its entry
    struct busy_commands *next;
} busy_commands;

struct csim_queue {
    csim_device *device;
    csim_queue_desc desc;
    uint32_t index; // also of its timeline
    csim_fault fault;
    ARRAY(entry) entries;
    uint32_t next, flushed; // into `entries`
    uint32_t unflushed_lists;
    uint64_t submitted, started, completed; // entries, counted from the queue's creation
    interval *busy;
    busy_commands *oldest_busy, *newest_busy;
    engine *engine;
};

struct csim_list {
    ARRAY(entry) entries;
    csim_list *next;
    bool is_finished;
};

typedef struct gpu_call {
    void (*run)(gpu_state *gpu, void *argument);
    void *argument;
    struct gpu_call *next;
    bool is_done;
} gpu_call;

struct csim_device {
    csim_device_desc desc;
    csim_gpu_info info;
    rhi_thread thread;

    // Guards the rest, and all queues. Only the GPU's thread changes the two tables, so it reads
    // them without the lock.
    rhi_mutex lock;
    rhi_condition work_arrived, progressed;
    bool has_started, has_failed, is_stopping;
    gpu_call *calls;
    csim_block *blocks[CSIM_MAX_BLOCKS];
    csim_queue *queues[CSIM_MAX_QUEUES];
    timeline timelines[MAX_TIMELINES];
    // By queue, the GPU clock of its last finished signal, and of the last that the CPU knows of.
    uint64_t retired_at[CSIM_MAX_QUEUES], cpu_knows[CSIM_MAX_QUEUES];
    uint64_t code_space_used;
};

// These return CSIM_FAULTED.
csim_result csim_device_fault(csim_device *device, csim_fault fault, const char *format, ...)
    PRINTF_LIKE(3, 4);
csim_result csim_device_out_of_memory(csim_device *device);

// Runs a function on the GPU's thread, between two entries, and waits for it.
void csim_device_call(csim_device *device, void (*run)(gpu_state *gpu, void *argument),
                      void *argument);
void csim_gpu_thread(void *argument); // the device

static inline uint32_t block_offset(csim_address address) {
    return (uint32_t)address;
}

// The live block that holds the whole range, or NULL.
static inline csim_block *csim_block_at(const csim_device *device, csim_address address,
                                        uint64_t size) {
    csim_block *block = device->blocks[(address >> 32) % CSIM_MAX_BLOCKS];
    bool holds = block && block->address == address - block_offset(address) &&
                 block_offset(address) + size <= block->desc.size;
    return holds ? block : NULL;
}

// The caller of these holds the lock.
csim_result csim_queue_append(csim_queue *queue, entry item);
csim_result csim_queue_flush_locked(csim_queue *queue);
csim_result csim_queue_check(csim_queue *queue, const char *function);
void csim_queue_mark_faulted(csim_queue *queue, csim_fault fault);
// Forgets the command memory of the entries up to this number.
void csim_queue_release_commands(csim_queue *queue, uint64_t last_entry);
bool csim_commands_are_busy(const csim_device *device, csim_address address, uint32_t size);
void csim_fence_assign(csim_fence *fence, csim_device *device, uint32_t timeline_index);

static inline bool timeline_lost(const timeline *line, uint64_t sequence) {
    return sequence > line->lost_after && sequence <= line->lost;
}

#endif
