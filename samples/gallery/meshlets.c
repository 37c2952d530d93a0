/* Task and mesh shaders. meshoptimizer cuts a knot into meshlets, and a task stage drops those that
 * are off the screen or face away. The right half looks from behind at what it keeps. */
#include <stdlib.h>

#include <meshoptimizer.h>

#include "kit/matrices.h"

#include "meshlets.glsl.h"

enum {
    STEPS = 512,
    SIDES = 64,
    VERTEX_COUNT = STEPS * SIDES,
    INDEX_COUNT = 6 * VERTEX_COUNT,
    /* As meshlets.glsl has them. */
    MESHLET_VERTICES = 64,
    MESHLET_TRIANGLES = 124,
    TASK_THREADS = 32,
};

typedef struct vertex {
    vec4 position, normal;
} vertex;

typedef struct meshlet {
    float centre[3], radius, cone_axis[3], cone_cutoff;
    struct meshopt_Meshlet parts;
} meshlet;

typedef struct view {
    mat4 to_clip;
    vec3 eye;
    uint32_t meshlet_count;
} view;

typedef struct state {
    rhi_buffer buffers[4]; /* by binding */
    rhi_bind_group group;
    rhi_pipeline pipeline;
    uint32_t meshlet_count;
    vertex vertices[VERTEX_COUNT];
    uint32_t indices[INDEX_COUNT];
} state;

static void find_centre(float angle, vec3 centre) {
    float reach = 1.36F + 0.64F * cosf(3 * angle);
    glm_vec3_copy((vec3){reach * sinf(2 * angle), reach * cosf(2 * angle), 0.76F * sinf(3 * angle)},
                  centre);
}

