/* The rays command: closest hits against the driver's ray pipeline, and the time of builds. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "rays.h"
#include "trace.glsl.h"

enum {
    RAW,
    PORTABLE,
    NATIVE,
    VARIANT_COUNT
};

static const char *const variant_names[VARIANT_COUNT] = {"raw", "portable", "native"};

typedef struct rhi_tracer {
    tracer base;
    const ray_work *work;
    rhi_device *device;
    rhi_query_pool clock;
    rhi_buffer times, vertices, instances, rays, hits;
    rhi_ray_scene scene;
    rhi_ray_mesh mesh;
    rhi_bind_group group;
    rhi_pipeline pipeline;
} rhi_tracer;

static rhi_buffer create_buffer(const rhi_tracer *self, rhi_buffer_desc desc) {
    rhi_buffer buffer;
    desc.usage = desc.memory == RHI_MEMORY_READBACK ? 0 : RHI_BUFFER_STORAGE;
    bench_require(rhi_buffer_create(self->device, &desc, &buffer));
    return buffer;
}

static rhi_list *begin_timing(const rhi_tracer *self) {
    rhi_list *list;
    bench_require(rhi_list_begin(self->device, NULL, &list));
    rhi_cmd_write_timestamp(list, self->clock, 0);
    return list;
}

static double end_timing(const rhi_tracer *self, rhi_list *list) {
    rhi_cmd_write_timestamp(list, self->clock, 1);
    rhi_cmd_resolve_queries(list, self->clock, 0, 2, self->times, 0);
    bench_require(rhi_list_submit(list));
    bench_require(rhi_device_wait_idle(self->device));
    const uint64_t *ticks = rhi_buffer_get_mapping(self->device, self->times);
    double period = rhi_device_get_info(self->device)->timestamp_period_ns;
    return fmax((double)(ticks[1] - ticks[0]) * period, 1) / 1000;
}

static void set_rays(tracer *base, const ray *rays) {
    const rhi_tracer *self = (const rhi_tracer *)base;
    rhi_bytes bytes = {rays, self->work->ray_count * sizeof *rays};
    bench_require(rhi_buffer_upload(self->device, self->rays, 0, bytes));
}

static double trace(tracer *base) {
    const rhi_tracer *self = (const rhi_tracer *)base;
    rhi_list *list = begin_timing(self);
    rhi_cmd_buffer_barrier(list, self->hits, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);
    rhi_cmd_dispatch(list, self->work->ray_count / 64, 1, 1);
    rhi_cmd_buffer_barrier(list, self->hits, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    return end_timing(self, list);
}

static void read_hits(tracer *base, ray_hit *hits) {
    const rhi_tracer *self = (const rhi_tracer *)base;
    bench_require(
        rhi_buffer_read(self->device, self->hits, 0, hits, self->work->ray_count * sizeof *hits));
}

static void destroy(tracer *base) {
    rhi_tracer *self = (rhi_tracer *)base;
    rhi_pipeline_destroy(self->device, self->pipeline);
    rhi_bind_group_destroy(self->device, self->group);
    rhi_ray_mesh_destroy(self->device, self->mesh);
    rhi_ray_scene_destroy(self->device, self->scene);
    const rhi_buffer buffers[] = {self->times, self->vertices, self->instances, self->rays,
                                  self->hits};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        rhi_buffer_destroy(self->device, buffers[i]);
    rhi_query_pool_destroy(self->device, self->clock);
    rhi_device_destroy(self->device);
    free(self);
}

/* Instance 0 is the mesh as it is, and the others are scattered anew for each frame. */
static void place_instances(const rhi_tracer *self, uint32_t count, uint32_t frame) {
    rhi_ray_instance *all = rhi_buffer_get_mapping(self->device, self->instances);
    rhi_ray_instance placed = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                               .mesh = rhi_ray_mesh_get_index(self->device, self->mesh)};
    float room = 1;
    for (uint32_t i = 0; i < self->work->triangle_count; i++)
        room = fmaxf(room, 100 * fabsf(self->work->triangles[i].corners[0][0]));
    for (uint32_t i = 0; i < count; i++) {
        all[i] = placed;
        float turn = 6.2831853F * next_random(&frame);
        placed.transform[0][0] = placed.transform[2][2] = cosf(turn);
        placed.transform[0][2] = -(placed.transform[2][0] = sinf(turn));
        for (int axis = 0; axis < 3; axis++)
            placed.transform[axis][3] = room * next_random(&frame);
    }
}

