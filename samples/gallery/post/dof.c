#include "dof.h"

#include <math.h>

#include "dof.glsl.h"

#define LARGEST_RADIUS 0.03F /* of a circle of confusion, in heights of the view */
#define TILE_FORMAT RHI_FORMAT_R16_FLOAT

rhi_result dof_create(dof *self, rhi_device *device) {
    /* Alpha is coverage, which the gather leaves as it is. */
    static const rhi_color_state outputs[DOF_STEP_COUNT] = {
        [DOF_CIRCLES] = {.format = LN_COLOR_FORMAT},
        [DOF_TILES] = {.format = TILE_FORMAT},
        [DOF_GATHER] = {.format = LN_COLOR_FORMAT, .preserve = RHI_CHANNEL_A}};
    *self = (dof){.device = device};
    rhi_shader_desc shader = {.label = "depth of field", .package = RHI_BYTES(dof_package)};
    rhi_result result = rhi_shader_create(device, &shader, &self->shader);
    for (int step = 0; step < DOF_STEP_COUNT && result == RHI_OK; step++) {
        rhi_graphics_pipeline_desc pipeline = {.label = shader.label,
                                               .shader = self->shader,
                                               .colors = {outputs[step]},
                                               .constants =
                                                   &(rhi_constant){.name = "STEP", .value = step},
                                               .constant_count = 1};
        result = rhi_graphics_pipeline_create(device, &pipeline, &self->pipelines[step]);
    }
    return result;
}

void dof_destroy(dof *self) {
    if (!self->device)
        return;
    for (int step = 0; step < DOF_STEP_COUNT; step++)
        rhi_pipeline_destroy(self->device, self->pipelines[step]);
    rhi_shader_destroy(self->device, self->shader);
}

/* See dof.glsl. */
typedef struct dof_lens {
    float radius_at_zero, radius_per_depth;
    uint32_t largest_radius, frame;
} dof_lens;

typedef struct dof_pass {
    const dof *effect;
    int step;
    dof_lens lens;
    ln_resource first, second;
} dof_pass;

static void record(ln_recorder *recorder, const void *data) {
    const dof_pass *pass = data;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->first, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, pass->second, RHI_FILTER_NEAREST)};
    rhi_list *list = ln_recorder_list(recorder);
    rhi_cmd_set_pipeline(list, pass->effect->pipelines[pass->step]);
    ln_bind_group(recorder, pass->effect->shader, 0, bindings, 2);
    rhi_cmd_push_constants(list, 0, &pass->lens, sizeof pass->lens);
    rhi_cmd_draw(list, 3, 1, 0, 0);
}

static void add_step(ln_graph *graph, const char *name, dof_pass pass, ln_resource output) {
    ln_graph_add(graph, &(ln_pass){.name = name,
                                   .record = record,
                                   .data = RHI_BYTES(pass),
                                   .reads = {pass.first, pass.second},
                                   .colors = {output},
                                   .covers_all = pass.step != DOF_GATHER});
}

/* A thin lens spreads a point at distance z over aperture (1 - focus / z) of the plane in focus.
 * 1 / z is the w that the inverse projection gives, which is linear in the stored depth. */
static dof_lens lens_of(const dof *self, const ln_view_info *view) {
    const float *inverse = view->inverse_projection.m, height = (float)view->height;
    float pixels_a_metre = view->projection.m[5] * height / 2 / self->focus;
    float at_infinity = self->aperture / 2 * pixels_a_metre;
    return (dof_lens){.radius_at_zero = at_infinity * (1 - self->focus * inverse[15]),
                      .radius_per_depth = -at_infinity * self->focus * inverse[11],
                      .largest_radius = (uint32_t)ceilf(LARGEST_RADIUS * height),
                      .frame = self->frame};
}

static void add_passes(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                       void *user) {
    const dof *self = user;
    dof_lens lens = lens_of(self, view);
    uint32_t width = view->width, height = view->height, tile = lens.largest_radius;
    ln_resource circles = ln_graph_create_texture(
        graph, &(ln_target_desc){"circles of confusion", LN_COLOR_FORMAT, width, height, 1});
    ln_resource tiles = ln_graph_create_texture(
        graph, &(ln_target_desc){"near tiles", TILE_FORMAT, (width + tile - 1) / tile,
                                 (height + tile - 1) / tile, 1});
    add_step(graph, "DoF circles",
             (dof_pass){self, DOF_CIRCLES, lens, textures->color, textures->depth}, circles);
    add_step(graph, "DoF tiles", (dof_pass){self, DOF_TILES, lens, circles, circles}, tiles);
    add_step(graph, "DoF gather", (dof_pass){self, DOF_GATHER, lens, circles, tiles},
             textures->color);
}

ln_hook dof_hook(dof *self) {
    return (ln_hook){.point = LN_AFTER_TRANSLUCENTS, .add_passes = add_passes, .user = self};
}
