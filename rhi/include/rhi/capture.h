/* Lantern RHI: the files that rhi_device_desc.capture_path writes, and reading them for tools such
 * as lantern-replay. docs/capture.md gives the format.
 *
 * A capture holds calls in the order in which they took effect, so running each submission to its
 * end before the next call needs no fences. Heaps and placements are left out, since sizes differ
 * between backends, and so are swapchains: each acquired image is a new texture. */
#ifndef RHI_CAPTURE_H
#define RHI_CAPTURE_H

#include "rhi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where a file is at capture_path already, the capture grows beside it as PATH.N.part, and stays
 * there if the program dies. This says what destroying the device does with the capture. */
typedef enum rhi_capture_ending {
    RHI_CAPTURE_KEEP,      /* it replaces the older file, unless the device was lost */
    RHI_CAPTURE_SET_ASIDE, /* it stays beside the older file, and a message says so */
    RHI_CAPTURE_DISCARD,   /* it is deleted */
} rhi_capture_ending;

/* For a run that has failed. Does nothing unless the device is capturing. */
void rhi_capture_set_ending(rhi_device *device, rhi_capture_ending ending);

/* Beside each is the member of rhi_call.as that it fills. Only ever appended to. */
typedef enum rhi_call_type {
    RHI_CALL_END,

    /* These make the object numbered rhi_call.object. */
    RHI_CALL_BUFFER_CREATE,            /* buffer */
    RHI_CALL_TEXTURE_CREATE,           /* texture */
    RHI_CALL_SAMPLER_CREATE,           /* sampler */
    RHI_CALL_SHADER_CREATE,            /* shader */
    RHI_CALL_BIND_GROUP_CREATE,        /* bind_group */
    RHI_CALL_GRAPHICS_PIPELINE_CREATE, /* graphics_pipeline */
    RHI_CALL_COMPUTE_PIPELINE_CREATE,  /* compute_pipeline */
    RHI_CALL_QUERY_POOL_CREATE,        /* query_pool */
    RHI_CALL_ACQUIRE,                  /* texture */

    /* These end it. */
    RHI_CALL_DESTROY,
    RHI_CALL_PRESENT,

    RHI_CALL_BUFFER_UPLOAD,  /* buffer_data */
    RHI_CALL_BUFFER_WRITE,   /* buffer_data, written through its mapping */
    RHI_CALL_TEXTURE_UPLOAD, /* texture_upload */
    RHI_CALL_TEXTURE_READ,   /* texture_upload, with its region and the state in `before` */

    /* A submission is its lists, each followed by its commands, and then RHI_CALL_SUBMIT. */
    RHI_CALL_LIST_BEGIN, /* list */
    RHI_CALL_SUBMIT,

    RHI_CALL_BARRIERS,   /* barriers */
    RHI_CALL_BEGIN_PASS, /* pass */
    RHI_CALL_END_PASS,
    RHI_CALL_SET_PIPELINE,           /* pipeline */
    RHI_CALL_SET_BIND_GROUP,         /* group */
    RHI_CALL_PUSH_CONSTANTS,         /* push */
    RHI_CALL_SET_VERTEX_BUFFER,      /* vertex_buffer */
    RHI_CALL_SET_INDEX_BUFFER,       /* index_buffer */
    RHI_CALL_SET_VIEWPORT,           /* viewport */
    RHI_CALL_SET_SCISSOR,            /* scissor */
    RHI_CALL_SET_STENCIL_REFERENCE,  /* stencil_reference */
    RHI_CALL_SET_BLEND_CONSTANT,     /* blend_constant */
    RHI_CALL_DRAW,                   /* draw */
    RHI_CALL_DRAW_INDEXED,           /* draw_indexed */
    RHI_CALL_DRAW_INDIRECT,          /* indirect */
    RHI_CALL_DRAW_INDEXED_INDIRECT,  /* indirect */
    RHI_CALL_DISPATCH,               /* dispatch */
    RHI_CALL_DISPATCH_INDIRECT,      /* indirect */
    RHI_CALL_COPY_BUFFER,            /* copy: both buffers with their offsets, and size */
    RHI_CALL_COPY_TEXTURE,           /* copy: both regions */
    RHI_CALL_COPY_BUFFER_TO_TEXTURE, /* copy: source_buffer and dest_region */
    RHI_CALL_COPY_TEXTURE_TO_BUFFER, /* copy: source_region and dest_buffer */
    RHI_CALL_WRITE_TIMESTAMP,        /* query */
    RHI_CALL_BEGIN_OCCLUSION,        /* query */
    RHI_CALL_END_OCCLUSION,          /* query */
    RHI_CALL_RESOLVE_QUERIES,        /* query */
    RHI_CALL_BEGIN_MARKER,           /* marker */
    RHI_CALL_END_MARKER,

    RHI_CALL_SLOT_CREATE, /* slot, with the index that it got; it makes an object */

    RHI_CALL_DRAW_MESH_TASKS,          /* dispatch */
    RHI_CALL_DRAW_MESH_TASKS_INDIRECT, /* indirect */
    RHI_CALL_FILL_BUFFER,              /* fill */
} rhi_call_type;

