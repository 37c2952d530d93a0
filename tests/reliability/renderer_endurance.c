#include <stdlib.h>
#include <string.h>

#include <lantern/font.h>
#include <lantern/renderer.h>

#include "endurance.h"
#include "game_frame.h"

enum {
    WIDTH = 48,
    HEIGHT = 32,
    SIZES = 10, /* that the window cycles through */
};

typedef struct level {
    ln_scene *scene;
    ln_renderer *renderer;
    ln_draw_desc draw;
    ln_error error;
} level;

typedef struct picture {
    uint8_t pixels[WIDTH * HEIGHT * 4];
} picture;

static bool open_level(level *self, rhi_device *device, const char *path) {
    *self = (level){.draw.settings = {.msaa = 1, .thread_count = 3}};
    self->scene = ln_scene_create(&self->error);
    ln_load_report *report =
        self->scene ? ln_load(self->scene, &(ln_load_desc){.path = path}, &self->error) : NULL;
    if (!report)
        return false;
    self->draw.moment.view = strcmp(path, DEMO_MAP) == 0
                                 ? ln_camera_view(self->scene, report->camera)
                                 : ln_view_framing(ln_scene_bounds(self->scene), 1);
    ln_load_report_destroy(report);
    self->renderer = ln_renderer_create(&(ln_renderer_desc){.device = device, .scene = self->scene},
                                        &self->error);
    return self->renderer != NULL;
}

static void close_level(level *self) {
    ln_renderer_destroy(self->renderer);
    ln_scene_destroy(self->scene);
}

static bool take_picture(level *self, picture *shot) {
    return ln_renderer_draw_to_memory(self->renderer, &self->draw, WIDTH, HEIGHT, shot->pixels,
                                      &self->error);
}

static bool draws_pictures(rhi_device *device) {
    return rhi_device_get_info(device)->adapter.type != RHI_ADAPTER_NULL;
}

static void resize_and_draw(rhi_device *device, rhi_swapchain swapchain, level *shown,
                            uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t width = 17 + i % SIZES * 7, height = 64 - i % SIZES * 5;
        resize_window(device, swapchain, width, height);
        for (int repeat = 0; repeat < 2; repeat++) {
            rhi_frame frame;
            OK(rhi_swapchain_acquire(device, swapchain, &frame));
            assert_int_equal(frame.width, width);
            assert_int_equal(frame.height, height);
            shown->draw.target = frame.texture;
            if (!ln_renderer_draw(shown->renderer, &shown->draw, &shown->error))
                fail_msg("%s", shown->error.message);
            OK(rhi_swapchain_present(device, swapchain));
        }
    }
}

void a_window_is_resized_with_frames_in_flight(void **state) {
    (void)state;
    if (run.is_headless)
        skip();
    rhi_device *device = open_device((rhi_device_desc){.validate = true});
    rhi_swapchain swapchain = open_swapchain(device, WIDTH, HEIGHT);
    level shown;
    if (!open_level(&shown, device, SMALL_MODEL))
        fail_msg("%s", shown.error.message);
    shown.draw.after = RHI_STATE_PRESENT;
    resize_and_draw(device, swapchain, &shown, SIZES);
    footprint early = measure_footprint(device);
    resize_and_draw(device, swapchain, &shown, run.resizes);
    footprint late = measure_footprint(device);
    close_level(&shown);
    rhi_swapchain_destroy(device, swapchain);
    close_device(device);
    expect_flat("resizes", run.resizes, early, late);
}

/* It is closed with a frame in flight. */
static void visit_level(rhi_device *device, const char *path, rhi_texture target, picture *shot) {
    level visited;
    bool drawn = open_level(&visited, device, path) && take_picture(&visited, shot);
    visited.draw.target = target;
    if (!draws_pictures(device)) { /* where its shaders cost nothing to compile */
        visited.draw.settings.pipeline = LN_PIPELINE_DEFERRED;
        visited.draw.settings.gbuffer = LN_GBUFFER_COMPUTE;
    }
    if (!drawn || !ln_renderer_draw(visited.renderer, &visited.draw, &visited.error))
        fail_msg("%s", visited.error.message);
    assert_true(ln_renderer_stats(visited.renderer).visible_instances > 0);
    close_level(&visited);
}

