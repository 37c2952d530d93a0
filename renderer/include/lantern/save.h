/* A scene into a file that ln_load opens: see docs/saved-scenes.md. No GPU is needed. */
#ifndef LANTERN_SAVE_H
#define LANTERN_SAVE_H

#include <lantern/load.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ln_save_desc {
    const char *path; /* UTF-8, ending in .lscene */
    /* Of the scene's source, or NULL. Its camera, first clip and counts are reported again when the
     * saved scene is loaded. */
    const ln_load_report *report;
    /* An image that still matches its file is saved as a relative path, not as pixels. */
    bool reference_images;
    bool overwrite; /* otherwise an existing file is an error */
} ln_save_desc;

/* Saves every object, the environment, the hand lantern and which clips are playing. The file
 * appears whole or not at all. A scene that holds an outside file (see ln_source_file) is refused,
 * and a name that is an absolute path loses the folders that tell of this machine. */
bool ln_save(const ln_scene *scene, const ln_save_desc *desc, ln_error *error);

#ifdef __cplusplus
}
#endif

#endif
