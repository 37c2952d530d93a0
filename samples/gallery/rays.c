/* Ray-traced shadows: one mesh, instances that move, and ray queries in the fragment stage. */
#include "kit/matrices.h"

#include "rays.glsl.h"

enum {
    CORNERS = 36,
    RING = 10,
    INSTANCES = RING + 2, /* with the floor and the grille */
};

typedef struct state {
    rhi_buffer vertices, instances;
    rhi_ray_scene scene;
    rhi_ray_mesh cube;
    rhi_bind_group group;
    rhi_pipeline pipeline;
} state;

static status create_scene(rhi_device *device, state *self) {
    static const int quad[] = {0, 1, 2, 2, 1, 3};
    float corners[CORNERS][3];
    for (int i = 0; i < CORNERS; i++) {
        int axis = i / 12;
        float side = i / 6 % 2 ? -1.0F : 1.0F;
        corners[i][axis] = side;
        corners[i][(axis + 1) % 3] = quad[i % 6] & 1 ? side : -side;
        corners[i][(axis + 2) % 3] = quad[i % 6] & 2 ? 1.0F : -1.0F;
    }
    /* The same two buffers serve the draw and the builds. */
    rhi_buffer_desc desc = {.usage = RHI_BUFFER_VERTEX | RHI_BUFFER_STORAGE,
                            .data = RHI_BYTES(corners)};
    TRY_RHI(rhi_buffer_create(device, &desc, &self->vertices));
    desc =
        (rhi_buffer_desc){.size = sizeof(rhi_ray_instance[INSTANCES]), .usage = RHI_BUFFER_STORAGE};
    TRY_RHI(rhi_buffer_create(device, &desc, &self->instances));

    rhi_ray_scene_desc scene = {.max_triangles = CORNERS / 3, .instances = self->instances};
    TRY_RHI(rhi_ray_scene_create(device, &scene, &self->scene));
    rhi_ray_geometry geometry = {.vertices = self->vertices, .triangle_count = CORNERS / 3};
    rhi_ray_mesh_desc mesh = {.scene = self->scene, .geometries = &geometry, .geometry_count = 1};
    TRY_RHI(rhi_ray_mesh_create(device, &mesh, &self->cube));
    rhi_list *list;
    TRY_RHI(rhi_list_begin(device, NULL, &list));
    rhi_cmd_build_ray_mesh(list, self->cube);
    return status_of(rhi_list_submit(list));
}

static status start(sample_host *host) {
    rhi_device *device = host->device;
    state *self = host->state;
    TRY(create_scene(device, self));
    rhi_graphics_pipeline_desc pipeline = {.attributes = {{.format = RHI_FORMAT_RGB32_FLOAT}},
                                           .raster.cull = RHI_CULL_BACK,
                                           .colors = {{.format = host->format}},
                                           .depth_format = SAMPLE_DEPTH_FORMAT,
                                           .depth = {.compare = RHI_COMPARE_LESS, .write = true},
                                           .sample_count = SAMPLE_MSAA};
    TRY_RHI(rhi_shader_create(device, &(rhi_shader_desc){.package = RHI_BYTES(rays_package)},
                              &pipeline.shader));
    rhi_bind_group_desc group = {
        .shader = pipeline.shader,
        .bindings = {{.ray_scene = self->scene}, {.buffer = self->instances}}};
    rhi_result result = rhi_bind_group_create(device, &group, &self->group);
    if (result == RHI_OK)
        result = rhi_graphics_pipeline_create(device, &pipeline, &self->pipeline);
    rhi_shader_destroy(device, pipeline.shader);
    return status_of(result);
}

static rhi_ray_instance box(uint32_t mesh, vec3 centre, vec3 size, float turn, vec3 axis) {
    mat4 matrix;
    glm_translate_make(matrix, centre);
    glm_rotate(matrix, turn, axis);
    glm_scale(matrix, size);
    rhi_ray_instance instance = {.mesh = mesh};
    for (int i = 0; i < 12; i++)
        instance.transform[i / 4][i % 4] = matrix[i % 4][i / 4];
    return instance;
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    uint32_t cube = rhi_ray_mesh_get_index(host->device, self->cube);
    rhi_ray_instance instances[INSTANCES] = {
        box(cube, (vec3){0, -1.1F, 0}, (vec3){7, 0.1F, 5}, 0, GLM_YUP),
        box(cube, (vec3){0, 0.6F, 0}, (vec3){1.3F, 0.01F, 1.3F}, angle_at(frame, 20), GLM_YUP)};
    instances[1].flags = RHI_RAY_INSTANCE_CUT_OUT;
    for (uint32_t i = 0; i < RING; i++) {
        float place = 2 * PI * (float)i / RING - angle_at(frame, 30);
        instances[2 + i] =
            box(cube, (vec3){3.1F * cosf(place), 0.6F * chance(i, 0) - 0.4F, 3.1F * sinf(place)},
                (vec3){0.35F, 0.35F, 0.35F}, angle_at(frame, 6) + (float)i,
                (vec3){chance(i, 1), 1, chance(i, 2)});
    }
    TRY_RHI(rhi_buffer_upload(host->device, self->instances, 0, RHI_BYTES(instances)));

    mat4 camera;
    camera_matrix(frame, (vec3){0, 6.5F, 10}, camera);
    rhi_pass_desc pass = multisampled_pass(frame);
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_build_ray_scene(list, self->scene, 0, INSTANCES);
    rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_push_constants(list, 0, camera, sizeof camera);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);
    rhi_cmd_set_vertex_buffer(list, 0, self->vertices, 0);
    rhi_cmd_draw(list, CORNERS, INSTANCES, 0, 0);
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_submit(list));
}

static void stop(sample_host *host) {
    const state *self = host->state;
    rhi_pipeline_destroy(host->device, self->pipeline);
    rhi_bind_group_destroy(host->device, self->group);
    rhi_ray_mesh_destroy(host->device, self->cube);
    rhi_ray_scene_destroy(host->device, self->scene);
    rhi_buffer_destroy(host->device, self->vertices);
    rhi_buffer_destroy(host->device, self->instances);
}

const sample rays_sample = {
    "rays", "ray-traced shadows, through a cut-out too", sizeof(state), start, draw, stop};
