#include "bench.h"
#include "shader_package.h"

static bool read_target(recorder *base, uint8_t *pixels) {
    stage *self = (stage *)base;
    bench_require(rhi_texture_read(self->device, &(rhi_texture_region){.texture = self->target},
                                   RHI_STATE_COLOR_TARGET, pixels, TARGET_BYTES));
    return rhi_device_get_info(self->device)->adapter.type != RHI_ADAPTER_NULL;
}

static rhi_buffer create_buffer(rhi_device *device, const char *label, rhi_buffer_usage usage,
                                rhi_bytes data) {
    rhi_buffer buffer;
    bench_require(rhi_buffer_create(
        device, &(rhi_buffer_desc){.label = label, .usage = usage, .data = data}, &buffer));
    return buffer;
}

void stage_create(stage *self, const rhi_device_desc *desc, const workload *work,
                  uint32_t lane_count) {
    rhi_device *device;
    bench_require(rhi_device_create(desc, &device));
    *self = (stage){
        .base.read = read_target,
        .work = work,
        .lane_count = lane_count,
        .device = device,
        .vertices = create_buffer(device, "vertices", RHI_BUFFER_VERTEX, RHI_BYTES(work->vertices)),
        .indices = create_buffer(device, "indices", RHI_BUFFER_INDEX, RHI_BYTES(work->indices)),
        .materials = create_buffer(device, "materials", RHI_BUFFER_UNIFORM | RHI_BUFFER_STORAGE,
                                   RHI_BYTES(work->materials)),
    };
    const rhi_texture_desc target = {.label = "target",
                                     .width = TARGET_EXTENT,
                                     .height = TARGET_EXTENT,
                                     .usage = RHI_TEXTURE_TARGET};
    bench_require(rhi_texture_create(device, &target, &self->target));
    rhi_list *list;
    bench_require(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, self->target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    bench_require(rhi_list_submit(list));
    bench_require(rhi_device_wait_idle(device));
}

void stage_destroy(stage *self) {
    rhi_texture_destroy(self->device, self->target);
    rhi_buffer_destroy(self->device, self->vertices);
    rhi_buffer_destroy(self->device, self->indices);
    rhi_buffer_destroy(self->device, self->materials);
    rhi_device_destroy(self->device);
}

rhi_bytes package_spirv(rhi_bytes package, rhi_stage which) {
    rhi_package contents;
    char cause[128];
    if (rhi_package_read(package, "spirv", &contents, cause, sizeof cause) != RHI_OK)
        bench_fail(EXIT_UNAVAILABLE, "the built-in shader is unusable: %s", cause);
    return contents.code[which];
}
