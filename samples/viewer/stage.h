/* A loaded scene with its lights, and the moment of it that the options ask for. */
#ifndef VIEWER_STAGE_H
#define VIEWER_STAGE_H

#include <lantern/load.h>

#include "options.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stage {
    char path[PATH_CAPACITY];
    ln_scene *scene;
    ln_load_report *report;
    ln_script_report *script; /* of --materials */
    ln_bounds bounds;         /* of what the file holds, at rest */
    ln_clip playing;
    double load_ms;
} stage;

/* On failure nothing is left to destroy. */
status stage_load(stage *loaded, const options *given);
void stage_destroy(stage *loaded);

/* Says on stderr what the load lacked, if anything. */
void stage_print_problems(const stage *loaded);

/* Starts the clip, shows or hides the lantern, and gives the moment and settings to draw. */
status stage_direct(stage *loaded, const options *given, ln_draw_desc *draw);

/* Prints the error and returns the exit status that goes with it. */
status fail_with(const ln_error *error);

#ifdef __cplusplus
}
#endif
#endif