/* Whether it makes the object numbered rhi_call.object. */
static inline bool rhi_call_creates(rhi_call_type type) {
    return (type > RHI_CALL_END && type <= RHI_CALL_ACQUIRE) || type == RHI_CALL_SLOT_CREATE;
}

enum {
    RHI_CALL_MAX_BARRIERS = 32 /* more are split over several calls */
};

/* Its strings and data point into the file, and a pipeline's `constants` into the call itself.
 * A bind group has no `elements`: each is at the binding number that the compiler gave it. */
typedef struct rhi_call {
    rhi_call_type type;
    uint32_t object; /* objects of all kinds are numbered together, from 1, as they are made */
    union {
        rhi_buffer_desc buffer;
        rhi_texture_desc texture;
        rhi_sampler_desc sampler;
        rhi_slot_desc slot;
        rhi_shader_desc shader;
        rhi_bind_group_desc bind_group;
        rhi_graphics_pipeline_desc graphics_pipeline;
        rhi_compute_pipeline_desc compute_pipeline;
        rhi_query_pool_desc query_pool;
        struct {
            rhi_buffer buffer;
            uint64_t offset;
            rhi_bytes data;
        } buffer_data;
        rhi_texture_upload_desc texture_upload;
        rhi_list_desc list;
        struct {
            uint32_t count;
            rhi_barrier items[RHI_CALL_MAX_BARRIERS];
        } barriers;
        rhi_pass_desc pass;
        rhi_pipeline pipeline;
        struct {
            rhi_bind_group group;
            uint32_t offset_count;
            uint32_t offsets[RHI_MAX_DYNAMIC_BUFFERS];
        } group;
        struct {
            uint32_t offset;
            rhi_bytes data;
        } push;
        struct {
            rhi_buffer buffer;
            uint64_t offset;
            uint32_t slot;
        } vertex_buffer;
        struct {
            rhi_buffer buffer;
            uint64_t offset;
            rhi_index_type type;
        } index_buffer;
        rhi_viewport viewport;
        rhi_rect scissor;
        uint8_t stencil_reference;
        float blend_constant[4];
        rhi_draw_args draw;
        rhi_draw_indexed_args draw_indexed;
        rhi_indirect_desc indirect;
        rhi_dispatch_args dispatch;
        struct {
            rhi_buffer_texels dest_buffer, source_buffer;
            rhi_texture_region dest_region, source_region;
            uint64_t size;
        } copy;
        struct {
            rhi_query_pool pool;
            uint32_t first, count;
            rhi_buffer dest;
            uint64_t dest_offset;
        } query;
        const char *marker;
        struct {
            rhi_buffer buffer;
            uint64_t offset, size;
            uint32_t word;
        } fill;
        struct {
            rhi_graphics_pipeline_desc desc; /* the longer of the two */
            rhi_constant items[RHI_MAX_CONSTANTS];
        } constants; /* private */
    } as;
} rhi_call;

/* Start with only `file` set, whose bytes stay yours. A copy of a reader goes on from the same
 * place. */
typedef struct rhi_capture_reader {
    rhi_bytes file;
    size_t position;
    /* handles[n] is the id that handles to object n are given. Others come out null. */
    const uint32_t *handles;
    uint32_t handle_count;
    const char *problem; /* after a failure: what is wrong at `position` */
    /* If set, it gives the ids in place of `handles`, whose length grows with the capture's. */
    uint32_t (*find_handle)(void *user, uint32_t object);
    void *user;
    /* At RHI_CALL_END of a whole file: its program died, and an unfinished part was left out. */
    bool is_cut_off;
    uint32_t piece_version; /* set by rhi_capture_stream_next */
} rhi_capture_reader;

/* Gives the next call, and RHI_CALL_END from the last on. The first read checks the whole file's
 * checksums. Fails with RHI_ERROR_BAD_DATA, and sends no message. The calls are not checked, so
 * play a stranger's capture with validation on. One thread at a time uses a reader. */
rhi_result rhi_capture_read(rhi_capture_reader *reader, rhi_call *call);

/* Reads a capture of any length in pieces, each of whole calls and whole submissions. Start with
 * only `read` and `user` set. */
typedef struct rhi_capture_stream {
    /* Gives up to `size` more bytes of the file and returns their number, which is 0 at its end. */
    size_t (*read)(void *user, void *data, size_t size);
    void *user;
    uint64_t offset;     /* in the file: of the piece, or of a problem (0 for the whole file) */
    const char *problem; /* after a failure */
    bool is_cut_off;     /* at the end: as in rhi_capture_reader */
    struct {
        uint8_t *bytes;
        size_t size, capacity, used;
        uint64_t offset, checksum;
        uint32_t version;
        bool has_ended;
    } state; /* private */
} rhi_capture_stream;

/* Points the reader at the next piece, in which it reads up to RHI_CALL_END. Its `file` lasts until
 * the next call, and is empty after the last piece. Damage in a file of version 1 may only show at
 * the end. Fails with RHI_ERROR_BAD_DATA or RHI_ERROR_OUT_OF_MEMORY, and sends no message. */
rhi_result rhi_capture_stream_next(rhi_capture_stream *stream, rhi_capture_reader *piece);
void rhi_capture_stream_close(rhi_capture_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
