/* Into three dimensions: matrices, indices, culling, a depth buffer and multisampling. */
#include "kit/matrices.h"
#include "kit/tile.h"

#include "cube.glsl.h"

typedef struct vertex {
    float position[3], normal[3], uv[2];
} vertex;

typedef struct state {
    rhi_buffer vertices, indices;
    rhi_binding tile;
    rhi_bind_group group;
    rhi_pipeline pipeline;
    uint8_t texels[TILE_BYTES];
} state;

static status create_geometry(rhi_device *device, state *self) {
    static const uint16_t quad[] = {0, 1, 2, 2, 1, 3}; /* counter-clockwise is front */
    vertex vertices[24] = {0};
    uint16_t indices[36];
    for (int i = 0; i < 24; i++) {
        int axis = i / 8;
        float side = i & 4 ? -1.0F : 1.0F, u = (float)(i & 1), v = (float)(i >> 1 & 1);
        vertices[i].position[axis] = vertices[i].normal[axis] = side;
        vertices[i].position[(axis + 1) % 3] = (2 * u - 1) * side;
        vertices[i].position[(axis + 2) % 3] = 2 * v - 1;
        vertices[i].uv[0] = u;
        vertices[i].uv[1] = v;
    }
    for (int i = 0; i < 36; i++)
        indices[i] = (uint16_t)(i / 6 * 4 + quad[i % 6]);
    rhi_buffer_desc desc = {.usage = RHI_BUFFER_VERTEX, .data = RHI_BYTES(vertices)};
    TRY_RHI(rhi_buffer_create(device, &desc, &self->vertices));
    desc = (rhi_buffer_desc){.usage = RHI_BUFFER_INDEX, .data = RHI_BYTES(indices)};
    return status_of(rhi_buffer_create(device, &desc, &self->indices));
}

static status start(sample_host *host) {
    rhi_device *device = host->device;
    state *self = host->state;
    TRY(create_geometry(device, self));
    paint_tile(self->texels);
    rhi_texture_desc tile = {
        .width = TILE_SIDE, .height = TILE_SIDE, .data = RHI_BYTES(self->texels)};
    TRY_RHI(rhi_texture_create(device, &tile, &self->tile.texture));
    TRY_RHI(rhi_sampler_create(device, &(rhi_sampler_desc){0}, &self->tile.sampler));

    rhi_graphics_pipeline_desc pipeline = {
        .attributes = {{.format = RHI_FORMAT_RGB32_FLOAT, .offset = offsetof(vertex, position)},
                       {.format = RHI_FORMAT_RGB32_FLOAT, .offset = offsetof(vertex, normal)},
                       {.format = RHI_FORMAT_RG32_FLOAT, .offset = offsetof(vertex, uv)}},
        .raster.cull = RHI_CULL_BACK,
        .colors = {{.format = host->format}},
        .depth_format = SAMPLE_DEPTH_FORMAT,
        .depth = {.compare = RHI_COMPARE_LESS, .write = true},
        .sample_count = SAMPLE_MSAA};
    TRY_RHI(rhi_shader_create(device, &(rhi_shader_desc){.package = RHI_BYTES(cube_package)},
                              &pipeline.shader));
    rhi_bind_group_desc group = {.shader = pipeline.shader, .bindings = {self->tile}};
    rhi_result result = rhi_bind_group_create(device, &group, &self->group);
    if (result == RHI_OK)
        result = rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline);
    rhi_shader_destroy(device, pipeline.shader); /* what was made from it lives on */
    return status_of(result);
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    mat4 camera, matrices[2]; /* to the world, and to clip space */
    camera_matrix(frame, (vec3){0, 2.6F, 6.4F}, camera);
    glm_rotate_make(matrices[0], 0.6F + angle_at(frame, 12), (vec3){0.25F, 1, 0.1F});
    glm_mat4_mul(camera, matrices[0], matrices[1]);

    rhi_pass_desc pass = multisampled_pass(frame);
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_push_constants(list, 0, matrices, sizeof matrices);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);
    rhi_cmd_set_vertex_buffer(list, 0, self->vertices, 0);
    rhi_cmd_set_index_buffer(list, self->indices, 0, RHI_INDEX_UINT16);
    rhi_cmd_draw_indexed(list, 36, 1, 0, 0, 0);
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_submit(list));
}

static void stop(sample_host *host) {
    const state *self = host->state;
    rhi_buffer_destroy(host->device, self->vertices);
    rhi_buffer_destroy(host->device, self->indices);
    rhi_bind_group_destroy(host->device, self->group);
    rhi_texture_destroy(host->device, self->tile.texture);
    rhi_sampler_destroy(host->device, self->tile.sampler);
    rhi_pipeline_destroy(host->device, self->pipeline);
}

const sample cube_sample = {"cube",        "a textured cube, with indices, depth and multisampling",
                            sizeof(state), start,
                            draw,          stop};
