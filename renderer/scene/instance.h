#ifndef LANTERN_SCENE_INSTANCE_H
#define LANTERN_SCENE_INSTANCE_H

#include "scene/scene_data.h"

// Gives the bounds tree a leaf for every instance slot. False when memory runs out.
bool ln_reserve_instance_bounds(ln_scene *scene);
// Brings a slot, which may be free, up to date with its node, mesh and skin, and says whether any
// evaluated field changed.
bool ln_evaluate_instance(ln_scene *scene, uint32_t slot);

#endif
