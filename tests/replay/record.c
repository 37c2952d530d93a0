/* Captures two frames on the null backend, for others to replay. Usage: record FILE [VARIANT]
 *
 * The last is 32x32 and blue. Its bottom half shows a canvas that a dispatch paints red on the left
 * and green on the right; above that are an 8x8 white square at the top left, cut by a scissor, and
 * a yellow one at the top right. The variants:
 *
 *   counted  the yellow square is an indirect draw, whose count the same list writes
 *   covered  the last frame comes six times, and starts with a square that the canvas covers
 *   dying    the program ends inside the driver, in the last frame's submission
 *   a number that many rounds of making, filling and destroying objects come first */
#include <rhi/backend.h>
#include <rhi/rhi.h>
#include <stdlib.h>
#include <string.h>

#include "paint.glsl.h"
#include "shape.glsl.h"

enum {
    SIZE = 32
};

typedef struct scene {
    rhi_device *device;
    rhi_swapchain swapchain;
    rhi_texture canvas;
    rhi_buffer palette;
    rhi_buffer arguments, count; /* null unless the draw is counted */
    bool has_covered_square;
    rhi_pipeline paint, shape;
    rhi_bind_group paint_group, shape_group;
} scene;

static void check(rhi_result result) {
    if (result != RHI_OK)
        exit(1);
}

static void create(scene *s) {
    rhi_device *device = s->device;
    rhi_shader paint, shape;
    rhi_sampler sampler;
    check(rhi_swapchain_create(
        device, &(rhi_swapchain_desc){"window", .width = SIZE, .height = SIZE}, &s->swapchain));
    check(
        rhi_texture_create(device,
                           &(rhi_texture_desc){"canvas", .width = SIZE, .height = SIZE,
                                               .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE},
                           &s->canvas));
    check(rhi_buffer_create(
        device, &(rhi_buffer_desc){"palette", 64, RHI_BUFFER_UNIFORM, .memory = RHI_MEMORY_UPLOAD},
        &s->palette));
    check(rhi_sampler_create(device, NULL, &sampler));
    check(
        rhi_shader_create(device, &(rhi_shader_desc){.package = RHI_BYTES(paint_package)}, &paint));
    check(
        rhi_shader_create(device, &(rhi_shader_desc){.package = RHI_BYTES(shape_package)}, &shape));
    check(rhi_compute_pipeline_create(
        device, &(rhi_compute_pipeline_desc){.label = "paint", .shader = paint}, &s->paint));
    check(rhi_graphics_pipeline_create(
        device,
        &(rhi_graphics_pipeline_desc){"shape", shape, .topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
                                      .colors[0].format =
                                          rhi_swapchain_get_info(device, s->swapchain).format},
        &s->shape));
    check(rhi_bind_group_create(
        device, &(rhi_bind_group_desc){.shader = paint, .bindings = {{.texture = s->canvas}}},
        &s->paint_group));
    check(rhi_bind_group_create(
        device,
        &(rhi_bind_group_desc){
            .shader = shape,
            .bindings = {{.buffer = s->palette}, {.texture = s->canvas, .sampler = sampler}}},
        &s->shape_group));
    rhi_shader_destroy(device, paint);
    rhi_shader_destroy(device, shape);
}

/* Submitted after the frames that wait for it, so the capture must put it first. */
static void paint_canvas(const scene *s, rhi_fence painted) {
    rhi_list *list;
    check(rhi_list_begin(s->device, &(rhi_list_desc){.queue = RHI_QUEUE_COMPUTE}, &list));
    rhi_cmd_texture_barrier(list, s->canvas, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, s->paint);
    rhi_cmd_set_bind_group(list, s->paint_group, NULL, 0);
    rhi_cmd_push_constants(list, 0, (float[8]){1, 0, 0, 1}, 32);
    rhi_cmd_push_constants(list, 16, (float[4]){0, 1, 0, 1}, 16);
    rhi_cmd_dispatch(list, SIZE / 8, SIZE / 8, 1);
    rhi_cmd_texture_barrier(list, s->canvas, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_READ);
    rhi_pipeline_destroy(s->device, s->paint);
    check(rhi_submit(s->device,
                     &(rhi_submit_desc){RHI_QUEUE_COMPUTE, &list, 1, .signals = {{painted, 1}}}));
}

static void draw_box(rhi_list *list, const float box[4], uint32_t color) {
    rhi_cmd_push_constants(list, 0, box, 16);
    rhi_cmd_draw(list, 4, 1, 0, color);
}

/* The second draw would paint the square white, if the count let it. */
static void create_counted_draws(scene *s) {
    if (!(rhi_device_get_info(s->device)->features & RHI_FEATURE_INDIRECT_COUNT))
        exit(1);
    const rhi_draw_args draws[] = {{4, 1, 0, 1}, {4, 1, 0, 2}};
    check(rhi_buffer_create(
        s->device, &(rhi_buffer_desc){.usage = RHI_BUFFER_INDIRECT, .data = RHI_BYTES(draws)},
        &s->arguments));
    const uint32_t counts[] = {0, 2};
    check(rhi_buffer_create(
        s->device, &(rhi_buffer_desc){.usage = RHI_BUFFER_INDIRECT, .data = RHI_BYTES(counts)},
        &s->count));
}

