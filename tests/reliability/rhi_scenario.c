/* The life of a device: each kind of object, all three queues, uploads, reads and a window. */
#include <string.h>

#include "gpu_objects.h"
#include "sweep.h"
#include "window.h"

enum {
    LARGE_BYTES = 3 << 20, /* more than the upload ring holds */
    WINDOW_SIDE = 32,
    SHOWN_FRAMES = 4,
};

static uint8_t large_data[LARGE_BYTES];

static struct {
    rhi_device *device;
    gpu_objects_programs programs;
    gpu_objects piece;
    rhi_buffer large;
    uint8_t large_end[64];
    uint32_t texel;
    rhi_swapchain swapchain;
    rhi_frame frame;
    uint32_t frames_shown;
} life;

static rhi_result create_device(void) {
    rhi_device_desc desc = sweep_device_desc();
    return rhi_device_create(&desc, &life.device);
}

static rhi_result create_objects(void) {
    life.piece.color = 0xff4080c0;
    life.piece.side = 4;
    TRY(gpu_objects_programs_create(life.device, &life.programs));
    return gpu_objects_create(life.device, &life.programs, &life.piece);
}

static rhi_result submit_work(void) {
    return gpu_objects_submit(life.device, &life.programs, &life.piece);
}

static rhi_result wait_for_work(void) {
    return gpu_objects_wait(life.device, &life.piece);
}

static rhi_result upload_past_the_ring(void) {
    memset(large_data + LARGE_BYTES - sizeof life.large_end, 0x5a, sizeof life.large_end);
    return rhi_buffer_create(life.device, &(rhi_buffer_desc){.data = RHI_BYTES(large_data)},
                             &life.large);
}

static rhi_result update_a_texture(void) {
    const uint32_t texel = 0x01020304;
    return rhi_texture_upload(
        life.device,
        &(rhi_texture_upload_desc){.region = {life.piece.picture, .width = 1, .height = 1},
                                   .data = RHI_BYTES(texel),
                                   .before = RHI_STATE_SHADER_READ});
}

static rhi_result read_back(void) {
    TRY(rhi_buffer_read(life.device, life.large, LARGE_BYTES - sizeof life.large_end,
                        life.large_end, sizeof life.large_end));
    return rhi_texture_read(life.device,
                            &(rhi_texture_region){life.piece.picture, .width = 1, .height = 1},
                            RHI_STATE_SHADER_READ, &life.texel, sizeof life.texel);
}

static rhi_window window_for_backend(uint32_t side) {
    bool is_null = rhi_device_get_info(life.device)->adapter.type == RHI_ADAPTER_NULL;
    return is_null ? (rhi_window){0} : window_of_size(side, side);
}

static rhi_result create_swapchain(void) {
    rhi_swapchain_desc desc = {.window = window_for_backend(WINDOW_SIDE),
                               .width = WINDOW_SIDE,
                               .height = WINDOW_SIDE,
                               .present_mode = RHI_PRESENT_IMMEDIATE};
    return rhi_swapchain_create(life.device, &desc, &life.swapchain);
}

/* A frame that was acquired stays so, whatever fails before it is presented. */
static rhi_result show_frame(void) {
    if (!life.frame.texture.id)
        TRY(rhi_swapchain_acquire(life.device, life.swapchain, &life.frame));
    TRY(clear_frame(life.device, &life.frame));
    life.frame = (rhi_frame){0};
    TRY(rhi_swapchain_present(life.device, life.swapchain));
    life.frames_shown++;
    return RHI_OK;
}

static rhi_result resize_and_show_frame(void) {
    window_for_backend(2 * WINDOW_SIDE);
    rhi_swapchain_resize(life.device, life.swapchain, 2 * WINDOW_SIDE, 2 * WINDOW_SIDE);
    return show_frame();
}

static uint64_t fingerprint(void) {
    bool executes = rhi_device_get_info(life.device)->adapter.type != RHI_ADAPTER_NULL;
    if (!gpu_objects_is_right(life.device, &life.piece) || life.frames_shown != SHOWN_FRAMES ||
        (executes && (life.texel != 0x01020304 || life.large_end[0] != 0x5a)))
        sweep_complain("the GPU's results are wrong");
    return rhi_swapchain_get_info(life.device, life.swapchain).width;
}

/* With the last frame still in flight. */
static void clean_up(void) {
    if (life.device) {
        rhi_swapchain_destroy(life.device, life.swapchain);
        rhi_buffer_destroy(life.device, life.large);
        gpu_objects_destroy(life.device, &life.piece);
        gpu_objects_programs_destroy(life.device, &life.programs);
        rhi_device_destroy(life.device);
    }
    memset(&life, 0, sizeof life);
}

static const scenario_step steps[] = {
    STEP(create_device),
    STEP(create_objects),
    STEP(submit_work),
    STEP(wait_for_work),
    STEP(upload_past_the_ring),
    STEP(update_a_texture),
    STEP(read_back),
    STEP(create_swapchain),
    STEP(show_frame),
    STEP(show_frame),
    STEP(show_frame),
    STEP(resize_and_show_frame),
    {0},
};

const scenario rhi_scenario = {steps, fingerprint, clean_up};
