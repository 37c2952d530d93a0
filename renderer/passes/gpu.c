#include "passes/gpu.h"

#include "passes/device_error.h"

#include <string.h>

enum {
    STAGING_ALIGNMENT = 16,
    MIN_STAGING_BYTES = 256 * 1024,
    MIN_BUFFER_BYTES = 1024
};

bool ln_gpu_check(ln_gpu *gpu, rhi_result result, const char *what) {
    if (result < 0 && ln_gpu_ok(gpu))
        ln_fail_device(&gpu->error, result, what);
    return ln_gpu_ok(gpu);
}

static void start_timing(ln_gpu *gpu) {
    ln_frame_slot *slot = gpu->slot;
    if (!slot->timestamps.id) {
        rhi_query_pool_desc pool = {.label = "pass times", .count = LN_MAX_PASSES + 1};
        rhi_buffer_desc ticks = {.label = pool.label,
                                 .size = pool.count * sizeof(uint64_t),
                                 .memory = RHI_MEMORY_READBACK};
        ln_gpu_check(gpu, rhi_query_pool_create(gpu->device, &pool, &slot->timestamps), pool.label);
        ln_gpu_check(gpu, rhi_buffer_create(gpu->device, &ticks, &slot->ticks), pool.label);
    }
    gpu->timed = slot;
    ln_gpu_mark(gpu, "");
}

void ln_gpu_mark(ln_gpu *gpu, const char *name) {
    uint32_t index = gpu->next_timestamp;
    if (gpu->timed && ln_gpu_ok(gpu) && index <= LN_MAX_PASSES) {
        gpu->timed->spans[index] =
            (ln_pass_time){.name = name, .cpu_ms = ln_lap_ms(&gpu->span_start)};
        rhi_cmd_write_timestamp(gpu->list, gpu->timed->timestamps, index);
    }
    ln_gpu_skip_mark(gpu);
}

void ln_gpu_skip_mark(ln_gpu *gpu) {
    gpu->next_timestamp += gpu->timed && gpu->next_timestamp <= LN_MAX_PASSES;
}

static void read_slot_times(ln_gpu *gpu, const ln_frame_slot *slot) {
    const uint64_t *ticks = rhi_buffer_get_mapping(gpu->device, slot->ticks);
    double tick_ms = rhi_device_get_info(gpu->device)->timestamp_period_ns * 1e-6;
    uint32_t count = slot->timestamp_count - 1;
    gpu->stats.gpu_ms = 0;
    for (uint32_t i = 0; i < count; i++) {
        ln_pass_time *pass = &gpu->pass_times[i];
        *pass = slot->spans[i + 1];
        pass->gpu_ms = ticks[i + 1] > ticks[i] ? (double)(ticks[i + 1] - ticks[i]) * tick_ms : 0;
        gpu->stats.gpu_ms += pass->gpu_ms;
    }
    gpu->stats.passes = gpu->pass_times;
    gpu->stats.pass_count = count;
    gpu->timed_frame = slot->frame;
}

void ln_gpu_read_times(ln_gpu *gpu) {
    for (uint32_t i = 0; i < LN_FRAMES_IN_FLIGHT; i++) {
        const ln_frame_slot *slot = &gpu->slots[i];
        if (slot->timestamp_count > 0 && slot->frame > gpu->timed_frame &&
            slot->frame <= rhi_fence_get_value(gpu->device, gpu->fence))
            read_slot_times(gpu, slot);
    }
}

static bool begin_list(ln_gpu *gpu) {
    ln_gpu_forget_old_groups(gpu);
    gpu->staged_bytes = 0;
    rhi_list_desc list = {.label = "lantern frame"};
    return ln_gpu_check(gpu, rhi_list_begin(gpu->device, &list, &gpu->list), list.label);
}

