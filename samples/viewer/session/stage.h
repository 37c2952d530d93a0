/* A loaded scene with its lights, and the moment of it that the options ask for. */
#ifndef VIEWER_STAGE_H
#define VIEWER_STAGE_H

#include <lantern/load.h>

#include "options.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RADIANS_PER_DEGREE 0.017453292519943295F

typedef struct stage {
    char path[PATH_CAPACITY];
    ln_scene *scene;
    ln_load_report *report;
    ln_script_report *script; /* of --materials */
    ln_bounds bounds;         /* of what the file holds, at rest */
    ln_light default_sun;     /* or null */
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

/* Lights it by an image, which is also its sky, in place of the default lights. */
bool stage_set_environment(stage *loaded, const char *path, ln_error *error);

/* Of its bounds. The size is the longest side, and never 0. */
ln_vec3 stage_centre(const stage *loaded);
float stage_size(const stage *loaded);

/* Gives an inspector the scene, its clip, and the kind of camera that suits it. */
void stage_share(const stage *loaded, controls *shared);

/* Prints the error and returns the exit status that goes with it. */
status fail_with(const ln_error *error);

#ifdef __cplusplus
}
#endif
#endif
