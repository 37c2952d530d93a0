#ifndef VIEWER_STUDIO_H
#define VIEWER_STUDIO_H

#include <lantern/scene.h>

/* The light for a model that is shown without an environment: a soft room, a grey backdrop and,
 * unless the model brings lights of its own, a sun. */
bool studio_light(ln_scene *scene, ln_error *error);

#endif
