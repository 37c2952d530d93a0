// What ln_scene_evaluate costs when 1% of the instances move.
#include <lantern/scene.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool measure(uint32_t count) {
    enum {
        FRAMES = 500
    };
    ln_scene *scene = ln_scene_create(NULL);
    ln_node *nodes = calloc(count, sizeof *nodes);
    bool ok = scene && nodes;
    ln_mesh_desc triangle = {.vertex_count = 3,
                             .positions = (ln_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
    ln_mesh mesh = ok ? ln_mesh_create(scene, &triangle, NULL) : (ln_mesh){0};
    for (uint32_t i = 0; ok && i < count; i++) {
        nodes[i] = ln_node_create(scene, &(ln_node_desc){.transform.position.x = (float)i}, NULL);
        ok = ln_instance_create(scene, &(ln_instance_desc){.node = nodes[i], .mesh = mesh}, NULL)
                 .id != 0;
    }
    ok = ok && ln_scene_evaluate(scene, &(ln_moment){0}, NULL);
    clock_t start = clock();
    for (uint32_t frame = 0; ok && frame < FRAMES; frame++) {
        for (uint32_t i = frame % 100; i < count; i += 100)
            ln_node_set_transform(scene, nodes[i],
                                  &(ln_transform){.position = {(float)i, (float)frame, 0}});
        ok = ln_scene_evaluate(scene, &(ln_moment){.time = frame}, NULL);
    }
    if (ok)
        printf("%u instances: %.3f ms a frame\n", count,
               (double)(clock() - start) * 1000 / CLOCKS_PER_SEC / FRAMES);
    free(nodes);
    ln_scene_destroy(scene);
    return ok;
}

int main(void) {
    return !(measure(10000) && measure(100000));
}
