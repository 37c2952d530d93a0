#include "ray_world.h"

/* In distances and in barycentric weights, for a ray that meets its triangle squarely. */
#define ROUNDING 2e-4

static void release_world(kit *t, void *object) {
    const world *w = object;
    for (uint32_t i = 0; i < w->mesh_count; i++)
        rhi_ray_mesh_destroy(t->device, w->meshes[i].handle);
    rhi_ray_scene_destroy(t->device, w->scene);
}

world *world_create(kit *t, uint32_t max_triangles, uint32_t max_instances) {
    world *w = kit_allocate(t, sizeof *w);
    size_t size = max_instances * sizeof *w->instances;
    rhi_buffer records = kit_buffer(t, (rhi_buffer_desc){.label = "instances",
                                                         .usage = RHI_BUFFER_STORAGE,
                                                         .memory = RHI_MEMORY_UPLOAD,
                                                         .data = {kit_allocate(t, size), size}});
    *w = (world){t, .instances = rhi_buffer_get_mapping(t->device, records)};
    rhi_ray_scene_desc desc = {"world", max_triangles, WORLD_MESHES, .instances = records};
    OK(rhi_ray_scene_create(t->device, &desc, &w->scene));
    kit_defer(t, release_world, w);
    return w;
}

void world_add_mesh(world *w) {
    kit *t = w->t;
    world_mesh *mesh = &w->meshes[w->mesh_count];
    rhi_ray_mesh_desc desc = {"mesh", w->scene, mesh->geometries, mesh->geometry_count, true};
    OK(rhi_ray_mesh_create(t->device, &desc, &mesh->handle));
    w->mesh_count++;
    mesh->index = rhi_ray_mesh_get_index(t->device, mesh->handle);
}

world_mesh *world_add_triangles(world *w, triangle *triangles, uint32_t count) {
    world_mesh *mesh = &w->meshes[w->mesh_count];
    rhi_buffer vertices = kit_device_buffer(w->t, triangles, count * sizeof *triangles);
    *mesh = (world_mesh){.geometry_count = 1,
                         .geometries = {{.vertices = vertices, .triangle_count = count}},
                         .triangles = {triangles}};
    world_add_mesh(w);
    return mesh;
}

void world_build(world *w, rhi_list *list, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < w->mesh_count; i++)
        rhi_cmd_build_ray_mesh(list, w->meshes[i].handle);
    rhi_cmd_build_ray_scene(list, w->scene, w->first = first, w->count = count);
}

