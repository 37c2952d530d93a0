/* A backend to start a port from. Its "GPU" is the CPU, and it can only copy: that passes the
 * conformance kit's first four stages, and each function in unported.c says when it is needed.
 * docs/porting.md walks from here to a green kit. */
#ifndef PORT_H
#define PORT_H

#include <rhi/backend.h>

enum {
    PORT_ALIGNMENT = 256
};

struct rhi_be_device {
    const rhi_host *host;
};

struct rhi_be_heap {
    uint8_t *bytes;
};

struct rhi_be_buffer {
    uint8_t *bytes;
};

struct rhi_be_texture {
    rhi_texture_desc desc;
    uint8_t *bytes; /* every mip of layer 0, then of layer 1, tightly packed */
};

/* Rows and slices in memory. */
typedef struct port_rows {
    uint8_t *first;
    size_t row_pitch, slice_pitch;
} port_rows;

/* The one command that this GPU has. */
typedef struct port_copy {
    port_rows dest, source;
    size_t row_bytes, row_count, slice_count;
} port_copy;

struct rhi_be_list {
    rhi_be_device *device;
    port_copy *copies;
    size_t count, capacity;
    rhi_result result; /* commands return nothing, so list_end reports their failures */
};

port_rows port_region_rows(const rhi_be_texture_region *region);

/* Declares port_NAME for each function, so that a wrong signature does not compile. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration, not an expression */
#define PORT_DECLARE(result, name, parameters) result port_##name parameters;
RHI_BACKEND_REQUIRED_FUNCTIONS(PORT_DECLARE)

#endif
