#include "gpu_objects.h"

#include "paint.glsl.h"
#include "square.glsl.h"

enum {
    TARGET_SIDE = 8,
    LARGEST_PICTURE_SIDE = 64,
    WORD_COUNT = 16,
    /* In `results`, after the target's texels. */
    WORDS_AT = TARGET_SIDE * RHI_COPY_PITCH_ALIGNMENT,
    TICKS_AT = WORDS_AT + 4 * WORD_COUNT,
    RESULT_BYTES = TICKS_AT + 8,
};

#define ENSURE(kind, handle, ...) \
    if (!(handle).id)             \
    TRY(rhi_##kind##_create(device, &(rhi_##kind##_desc){__VA_ARGS__}, &(handle)))

rhi_result gpu_objects_programs_create(rhi_device *device, gpu_objects_programs *programs) {
    ENSURE(shader, programs->paint_shader, .package = RHI_BYTES(paint_package));
    ENSURE(shader, programs->square_shader, .package = RHI_BYTES(square_package));
    ENSURE(graphics_pipeline, programs->paint, .shader = programs->paint_shader,
           .attributes[0].format = RHI_FORMAT_RG32_FLOAT,
           .colors[0].format = RHI_FORMAT_RGBA8_UNORM);
    ENSURE(compute_pipeline, programs->square, .shader = programs->square_shader);
    return RHI_OK;
}

rhi_result gpu_objects_create(rhi_device *device, const gpu_objects_programs *programs,
                              gpu_objects *piece) {
    static const float corners[] = {-1, -1, 3, -1, -1, 3}, white[] = {1, 1, 1, 1};
    uint32_t texels[LARGEST_PICTURE_SIDE * LARGEST_PICTURE_SIDE];
    uint32_t side = 1 + piece->side % LARGEST_PICTURE_SIDE;
    for (uint32_t i = 0; i < side * side; i++)
        texels[i] = piece->color;

    rhi_requirements room;
    rhi_buffer_desc words = {.size = 4 * WORD_COUNT, .usage = RHI_BUFFER_STORAGE};
    TRY(rhi_buffer_get_requirements(device, &words, &room));
    ENSURE(heap, piece->heap, .size = room.size);
    ENSURE(buffer, piece->words, .size = words.size, .usage = words.usage,
           .placement.heap = piece->heap);
    ENSURE(buffer, piece->corners, .usage = RHI_BUFFER_VERTEX, .data = RHI_BYTES(corners));
    ENSURE(buffer, piece->tint, .usage = RHI_BUFFER_UNIFORM, .memory = RHI_MEMORY_UPLOAD,
           .data = RHI_BYTES(white));
    ENSURE(buffer, piece->results, .size = RESULT_BYTES, .memory = RHI_MEMORY_READBACK);
    ENSURE(texture, piece->picture, .width = side, .height = side,
           .data = {texels, sizeof *texels * side * side});
    ENSURE(texture, piece->target, .width = TARGET_SIDE, .height = TARGET_SIDE,
           .usage = RHI_TEXTURE_TARGET);
    ENSURE(sampler, piece->sampler, .mag_filter = RHI_FILTER_NEAREST,
           .min_filter = RHI_FILTER_NEAREST);
    ENSURE(bind_group, piece->paint_group, .shader = programs->paint_shader,
           .bindings = {{.buffer = piece->tint},
                        {.texture = piece->picture, .sampler = piece->sampler}});
    ENSURE(bind_group, piece->square_group, .shader = programs->square_shader,
           .bindings[0].buffer = piece->words);
    ENSURE(query_pool, piece->timestamps, .count = 1);
    ENSURE(fence, piece->fence, .label = "gpu_objects");
    return RHI_OK;
}

static rhi_result compute(rhi_device *device, const gpu_objects_programs *programs,
                          const gpu_objects *piece) {
    rhi_list *list;
    TRY(rhi_list_begin(device, &(rhi_list_desc){.queue = RHI_QUEUE_COMPUTE}, &list));
    rhi_cmd_buffer_barrier(list, piece->words, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, programs->square);
    rhi_cmd_set_bind_group(list, piece->square_group, NULL, 0);
    rhi_cmd_dispatch(list, WORD_COUNT, 1, 1);
    rhi_cmd_buffer_barrier(list, piece->words, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    return rhi_submit(device, &(rhi_submit_desc){.queue = RHI_QUEUE_COMPUTE,
                                                 .lists = &list,
                                                 .list_count = 1,
                                                 .signals = {{piece->fence, 1}}});
}

rhi_result gpu_objects_submit(rhi_device *device, const gpu_objects_programs *programs,
                              gpu_objects *piece) {
    if (!piece->is_computed)
        TRY(compute(device, programs, piece));
    piece->is_computed = true;

    rhi_list *list;
    TRY(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, piece->target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list,
                       &(rhi_pass_desc){.label = "paint", .colors[0].texture = piece->target});
    rhi_cmd_set_pipeline(list, programs->paint);
    rhi_cmd_set_bind_group(list, piece->paint_group, NULL, 0);
    rhi_cmd_set_vertex_buffer(list, 0, piece->corners, 0);
    rhi_cmd_draw(list, 3, 1, 0, 0);
    rhi_cmd_end_pass(list);
    rhi_cmd_write_timestamp(list, piece->timestamps, 0);
    rhi_cmd_texture_barrier(list, piece->target, RHI_STATE_COLOR_TARGET, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(list, &(rhi_buffer_texels){.buffer = piece->results},
                                   &(rhi_texture_region){.texture = piece->target});
    rhi_cmd_copy_buffer(list, piece->results, WORDS_AT, piece->words, 0, 4 * WORD_COUNT);
    rhi_cmd_resolve_queries(list, piece->timestamps, 0, 1, piece->results, TICKS_AT);
    return rhi_submit(device, &(rhi_submit_desc){.lists = &list,
                                                 .list_count = 1,
                                                 .waits = {{piece->fence, 1}},
                                                 .signals = {{piece->fence, 2}}});
}

rhi_result gpu_objects_wait(rhi_device *device, const gpu_objects *piece) {
    return rhi_fence_wait(device, piece->fence, 2, RHI_WAIT_FOREVER);
}

bool gpu_objects_is_right(rhi_device *device, const gpu_objects *piece) {
    if (rhi_device_get_info(device)->adapter.type == RHI_ADAPTER_NULL)
        return rhi_fence_get_value(device, piece->fence) == 2;
    const uint32_t *results = rhi_buffer_get_mapping(device, piece->results);
    bool right = true;
    for (uint32_t i = 0; i < TARGET_SIDE * TARGET_SIDE; i++)
        right &= results[i / TARGET_SIDE * RHI_COPY_PITCH_ALIGNMENT / 4 + i % TARGET_SIDE] ==
                 piece->color;
    for (uint32_t i = 0; i < WORD_COUNT; i++)
        right &= results[WORDS_AT / 4 + i] == i * i;
    return right;
}

void gpu_objects_destroy(rhi_device *device, gpu_objects *piece) {
    rhi_fence_destroy(device, piece->fence);
    rhi_query_pool_destroy(device, piece->timestamps);
    rhi_bind_group_destroy(device, piece->square_group);
    rhi_bind_group_destroy(device, piece->paint_group);
    rhi_sampler_destroy(device, piece->sampler);
    rhi_texture_destroy(device, piece->target);
    rhi_texture_destroy(device, piece->picture);
    rhi_buffer_destroy(device, piece->results);
    rhi_buffer_destroy(device, piece->tint);
    rhi_buffer_destroy(device, piece->corners);
    rhi_buffer_destroy(device, piece->words);
    rhi_heap_destroy(device, piece->heap);
    *piece = (gpu_objects){0};
}

void gpu_objects_programs_destroy(rhi_device *device, gpu_objects_programs *programs) {
    rhi_pipeline_destroy(device, programs->square);
    rhi_pipeline_destroy(device, programs->paint);
    rhi_shader_destroy(device, programs->square_shader);
    rhi_shader_destroy(device, programs->paint_shader);
    *programs = (gpu_objects_programs){0};
}

rhi_result clear_frame(rhi_device *device, const rhi_frame *frame) {
    rhi_list *list;
    TRY(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, frame->texture, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = frame->texture});
    rhi_cmd_end_pass(list);
    rhi_cmd_texture_barrier(list, frame->texture, RHI_STATE_COLOR_TARGET, RHI_STATE_PRESENT);
    return rhi_list_submit(list);
}