rhi_buffer world_trace(const world *w, rhi_list *list, const ray *rays, uint32_t count) {
    kit *t = w->t;
    size_t size = count * sizeof(ray_hit);
    rhi_buffer input = kit_device_buffer(t, rays, count * sizeof *rays);
    rhi_buffer hits = kit_device_buffer(t, kit_noise(t, size), size);
    rhi_cmd_buffer_barrier(list, hits, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    kit_record_job(t, list,
                   &(kit_job){"ray_dispatch",
                              {{.ray_scene = w->scene}, {.buffer = input}, {.buffer = hits}},
                              .x = count / 64});
    rhi_cmd_buffer_barrier(list, hits, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    return hits;
}

ray_hit *read_hits(kit *t, rhi_buffer hits, uint32_t count) {
    ray_hit *read = kit_allocate(t, count * sizeof *read);
    OK(rhi_buffer_read(t->device, hits, 0, read, count * sizeof *read));
    return read;
}

void place_point(const rhi_ray_instance *instance, const float own[3], double placed[3]) {
    for (int i = 0; i < 3; i++) {
        const float *row = instance->transform[i];
        placed[i] =
            (double)row[0] * own[0] + (double)row[1] * own[1] + (double)row[2] * own[2] + row[3];
    }
}

static double volume(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

static double length(const double v[3]) {
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

/* A triangle in the world. */
typedef struct target {
    const rhi_ray_instance *instance;
    uint32_t number, geometry, primitive;
    bool cut_out, is_mirrored;
    double corner[3], edges[2][3], size;
} target;

static target place_triangle(const rhi_ray_instance *instance, const triangle *own) {
    target placed = {.instance = instance};
    double rows[3][3];
    place_point(instance, own->corners[0], placed.corner);
    for (int edge = 0; edge < 2; edge++) {
        place_point(instance, own->corners[edge + 1], placed.edges[edge]);
        for (int axis = 0; axis < 3; axis++)
            placed.edges[edge][axis] -= placed.corner[axis];
    }
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = instance->transform[i / 3][i % 3];
    placed.is_mirrored = volume(rows[0], rows[1], rows[2]) < 0;
    placed.size = fmax(length(placed.edges[0]), length(placed.edges[1]));
    return placed;
}

typedef struct crossing {
    double distance, weights[2], doubt;
    double clearance; /* from missing; below 0 if it does */
    bool is_front;
} crossing;

/* By Cramer's rule. */
static crossing cross_target(const target *with, const ray *r) {
    double back[3], offset[3];
    for (int axis = 0; axis < 3; axis++) {
        back[axis] = -r->direction[axis];
        offset[axis] = r->origin[axis] - with->corner[axis];
    }
    const double *first = with->edges[0], *second = with->edges[1];
    double whole = volume(first, second, back);
    double u = volume(offset, second, back) / whole, v = volume(first, offset, back) / whole;
    rhi_ray_instance_flags flags = with->instance->flags;
    crossing found = {
        .distance = volume(first, second, offset) / whole,
        .weights = {u, v},
        .doubt = ROUNDING * fmax(1, with->size * length(back) / fabs(whole)),
        .is_front =
            ((whole > 0) != with->is_mirrored) == !(flags & RHI_RAY_INSTANCE_CLOCKWISE_FRONT),
    };
    bool is_opaque = r->flags & (RAY_OPAQUE | RAY_NO_OPAQUE) ? r->flags & RAY_OPAQUE
                     : flags & (RHI_RAY_INSTANCE_OPAQUE | RHI_RAY_INSTANCE_CUT_OUT)
                         ? flags & RHI_RAY_INSTANCE_OPAQUE
                         : !with->cut_out;
    uint32_t culled_by = is_opaque ? RAY_CULL_OPAQUE : RAY_CULL_NO_OPAQUE;
    if (!(flags & RHI_RAY_INSTANCE_TWO_SIDED))
        culled_by |= found.is_front ? RAY_CULL_FRONT : RAY_CULL_BACK;
    uint32_t mask = with->instance->mask ? with->instance->mask : 0xff;
    found.clearance = fmin(fmin(fmin(u, v), fmin(1 - u - v, is_opaque ? 1 : u - v)),
                           fmin(found.distance - r->t_min, r->t_max - found.distance));
    if (r->flags & culled_by || !(mask & r->mask) || !isfinite(u + v + found.distance))
        found = (crossing){.clearance = -1};
    return found;
}

static void check_reported(kit *t, const target *with, const ray *r, const ray_hit *hit,
                           crossing expected) {
    double doubt = expected.doubt;
    kit_check(t, expected.clearance > -doubt, "the ray may hit the triangle that it reports");
    CHECK_RANGE(hit->distance, expected.distance - doubt, expected.distance + doubt);
    for (int i = 0; i < 2; i++)
        CHECK_RANGE(hit->weights[i], expected.weights[i] - doubt, expected.weights[i] + doubt);
    for (int axis = 0; axis < 3; axis++) {
        double position = r->origin[axis] + (double)hit->distance * r->direction[axis];
        CHECK_RANGE(hit->position[axis], position - ROUNDING, position + ROUNDING);
    }
    CHECK_EQUAL(hit->is_front, expected.is_front);
    CHECK_EQUAL(hit->custom_index, with->instance->custom_index & 0xffffff);
}

/* Gives how many of the hits are on it. */
static uint32_t check_target(kit *t, const target *with, const ray *rays, const ray_hit *hits,
                             uint32_t count) {
    uint32_t reported = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ray_hit *hit = &hits[i];
        crossing expected = cross_target(with, &rays[i]);
        bool is_reported = hit->found && hit->instance == with->number &&
                           hit->geometry == with->geometry && hit->primitive == with->primitive;
        if (!is_reported && expected.clearance <= expected.doubt)
            continue;
        kit_step(t, "ray %u, with flags 0x%x, against instance %u, geometry %u, triangle %u", i,
                 rays[i].flags, with->number, with->geometry, with->primitive);
        kit_check(t, hit->found, "the ray, which passes through this triangle, hits something");
        if (is_reported)
            check_reported(t, with, &rays[i], hit, expected);
        else if (!(rays[i].flags & RAY_FIRST_HIT))
            CHECK_RANGE(hit->distance, rays[i].t_min, expected.distance + 2 * expected.doubt);
        reported += is_reported;
    }
    return reported;
}

uint32_t world_check(const world *w, const ray *rays, const ray_hit *hits, uint32_t count) {
    kit *t = w->t;
    uint32_t found = 0, on_triangles = 0;
    for (uint32_t number = 0; number < w->count; number++) {
        const rhi_ray_instance instance = w->instances[w->first + number];
        const world_mesh *mesh = w->meshes;
        while (mesh < w->meshes + w->mesh_count && mesh->index != instance.mesh)
            mesh++;
        for (uint32_t g = 0; mesh < w->meshes + w->mesh_count && g < mesh->geometry_count; g++) {
            for (uint32_t i = 0; i < mesh->geometries[g].triangle_count; i++) {
                target placed = place_triangle(&instance, &mesh->triangles[g][i]);
                placed.number = number;
                placed.geometry = g;
                placed.primitive = i;
                placed.cut_out = mesh->geometries[g].cut_out;
                on_triangles += check_target(t, &placed, rays, hits, count);
            }
        }
    }
    for (uint32_t i = 0; i < count; i++)
        found += hits[i].found != 0;
    kit_step(t, "counting the hits that name a triangle of the scene");
    CHECK_EQUAL(on_triangles, found);
    return found;
}
