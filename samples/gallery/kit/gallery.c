#include "gallery.h"

#include <stdlib.h>

#include "lettering.h"

struct gallery {
    sample_host host;
    ln_error error;
    const sample *running;
    const char *lack; /* if set, the sample has not started */
    sample_frame frame;
    lettering letters;
};

/* Reports what an ln_ function has left in the host's error. */
static status checked(gallery *self, status so_far) {
    ln_result code = self->error.code;
    self->error.code = LN_OK;
    if (code == LN_OK)
        return so_far;
    return fail(code == LN_ERROR_DEVICE || code == LN_ERROR_DEVICE_LOST ? STATUS_UNAVAILABLE
                                                                        : STATUS_BAD_INPUT,
                "%s: %s", self->running ? self->running->name : "samples", self->error.message);
}

status gallery_create(rhi_device *device, rhi_format format, gallery **created) {
    gallery *self = *created = calloc(1, sizeof *self);
    if (!self)
        return fail(STATUS_BAD_INPUT, "out of memory");
    sample_host *host = &self->host;
    *host = (sample_host){.device = device, .format = format, .error = &self->error};
    host->sprites = ln_sprite_batch_create(&(ln_sprite_batch_desc){.device = device}, host->error);
    host->scene = ln_scene_create(host->error);
    if (host->scene)
        host->renderer = ln_renderer_create(
            &(ln_renderer_desc){.device = device, .scene = host->scene}, host->error);
    status result = checked(self, STATUS_OK);
    if (result != STATUS_OK) {
        gallery_destroy(self);
        *created = NULL;
    }
    return result;
}

