/* Runs one package after another on one device, for runner.py. Usage: run-shaders BACKEND
 *
 * Jobs come on stdin as fields, each a 32-bit size and then its bytes: the package, the number of
 * runs, the push constants, pairs of doubles that are a constant's id and value, then the name and
 * contents of each buffer, and an empty name. A compute shader gets one workgroup; other programs
 * draw a triangle that covers their targets. The answer is each buffer's contents, and then each
 * target's. Any failure ends the program. */
#include <stdio.h>
#include <stdlib.h>

#include <rhi/rhi.h>

enum {
    SIDE = 4,
    MAX_FIELDS = 4 + 2 * RHI_MAX_BINDINGS + 1
};

typedef struct job {
    void *fields[MAX_FIELDS];
    uint32_t field_count, buffer_count, target_count, constant_count;
    rhi_bytes push;
    rhi_constant constants[RHI_MAX_CONSTANTS];
    rhi_shader shader;
    const rhi_shader_info *info;
    rhi_pipeline pipeline;
    rhi_bind_group group;
    struct {
        rhi_buffer handle;
        rhi_bytes data;
        bool is_written;
    } buffers[RHI_MAX_BINDINGS];
    rhi_texture targets[RHI_MAX_COLOR_TARGETS];
} job;

/* What any program may use: the triangle as vertex input 0, and for each of its textures a row of
 * four texels whose channels count from 0 to 15, and on to 27 in its two other mips. */
typedef struct fixtures {
    rhi_device *device;
    rhi_buffer triangle;
    rhi_texture ramp;
    rhi_sampler sampler;
    /* Made when first needed; see create_scene. */
    rhi_buffer vertices, instances;
    rhi_ray_scene scene;
    rhi_ray_mesh mesh;
} fixtures;

static void require(bool holds) {
    if (!holds)
        exit(1);
}

static void check(rhi_result result) {
    require(result >= 0);
}

/* The bytes are followed by a zero. */
static rhi_bytes read_field(job *work) {
    uint32_t size;
    require(work->field_count < MAX_FIELDS && fread(&size, sizeof size, 1, stdin) == 1);
    void *data = work->fields[work->field_count++] = calloc((size_t)size + 1, 1);
    require(data && fread(data, 1, size, stdin) == size);
    return (rhi_bytes){data, size};
}

static void read_constants(job *work) {
    rhi_bytes field = read_field(work);
    const double *pairs = field.data;
    work->constant_count = (uint32_t)(field.size / (2 * sizeof *pairs));
    require(work->constant_count <= RHI_MAX_CONSTANTS);
    for (uint32_t i = 0; i < work->constant_count; i++, pairs += 2)
        work->constants[i] = (rhi_constant){.id = (uint32_t)pairs[0], .value = pairs[1]};
}

/* Near the z axis, there is only the second triangle of the second instance. */
static void create_scene(fixtures *with) {
    static const float corners[2][9] = {{8, 8, 0, 9, 8, 0, 8, 9, 0},
                                        {-1, -1, 0, 3, -1, 0, -1, 3, 0}};
    const rhi_ray_instance instances[] = {
        {{{1, 0, 0, 50}, {0, 1, 0, 0}, {0, 0, 1, 0}}, .mesh = 1},
        {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 3}}, .mesh = 1, .custom_index = 7}};
    rhi_buffer_desc desc = {.usage = RHI_BUFFER_STORAGE, .data = RHI_BYTES(corners)};
    check(rhi_buffer_create(with->device, &desc, &with->vertices));
    desc.data = RHI_BYTES(instances);
    check(rhi_buffer_create(with->device, &desc, &with->instances));
    const rhi_ray_scene_desc scene = {
        .max_triangles = 2, .max_meshes = 1, .instances = with->instances};
    check(rhi_ray_scene_create(with->device, &scene, &with->scene));
    const rhi_ray_geometry geometry = {.vertices = with->vertices, .triangle_count = 2};
    const rhi_ray_mesh_desc mesh = {
        .scene = with->scene, .geometries = &geometry, .geometry_count = 1};
    check(rhi_ray_mesh_create(with->device, &mesh, &with->mesh));
    rhi_list *list;
    check(rhi_list_begin(with->device, NULL, &list));
    rhi_cmd_build_ray_mesh(list, with->mesh);
    rhi_cmd_build_ray_scene(list, with->scene, 0, 2);
    check(rhi_list_submit(list));
}