bool ln_gpu_begin_frame(ln_gpu *gpu, bool timing) {
    rhi_device *device = gpu->device;
    if (!gpu->fence.id && !ln_gpu_check(gpu, rhi_fence_create(device, NULL, &gpu->fence), "fence"))
        return false;
    gpu->slot = &gpu->slots[++gpu->frame % LN_FRAMES_IN_FLIGHT];
    if (!ln_gpu_check(gpu, rhi_fence_wait(device, gpu->fence, gpu->slot->frame, RHI_WAIT_FOREVER),
                      "waiting for an earlier frame"))
        return false;
    gpu->step_start = ln_now_ms();
    ln_gpu_read_times(gpu);
    gpu->slot->frame = gpu->frame;
    gpu->slot->timestamp_count = gpu->next_timestamp = 0;
    gpu->timed = NULL;
    gpu->stats = (ln_render_stats){.gpu_ms = gpu->stats.gpu_ms,
                                   .passes = gpu->stats.passes,
                                   .pass_count = gpu->stats.pass_count};
    if (begin_list(gpu) && timing && rhi_device_get_info(device)->features & RHI_FEATURE_TIMESTAMPS)
        start_timing(gpu);
    return ln_gpu_ok(gpu);
}

void ln_gpu_join_frame(ln_gpu *helper, const ln_gpu *gpu) {
    helper->is_helper = true;
    helper->device = gpu->device;
    helper->replacements = gpu->replacements;
    helper->replacement_count = gpu->replacement_count;
    helper->overrides.items = gpu->overrides.items;
    helper->overrides.count = gpu->overrides.count;
    helper->frame = gpu->frame;
    helper->slot = &helper->slots[gpu->frame % LN_FRAMES_IN_FLIGHT];
    helper->timed = gpu->timed;
    helper->next_timestamp = gpu->next_timestamp;
}

bool ln_gpu_begin_helping(ln_gpu *helper) {
    helper->span_start = ln_now_ms();
    helper->stats = (ln_render_stats){0};
    return begin_list(helper);
}

static void take_results(ln_gpu *gpu, const ln_gpu *helper) {
    if (ln_gpu_ok(gpu) && !ln_gpu_ok(helper))
        gpu->error = helper->error;
    gpu->stats.pipelines += helper->pipelines.count;
    if (helper->list) {
        gpu->stats.draw_calls += helper->stats.draw_calls;
        gpu->stats.dispatches += helper->stats.dispatches;
        gpu->stats.triangles += helper->stats.triangles;
    }
}

static void let_go_of_list(ln_gpu *gpu, bool submitted) {
    if (!submitted)
        rhi_list_discard(gpu->list);
    gpu->list = NULL;
    while (gpu->outgrown.count > 0)
        rhi_buffer_destroy(gpu->device, gpu->outgrown.items[--gpu->outgrown.count]);
}

bool ln_gpu_end_frame(ln_gpu *gpu, ln_gpu *const *helpers, uint32_t helper_count) {
    rhi_list *lists[1 + LN_MAX_HELPERS] = {gpu->list};
    rhi_submit_desc submit = {
        .lists = lists, .list_count = 1, .signals = {{gpu->fence, gpu->frame}}};
    gpu->stats.pipelines = gpu->pipelines.count;
    for (uint32_t i = 0; i < helper_count; i++) {
        take_results(gpu, helpers[i]);
        if (helpers[i]->list)
            lists[submit.list_count++] = helpers[i]->list;
    }
    bool submits = ln_gpu_ok(gpu);
    if (submits && gpu->timed) {
        ln_frame_slot *slot = gpu->timed;
        slot->timestamp_count = gpu->next_timestamp;
        rhi_cmd_resolve_queries(lists[submit.list_count - 1], slot->timestamps, 0,
                                slot->timestamp_count, slot->ticks, 0);
    }
    if (submits)
        ln_gpu_check(gpu, rhi_submit(gpu->device, &submit), "submitting the frame");
    let_go_of_list(gpu, submits);
    for (uint32_t i = 0; i < helper_count; i++)
        let_go_of_list(helpers[i], submits);
    gpu->stats.submit_ms = ln_lap_ms(&gpu->step_start);
    return ln_gpu_ok(gpu);
}

