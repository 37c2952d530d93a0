#include "cctv.h"

#include "cctv.glsl.h"

rhi_result cctv_create(cctv *self, rhi_device *device) {
    rhi_shader_desc shader = {.package = RHI_BYTES(cctv_package)};
    rhi_result result = rhi_shader_create(device, &shader, &self->shader);
    if (result != RHI_OK)
        return result;
    rhi_graphics_pipeline_desc pipeline = {.shader = self->shader,
                                           .colors = {{.format = LN_COLOR_FORMAT}}};
    return rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline);
}

void cctv_destroy(cctv *self, rhi_device *device) {
    rhi_pipeline_destroy(device, self->pipeline);
    rhi_shader_destroy(device, self->shader);
}

typedef struct cctv_pass {
    const cctv *effect;
    ln_resource picture;
} cctv_pass;

static void record(ln_recorder *recorder, const void *data) {
    const cctv_pass *pass = data;
    rhi_binding picture = ln_sampled(recorder, pass->picture, RHI_FILTER_NEAREST);
    rhi_list *list = ln_recorder_list(recorder);
    rhi_cmd_set_pipeline(list, pass->effect->pipeline);
    ln_bind_group(recorder, pass->effect->shader, 0, &picture, 1);
    rhi_cmd_draw(list, 3, 1, 0, 0);
}

static void add_passes(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                       void *user) {
    cctv_pass pass = {user, textures->color};
    ln_target_desc output = {"CCTV", LN_COLOR_FORMAT, view->width, view->height, 1};
    textures->color = ln_graph_create_texture(graph, &output);
    ln_graph_add(graph, &(ln_pass){.name = "CCTV",
                                   .record = record,
                                   .data = RHI_BYTES(pass),
                                   .reads = {pass.picture},
                                   .colors = {textures->color},
                                   .covers_all = true});
}

ln_hook cctv_hook(cctv *self, uint32_t view) {
    return (ln_hook){LN_AFTER_TONEMAP, add_passes, .user = self, .views = 1U << view};
}
