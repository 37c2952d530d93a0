/* The least that draws: a shader, a vertex buffer, a texture, a pipeline and a pass.
 * samples/triangle/main.c is the same as a whole program, with its own window. */
#include "kit/sample.h"

#include "triangle.glsl.h"

typedef struct state {
    rhi_shader shader;
    rhi_buffer vertices;
    rhi_texture texture;
    rhi_sampler sampler;
    rhi_bind_group group;
    rhi_pipeline pipeline;
} state;

static status start(sample_host *host) {
    static const float corners[3][5] = {
        {0, 0.8F, 1, 0.3F, 0.25F}, {-0.69F, -0.4F, 0.3F, 1, 0.4F}, {0.69F, -0.4F, 0.3F, 0.45F, 1}};
    static const uint32_t checks[] = {0xFFFFFFFF, 0xFFB0B0B0, 0xFFB0B0B0, 0xFFFFFFFF};
    rhi_device *device = host->device;
    state *self = host->state;

    rhi_shader_desc shader = {.package = RHI_BYTES(triangle_package)};
    rhi_buffer_desc vertices = {.usage = RHI_BUFFER_VERTEX, .data = RHI_BYTES(corners)};
    rhi_texture_desc texture = {.width = 2, .height = 2, .data = RHI_BYTES(checks)};
    rhi_sampler_desc sampler = {.mag_filter = RHI_FILTER_NEAREST};
    TRY_RHI(rhi_shader_create(device, &shader, &self->shader));
    TRY_RHI(rhi_buffer_create(device, &vertices, &self->vertices));
    TRY_RHI(rhi_texture_create(device, &texture, &self->texture));
    TRY_RHI(rhi_sampler_create(device, &sampler, &self->sampler));

    /* The shader's package says what is bound where, so there is no layout to describe. */
    rhi_bind_group_desc group = {
        .shader = self->shader, .bindings = {{.texture = self->texture, .sampler = self->sampler}}};
    rhi_graphics_pipeline_desc pipeline = {
        .shader = self->shader,
        .attributes = {{.format = RHI_FORMAT_RG32_FLOAT},
                       {.format = RHI_FORMAT_RGB32_FLOAT, .offset = 8}},
        .colors = {{.format = host->format}}};
    TRY_RHI(rhi_bind_group_create(device, &group, &self->group));
    return status_of(rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline));
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    const float motion[] = {angle_at(frame, 20), frame->width / frame->height};
    rhi_pass_desc pass = {
        .colors = {{.texture = frame->target, .clear = {0.08F, 0.09F, 0.14F, 1}}}};
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);
    rhi_cmd_push_constants(list, 0, motion, sizeof motion);
    rhi_cmd_set_vertex_buffer(list, 0, self->vertices, 0);
    rhi_cmd_draw(list, 3, 1, 0, 0);
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_submit(list)); /* which fails if any command did */
}

/* There is no need to wait: the RHI keeps each object until the GPU has finished with it. */
static void stop(sample_host *host) {
    const state *self = host->state;
    rhi_pipeline_destroy(host->device, self->pipeline);
    rhi_bind_group_destroy(host->device, self->group);
    rhi_sampler_destroy(host->device, self->sampler);
    rhi_texture_destroy(host->device, self->texture);
    rhi_buffer_destroy(host->device, self->vertices);
    rhi_shader_destroy(host->device, self->shader);
}

const sample triangle_sample = {
    "triangle", "a textured triangle, on the RHI alone", sizeof(state), start, draw, stop};
