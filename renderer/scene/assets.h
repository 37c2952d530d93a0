// Images and meshes in two steps, so that a loader can do the slow one on any thread.
#ifndef LANTERN_SCENE_ASSETS_H
#define LANTERN_SCENE_ASSETS_H

#include "scene/scene_data.h"

enum {
    LN_MAX_VERTICES = 1 << 26,
    LN_MAX_INDICES = 1 << 28,
    LN_MAX_MORPH_TARGETS = 1024,
};

// `desc` is valid and its pixels came from malloc. Decodes blocks that the GPU wouldn't take, and
// frees the pixels on failure.
bool ln_image_prepare(ln_image_desc *desc, ln_error *error);
// ln_image_create, for pixels within `lender`, which may be NULL. They are copied only if need be.
uint32_t ln_image_borrow(ln_scene *scene, const ln_image_desc *desc, ln_shared_bytes *lender,
                         ln_error *error);
void ln_shared_bytes_release(ln_shared_bytes *bytes);
// Checks a desc and builds what the scene would store for it.
bool ln_mesh_prepare(const ln_mesh_desc *desc, ln_mesh_record *mesh, ln_error *error);
void ln_mesh_release(ln_mesh_record *mesh);

// These put prepared data in the object `id`, or in a new one if `id` is NULL, and own that data
// even if they fail.
uint32_t ln_image_adopt(ln_scene *scene, const uint32_t *id, const ln_image_desc *desc,
                        ln_error *error);
uint32_t ln_mesh_adopt(ln_scene *scene, const uint32_t *id, ln_mesh_record *mesh, ln_error *error);

#endif
