#include "taa.h"

#include "taa.glsl.h"

enum {
    JITTER_PERIOD = 16,
    MOST_ACCUMULATED = 15, /* so a new frame always has a weight of at least 1/16 */
    ACCUMULATED_AFTER_RESIZE = 3
};

rhi_result taa_create(taa *self, rhi_device *device) {
    *self = (taa){.device = device};
    rhi_shader_desc shader = {.label = "TAA", .package = RHI_BYTES(taa_package)};
    rhi_result result = rhi_shader_create(device, &shader, &self->shader);
    rhi_graphics_pipeline_desc pipeline = {
        .label = "TAA",
        .shader = self->shader,
        .colors = {{.format = LN_COLOR_FORMAT}, {.format = LN_COLOR_FORMAT}}};
    return result == RHI_OK ? rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline)
                            : result;
}

void taa_destroy(taa *self) {
    if (!self->device)
        return;
    rhi_texture_destroy(self->device, self->history);
    rhi_texture_destroy(self->device, self->next);
    rhi_pipeline_destroy(self->device, self->pipeline);
    rhi_shader_destroy(self->device, self->shader);
}

void taa_reset(taa *self) {
    self->frame = self->accumulated = 0;
}

static float halton(uint32_t index, uint32_t base) {
    float value = 0, digit = 1;
    for (; index > 0; index /= base) {
        digit /= (float)base;
        value += digit * (float)(index % base);
    }
    return value;
}

static bool has_size(const taa *self, rhi_texture texture, uint32_t width, uint32_t height) {
    const rhi_texture_desc *desc = texture.id ? rhi_texture_get_desc(self->device, texture) : NULL;
    return desc && desc->width == width && desc->height == height;
}

rhi_result taa_begin_frame(taa *self, uint32_t width, uint32_t height, ln_view_desc *view) {
    uint32_t index = self->frame % JITTER_PERIOD + 1;
    view->jitter = (ln_vec2){halton(index, 2) - 0.5F, halton(index, 3) - 0.5F};

    /* The history is read by UV, so one of another size still serves. It is only less sharp. */
    if (self->accumulated > ACCUMULATED_AFTER_RESIZE &&
        !has_size(self, self->history, width, height))
        self->accumulated = ACCUMULATED_AFTER_RESIZE;
    if (has_size(self, self->next, width, height))
        return RHI_OK;
    rhi_texture_destroy(self->device, self->next);
    self->next_state = RHI_STATE_UNDEFINED;
    rhi_texture_desc desc = {.label = "TAA history",
                             .format = LN_COLOR_FORMAT,
                             .width = width,
                             .height = height,
                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_TARGET};
    return rhi_texture_create(self->device, &desc, &self->next);
}

typedef struct taa_pass {
    const taa *effect;
    ln_resource color, depth, motion, history;
    float new_weight;
} taa_pass;

static void record(ln_recorder *recorder, const void *data) {
    const taa_pass *pass = data;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->color, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, pass->depth, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, pass->motion, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, pass->history, RHI_FILTER_LINEAR)};
    rhi_list *list = ln_recorder_list(recorder);
    rhi_cmd_set_pipeline(list, pass->effect->pipeline);
    ln_bind_group(recorder, pass->effect->shader, 0, bindings, 4);
    rhi_cmd_push_constants(list, 0, &pass->new_weight, sizeof pass->new_weight);
    rhi_cmd_draw(list, 3, 1, 0, 0);
}

static void add_passes(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                       void *user) {
    taa *self = user;
    /* Without a history the shader still needs a texture in its place, and gives it no weight. */
    ln_resource history = self->accumulated == 0
                              ? textures->color
                              : ln_graph_import_texture(graph, self->history, RHI_STATE_SHADER_READ,
                                                        RHI_STATE_SHADER_READ);
    ln_resource next =
        ln_graph_import_texture(graph, self->next, self->next_state, RHI_STATE_SHADER_READ);
    /* Later passes get a copy of their own, since they may draw into it. */
    ln_resource resolved = ln_graph_create_texture(
        graph, &(ln_target_desc){"anti-aliased", LN_COLOR_FORMAT, view->width, view->height, 1});
    taa_pass pass = {self,
                     textures->color,
                     textures->depth,
                     textures->motion,
                     history,
                     .new_weight = 1 / (float)(self->accumulated + 1)};
    ln_graph_add(graph, &(ln_pass){.name = "TAA",
                                   .record = record,
                                   .data = RHI_BYTES(pass),
                                   .reads = {pass.color, pass.depth, pass.motion, pass.history},
                                   .colors = {resolved, next},
                                   .covers_all = true});
    textures->color = resolved;

    rhi_texture written = self->next;
    self->next = self->history;
    self->next_state = self->history_state;
    self->history = written;
    self->history_state = RHI_STATE_SHADER_READ;
    self->frame++;
    self->accumulated += self->accumulated < MOST_ACCUMULATED;
}

ln_hook taa_hook(taa *self) {
    return (ln_hook){.point = LN_AFTER_TRANSLUCENTS, .add_passes = add_passes, .user = self};
}