static rhi_tracer *tracer_create(const options *given, const ray_work *work, bool is_portable) {
    rhi_tracer *self = bench_allocate(sizeof *self);
    *self = (rhi_tracer){{set_rays, trace, read_hits, destroy}, .work = work};
    rhi_device_desc desc = given->device;
    desc.portable_rays = is_portable;
    bench_require(rhi_device_create(&desc, &self->device));
    rhi_device *device = self->device;
    bench_require(rhi_query_pool_create(device, &(rhi_query_pool_desc){.count = 2}, &self->clock));
    self->times =
        create_buffer(self, (rhi_buffer_desc){"times", 16, .memory = RHI_MEMORY_READBACK});
    self->vertices = create_buffer(
        self, (rhi_buffer_desc){
                  "vertices", .data = {work->triangles, work->triangle_count * sizeof(triangle)}});
    self->instances = create_buffer(
        self, (rhi_buffer_desc){"instances", given->instances * sizeof(rhi_ray_instance),
                                .memory = RHI_MEMORY_UPLOAD});
    self->rays =
        create_buffer(self, (rhi_buffer_desc){"rays", .size = work->ray_count * sizeof(ray)});
    self->hits =
        create_buffer(self, (rhi_buffer_desc){"hits", .size = work->ray_count * sizeof(ray_hit)});
    bench_require(rhi_ray_scene_create(
        device, &(rhi_ray_scene_desc){"scene", work->triangle_count, .instances = self->instances},
        &self->scene));
    rhi_ray_geometry geometry = {self->vertices, .triangle_count = work->triangle_count};
    bench_require(rhi_ray_mesh_create(
        device, &(rhi_ray_mesh_desc){"mesh", self->scene, &geometry, 1, true}, &self->mesh));

    rhi_bind_group_desc group = {
        .bindings = {{.ray_scene = self->scene}, {.buffer = self->rays}, {.buffer = self->hits}}};
    bench_require(rhi_shader_create(device, &(rhi_shader_desc){"trace", RHI_BYTES(trace_package)},
                                    &group.shader));
    bench_require(rhi_bind_group_create(device, &group, &self->group));
    bench_require(rhi_compute_pipeline_create(
        device, &(rhi_compute_pipeline_desc){"trace", .shader = group.shader}, &self->pipeline));
    rhi_shader_destroy(device, group.shader);
    return self;
}

/* Leaves the scene with one instance of a freshly built mesh. */
static void time_builds(const options *given, const rhi_tracer *self, const char *name,
                        cJSON *report) {
    series *all = bench_allocate(3 * sizeof *all);
    all[0].name = "mesh_build";
    all[1].name = "mesh_refit";
    all[2].name = "scene_build";
    for (uint32_t frame = 0; frame < WARM_UP_FRAMES + given->frames; frame++) {
        place_instances(self, given->instances, frame);
        for (int i = 0; i < 3; i++) {
            rhi_list *list = begin_timing(self);
            if (i == 2)
                rhi_cmd_build_ray_scene(list, self->scene, 0, given->instances);
            else
                (i ? rhi_cmd_refit_ray_mesh : rhi_cmd_build_ray_mesh)(list, self->mesh);
            double time = end_timing(self, list);
            if (frame >= WARM_UP_FRAMES)
                all[i].values[all[i].count++] = time;
        }
    }
    if (!given->json)
        printf("\n%s builds, with %u instances:", name, given->instances);
    report_series(given, cJSON_AddObjectToObject(report, name), "microseconds", "ratio_to_build",
                  all, 3);
    free(all);
    rhi_list *list = begin_timing(self);
    rhi_cmd_build_ray_mesh(list, self->mesh);
    rhi_cmd_build_ray_scene(list, self->scene, 0, 1);
    end_timing(self, list);
}

/* Rays that graze an edge may differ. */
static void compare_hits(const char *name, const ray_hit *hits, const ray_hit *own,
                         uint32_t count) {
    uint32_t differing = 0;
    for (uint32_t i = 0; i < count; i++)
        differing += !((hits[i].distance >= 0 && own[i].distance >= 0 &&
                        hits[i].primitive == own[i].primitive) ||
                       fabsf(hits[i].distance - own[i].distance) <= 1e-3F * fabsf(own[i].distance));
    if (differing > count / 1000 + 1)
        bench_fail(EXIT_WRONG_RESULT, "%u of %u hits differ between %s and portable", differing,
                   count, name);
}

