#include "kit/canvas.h"

enum {
    THREADS = 4
};

typedef struct painting {
    canvas canvas;
    rhi_pipeline pipelines[THREADS];
    rhi_list *lists[THREADS];
} painting;

static rgba color_at(uint32_t x, uint32_t y) {
    return RGBA(x / 51.0, y / 51.0, (x * y % 52) / 51.0, 1);
}

/* Each thread paints every fourth row, one pixel at a time, in a list of its own. */
static void record_rows(kit *t, uint32_t thread, void *user) {
    painting *shared = user;
    canvas c = shared->canvas;
    c.list = kit_list(t, RHI_QUEUE_GRAPHICS);
    canvas_resume(&c, false);
    rhi_cmd_set_pipeline(c.list, shared->pipelines[thread]);
    for (uint32_t y = thread; y < CANVAS_HEIGHT; y += THREADS)
        for (uint32_t x = 0; x < CANVAS_WIDTH; x++)
            canvas_paint(&c, (rhi_rect){x, y, 1, 1}, color_at(x, y), 0.5);
    rhi_cmd_end_pass(c.list);
    OK(rhi_list_end(c.list));
    shared->lists[thread] = c.list;
}

static void create_pipeline(kit *t, uint32_t thread, void *user) {
    painting *shared = user;
    shared->pipelines[thread] = kit_pipeline(
        t, &(rhi_graphics_pipeline_desc){.shader = kit_shader(t, thread % 2 ? "flat" : "varyings"),
                                         .raster.cull = thread / 2 ? RHI_CULL_BACK : RHI_CULL_NONE,
                                         .colors[0].format = RHI_FORMAT_RGBA8_UNORM});
}

static void recording(kit *t) {
    painting shared = {.canvas = canvas_begin(t, (canvas_desc){0})};
    canvas_finish(&shared.canvas);
    for (uint32_t i = 0; i < THREADS;
         i++) /* This also loads the shaders, which is for one thread. */
        create_pipeline(t, i, &shared);
    if (t->variant)
        kit_run_threads(t, THREADS, create_pipeline, &shared);
    kit_run_threads(t, THREADS, record_rows, &shared);
    OK(rhi_submit(t->device, &(rhi_submit_desc){.lists = shared.lists, .list_count = THREADS}));
    kit_check_texture(t, (rhi_texture_region){.texture = shared.canvas.color},
                      RHI_STATE_COLOR_TARGET, &shared.canvas.expected);
}

static void create_and_check(kit *t, uint32_t thread, void *noise) {
    for (uint32_t i = 0; i < 20; i++) {
        uint8_t *data = (uint8_t *)noise + 100 * thread + i, back[256];
        rhi_texture texture;
        rhi_buffer buffer;
        OK(rhi_buffer_create(t->device, &(rhi_buffer_desc){.data = {data, 256}}, &buffer));
        OK(rhi_texture_create(t->device,
                              &(rhi_texture_desc){.width = 8, .height = 8, .data = {data, 256}},
                              &texture));
        kit_check_buffer(t, buffer, data, 256);
        OK(rhi_texture_read(t->device, &(rhi_texture_region){.texture = texture},
                            RHI_STATE_SHADER_READ, back, sizeof back));
        kit_check_bytes(t, back, data, sizeof back);
        rhi_buffer_destroy(t->device, buffer);
        rhi_texture_destroy(t->device, texture);
    }
}

static void resources(kit *t) {
    kit_run_threads(t, THREADS, create_and_check, kit_noise(t, 1024));
}

static void submit_and_wait(kit *t, uint32_t thread, void *noise) {
    rhi_queue queue = thread % RHI_QUEUE_COUNT;
    rhi_buffer source = kit_upload_buffer(t, noise, 1024), dest = kit_readback_buffer(t, 256);
    rhi_fence fence = kit_fence(t);
    for (uint32_t i = 1; i <= 30; i++) {
        rhi_list *list = kit_list(t, queue);
        rhi_cmd_buffer_barrier(list, dest, RHI_STATE_COPY_DEST, RHI_STATE_COPY_DEST);
        rhi_cmd_copy_buffer(list, dest, 0, source, 4 * i, 256);
        kit_submit(t, queue, list, NO_FENCE, (rhi_fence_point){fence, i});
        OK(rhi_fence_wait(t->device, fence, i, KIT_PATIENCE_NS));
        kit_check_buffer(t, dest, (uint8_t *)noise + 4 * i, 256);
    }
}

static void submissions(kit *t) {
    kit_run_threads(t, THREADS, submit_and_wait, kit_noise(t, 1024));
}

/* Each thread waits for the value that the one before it has the GPU signal. */
static void pass_the_baton(kit *t, uint32_t thread, void *user) {
    const rhi_fence *fence = user;
    for (uint64_t value = thread; value < 10 * THREADS; value += THREADS) {
        OK(rhi_fence_wait(t->device, *fence, value, KIT_PATIENCE_NS));
        CHECK_EQUAL(rhi_fence_get_value(t->device, *fence), value);
        kit_submit(t, RHI_QUEUE_GRAPHICS, NULL, NO_FENCE, (rhi_fence_point){*fence, value + 1});
    }
}

static void waiters(kit *t) {
    rhi_fence fence = kit_fence(t);
    kit_run_threads(t, THREADS, pass_the_baton, &fence);
}

static const kit_case cases[] = {
    {.name = "lists-record-at-once", recording, false},
    {.name = "pipelines-compile-at-once", recording, true},
    {.name = "resources-come-and-go-at-once", resources},
    {.name = "submit-and-wait-at-once", submissions},
    {.name = "waiting-blocks-no-other-thread", waiters},
};

KIT_STAGE(thread, "calls from several threads", cases);
