#include "formats/obj/obj.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ln_error error;
    ln_report_storage *storage = calloc(1, sizeof *storage);
    ln_loader loader = {.scene = ln_scene_create(NULL), .error = &error, .storage = storage};
    char *text = ln_arena_copy(&loader.scratch, data, size);
    if (!storage || !loader.scene || !text)
        abort();
    loader.report = &storage->report;
    ln_string_map materials = {0};
    ln_obj_read_materials(&loader, "fuzz.mtl", text, &materials);
    ln_string_map_free(&materials);
    ln_loader_free(&loader);
    ln_load_report_destroy(&storage->report);
    ln_scene_destroy(loader.scene);
    return 0;
}
