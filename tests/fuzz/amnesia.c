// Writes the input over FUZZ_NAME, one file of the game in the current folder (a scratch copy of
// tests/amnesia/files/game), then loads and plays the map that uses it.
#include "base/file.h"

#include <lantern/load.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ln_scene *scene = ln_scene_create(NULL);
    if (!scene || !ln_write_file(FUZZ_NAME, data, size, NULL))
        abort();
    ln_error error = {0};
    ln_load_desc desc = {.path = "custom_stories/story/maps/room.map", .thread_count = 1};
    ln_load_report *report = ln_load(scene, &desc, &error);
    if (report)
        ln_scene_evaluate(scene, &(ln_moment){.time = 7.3}, NULL);
    else if (error.code == LN_OK || ln_scene_count(scene).nodes)
        abort();
    ln_load_report_destroy(report);
    ln_scene_destroy(scene);
    return 0;
}