void ln_gpu_free(ln_gpu *gpu) {
    rhi_device *device = gpu->device;
    for (uint32_t i = 0; i < gpu->groups.count; i++)
        rhi_bind_group_destroy(device, gpu->groups.items[i].group);
    for (uint32_t i = 0; i < gpu->pipelines.count; i++)
        rhi_pipeline_destroy(device, gpu->pipelines.items[i].pipeline);
    for (uint32_t i = 0; i < gpu->samplers.count; i++)
        rhi_sampler_destroy(device, gpu->samplers.items[i].sampler);
    for (uint32_t i = 0; i < LN_PROGRAM_COUNT; i++)
        rhi_shader_destroy(device, gpu->shaders[i]);
    for (uint32_t i = 0; i < LN_FRAMES_IN_FLIGHT; i++) {
        rhi_buffer_destroy(device, gpu->slots[i].staging.handle);
        rhi_buffer_destroy(device, gpu->slots[i].ticks);
        rhi_query_pool_destroy(device, gpu->slots[i].timestamps);
    }
    rhi_fence_destroy(device, gpu->fence);
    ln_array_free(&gpu->groups);
    ln_number_map_free(&gpu->group_of_hash);
    if (!gpu->is_helper) {
        for (uint32_t i = 0; i < gpu->overrides.count; i++)
            rhi_shader_destroy(gpu->device, gpu->overrides.items[i].shader);
        ln_array_free(&gpu->overrides);
    }
    ln_array_free(&gpu->pipelines);
    ln_array_free(&gpu->samplers);
    ln_array_free(&gpu->outgrown);
    ln_array_free(&gpu->copies);
}

rhi_texture ln_gpu_texture(ln_gpu *gpu, const rhi_texture_desc *desc) {
    rhi_texture texture = {0};
    if (ln_gpu_ok(gpu))
        ln_gpu_check(gpu, rhi_texture_create(gpu->device, desc, &texture), desc->label);
    gpu->stats.uploaded_bytes += desc->data.size;
    return texture;
}

bool ln_gpu_reserve(ln_gpu *gpu, ln_buffer *buffer, uint64_t size, rhi_buffer_usage usage,
                    const char *label) {
    if ((buffer->handle.id && size <= buffer->size) || !ln_gpu_ok(gpu))
        return false;
    // The first size is exact, as most scenes never grow.
    uint64_t roomy = size + size / 2;
    if (size <= RHI_MAX_STORAGE_RANGE)
        roomy = LN_MIN(roomy, RHI_MAX_STORAGE_RANGE);
    size = LN_MAX(buffer->handle.id ? roomy : size, MIN_BUFFER_BYTES);
    rhi_buffer_desc desc = {.label = label, .size = (size + 255) / 256 * 256, .usage = usage};
    rhi_buffer_destroy(gpu->device, buffer->handle);
    buffer->size = desc.size;
    return ln_gpu_check(gpu, rhi_buffer_create(gpu->device, &desc, &buffer->handle), label);
}

static void grow_staging(ln_gpu *gpu, uint64_t needed) {
    ln_frame_slot *slot = gpu->slot;
    if (!ln_gpu_allocated(gpu, ln_array_push(&gpu->outgrown, slot->staging.handle)))
        return;
    rhi_buffer_desc desc = {.label = "frame staging",
                            .size = LN_MAX(needed + needed / 2, MIN_STAGING_BYTES),
                            .usage = RHI_BUFFER_VERTEX,
                            .memory = RHI_MEMORY_UPLOAD};
    if (ln_gpu_check(gpu, rhi_buffer_create(gpu->device, &desc, &slot->staging.handle), desc.label))
        slot->mapping = rhi_buffer_get_mapping(gpu->device, slot->staging.handle);
    slot->staging.size = desc.size;
}

