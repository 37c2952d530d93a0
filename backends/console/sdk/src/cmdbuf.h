#ifndef CSIM_CMDBUF_H
#define CSIM_CMDBUF_H

#include "device.h"

struct csim_cmdbuf {
    csim_device *device;
    csim_cmdbuf_desc desc;
    bool is_faulted;
    // Commands in start..cursor are not yet part of a list. `address` is where `start` lies.
    uint8_t *start, *cursor, *end;
    csim_address address;
    csim_list *lists; // kept across clears, so that steady recording allocates nothing
    csim_list *open;
};

// Reports the first fault only, and returns false.
bool csim_cmdbuf_fault(csim_cmdbuf *cmdbuf, csim_fault fault, const char *function,
                       const char *problem);
bool csim_cmdbuf_make_room(csim_cmdbuf *cmdbuf, uint32_t size);
void csim_cmdbuf_append(csim_cmdbuf *cmdbuf, entry item);

// Writes a command whose payload is `head` followed by `tail`.
static inline void emit_parts(csim_cmdbuf *cmdbuf, opcode op, const void *head, size_t head_size,
                              const void *tail, size_t tail_size) {
    uint32_t words = (uint32_t)(head_size + tail_size + 3) / 4, header = op | words << 8;
    uint32_t size = (words + 1) * 4;
    if ((size_t)(cmdbuf->end - cmdbuf->cursor) < size && !csim_cmdbuf_make_room(cmdbuf, size))
        return;
    uint8_t *at = cmdbuf->cursor;
    cmdbuf->cursor += size;
    memcpy(at, &header, sizeof header);
    if (head_size)
        memcpy(at + sizeof header, head, head_size);
    if (tail_size)
        memcpy(at + sizeof header + head_size, tail, tail_size);
}

static inline void emit(csim_cmdbuf *cmdbuf, opcode op, const void *data, size_t size) {
    emit_parts(cmdbuf, op, data, size, NULL, 0);
}

// Returns from a recording function, with a fault, unless the condition holds.
#define REQUIRE(condition, fault, problem)                                    \
    do {                                                                      \
        if (!(condition)) {                                                   \
            csim_cmdbuf_fault(cmdbuf, CSIM_FAULT_##fault, __func__, problem); \
            return;                                                           \
        }                                                                     \
    } while (0)

#endif
