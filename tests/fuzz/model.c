// Loads the input as a file named FUZZ_NAME, plays it, and checks what the passes rely on.
#include "formats/loader.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_meshes(const ln_scene *scene) {
    for (ln_mesh id = {0}; (id = ln_mesh_next(scene, id)).id;) {
        const ln_mesh_desc *mesh = ln_mesh_get(scene, id);
        for (uint32_t i = 0; i < mesh->index_count; i++)
            if (mesh->indices[i] >= mesh->vertex_count)
                abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ln_bytes file = {calloc(size + 1, 1), size};
    ln_scene *scene = ln_scene_create(NULL);
    if (!file.data || !scene)
        abort();
    memcpy(file.data, data, size);
    ln_error error = {0};
    ln_load_report *report =
        ln_load_bytes(scene, &(ln_load_desc){.path = FUZZ_NAME, .thread_count = 1}, file, &error);
    if (report) {
        ln_clip_play(scene, report->first_clip, NULL);
        ln_scene_evaluate(scene, &(ln_moment){.time = 0.7}, NULL);
        ln_scene_exact_bounds(scene);
        check_meshes(scene);
    } else if (error.code == LN_OK || ln_scene_count(scene).nodes) {
        abort();
    }
    ln_load_report_destroy(report);
    ln_scene_destroy(scene);
    free(file.data);
    return 0;
}
