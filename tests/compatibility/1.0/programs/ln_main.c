/* A program on the renderer.
 * Usage: renderer FILES save SCENE | load SCRATCH_SCENE | script - | draw MATERIAL_PACKAGE */
#include "ln_program.h"

ln_scene *scene;
ln_error error;

uint32_t must(uint32_t so) {
    if (!so)
        fail_at(__FILE__, __LINE__, error.message);
    return so;
}

int main(int argc, char **argv) {
    CHECK(argc == 4 && LN_VERSION >= 10000);
    files = argv[1];
    scene = ln_scene_create(&error);
    must(scene != NULL);
    if (strcmp(argv[2], "save") == 0) {
        save_everything(argv[3]);
    } else if (strcmp(argv[2], "load") == 0) {
        load_everything(argv[3]);
        edit_everything();
    } else if (strcmp(argv[2], "script") == 0) {
        apply_script();
    } else {
        draw_everything(argv[3]);
    }
    ln_scene_destroy(scene);
    return 0;
}
