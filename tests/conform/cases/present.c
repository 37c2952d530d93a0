#include <os/clock.h>

#include "screen.h"

static void shows_frames(kit *t) {
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){.srgb = t->variant});
    for (int frame = 0; s && frame < 4; frame++)
        screen_show_and_check(s);
}

static void copied_in(kit *t) {
    bool blits = t->variant;
    if (blits && !kit_needs_own_shaders(t, RHI_TEXTURE_BLIT_SOURCE))
        return;
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){.blit_dest = blits});
    if (!s)
        return;
    rhi_frame frame = screen_acquire(s);
    rhi_texture picture = kit_texture(
        t, (rhi_texture_desc){.format = rhi_swapchain_get_info(t->device, s->swapchain).format,
                              .width = frame.width,
                              .height = frame.height,
                              .usage = RHI_TEXTURE_TARGET | (blits ? RHI_TEXTURE_BLIT_SOURCE : 0)});
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    screen_draw(s, list, picture);
    rhi_state written = blits ? RHI_STATE_COLOR_TARGET : RHI_STATE_COPY_DEST;
    rhi_cmd_texture_barrier(list, picture, RHI_STATE_COLOR_TARGET,
                            blits ? RHI_STATE_SHADER_READ : RHI_STATE_COPY_SOURCE);
    rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_UNDEFINED, written);
    const rhi_blit_desc ends = {.dest.texture = frame.texture, .source.texture = picture};
    if (blits)
        rhi_cmd_blit(list, &ends);
    else
        rhi_cmd_copy_texture(list, &ends.dest, &ends.source);
    rhi_cmd_texture_barrier(list, frame.texture, written, RHI_STATE_PRESENT);
    OK(rhi_list_submit(list));
    screen_present_and_check(s, frame);
}

/* An HDR image is checked as it is stored, since a screenshot cannot show it. */
static void hdr_wishes(kit *t) {
    for (rhi_color_space wish = RHI_COLOR_SPACE_SCRGB; wish <= RHI_COLOR_SPACE_HDR10; wish++) {
        screen *s = screen_open(t, wish == RHI_COLOR_SPACE_HDR10 ? 100 : 0,
                                (rhi_swapchain_desc){.color_space = wish});
        if (!s)
            return;
        if (rhi_swapchain_get_info(t->device, s->swapchain).color_space != wish) {
            screen_show_and_check(s);
            continue;
        }
        rhi_frame frame = screen_acquire(s);
        rgba color = RGBA(wish == RHI_COLOR_SPACE_SCRGB ? 4.5 : 0.75, 0.25, 0.125, 1);
        rhi_pass_desc pass = {.colors = {{.texture = frame.texture}}};
        rgba_to_floats(color, pass.colors[0].clear);
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
        rhi_cmd_begin_pass(list, &pass);
        rhi_cmd_end_pass(list);
        rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_COLOR_TARGET, RHI_STATE_PRESENT);
        OK(rhi_list_submit(list));
        image expected = kit_image(t, frame.width, frame.height, color);
        kit_check_texture(t, (rhi_texture_region){.texture = frame.texture}, RHI_STATE_PRESENT,
                          &expected);
        OK(rhi_swapchain_present(t->device, s->swapchain));
    }
}

/* Two windows take turns: one has fewer frames in flight than images, and one has more. */
static void frames_in_flight(kit *t) {
    screen *few = screen_open(t, 0, (rhi_swapchain_desc){.image_count = 4, .frames_in_flight = 1});
    if (!few)
        return;
    screen *many =
        screen_open(t, 100, (rhi_swapchain_desc){.image_count = 2, .frames_in_flight = 3});
    for (int frame = 0; frame < 13; frame++) {
        screen_show(few);
        screen_show(many);
    }
    screen_show_and_check(few);
    screen_show_and_check(many);
}

/* Two windows differ in format and size, and their frames are held at once. Then one swapchain
 * goes. */
static void two_at_once(kit *t) {
    screen *screens[2] = {screen_open(t, 0, (rhi_swapchain_desc){.srgb = true})};
    if (!screens[0])
        return;
    screens[1] =
        screen_open(t, 100, (rhi_swapchain_desc){.frames_in_flight = RHI_MAX_FRAMES_IN_FLIGHT});
    screen_resize(screens[1], 50, 90);
    for (uint32_t round = 0; round < 3; round++) {
        screen_show(screens[round % 2]); /* so that they are at different images */
        rhi_frame frames[2] = {screen_acquire(screens[0]), screen_acquire(screens[1])};
        rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
        for (uint32_t i = 0; i < 2; i++) {
            screen_draw(screens[i], list, frames[i].texture);
            rhi_cmd_texture_barrier(list, frames[i].texture, RHI_STATE_COLOR_TARGET,
                                    RHI_STATE_PRESENT);
        }
        OK(rhi_list_submit(list));
        for (uint32_t i = 0; i < 2; i++)
            screen_present_and_check(screens[i], frames[i]);
    }
    rhi_swapchain_destroy(t->device, screens[0]->swapchain);
    screens[0]->swapchain.id = 0;
    screen_show_and_check(screens[1]);
}