#define DESTROY_ALL(kind)                                                  \
    for (ln_##kind it; (it = ln_##kind##_next(scene, (ln_##kind){0})).id;) \
    ln_##kind##_destroy(scene, it)

/* Keeping the scene keeps the renderer, with the pipelines that it has compiled. */
static void empty_scene(ln_scene *scene) {
    DESTROY_ALL(clip);
    DESTROY_ALL(node);
    DESTROY_ALL(instance);
    DESTROY_ALL(light);
    DESTROY_ALL(emitter);
    DESTROY_ALL(mesh);
    DESTROY_ALL(material);
    DESTROY_ALL(image);
    ln_scene_set_environment(scene, &(ln_environment){0}, NULL);
}

static void stop_sample(gallery *self) {
    if (!self->running)
        return;
    if (self->running->stop && !self->lack)
        self->running->stop(&self->host);
    free(self->host.state);
    empty_scene(self->host.scene);
    self->running = NULL;
}

static status start_sample(gallery *self, const sample *wanted) {
    stop_sample(self);
    self->host.state = calloc(1, wanted->state_size + 1);
    if (!self->host.state)
        return fail(STATUS_BAD_INPUT, "out of memory");
    self->running = wanted;
    self->lack = sample_lack(wanted, self->host.device);
    if (self->lack)
        return STATUS_OK;
    status result = checked(self, wanted->start(&self->host));
    if (result != STATUS_OK)
        stop_sample(self);
    return result;
}

static void drop_frame(gallery *self) {
    rhi_texture_destroy(self->host.device, self->frame.multisampled);
    rhi_texture_destroy(self->host.device, self->frame.depth);
    lettering_destroy(&self->letters, self->host.device);
    self->frame = (sample_frame){0};
}

void gallery_destroy(gallery *self) {
    if (!self)
        return;
    stop_sample(self);
    drop_frame(self);
    ln_sprite_batch_destroy(self->host.sprites);
    if (self->host.renderer)
        ln_renderer_destroy(self->host.renderer);
    if (self->host.scene)
        ln_scene_destroy(self->host.scene);
    free(self);
}

static status resize_frame(gallery *self, uint32_t width, uint32_t height) {
    rhi_device *device = self->host.device;
    drop_frame(self);
    rhi_texture_desc desc = {.label = "multisampled",
                             .format = self->host.format,
                             .width = width,
                             .height = height,
                             .sample_count = SAMPLE_MSAA,
                             .usage = RHI_TEXTURE_TARGET};
    TRY_RHI(rhi_texture_create(device, &desc, &self->frame.multisampled));
    desc.label = "depth";
    desc.format = SAMPLE_DEPTH_FORMAT;
    TRY_RHI(rhi_texture_create(device, &desc, &self->frame.depth));
    float line_height = fminf((float)height / 24, (float)width / 42);
    TRY(checked(self, lettering_create(&self->letters, device, line_height, &self->error)));
    self->frame.font = self->letters.font;
    self->frame.width = (float)width;
    self->frame.height = (float)height;
    return STATUS_OK;
}

static status begin_frame(gallery *self, const gallery_shot *shot, rhi_texture target) {
    sample_frame *frame = &self->frame;
    const rhi_texture_desc *size = rhi_texture_get_desc(self->host.device, target);
    bool is_new = frame->width != (float)size->width || frame->height != (float)size->height;
    if (is_new)
        TRY(resize_frame(self, size->width, size->height));
    frame->target = target;
    frame->time = shot->time;
    frame->is_live = shot->is_live;
    frame->has_pointer = shot->has_pointer;
    frame->pointer = (ln_vec2){shot->pointer.x * frame->width, shot->pointer.y * frame->height};
    frame->settings = shot->settings;
    rhi_list *list;
    TRY_RHI(rhi_list_begin(self->host.device, NULL, &list));
    rhi_cmd_texture_barrier(list, target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_texture_barrier(list, frame->multisampled,
                            is_new ? RHI_STATE_UNDEFINED : RHI_STATE_COLOR_TARGET,
                            RHI_STATE_COLOR_TARGET);
    rhi_cmd_texture_barrier(list, frame->depth,
                            is_new ? RHI_STATE_UNDEFINED : RHI_STATE_DEPTH_WRITE,
                            RHI_STATE_DEPTH_WRITE);
    return status_of(rhi_list_submit(list));
}

static status draw_excuse(gallery *self) {
    const sample_frame *frame = &self->frame;
    ln_sprite_batch *batch = self->host.sprites;
    rhi_list *list;
    TRY_RHI(rhi_list_begin(self->host.device, NULL, &list));
    rhi_cmd_begin_pass(
        list, &(rhi_pass_desc){.colors = {{frame->target, .clear = {0.11F, 0.12F, 0.17F, 1}}}});
    rhi_cmd_end_pass(list);
    TRY_RHI(rhi_list_submit(list));
    char words[256];
    snprintf(words, sizeof words, "This sample needs %s,\nwhich %s lacks on this device.",
             self->lack, rhi_device_get_info(self->host.device)->backend);
    ln_sprites_desc desc = {
        .target = frame->target, .before = RHI_STATE_COLOR_TARGET, .after = RHI_STATE_COLOR_TARGET};
    if (ln_sprites_begin(batch, &desc, &self->error)) {
        ln_sprites_add_text(batch, &(ln_text){.font = frame->font,
                                              .text = words,
                                              .position = {frame->width / 2, frame->height / 2},
                                              .pivot = {0.5F, 0.5F},
                                              .tint = {0.88F, 0.9F, 0.95F, 1}});
        ln_sprites_end(batch, &self->error);
    }
    return STATUS_OK;
}

static void draw_caption(gallery *self, const char *hint, rhi_state after) {
    const sample_frame *frame = &self->frame;
    ln_sprite_batch *batch = self->host.sprites;
    ln_sprites_desc desc = {
        .target = frame->target, .before = RHI_STATE_COLOR_TARGET, .after = after};
    if (!ln_sprites_begin(batch, &desc, &self->error))
        return;
    float line = ln_font_get(frame->font)->line_height, bar = roundf(1.5F * line);
    ln_sprites_add(batch,
                   &(ln_sprite){.dest = {0, frame->height - bar, frame->width, bar},
                                .tint = {0.02F, 0.02F, 0.04F, 0.7F}},
                   1);
    ln_text text = {.font = frame->font,
                    .text = self->running->name,
                    .position = {line / 2, frame->height - bar / 2},
                    .pivot = {0, 0.5F},
                    .tint = {1, 0.78F, 0.35F, 1}};
    ln_sprites_add_text(batch, &text);
    text.position.x += ln_font_measure(frame->font, text.text).x + line;
    text.text = self->running->summary;
    text.tint = (ln_color){0.88F, 0.9F, 0.95F, 1};
    ln_sprites_add_text(batch, &text);
    if (hint) {
        ln_vec2 size = ln_font_measure(frame->font, hint);
        ln_sprite plate = {.dest = {frame->width, 0, size.x + line, bar},
                           .pivot = {1, 0},
                           .tint = {0.02F, 0.02F, 0.04F, 0.5F}};
        ln_sprites_add(batch, &plate, 1);
        text.text = hint;
        text.position = (ln_vec2){frame->width - size.x - line / 2, bar / 2};
        ln_sprites_add_text(batch, &text);
    }
    ln_sprites_end(batch, &self->error);
}

status gallery_draw(gallery *self, const gallery_shot *shot, rhi_texture target, rhi_state after) {
    if (self->running != sample_at(shot->sample))
        TRY(start_sample(self, sample_at(shot->sample)));
    TRY(begin_frame(self, shot, target));
    TRY(checked(self,
                self->lack ? draw_excuse(self) : self->running->draw(&self->host, &self->frame)));
    draw_caption(self, shot->hint, after);
    return checked(self, STATUS_OK);
}

status gallery_take_picture(gallery *self, const gallery_shot *shot, uint32_t width,
                            uint32_t height, picture *taken) {
    rhi_device *device = self->host.device;
    rhi_texture target;
    rhi_texture_desc desc = {
        .label = "picture", .width = width, .height = height, .usage = RHI_TEXTURE_TARGET};
    *taken = (picture){0};
    const sample *wanted = sample_at(shot->sample);
    const rhi_device_info *info = rhi_device_get_info(device);
    if (sample_lack(wanted, device))
        return fail(STATUS_UNAVAILABLE, "the %s sample needs %s, which %s lacks on %s (%s)",
                    wanted->name, sample_lack(wanted, device), info->backend, info->adapter.name,
                    info->adapter.driver);
    TRY_RHI(rhi_texture_create(device, &desc, &target));
    status result = gallery_draw(self, shot, target, RHI_STATE_COPY_SOURCE);
    if (result == STATUS_OK)
        result = picture_create(taken, width, height);
    if (result == STATUS_OK)
        result = status_of(rhi_texture_read(device, &(rhi_texture_region){.texture = target},
                                            RHI_STATE_COPY_SOURCE, taken->pixels,
                                            (size_t)width * height * 4));
    if (result != STATUS_OK)
        picture_destroy(taken);
    rhi_texture_destroy(device, target);
    return result;
}
