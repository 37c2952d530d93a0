// What ln_scene_raycast costs, in CPU time: at first, once its trees are built, and after changes.
#include <lantern/scene.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    RAYS = 100000,
    FRAMES = 50,
};

static float random_unit(void) {
    static uint32_t seed;
    seed = seed * 1664525 + 1013904223;
    return (float)(seed >> 8) * 0x1p-24F;
}

static ln_vec3 random_point(float size) {
    float x = random_unit() * size, y = random_unit() * size;
    return (ln_vec3){x, y, random_unit() * size};
}

// Hills from 0 to `size` in X and Y, all bound to one joint.
static ln_mesh hills(ln_scene *scene, uint32_t cells, float size) {
    uint32_t side = cells + 1;
    ln_vec3 *positions = calloc((size_t)side * side, 2 * sizeof *positions);
    ln_vertex_joints *joints = calloc((size_t)side * side, sizeof *joints);
    uint32_t *indices = calloc((size_t)cells * cells, 6 * sizeof *indices);
    ln_mesh_desc desc = {
        .vertex_count = side * side, .positions = positions, .joints = joints, .indices = indices};
    for (uint32_t i = 0; positions && joints && indices && i < side * side; i++) {
        uint32_t column = i % side, row = i / side;
        float x = (float)column / (float)cells, y = (float)row / (float)cells;
        positions[i] = (ln_vec3){x * size, y * size, sinf(20 * x) * sinf(17 * y) * size / 20};
        positions[side * side + i].z = 1;
        desc.normals = positions + desc.vertex_count;
        joints[i].weights[0] = 1;
        const uint32_t cell[] = {i, i + 1, i + side + 1, i, i + side + 1, i + side};
        for (int k = 0; k < 6 && column < cells && row < cells; k++)
            indices[desc.index_count++] = cell[k];
    }
    ln_mesh mesh = desc.normals ? ln_mesh_create(scene, &desc, NULL) : (ln_mesh){0};
    free(positions);
    free(joints);
    free(indices);
    return mesh;
}

// Milliseconds for so many rays, from within a cube of 100 to its floor.
static double cast(ln_scene *scene, uint32_t count, uint32_t *hits) {
    clock_t start = clock();
    for (uint32_t i = 0; i < count; i++) {
        ln_vec3 from = random_point(100), to = random_point(100);
        ln_ray ray = {from, .direction = {to.x - from.x, to.y - from.y, -from.z}};
        *hits += ln_scene_raycast(scene, &ray, NULL);
    }
    return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

static bool measure(const char *name, uint32_t count, uint32_t cells, bool skinned) {
    ln_scene *scene = ln_scene_create(NULL);
    ln_node *nodes = calloc(count, sizeof *nodes);
    ln_mesh mesh = scene && nodes ? hills(scene, cells, count > 1 ? 1 : 100) : (ln_mesh){0};
    bool ok = mesh.id != 0;
    for (uint32_t i = 0; ok && i < count; i++) {
        ln_node_desc node = {.transform.position = random_point(count > 1 ? 100 : 0)};
        nodes[i] = ln_node_create(scene, &node, NULL);
        ln_instance_desc instance = {.node = nodes[i], .mesh = mesh};
        if (skinned)
            instance.skin =
                ln_skin_create(scene, &(ln_skin_desc){.joints = nodes, .joint_count = 1}, NULL);
        ok = ln_instance_create(scene, &instance, NULL).id != 0;
    }
    if (ok && ln_scene_evaluate(scene, NULL, NULL)) {
        uint32_t hits = 0, unused = 0;
        double first = cast(scene, 1, &unused), building = cast(scene, 100, &unused);
        double steady = cast(scene, RAYS, &hits), updates = 0;
        for (uint32_t frame = 0; frame < FRAMES; frame++) {
            for (uint32_t i = count > 1 ? frame : 0; i < count; i += 100) {
                ln_transform moved = ln_node_get(scene, nodes[i])->transform;
                moved.position.z += 0.1F;
                ln_node_set_transform(scene, nodes[i], &moved);
            }
            ok &= ln_scene_evaluate(scene, NULL, NULL);
            updates += cast(scene, 1, &unused);
        }
        printf("%s: first ray %.1f ms, next 100 %.0f ms, then %.2f us a ray (%u%% hit); first ray "
               "after a move %.3f ms\n",
               name, first, building, steady * 1000 / RAYS, hits * 100 / RAYS, updates / FRAMES);
    }
    free(nodes);
    ln_scene_destroy(scene);
    return ok;
}

int main(void) {
    return !(measure("100,000 instances of 200 triangles, 1% moving", 100000, 10, false) &&
             measure("a mesh of a million triangles", 1, 708, false) &&
             measure("a skinned mesh of 50,000 triangles", 1, 158, true));
}
