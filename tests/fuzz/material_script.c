// Applies the input as a material script, twice. A refusal must leave the scene as it was.
#include "formats/script/script.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ln_script_source source = {.path = "fuzz.lmat", .file = {calloc(size + 1, 1), size}};
    ln_scene *scene = ln_scene_create(NULL);
    if (!source.file.data || !scene)
        abort();
    memcpy(source.file.data, data, size);
    ln_material brass = ln_material_create(scene, &(ln_material_desc){.name = "brass"}, NULL);
    for (int i = 0; i < 2; i++) {
        ln_error error = {0};
        ln_script_report *report = ln_load_script(scene, &source, &error);
        ln_scene_counts counts = ln_scene_count(scene);
        if (!report && (error.code == LN_OK || counts.materials != 1 || counts.images != 0 ||
                        ln_material_get(scene, brass)->roughness != 1))
            abort();
        ln_script_report_destroy(report);
    }
    ln_scene_destroy(scene);
    free(source.file.data);
    return 0;
}