static void bind_resources(fixtures *with, job *work) {
    const rhi_binding_layout *layout = work->info->layout->groups[0];
    rhi_bind_group_desc group = {.shader = work->shader};
    for (rhi_bytes name; (name = read_field(work)).size; work->buffer_count++) {
        rhi_buffer_desc desc = {.usage = RHI_BUFFER_UNIFORM | RHI_BUFFER_STORAGE,
                                .data = read_field(work)};
        require(work->buffer_count < RHI_MAX_BINDINGS);
        work->buffers[work->buffer_count].data = desc.data;
        check(rhi_buffer_create(with->device, &desc, &work->buffers[work->buffer_count].handle));
        rhi_binding_place place;
        if (!rhi_shader_find_binding(with->device, work->shader, name.data, &place))
            continue;
        group.bindings[place.binding].buffer = work->buffers[work->buffer_count].handle;
        work->buffers[work->buffer_count].is_written =
            layout[place.binding].type == RHI_BINDING_WRITABLE_BUFFER;
    }
    rhi_binding_place scene;
    bool has_scene = rhi_shader_find_binding(with->device, work->shader, "scene", &scene) &&
                     layout[scene.binding].type == RHI_BINDING_READONLY_BUFFER &&
                     !group.bindings[scene.binding].buffer.id;
    bool has_bindings = false;
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        has_bindings |= layout[i].type != RHI_BINDING_NONE;
        if (layout[i].type == RHI_BINDING_SAMPLED_TEXTURE)
            group.bindings[i] = (rhi_binding){.texture = with->ramp, .sampler = with->sampler};
        if (has_scene && i == scene.binding) {
            if (!with->scene.id)
                create_scene(with);
            group.bindings[i].ray_scene = with->scene;
        }
    }
    if (has_bindings)
        check(rhi_bind_group_create(with->device, &group, &work->group));
}

static void create_pipeline(rhi_device *device, job *work) {
    if (work->info->has_stage[RHI_STAGE_COMPUTE]) {
        const rhi_compute_pipeline_desc desc = {.shader = work->shader,
                                                .constants = work->constants,
                                                .constant_count = work->constant_count};
        check(rhi_compute_pipeline_create(device, &desc, &work->pipeline));
        return;
    }
    static const rhi_format formats[] = {[RHI_SCALAR_FLOAT] = RHI_FORMAT_RGBA32_FLOAT,
                                         [RHI_SCALAR_SINT] = RHI_FORMAT_RGBA32_SINT,
                                         [RHI_SCALAR_UINT] = RHI_FORMAT_RGBA32_UINT};
    rhi_graphics_pipeline_desc desc = {.shader = work->shader,
                                       .constants = work->constants,
                                       .constant_count = work->constant_count};
    if (work->info->vertex_inputs[0])
        desc.attributes[0].format = RHI_FORMAT_RG32_FLOAT;
    for (uint32_t i = 0; i < RHI_MAX_COLOR_TARGETS && work->info->color_outputs[i]; i++) {
        desc.colors[i].format = formats[work->info->color_outputs[i]];
        const rhi_texture_desc target = {.width = SIDE,
                                         .height = SIDE,
                                         .format = desc.colors[i].format,
                                         .usage = RHI_TEXTURE_TARGET};
        check(rhi_texture_create(device, &target, &work->targets[work->target_count++]));
    }
    check(rhi_graphics_pipeline_create(device, &desc, &work->pipeline));
}

static void change_buffers(rhi_list *list, const job *work, rhi_state from, rhi_state to) {
    for (uint32_t i = 0; i < work->buffer_count; i++)
        if (work->buffers[i].is_written)
            rhi_cmd_buffer_barrier(list, work->buffers[i].handle, from, to);
}

