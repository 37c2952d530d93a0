/* The messages that a device has sent, so that a mistake in every frame is reported once. */
#ifndef RHI_HISTORY_H
#define RHI_HISTORY_H

#include <os/thread.h>
#include <rhi/rhi.h>

enum {
    RHI_HISTORY_SLOTS = 1024,
    RHI_MOST_SIMILAR_MESSAGES = 8,
};

/* A hash table of texts, and of texts without their numbers. */
typedef struct rhi_history {
    rhi_mutex lock;
    uint32_t used;
    uint64_t hashes[RHI_HISTORY_SLOTS];
    uint8_t counts[RHI_HISTORY_SLOTS]; /* 0 for a free slot */
} rhi_history;

typedef enum rhi_novelty {
    RHI_NOVELTY_NEW,
    RHI_NOVELTY_LAST_OF_ITS_KIND,
    RHI_NOVELTY_REPEATED,
} rhi_novelty;

rhi_novelty rhi_history_add(rhi_history *history, const char *text);

#endif
