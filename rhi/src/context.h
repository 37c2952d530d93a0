/* Host memory and messages, for the RHI itself and, as rhi_host, for its backend. */
#ifndef RHI_CONTEXT_H
#define RHI_CONTEXT_H

#include <stdio.h>

#include <os/clock.h>
#include <os/library.h>
#include <os/thread.h>
#include <rhi/backend.h>

#include "compiler.h"
#include "history.h"
#include "phrases.h"

#define RHI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define RHI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RHI_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RHI_OR_DEFAULT(value, fallback) ((value) ? (value) : (fallback))

/* Returns from the calling function if `call` fails. */
#define RHI_TRY(call)              \
    do {                           \
        rhi_result tried = (call); \
        if (tried < 0)             \
            return tried;          \
    } while (0)

enum {
    RHI_MESSAGE_LENGTH = 2048
};

typedef struct rhi_context {
    rhi_host host; /* first, so that its functions can find the rest */
    rhi_allocator allocator;
    rhi_message_sink sink;
    rhi_history *history;     /* null: every message is sent */
    const char *backend_name; /* heads the backend's messages */
    volatile int64_t allocated_bytes;
} rhi_context;

void rhi_context_init(rhi_context *context, const rhi_device_desc *desc);

/* Zeroed memory. On failure it reports that and returns null. */
void *rhi_allocate(rhi_context *context, size_t size);
void rhi_free(rhi_context *context, void *memory);

RHI_PRINTF(4)
void rhi_report(const rhi_context *context, rhi_severity severity, rhi_message_id id,
                const char *format, ...);

/* Reports an error and returns the result that goes with its id. */
RHI_PRINTF(3)
rhi_result rhi_fail(const rhi_context *context, rhi_message_id id, const char *format, ...);

/* FNV-1a. Start from RHI_HASH_SEED, or from an earlier hash to continue it. */
#define RHI_HASH_SEED 0xcbf29ce484222325U
uint64_t rhi_hash(uint64_t hash, const void *data, size_t size);

static inline uint64_t rhi_align_up(uint64_t value, uint64_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

static inline const char *rhi_label_or_default(const char *label) {
    return label ? label : "unnamed";
}

#endif
