/* The capture format. One description of each call serves for writing and for reading. */
#ifndef RHI_CAPTURE_CODEC_H
#define RHI_CAPTURE_CODEC_H

#include <rhi/capture.h>

#include "../calls.h"
#include "../context.h"

/* The byte after it is the format's version. */
#define RHI_CAPTURE_MAGIC "LNCAPTR"

enum {
    RHI_CAPTURE_VERSION = 3,
    RHI_CAPTURE_VERSION_AT = 7,
    RHI_CAPTURE_MAGIC_SIZE = 8,      /* with the version */
    RHI_CAPTURE_CHECKSUM_SIZE = 8,   /* at the end of version 1 */
    RHI_CAPTURE_HEADER_SIZE = 25,    /* of a block */
    RHI_CAPTURE_BLOCK_MARKER = 0xff, /* a header's first byte, with which no call starts */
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

/* Reads one call that ends by `end` into a zeroed `call`. At RHI_CALL_END, which it also gives when
 * it sets the reader's `problem`, the position stays. */
void rhi_capture_decode(rhi_capture_reader *reader, uint32_t version, size_t end, rhi_call *call);

/* The problem when a call does not end by `end`. */
extern const char rhi_capture_unfinished_call[];

/* For the block of these calls that starts at `offset` in the file. */
void rhi_capture_make_header(uint8_t header[RHI_CAPTURE_HEADER_SIZE], uint64_t offset,
                             rhi_bytes calls);
uint64_t rhi_capture_block_size(const uint8_t header[RHI_CAPTURE_HEADER_SIZE]);

#endif
