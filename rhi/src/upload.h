/* The upload ring. Uploads gather in a batch that runs on the copy queue, between two lists on the
 * graphics queue that move textures out of their states and back in. */
#ifndef RHI_UPLOAD_H
#define RHI_UPLOAD_H

#include "list.h"
#include "objects.h"

enum {
    RHI_UPLOAD_BATCH_TARGETS = 1024,
    RHI_UPLOAD_BATCHES = 64,
};

/* A buffer, or one mip of one layer, that the open batch writes. */
typedef struct rhi_upload_target {
    rhi_resource *resource;
    uint32_t mip, layer;
    rhi_state after;
    uint64_t start, end; /* bounds the bytes of a buffer written since its last barrier */
} rhi_upload_target;

typedef struct rhi_uploads {
    /* Lets one thread upload at a time, and is taken before the device's lock. That one guards
     * the fields, and is free while the ring is being filled or waited for, so that other threads
     * go on submitting. */
    rhi_mutex lock;

    rhi_buffer_object *ring; /* made at the first upload */
    uint64_t capacity;
    uint64_t head, tail; /* bytes ever taken and ever freed */

    struct {
        uint64_t head;
        uint64_t serial; /* of the copy queue */
    } running[RHI_UPLOAD_BATCHES];
    uint64_t flushed_count, freed_count;

    /* The open batch, whose number is flushed_count + 1. */
    rhi_list *before, *copies, *after;
    uint64_t start;     /* `head` when it opened */
    bool may_be_in_use; /* earlier submissions could be using one of its targets */
    rhi_upload_target targets[RHI_UPLOAD_BATCH_TARGETS];
    uint32_t target_count;
} rhi_uploads;

/* Fills every mip and layer of a new texture. Takes the locks itself. */
rhi_result rhi_upload_whole_texture(rhi_device *device, rhi_texture_object *texture,
                                    const void *data);

/* Issues the open batch. Needs the device's lock. */
rhi_result rhi_uploads_flush(rhi_device *device);

#endif
