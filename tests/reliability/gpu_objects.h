/* One of each kind of RHI object, and work on the GPU whose results are known beforehand. */
#ifndef RELIABILITY_GPU_OBJECTS_H
#define RELIABILITY_GPU_OBJECTS_H

#include <rhi/rhi.h>

#define TRY(call)                  \
    do {                           \
        rhi_result tried = (call); \
        if (tried != RHI_OK)       \
            return tried;          \
    } while (0)

typedef struct gpu_objects_programs {
    rhi_shader paint_shader, square_shader;
    rhi_pipeline paint, square;
} gpu_objects_programs;

typedef struct gpu_objects {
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
} gpu_objects;

/* Each makes what is still null, so it may be called again after a failure. */
rhi_result gpu_objects_programs_create(rhi_device *device, gpu_objects_programs *programs);
rhi_result gpu_objects_create(rhi_device *device, const gpu_objects_programs *programs,
                              gpu_objects *piece);

/* Once for a piece: squares on the compute queue, then a draw on the graphics queue. */
rhi_result gpu_objects_submit(rhi_device *device, const gpu_objects_programs *programs,
                              gpu_objects *piece);
rhi_result gpu_objects_wait(rhi_device *device, const gpu_objects *piece);
bool gpu_objects_is_right(rhi_device *device, const gpu_objects *piece);

void gpu_objects_destroy(rhi_device *device, gpu_objects *piece);
void gpu_objects_programs_destroy(rhi_device *device, gpu_objects_programs *programs);

/* Clears the acquired frame, and leaves it in PRESENT. */
rhi_result clear_frame(rhi_device *device, const rhi_frame *frame);

#endif