static void reload_and_measure(const char *path, const char *what, uint32_t count) {
    /* With threads, Mesa's rasteriser keeps a chance number of 2 MiB scenes, which would hide a
     * leak. */
    setenv("LP_NUM_THREADS", "0", true);
    rhi_device *device = open_device((rhi_device_desc){0});
    unsetenv("LP_NUM_THREADS");
    picture first, later;
    footprint early = {0};
    for (uint32_t i = 0; i < 2 + count; i++) {
        rhi_texture target;
        rhi_texture_desc desc = {.width = WIDTH, .height = HEIGHT, .usage = RHI_TEXTURE_TARGET};
        OK(rhi_texture_create(device, &desc, &target));
        visit_level(device, path, target, i ? &later : &first);
        rhi_texture_destroy(device, target);
        if (i && draws_pictures(device))
            assert_memory_equal(&later, &first, sizeof first);
        if (i == 1)
            early = measure_footprint(device);
    }
    footprint late = measure_footprint(device);
    close_device(device);
    expect_flat(what, count, early, late);
}

void a_level_is_reloaded(void **state) {
    (void)state;
    reload_and_measure(SMALL_MAP, "reloads", run.reloads);
}

void the_demo_level_is_reloaded(void **state) {
    (void)state;
    reload_and_measure(DEMO_MAP, "reloads of the demo level", run.demo_reloads);
}

typedef struct shared_device {
    rhi_device *device;
    ln_font *font;
    picture shots[2];
    level levels[2];
} shared_device;

static bool write_text(const shared_device *shared, ln_error *error) {
    rhi_texture target;
    rhi_texture_desc desc = {.width = WIDTH, .height = HEIGHT, .usage = RHI_TEXTURE_TARGET};
    if (rhi_texture_create(shared->device, &desc, &target) != RHI_OK)
        return false;
    ln_sprite_batch *batch =
        ln_sprite_batch_create(&(ln_sprite_batch_desc){.device = shared->device}, error);
    bool written = batch && ln_sprites_begin(batch, &(ln_sprites_desc){.target = target}, error);
    if (written) {
        ln_sprites_add_text(batch, &(ln_text){.font = shared->font, .text = "AB"});
        written = ln_sprites_end(batch, error);
    }
    ln_sprite_batch_destroy(batch);
    rhi_texture_destroy(shared->device, target);
    return written;
}

static const char *load_and_draw(uint32_t thread, void *argument) {
    shared_device *shared = argument;
    level *own = &shared->levels[thread];
    bool fine = open_level(own, shared->device, SMALL_MODEL) &&
                add_mirror_and_decal(own->scene, own->draw.moment.view, &own->error);
    game_frame additions;
    describe_game_frame(&additions, WIDTH, HEIGHT, &own->draw);
    own->draw.settings.thread_count = 1 + thread;
    for (uint32_t frame = 0; fine && frame < 2 + run.reloads / 10; frame++)
        fine = take_picture(own, &shared->shots[thread]) && write_text(shared, &own->error);
    close_level(own);
    return fine ? NULL : own->error.message;
}

void renderers_share_a_device_across_threads(void **state) {
    (void)state;
    static shared_device shared;
    shared.device = open_device((rhi_device_desc){0});
    shared.font = ln_font_load(shared.device, TESTS_FOLDER "/overlay/files/text.fnt", NULL);
    assert_non_null(shared.font);
    run_threads(2, load_and_draw, &shared);
    if (draws_pictures(shared.device))
        assert_memory_equal(&shared.shots[0], &shared.shots[1], sizeof(picture));
    ln_font_destroy(shared.font);
    close_device(shared.device);
}
