// Each pass's time on the GPU, from timestamps that are read back once their frame has finished.
#include "gpu/gpu.h"

void ln_timing_begin(ln_recorder *recorder) {
    ln_gpu *gpu = recorder->gpu;
    ln_timed_frame *timed = &gpu->timing.frames[gpu->frame % LN_FRAMES_IN_FLIGHT];
    if (!timed->timestamps.id) {
        rhi_query_pool_desc pool = {.label = "pass times", .count = LN_MAX_TIMED_PASSES + 1};
        rhi_buffer_desc ticks = {.label = pool.label,
                                 .size = pool.count * sizeof(uint64_t),
                                 .memory = RHI_MEMORY_READBACK};
        ln_check(recorder, rhi_query_pool_create(gpu->device, &pool, &timed->timestamps),
                 pool.label);
        if (!ln_check(recorder, rhi_buffer_create(gpu->device, &ticks, &timed->ticks), pool.label))
            return;
    }
    timed->frame = gpu->frame;
    timed->pass_count = 0;
    gpu->timing.current = timed;
    rhi_cmd_write_timestamp(recorder->list, timed->timestamps, 0);
}

void ln_timing_mark(ln_recorder *recorder, uint32_t index, const char *name, double cpu_ms) {
    ln_timed_frame *timed = recorder->gpu->timing.current;
    timed->passes[index] = (ln_pass_time){.name = name, .cpu_ms = cpu_ms};
    rhi_cmd_write_timestamp(recorder->list, timed->timestamps, index + 1);
}

void ln_timing_end(ln_gpu *gpu, rhi_list *last_list) {
    const ln_timed_frame *timed = gpu->timing.current;
    if (timed)
        rhi_cmd_resolve_queries(last_list, timed->timestamps, 0, timed->pass_count + 1,
                                timed->ticks, 0);
    gpu->timing.current = NULL;
}

static void read_frame(ln_gpu *gpu, const ln_timed_frame *timed) {
    ln_timing *timing = &gpu->timing;
    const uint64_t *ticks = rhi_buffer_get_mapping(gpu->device, timed->ticks);
    double tick_ms = rhi_device_get_info(gpu->device)->timestamp_period_ns * 1e-6;
    timing->gpu_ms = 0;
    for (uint32_t i = 0; i < timed->pass_count; i++) {
        ln_pass_time *pass = &timing->passes[i];
        *pass = timed->passes[i];
        pass->gpu_ms = ticks[i + 1] > ticks[i] ? (double)(ticks[i + 1] - ticks[i]) * tick_ms : 0;
        timing->gpu_ms += pass->gpu_ms;
    }
    timing->pass_count = timed->pass_count;
    timing->finished = timed->frame;
}

void ln_timing_read(ln_gpu *gpu) {
    for (uint32_t i = 0; i < LN_FRAMES_IN_FLIGHT; i++) {
        const ln_timed_frame *timed = &gpu->timing.frames[i];
        if (timed->frame > gpu->timing.finished &&
            timed->frame <= rhi_fence_get_value(gpu->device, gpu->fence))
            read_frame(gpu, timed);
    }
}

void ln_timing_free(ln_gpu *gpu) {
    for (uint32_t i = 0; i < LN_FRAMES_IN_FLIGHT; i++) {
        rhi_buffer_destroy(gpu->device, gpu->timing.frames[i].ticks);
        rhi_query_pool_destroy(gpu->device, gpu->timing.frames[i].timestamps);
    }
}