// A replacement buffer carries on at the same offset, so that it can hold the next frame whole.
ln_staged ln_gpu_stage(ln_gpu *gpu, uint64_t size) {
    uint64_t offset =
        (gpu->staged_bytes + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    if (ln_gpu_ok(gpu) && offset + size >= gpu->slot->staging.size)
        grow_staging(gpu, offset + size);
    if (!ln_gpu_ok(gpu))
        return (ln_staged){0};
    gpu->staged_bytes = offset + size;
    return (ln_staged){gpu->slot->mapping + offset, gpu->slot->staging.handle, offset};
}

void ln_gpu_unstage(ln_gpu *gpu, uint64_t size) {
    gpu->staged_bytes -= size;
}

void ln_gpu_copy(ln_gpu *gpu, ln_buffer buffer, uint64_t offset, ln_staged staged, uint64_t size) {
    gpu->stats.uploaded_bytes += size;
    ln_pending_copy *last = gpu->copies.count ? &gpu->copies.items[gpu->copies.count - 1] : NULL;
    ln_pending_copy copy = {buffer.handle, staged.buffer, offset, staged.offset, size};
    if (last && last->dest.id == buffer.handle.id && last->source.id == staged.buffer.id &&
        last->dest_offset + last->size == offset &&
        last->source_offset + last->size == staged.offset)
        last->size += size;
    else
        ln_gpu_allocated(gpu, ln_array_push(&gpu->copies, copy));
}

void *ln_gpu_write(ln_gpu *gpu, ln_buffer buffer, uint64_t offset, uint64_t size) {
    ln_staged staged = ln_gpu_stage(gpu, size);
    if (staged.data)
        ln_gpu_copy(gpu, buffer, offset, staged, size);
    return ln_gpu_ok(gpu) ? staged.data : NULL;
}

void ln_gpu_replace(ln_gpu *gpu, ln_buffer *buffer, rhi_bytes data, const char *label) {
    ln_gpu_reserve(gpu, buffer, data.size, RHI_BUFFER_STORAGE, label);
    void *staged = data.size > 0 ? ln_gpu_write(gpu, *buffer, 0, data.size) : NULL;
    if (staged)
        memcpy(staged, data.data, data.size);
}

// One barrier for each buffer that the pending copies write.
static void barrier_destinations(ln_gpu *gpu, rhi_state before, rhi_state after) {
    rhi_barrier barriers[32];
    uint32_t count = 0;
    for (uint32_t i = 0; i < gpu->copies.count; i++) {
        rhi_buffer dest = gpu->copies.items[i].dest;
        uint32_t at = count;
        while (at > 0 && barriers[at - 1].buffer.id != dest.id)
            at--;
        if (at == 0 && ln_gpu_allocated(gpu, count < LN_COUNT_OF(barriers)))
            barriers[count++] = (rhi_barrier){.buffer = dest, .before = before, .after = after};
    }
    rhi_cmd_barriers(gpu->list, barriers, count);
}

void ln_gpu_flush_writes(ln_gpu *gpu) {
    if (ln_gpu_ok(gpu) && gpu->copies.count > 0) {
        barrier_destinations(gpu, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
        for (uint32_t i = 0; i < gpu->copies.count; i++) {
            const ln_pending_copy *copy = &gpu->copies.items[i];
            rhi_cmd_copy_buffer(gpu->list, copy->dest, copy->dest_offset, copy->source,
                                copy->source_offset, copy->size);
        }
        barrier_destinations(gpu, RHI_STATE_COPY_DEST, RHI_STATE_COMMON);
    }
    gpu->copies.count = 0;
}

void ln_gpu_transition(ln_gpu *gpu, rhi_texture texture, rhi_texture_range range, rhi_state before,
                       rhi_state after) {
    rhi_barrier barrier = {.texture = texture, .range = range, .before = before, .after = after};
    if (ln_gpu_ok(gpu))
        rhi_cmd_barriers(gpu->list, &barrier, 1);
}
