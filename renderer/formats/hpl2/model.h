// A mesh file as the game understands it, whether it came from COLLADA or from the .msh cache.
#ifndef LANTERN_FORMATS_HPL2_MODEL_H
#define LANTERN_FORMATS_HPL2_MODEL_H

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/maths.h"
#include "base/string_map.h"

#include <cglm/cglm.h>

#define LN_HPL_NONE UINT32_MAX

enum {
    LN_HPL_MAX_NODES = 16384,
    LN_HPL_MAX_NODE_DEPTH = 256,
    LN_HPL_MAX_SUBMESHES = 4096,
    LN_HPL_KEY_BYTES = 32, // a time, a translation and a rotation
};

// A node or a bone. Parents come before their children.
typedef struct ln_hpl_node {
    mat4 local;
    mat4 world;
    mat4 inverse_bind;
    const char *name;
    uint32_t parent;
} ln_hpl_node;

// Triangles are counter-clockwise, and v = 0 is the top of the image.
typedef struct ln_hpl_submesh {
    const char *name;
    const char *material; // a reference whose extension is still to be replaced, or ""
    uint32_t node;        // or LN_HPL_NONE
    uint32_t vertex_count;
    uint32_t index_count;
    vec3 *positions;
    vec3 *normals;
    vec2 *uvs;
    vec4 *tangents;        // may be NULL
    uint16_t (*joints)[4]; // nodes; NULL unless skinned
    vec4 *weights;
    uint32_t *indices;
} ln_hpl_submesh;

typedef struct ln_hpl_track {
    const char *node_name;
    uint32_t key_count;
    float *times; // ascending
    vec3 *translations;
    versor *rotations;
} ln_hpl_track;

typedef struct ln_hpl_animation {
    float duration;
    bool is_relative; // keys are offsets from the node's rest pose, as the caches store them
    LN_ARRAY(ln_hpl_track) tracks;
} ln_hpl_animation;

// Holds only what is drawn: no colliders, helpers or empty submeshes.
typedef struct ln_hpl_model {
    LN_ARRAY(ln_hpl_node) nodes;
    ln_string_map node_of_name;
    LN_ARRAY(ln_hpl_submesh) submeshes;
    ln_hpl_animation animation; // the file's first; it has no tracks if there is none
    bool is_skinned;
    const char *flaw; // why some geometry was left out, or NULL
    ln_arena arena;
} ln_hpl_model;

// Each fills a zeroed model, which must be freed even after a failure.
bool ln_hpl_read_dae(const void *bytes, size_t size, ln_hpl_model *model, ln_error *error);
bool ln_hpl_read_msh(const void *bytes, size_t size, ln_hpl_model *model, ln_error *error);
bool ln_hpl_read_anm(const void *bytes, size_t size, ln_hpl_model *model, ln_error *error);
void ln_hpl_model_free(ln_hpl_model *model);

// The first node of that name, or LN_HPL_NONE.
uint32_t ln_hpl_find_node(const ln_hpl_model *model, const char *name);

void ln_hpl_decompose(mat4 matrix, vec3 translation, versor rotation, vec3 scale);

// For the readers.
bool ln_hpl_add_node(ln_hpl_model *model, const char *name, uint32_t parent, mat4 local,
                     ln_error *error);
bool ln_hpl_add_track(ln_hpl_model *model, const char *node_name, uint32_t key_count,
                      ln_hpl_track **track, ln_error *error);
bool ln_hpl_allocate_weights(ln_hpl_model *model, ln_hpl_submesh *submesh, uint32_t vertex_count,
                             ln_error *error);
// Keeps the four heaviest.
void ln_hpl_add_weight(ln_hpl_submesh *submesh, uint32_t vertex, uint32_t node, float weight);

#endif
