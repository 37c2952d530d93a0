/* A reader has the GPU use a buffer in one role, such as indices or dispatch arguments, and shows
 * what it found there. It reads three windows of the buffer: its start, its middle and its end. Its
 * pipeline and bind groups are made once, as a program's would be. */
#ifndef CONFORM_READER_H
#define CONFORM_READER_H

#include "kit/kit.h"

/* X(enumerator, the name in cases, the features that it needs) */
#define ROLES(X)                                                           \
    X(ROLE_VERTICES, "vertices", 0)                                        \
    X(ROLE_INSTANCES, "instances", 0)                                      \
    X(ROLE_INDEXED_VERTICES, "vertices-of-indexed-draws", 0)               \
    X(ROLE_INDIRECT_VERTICES, "vertices-of-indirect-draws", 0)             \
    X(ROLE_SHORT_INDICES, "16-bit-indices", 0)                             \
    X(ROLE_LONG_INDICES, "32-bit-indices", 0)                              \
    X(ROLE_INDIRECT_INDICES, "indices-of-indirect-draws", 0)               \
    X(ROLE_DRAW_ARGUMENTS, "draw-arguments", 0)                            \
    X(ROLE_INDEXED_ARGUMENTS, "indexed-arguments", 0)                      \
    X(ROLE_DRAW_COUNTS, "draw-counts", RHI_FEATURE_INDIRECT_COUNT)         \
    X(ROLE_DRAW_UNIFORMS, "uniforms-of-draws", 0)                          \
    X(ROLE_DRAW_DYNAMIC_UNIFORMS, "dynamic-uniforms-of-draws", 0)          \
    X(ROLE_DRAW_STORAGE, "storage-of-draws", 0)                            \
    X(ROLE_DRAW_DYNAMIC_STORAGE, "dynamic-storage-of-draws", 0)            \
    X(ROLE_DISPATCH_ARGUMENTS, "dispatch-arguments", 0)                    \
    X(ROLE_DISPATCH_UNIFORMS, "uniforms-of-dispatches", 0)                 \
    X(ROLE_DISPATCH_DYNAMIC_UNIFORMS, "dynamic-uniforms-of-dispatches", 0) \
    X(ROLE_DISPATCH_STORAGE, "storage-of-dispatches", 0)                   \
    X(ROLE_DISPATCH_DYNAMIC_STORAGE, "dynamic-storage-of-dispatches", 0)   \
    X(ROLE_COPY_TO_BUFFER, "source-of-buffer-copies", 0)                   \
    X(ROLE_COPY_TO_TEXTURE, "source-of-texture-copies", 0)

#define ROLE_ENUMERATOR(enumerator, name, needs) enumerator,
typedef enum buffer_role {
    ROLES(ROLE_ENUMERATOR) ROLE_COUNT
} buffer_role;

enum {
    READER_WINDOWS = 3,
    READER_ALL_WINDOWS = (1 << READER_WINDOWS) - 1,
    READER_COLUMNS = 32,
    READER_MOST_READS = 16 /* between two checks */
};

typedef struct reader_results {
    uint32_t shown[READER_WINDOWS][READER_COLUMNS][4];
} reader_results;

typedef struct reader {
    kit *t;
    buffer_role role;
    rhi_state state;      /* in which the role reads a device buffer */
    rhi_queue last_queue; /* the queues up to this one can read in the role */
    rhi_buffer buffer;
    uint8_t *bytes; /* what the buffer should hold: the mapping of an upload buffer */
    uint32_t size, element_size, element_count; /* the count is of one window */

    /* The rest is the reader's own. */
    uint32_t window_offsets[READER_WINDOWS];
    reader_results current, expected[READER_MOST_READS];
    uint32_t windows_read[READER_MOST_READS], read_count;
    rhi_pipeline pipeline;
    rhi_bind_group groups[READER_WINDOWS], results_group;
    rhi_buffer counting, arguments, zeros, results, readback;
    rhi_texture texture;
} reader;

/* The buffer has at least `size` bytes, and no usage but the role's and `more_usage`. */
reader *reader_begin(kit *t, buffer_role role, rhi_memory memory, uint32_t size,
                     rhi_buffer_usage more_usage);

/* These give elements of `bytes` other values. */
void reader_change(reader *r, uint32_t window, uint32_t element);
void reader_change_all(reader *r);

/* Records a read of some windows, one bit for each. It should find what `bytes` holds now, or at a
 * later reader_expect_now. */
void reader_record(reader *r, rhi_list *list, uint32_t windows);
void reader_expect_now(reader *r);

/* Checks the reads since the last check, once they have run. */
void reader_check(reader *r);

#endif
