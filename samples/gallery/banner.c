/* A shader in HLSL: resources found by name, a separate sampler and a specialisation constant. */
#include "kit/matrices.h"
#include "kit/tile.h"

#include "banner.hlsl.h"

enum {
    COLUMNS = 96
};

typedef struct state {
    rhi_buffer cloth;
    rhi_texture pattern;
    rhi_sampler sampler;
    rhi_bind_group group;
    rhi_pipeline pipeline;
    uint8_t texels[TILE_BYTES];
} state;

static rhi_result create_group(rhi_device *device, state *self, rhi_shader shader) {
    const struct {
        const char *name;
        rhi_binding binding;
    } resources[] = {
        {"Cloth", {.buffer = self->cloth}},
        {"pattern", {.texture = self->pattern}},
        {"smooth", {.sampler = self->sampler}},
    };
    rhi_bind_group_desc group = {.shader = shader};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        rhi_binding_place place;
        if (rhi_shader_find_binding(device, shader, resources[i].name, &place))
            group.bindings[place.binding] = resources[i].binding;
    }
    return rhi_bind_group_create(device, &group, &self->group);
}

static status start(sample_host *host) {
    static const struct {
        float size[2], tiles[2], border_color[3], border_width;
    } cloth = {{6, 3}, {2, 1}, {0.85F, 0.66F, 0.25F}, 0.15F};
    rhi_device *device = host->device;
    state *self = host->state;
    paint_tile(self->texels);
    rhi_texture_desc pattern = {
        .width = TILE_SIDE, .height = TILE_SIDE, .data = RHI_BYTES(self->texels)};
    rhi_buffer_desc buffer = {.usage = RHI_BUFFER_UNIFORM, .data = RHI_BYTES(cloth)};
    TRY_RHI(rhi_buffer_create(device, &buffer, &self->cloth));
    TRY_RHI(rhi_texture_create(device, &pattern, &self->pattern));
    TRY_RHI(rhi_sampler_create(device, &(rhi_sampler_desc){0}, &self->sampler));

    rhi_graphics_pipeline_desc pipeline = {.topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
                                           .colors = {{.format = host->format}},
                                           .sample_count = SAMPLE_MSAA,
                                           .constants =
                                               &(rhi_constant){.name = "COLUMNS", .value = COLUMNS},
                                           .constant_count = 1};
    TRY_RHI(rhi_shader_create(device, &(rhi_shader_desc){.package = RHI_BYTES(banner_package)},
                              &pipeline.shader));
    rhi_result result = create_group(device, self, pipeline.shader);
    if (result == RHI_OK)
        result = rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline);
    rhi_shader_destroy(device, pipeline.shader);
    return status_of(result);
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    mat4 to_clip;
    camera_matrix(frame, (vec3){-1.2F, 0.8F, 6.4F}, to_clip);
    float phase = angle_at(frame, 2.5);
    rhi_pass_desc pass = {.colors = {{.texture = frame->multisampled,
                                      .clear = {0.11F, 0.12F, 0.17F, 1},
                                      .store = RHI_STORE_DISCARD,
                                      .resolve = frame->target}}};
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_push_constants(list, 0, to_clip, sizeof to_clip);
    rhi_cmd_push_constants(list, sizeof to_clip, &phase, sizeof phase);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);
    rhi_cmd_draw(list, 2 * (COLUMNS + 1), 1, 0, 0);
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_submit(list));
}

static void stop(sample_host *host) {
    const state *self = host->state;
    rhi_pipeline_destroy(host->device, self->pipeline);
    rhi_bind_group_destroy(host->device, self->group);
    rhi_buffer_destroy(host->device, self->cloth);
    rhi_texture_destroy(host->device, self->pattern);
    rhi_sampler_destroy(host->device, self->sampler);
}

const sample banner_sample = {"banner",      "a shader in HLSL, with its resources found by name",
                              sizeof(state), start,
                              draw,          stop};
