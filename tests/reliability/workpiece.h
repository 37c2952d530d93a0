/* One of each kind of RHI object, and work on the GPU whose results are known beforehand. */
#ifndef RELIABILITY_WORKPIECE_H
#define RELIABILITY_WORKPIECE_H

#include <rhi/rhi.h>

#define TRY(call)                  \
    do {                           \
        rhi_result tried = (call); \
        if (tried != RHI_OK)       \
            return tried;          \
    } while (0)

typedef struct workpiece_programs {
    rhi_shader paint_shader, square_shader;
    rhi_pipeline paint, square;
} workpiece_programs;

typedef struct workpiece {
    uint32_t color; /* RGBA8 */
    uint32_t side;  /* of the picture */
    rhi_heap heap;
    rhi_buffer corners, tint, words, results;
    rhi_texture picture, target;
    rhi_sampler sampler;
    rhi_bind_group paint_group, square_group;
    rhi_query_pool timestamps;
    rhi_fence fence;
    bool is_computed;
} workpiece;

/* Each makes what is still null, so it may be called again after a failure. */
rhi_result workpiece_programs_create(rhi_device *device, workpiece_programs *programs);
rhi_result workpiece_create(rhi_device *device, const workpiece_programs *programs,
                            workpiece *piece);

/* Once for a piece: squares on the compute queue, then a draw on the graphics queue. */
rhi_result workpiece_submit(rhi_device *device, const workpiece_programs *programs,
                            workpiece *piece);
rhi_result workpiece_wait(rhi_device *device, const workpiece *piece);
bool workpiece_is_right(rhi_device *device, const workpiece *piece);

void workpiece_destroy(rhi_device *device, workpiece *piece);
void workpiece_programs_destroy(rhi_device *device, workpiece_programs *programs);

/* Clears the acquired frame, and leaves it in PRESENT. */
rhi_result clear_frame(rhi_device *device, const rhi_frame *frame);

#endif