/* Leaves the portable variant's hits in `hits`. */
static void time_rays(const options *given, tracer *const *tracers, const char *kind,
                      const ray *rays, ray_hit *hits, cJSON *report) {
    uint32_t count = given->side * given->side, found = 0;
    series *all = bench_allocate(VARIANT_COUNT * sizeof *all);
    for (uint32_t i = 0; i < VARIANT_COUNT; i++) {
        all[i].name = variant_names[i];
        if (tracers[i])
            tracers[i]->set_rays(tracers[i], rays);
    }
    for (uint32_t frame = 0; frame < WARM_UP_FRAMES + given->frames; frame++) {
        for (uint32_t turn = 0; turn < VARIANT_COUNT; turn++) {
            uint32_t i = (frame + turn) % VARIANT_COUNT;
            double time = tracers[i] ? tracers[i]->trace(tracers[i]) : 0;
            if (tracers[i] && frame >= WARM_UP_FRAMES)
                all[i].values[all[i].count++] = time;
        }
    }
    tracers[PORTABLE]->read_hits(tracers[PORTABLE], hits);
    for (uint32_t i = 0; i < count; i++)
        found += hits[i].distance > 0;
    cJSON *section = cJSON_AddObjectToObject(report, kind);
    cJSON_AddNumberToObject(section, "hits", found);
    if (!given->json)
        printf("\n%u %s rays, of which %u hit:", count, kind, found);
    report_series(given, section, "microseconds", "ratio_to_raw", all, VARIANT_COUNT);
    ray_hit *others = bench_allocate(count * sizeof *others);
    for (uint32_t i = 0; i < VARIANT_COUNT; i++) {
        if (tracers[i] && i != PORTABLE) {
            tracers[i]->read_hits(tracers[i], others);
            compare_hits(variant_names[i], others, hits, count);
        }
    }
    free(others);
    free(all);
}

void bench_rays(const options *given, cJSON *report) {
    if (given->only && strcmp(given->only, variant_names[PORTABLE]) != 0)
        bench_fail(EXIT_USAGE, "with rays, --only takes portable");
    ray_work work = ray_work_create(given);
    cJSON_AddNumberToObject(report, "triangles", work.triangle_count);
    cJSON_AddNumberToObject(report, "rays", work.ray_count);
    cJSON_AddNumberToObject(report, "instances", given->instances);
    cJSON *builds = cJSON_AddObjectToObject(report, "builds");
    if (!given->json)
        printf("%u triangles\n", work.triangle_count);
    tracer *tracers[VARIANT_COUNT] = {0};
    rhi_tracer *own = tracer_create(given, &work, given->only != NULL);
    if (rhi_device_get_info(own->device)->features & RHI_FEATURE_NATIVE_RAYS) {
        time_builds(given, own, variant_names[NATIVE], builds);
        tracers[NATIVE] = &own->base;
        own = tracer_create(given, &work, true);
    }
    time_builds(given, own, variant_names[PORTABLE], builds);
    tracers[PORTABLE] = &own->base;
#ifdef BENCH_HAS_RAY_PIPELINE
    if (!given->only && strcmp(rhi_device_get_info(own->device)->backend, "vulkan") == 0)
        tracers[RAW] = vulkan_tracer(own->device, &work);
#endif

    cJSON_AddBoolToObject(report, "checked", tracers[RAW] || tracers[NATIVE]);
    ray *rays = bench_allocate(work.ray_count * sizeof *rays);
    ray_hit *hits = bench_allocate(work.ray_count * sizeof *hits);
    make_primary_rays(&work, given->side, rays);
    time_rays(given, tracers, "primary", rays, hits, report);
    make_diffuse_rays(&work, hits, rays);
    time_rays(given, tracers, "diffuse", rays, hits, report);
    for (uint32_t i = 0; i < VARIANT_COUNT; i++)
        if (tracers[i])
            tracers[i]->destroy(tracers[i]);
    free(hits);
    free(rays);
    free(work.triangles);
}