static void present_modes(kit *t) {
    static const rhi_present_mode modes[] = {RHI_PRESENT_IMMEDIATE, RHI_PRESENT_MAILBOX,
                                             RHI_PRESENT_VSYNC};
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){0});
    for (uint32_t i = 0; s && i < COUNT_OF(modes); i++) {
        rhi_swapchain_set_present_mode(t->device, s->swapchain, modes[i]);
        for (int frame = 0; frame < 5; frame++)
            screen_show(s);
        screen_show_and_check(s);
        rhi_present_mode mode = rhi_swapchain_get_info(t->device, s->swapchain).present_mode;
        CHECK(mode == modes[i] || mode == RHI_PRESENT_VSYNC);
    }
}

static void fullscreen_and_back(kit *t) {
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){0});
    if (!s)
        return;
    screen_show(s);
    screen_resize(s, s->window.screen_width, s->window.screen_height);
    screen_show_and_check(s);
    screen_resize(s, 51, 77);
    screen_show_and_check(s);
}

static void minimised(kit *t) {
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){0});
    if (!s)
        return;
    screen_show(s);
    rhi_swapchain_resize(t->device, s->swapchain, 0, 0);
    rhi_frame frame;
    for (int attempt = 0; attempt < 3; attempt++)
        CHECK_RESULT(rhi_swapchain_acquire(t->device, s->swapchain, &frame), RHI_SKIP_FRAME);
    screen_resize(s, s->desc.width, s->desc.height);
    screen_show_and_check(s);
}

static void many_resizes(kit *t) {
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){.present_mode = RHI_PRESENT_IMMEDIATE});
    if (!s)
        return;
    /* A display that paces every frame, or a slow driver, gets fewer. */
    double deadline = rhi_now_seconds() + 4;
    size_t settled_blocks = 0, settled_objects = 0;
    for (uint32_t i = 0; i < 500 && (i < 60 || rhi_now_seconds() < deadline); i++) {
        screen_resize(s, 40 + i % 7 * 9, 30 + i % 5 * 8);
        screen_show(s);
        if (i == 19) {
            settled_blocks = t->host_blocks;
            settled_objects = rhi_device_get_memory_stats(t->device).live_objects;
        }
    }
    CHECK_EQUAL(rhi_device_get_memory_stats(t->device).live_objects, settled_objects);
    /* Lists kept for reuse may add a few blocks; a leak adds at least 40. */
    CHECK_RANGE(t->host_blocks, 0, (double)settled_blocks + 30);
    screen_show_and_check(s);
}

static void destroyed_holding_a_frame(kit *t) {
    screen *s = screen_open(t, 0, (rhi_swapchain_desc){0});
    if (!s)
        return;
    screen_show(s);
    screen_acquire(s);
    rhi_swapchain_destroy(t->device, s->swapchain);
    OK(rhi_swapchain_create(t->device, &s->desc, &s->swapchain));
    screen_show_and_check(s);
}

#define PRESENT RHI_FEATURE_PRESENT

static const kit_case cases[] = {
    {.name = "window-shows-each-frame", shows_frames, false, PRESENT},
    {.name = "srgb-window", shows_frames, true, PRESENT},
    {.name = "frame-copied-in", copied_in, 0, PRESENT},
    {.name = "frame-blitted-in", copied_in, true, PRESENT},
    {.name = "hdr-or-else-srgb", hdr_wishes, 0, PRESENT},
    {.name = "frames-in-flight-unlike-the-image-count", frames_in_flight, 0, PRESENT},
    {.name = "two-frames-held-at-once", two_at_once, 0, PRESENT},
    {.name = "vsync-mailbox-and-tearing", present_modes, 0, PRESENT},
    {.name = "fullscreen-and-back", fullscreen_and_back, 0, PRESENT},
    {.name = "minimised-and-restored", minimised, 0, PRESENT},
    {.name = "resizing-leaks-nothing", many_resizes, 0, PRESENT},
    {.name = "recreated-while-a-frame-is-held", destroyed_holding_a_frame, 0, PRESENT},
};

KIT_STAGE(present, "swapchains in real windows", cases);