static void write_count(const scene *s, rhi_list *list) {
    rhi_cmd_buffer_barrier(list, s->count, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer(list, s->count, 4, s->arguments, offsetof(rhi_draw_args, instance_count),
                        4);
    rhi_cmd_buffer_barrier(list, s->count, RHI_STATE_COPY_DEST, RHI_STATE_INDIRECT);
}

static void draw_yellow_square(const scene *s, rhi_list *list) {
    const float box[] = {0.5F, 0.5F, 1, 1};
    if (!s->count.id) {
        draw_box(list, box, 1);
        return;
    }
    rhi_cmd_push_constants(list, 0, box, 16);
    rhi_cmd_draw_indirect(list, &(rhi_indirect_desc){s->arguments, 0, 2, s->count, 4});
    rhi_cmd_draw_indirect(list, &(rhi_indirect_desc){s->arguments, 16, 1, s->count, 0});
}

static void draw_frame(const scene *s, rhi_fence painted, bool is_last) {
    rhi_frame frame;
    rhi_list *list;
    check(rhi_swapchain_acquire(s->device, s->swapchain, &frame));
    check(rhi_list_begin(s->device, NULL, &list));
    rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_marker(list, "frame");
    if (is_last && s->count.id)
        write_count(s, list);
    rhi_cmd_begin_pass(
        list,
        &(rhi_pass_desc){"shapes", .colors[0] = {frame.texture, .clear = {0, 0, is_last, 1}}});
    rhi_cmd_set_pipeline(list, s->shape);
    rhi_cmd_set_bind_group(list, s->shape_group, NULL, 0);
    if (s->has_covered_square)
        draw_box(list, (float[]){-1, -1, -0.5F, -0.5F}, 2);
    draw_box(list, (float[]){-1, -1, 1, 0}, 0);
    if (is_last) {
        draw_yellow_square(s, list);
        rhi_cmd_set_scissor(list, &(rhi_rect){0, 0, 8, 8});
        draw_box(list, (float[]){-1, -1, 1, 1}, 2);
    }
    rhi_cmd_end_pass(list);
    rhi_cmd_end_marker(list);
    rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_COLOR_TARGET, RHI_STATE_PRESENT);

    const float colors[4][4] = {{0}, {is_last, is_last, 0, 1}, {1, 1, 1, 1}};
    memcpy(rhi_buffer_get_mapping(s->device, s->palette), colors, sizeof colors);
    check(rhi_submit(s->device,
                     &(rhi_submit_desc){.lists = &list, .list_count = 1, .waits = {{painted, 1}}}));
    if (!is_last)
        paint_canvas(s, painted);
    check(rhi_swapchain_present(s->device, s->swapchain));
}

static void churn(rhi_device *device) {
    static const uint8_t data[256];
    rhi_buffer buffers[200];
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        check(rhi_buffer_create(
            device, &(rhi_buffer_desc){.usage = RHI_BUFFER_INDEX, .data = RHI_BYTES(data)},
            &buffers[i]));
    rhi_list *list;
    check(rhi_list_begin(device, NULL, &list));
    check(rhi_list_submit(list));
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        rhi_buffer_destroy(device, buffers[i]);
    check(rhi_device_wait_idle(device));
}

static rhi_backend null_backend;
static bool is_dying;

static rhi_result submit_or_die(rhi_be_device *device, const rhi_be_submit_desc *desc) {
    if (is_dying)
        _Exit(9);
    return null_backend.queue_submit(device, desc);
}

int main(int argc, char **argv) {
    const char *variant = argc > 2 ? argv[2] : "";
    scene s = {0};
    rhi_fence painted;
    check(rhi_backend_get_table(&(rhi_device_desc){.backend = "null"}, &null_backend,
                                sizeof null_backend));
    rhi_backend backend = null_backend;
    backend.queue_submit = submit_or_die;
    check(rhi_device_create(&(rhi_device_desc){.backend_table = &backend,
                                               .capture_path = argv[1],
                                               .upload_ring_size = 1 << 20},
                            &s.device));
    check(rhi_fence_create(s.device, NULL, &painted));
    create(&s);
    if (strcmp(variant, "counted") == 0)
        create_counted_draws(&s);
    for (long rounds = strtol(variant, NULL, 10); rounds > 0; rounds--)
        churn(s.device);
    draw_frame(&s, painted, false);
    s.has_covered_square = strcmp(variant, "covered") == 0;
    for (int i = 0; s.has_covered_square && i < 5; i++)
        draw_frame(&s, painted, true);
    is_dying = strcmp(variant, "dying") == 0;
    draw_frame(&s, painted, true);
    rhi_device_destroy(s.device);
    return 0;
}