static void run(const fixtures *with, const job *work) {
    bool draws = !work->info->has_stage[RHI_STAGE_COMPUTE];
    uint32_t push_size = work->info->layout->push_constant_size;
    require(push_size <= work->push.size);
    rhi_list *list;
    check(rhi_list_begin(with->device, NULL, &list));
    change_buffers(list, work, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_pass_desc pass = {0};
    for (uint32_t i = 0; i < work->target_count; i++) {
        rhi_cmd_texture_barrier(list, work->targets[i], RHI_STATE_UNDEFINED,
                                RHI_STATE_COLOR_TARGET);
        pass.colors[i].texture = work->targets[i];
    }
    if (draws)
        rhi_cmd_begin_pass(list, &pass);
    rhi_cmd_set_pipeline(list, work->pipeline);
    if (work->group.id)
        rhi_cmd_set_bind_group(list, work->group, NULL, 0);
    if (push_size)
        rhi_cmd_push_constants(list, 0, work->push.data, push_size);
    if (draws) {
        rhi_cmd_set_vertex_buffer(list, 0, with->triangle, 0);
        rhi_cmd_draw(list, 3, 1, 0, 0);
        rhi_cmd_end_pass(list);
    } else {
        rhi_cmd_dispatch(list, 1, 1, 1);
    }
    change_buffers(list, work, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    check(rhi_list_submit(list));
    check(rhi_device_wait_idle(with->device));
}

static void answer_and_destroy(rhi_device *device, job *work) {
    rhi_pipeline_destroy(device, work->pipeline);
    rhi_bind_group_destroy(device, work->group);
    rhi_shader_destroy(device, work->shader);
    for (uint32_t i = 0; i < work->buffer_count; i++) {
        rhi_bytes data = work->buffers[i].data;
        check(rhi_buffer_read(device, work->buffers[i].handle, 0, (void *)data.data, data.size));
        require(fwrite(data.data, data.size, 1, stdout) == 1);
        rhi_buffer_destroy(device, work->buffers[i].handle);
    }
    for (uint32_t i = 0; i < work->target_count; i++) {
        uint32_t texels[SIDE][SIDE][4];
        check(rhi_texture_read(device, &(rhi_texture_region){.texture = work->targets[i]},
                               RHI_STATE_COLOR_TARGET, texels, sizeof texels));
        require(fwrite(texels, sizeof texels, 1, stdout) == 1);
        rhi_texture_destroy(device, work->targets[i]);
    }
    require(fflush(stdout) == 0);
    for (uint32_t i = 0; i < work->field_count; i++)
        free(work->fields[i]);
}

static fixtures create_fixtures(const char *backend) {
    static const float corners[] = {-1, -1, 3, -1, -1, 3};
    static const float ramp[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
                                 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27};
    const rhi_buffer_desc triangle = {.usage = RHI_BUFFER_VERTEX, .data = RHI_BYTES(corners)};
    const rhi_texture_desc texture = {.width = 4,
                                      .height = 1,
                                      .mip_count = RHI_ALL_MIPS,
                                      .format = RHI_FORMAT_RGBA32_FLOAT,
                                      .usage = RHI_TEXTURE_SAMPLED,
                                      .data = RHI_BYTES(ramp)};
    const rhi_sampler_desc sampler = {.min_filter = RHI_FILTER_NEAREST,
                                      .mag_filter = RHI_FILTER_NEAREST,
                                      .mip_filter = RHI_FILTER_NEAREST};
    fixtures made = {0};
    check(
        rhi_device_create(&(rhi_device_desc){.backend = backend, .validate = true}, &made.device));
    check(rhi_buffer_create(made.device, &triangle, &made.triangle));
    check(rhi_texture_create(made.device, &texture, &made.ramp));
    check(rhi_sampler_create(made.device, &sampler, &made.sampler));
    return made;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    fixtures with = create_fixtures(argv[1]);
    while (ungetc(getchar(), stdin) != EOF) {
        job work = {0};
        check(rhi_shader_create(with.device, &(rhi_shader_desc){.package = read_field(&work)},
                                &work.shader));
        work.info = rhi_shader_get_info(with.device, work.shader);
        unsigned long runs = strtoul(read_field(&work).data, NULL, 10);
        work.push = read_field(&work);
        read_constants(&work);
        bind_resources(&with, &work);
        create_pipeline(with.device, &work);
        while (runs--)
            run(&with, &work);
        answer_and_destroy(with.device, &work);
    }
    rhi_ray_mesh_destroy(with.device, with.mesh);
    rhi_ray_scene_destroy(with.device, with.scene);
    rhi_buffer_destroy(with.device, with.vertices);
    rhi_buffer_destroy(with.device, with.instances);
    rhi_sampler_destroy(with.device, with.sampler);
    rhi_texture_destroy(with.device, with.ramp);
    rhi_buffer_destroy(with.device, with.triangle);
    rhi_device_destroy(with.device);
    return 0;
}