static void make_knot(state *self) {
    static const uint32_t quad[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    for (uint32_t i = 0; i < VERTEX_COUNT; i++) {
        uint32_t step = i / SIDES, side = i % SIDES;
        float angle = 2 * PI * (float)step / STEPS, turn = 2 * PI * (float)side / SIDES;
        vertex *made = &self->vertices[i];
        vec3 along, across, up;
        find_centre(angle, made->position);
        find_centre(angle + 0.01F, along);
        glm_vec3_sub(along, made->position, along);
        glm_vec3_crossn(along, (vec3){0, 0, 1}, across);
        glm_vec3_crossn(along, across, up);
        glm_vec3_scale(across, cosf(turn), made->normal);
        glm_vec3_muladds(up, sinf(turn), made->normal);
        glm_vec3_muladds(made->normal, 0.46F, made->position);
        made->position[3] = 1;
        for (uint32_t corner = 0; corner < 6; corner++)
            self->indices[6 * i + corner] =
                (step + quad[corner][0]) % STEPS * SIDES + (side + quad[corner][1]) % SIDES;
    }
}

static status create_meshlets(rhi_device *device, state *self) {
    const float *positions = self->vertices[0].position;
    size_t most = meshopt_buildMeshletsBound(INDEX_COUNT, MESHLET_VERTICES, MESHLET_TRIANGLES);
    struct meshopt_Meshlet *parts = calloc(most, sizeof *parts);
    meshlet *meshlets = calloc(most, sizeof *meshlets);
    uint32_t *indices = calloc(most, MESHLET_VERTICES * sizeof *indices);
    uint8_t *corners = calloc(most, 3 * MESHLET_TRIANGLES);
    status result = STATUS_OK;
    if (parts && meshlets && indices && corners) {
        size_t count = meshopt_buildMeshlets(parts, indices, corners, self->indices, INDEX_COUNT,
                                             positions, VERTEX_COUNT, sizeof(vertex),
                                             MESHLET_VERTICES, MESHLET_TRIANGLES, 0.5F);
        for (size_t i = 0; i < count; i++) {
            struct meshopt_Bounds bounds = meshopt_computeMeshletBounds(
                indices + parts[i].vertex_offset, corners + parts[i].triangle_offset,
                parts[i].triangle_count, positions, VERTEX_COUNT, sizeof(vertex));
            meshlets[i] = (meshlet){
                .radius = bounds.radius, .cone_cutoff = bounds.cone_cutoff, .parts = parts[i]};
            glm_vec3_copy(bounds.center, meshlets[i].centre);
            glm_vec3_copy(bounds.cone_axis, meshlets[i].cone_axis);
        }
        self->meshlet_count = (uint32_t)count;
        const rhi_bytes data[] = {{meshlets, count * sizeof *meshlets},
                                  RHI_BYTES(self->vertices),
                                  {indices, count * MESHLET_VERTICES * sizeof *indices},
                                  {corners, count * 3 * MESHLET_TRIANGLES}};
        for (size_t i = 0; i < COUNT_OF(data) && result == STATUS_OK; i++)
            result = status_of(rhi_buffer_create(
                device, &(rhi_buffer_desc){.usage = RHI_BUFFER_STORAGE, .data = data[i]},
                &self->buffers[i]));
    } else {
        result = fail(STATUS_BAD_INPUT, "out of memory");
    }
    free(parts);
    free(meshlets);
    free(indices);
    free(corners);
    return result;
}

static status start(sample_host *host) {
    rhi_device *device = host->device;
    state *self = host->state;
    make_knot(self);
    TRY(create_meshlets(device, self));

    /* No attributes: the mesh stage reads its own vertices. */
    rhi_graphics_pipeline_desc pipeline = {.colors = {{.format = host->format}},
                                           .depth_format = SAMPLE_DEPTH_FORMAT,
                                           .depth = {.compare = RHI_COMPARE_LESS, .write = true},
                                           .sample_count = SAMPLE_MSAA};
    TRY_RHI(rhi_shader_create(device, &(rhi_shader_desc){.package = RHI_BYTES(meshlets_package)},
                              &pipeline.shader));
    rhi_bind_group_desc group = {.shader = pipeline.shader};
    for (size_t i = 0; i < COUNT_OF(self->buffers); i++)
        group.bindings[i].buffer = self->buffers[i];
    rhi_result result = rhi_bind_group_create(device, &group, &self->group);
    if (result == RHI_OK)
        result = rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline);
    rhi_shader_destroy(device, pipeline.shader);
    return status_of(result);
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    rhi_pass_desc pass = multisampled_pass(frame);
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);

    sample_frame half = *frame;
    half.width /= 2;
    float angle = 0.5F * sinf(angle_at(frame, 12));
    view seen = {.eye = {10 * sinf(angle), 1, 10 * cosf(angle)},
                 .meshlet_count = self->meshlet_count};
    for (int side = 0; side < 2; side++) {
        float from = angle + 2.5F * (float)side;
        camera_matrix(&half, (vec3){10 * sinf(from), 1, 10 * cosf(from)}, seen.to_clip);
        rhi_cmd_set_viewport(list,
                             &(rhi_viewport){(float)side * half.width, 0, half.width, half.height});
        rhi_cmd_push_constants(list, 0, &seen, sizeof seen);
        rhi_cmd_draw_mesh_tasks(list, (self->meshlet_count + TASK_THREADS - 1) / TASK_THREADS, 1,
                                1);
    }
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_submit(list));
}

static void stop(sample_host *host) {
    const state *self = host->state;
    rhi_bind_group_destroy(host->device, self->group);
    rhi_pipeline_destroy(host->device, self->pipeline);
    for (size_t i = 0; i < COUNT_OF(self->buffers); i++)
        rhi_buffer_destroy(host->device, self->buffers[i]);
}

const sample meshlets_sample = {
    .name = "meshlets",
    .summary = "a task shader culls meshlets; on the right, what it keeps",
    .state_size = sizeof(state),
    .start = start,
    .draw = draw,
    .stop = stop,
};
