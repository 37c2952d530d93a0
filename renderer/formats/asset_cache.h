// Meshes and images that a scene has already had from a file, so that loading the file again shares
// them. A source is a hash of the file's path, the asset's place in it and its data: an edited file
// gives new assets, and so does an asset that was changed or destroyed in the scene.
#ifndef LANTERN_FORMATS_ASSET_CACHE_H
#define LANTERN_FORMATS_ASSET_CACHE_H

#include "scene/objects.h"

// Where the sources of a file's assets start from.
uint64_t ln_source_of_path(const char *path);
uint64_t ln_source_with(uint64_t source, const void *data, size_t size);
uint64_t ln_source_with_mesh(uint64_t source, const ln_mesh_desc *mesh);

// `kind` is that of images or of meshes. The result is an id, or 0.
uint32_t ln_cache_find(const ln_scene *scene, ln_kind kind, uint64_t source);
bool ln_cache_add(ln_scene *scene, ln_kind kind, uint64_t source, uint32_t id, ln_error *error);

#endif
