#ifndef LANTERN_SCENE_INSTANCE_H
#define LANTERN_SCENE_INSTANCE_H

#include "scene/scene_data.h"

// Brings a slot, which may be free, up to date with its node, mesh and skin.
void ln_evaluate_instance(ln_scene *scene, uint32_t slot);

// Whether anything but its world matrix moves its vertices.
bool ln_instance_is_deformed(const ln_scene *scene, const ln_instance_record *instance);
// ln_instance_vertex, for all of its mesh's vertices.
void ln_instance_vertices(const ln_scene *scene, const ln_instance_record *instance, ln_vec3 *out);

// The scene's bounds (bounds.c), in the order called. Reserving is false when memory runs out.
bool ln_bounds_reserve(ln_scene *scene);
// `before` may be NULL, for unknown. What isn't visible has an empty box.
void ln_bounds_move(ln_scene *scene, uint32_t slot, const ln_bounds *before,
                    const ln_bounds *after);
void ln_bounds_tighten(ln_scene *scene);

#endif
