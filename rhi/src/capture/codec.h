/* The capture format. One description of each call serves for writing and for reading. */
#ifndef RHI_CAPTURE_CODEC_H
#define RHI_CAPTURE_CODEC_H

#include <rhi/capture.h>

#include "../calls.h"
#include "../context.h"

/* The last byte is the format's version. */
#define RHI_CAPTURE_MAGIC "LNCAPTR\1"

enum {
    RHI_CAPTURE_MAGIC_SIZE = 8,
    RHI_CAPTURE_CHECKSUM_SIZE = 8,
};

/* Bytes that grow. After running out of memory it only sets `failed`. */
typedef struct rhi_byte_buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} rhi_byte_buffer;

void rhi_bytes_append(rhi_byte_buffer *buffer, rhi_context *context, const void *data, size_t size);

/* Appends the call, with its handles as their objects' numbers. */
void rhi_capture_encode(rhi_byte_buffer *buffer, rhi_device *device, const rhi_call *call);

#endif
