/* A scene: plain data that never touches the GPU. Build one here or with <lantern/load.h>, and draw
 * it with <lantern/renderer.h>.
 *
 *     ln_scene *scene = ln_scene_create(&error);
 *     ln_mesh_desc triangle = {.vertex_count = 3, .positions = corners};
 *     ln_mesh mesh = ln_mesh_create(scene, &triangle, &error);
 *     ln_node node = ln_node_create(scene, &(ln_node_desc){.transform.position.y = 1}, &error);
 *     ln_instance_create(scene, &(ln_instance_desc){.node = node, .mesh = mesh}, &error);
 *
 * Every kind of object has the same verbs, except that skins and clips have no `set`, and
 * instances no names to `find`:
 *
 *     create   makes one from a desc
 *     get      its desc with the defaults filled in, valid until the scene next changes; NULL for a
 *              stale id
 *     set      replaces its desc. To change a field, even to zero, copy what `get` returns and set
 *              that. A default that followed other fields then stays as it was. A light's range
 *              that was chosen for you is chosen again if you zero it.
 *     find     the first with a name, or null
 *     next     iterates: pass null for the first; null follows the last
 *     destroy  removes it; null and stale ids are ignored
 *
 * Changes are tracked, and renderers upload only those. One thread at a time may use a scene.
 */
#ifndef LANTERN_SCENE_H
#define LANTERN_SCENE_H

#include <lantern/animation.h>
#include <lantern/assets.h>
#include <lantern/base.h>
#include <lantern/effects.h>
#include <lantern/lighting.h>

#ifdef __cplusplus
extern "C" {
#endif

ln_scene *ln_scene_create(ln_error *error);
/* With all its objects. Destroy its renderers first. */
void ln_scene_destroy(ln_scene *scene);

/* ---- Nodes ----------------------------------------------------------------------------------- */

typedef struct ln_node_desc {
    const char *name;
    ln_node parent;
    ln_transform transform;
    const ln_mat4 *matrix;      /* replaces `transform`; may shear, and can't be animated */
    const float *morph_weights; /* for its instances' meshes; default all 0 */
    uint32_t morph_weight_count;
    bool hidden; /* with everything on it and below it */
} ln_node_desc;

ln_node ln_node_create(ln_scene *scene, const ln_node_desc *desc, ln_error *error);
bool ln_node_set(ln_scene *scene, ln_node node, const ln_node_desc *desc, ln_error *error);
const ln_node_desc *ln_node_get(const ln_scene *scene, ln_node node);
ln_node ln_node_find(const ln_scene *scene, const char *name);
ln_node ln_node_next(const ln_scene *scene, ln_node after);
/* Also destroys the nodes below it, and whatever is placed on any of them. */
void ln_node_destroy(ln_scene *scene, ln_node node);

/* The quick way to move a node. Returns false for a stale id or a number that isn't finite. */
bool ln_node_set_transform(ln_scene *scene, ln_node node, const ln_transform *transform);
/* As of the last evaluation; identity for a null or stale id. */
ln_mat4 ln_node_world(const ln_scene *scene, ln_node node);

/* ---- Instances ------------------------------------------------------------------------------- */

/* A mesh, drawn with a material at a node. Those that share both are drawn together. */
typedef struct ln_instance_desc {
    ln_node node; /* default: the origin */
    ln_mesh mesh;
    ln_material material; /* default: that of an empty ln_material_desc */
    ln_skin skin;
    ln_color color; /* multiplies the base colour; default opaque white */
    bool hidden;
    bool no_shadow;
    bool dynamic;      /* which class of caster it is, for lights that leave one out */
    bool keep_winding; /* a mirroring transform turns it inside out, as in Amnesia */
    ln_lamp lamp;      /* which it is part of */
    ln_filled filled;
    /* A view shows it if they share a bit; default 1. It casts its shadow in every view. */
    uint32_t layers;
} ln_instance_desc;

ln_instance ln_instance_create(ln_scene *scene, const ln_instance_desc *desc, ln_error *error);
bool ln_instance_set(ln_scene *scene, ln_instance instance, const ln_instance_desc *desc,
                     ln_error *error);
const ln_instance_desc *ln_instance_get(const ln_scene *scene, ln_instance instance);
ln_instance ln_instance_next(const ln_scene *scene, ln_instance after);
void ln_instance_destroy(ln_scene *scene, ln_instance instance);

/* Where one of its mesh's vertices is in the world, morphed and skinned, as of the last evaluation.
 * The origin for a stale id or an index out of range. */
ln_vec3 ln_instance_vertex(const ln_scene *scene, ln_instance instance, uint32_t index);

/* ---- Cameras --------------------------------------------------------------------------------- */

/* The aspect ratio is always the target's. */
typedef struct ln_lens {
    float fov;          /* vertical, in radians; default pi / 4 */
    float ortho_height; /* not 0: orthographic, and this tall */
    float near_plane;   /* default: chosen from the scene's size */
    float far_plane;    /* default: none */
} ln_lens;

/* Where a picture is taken from. */
typedef struct ln_view {
    ln_vec3 position;
    ln_quat rotation;
    ln_lens lens;
} ln_view;

/* A view kept in the scene: a file's camera, or the eye at one of a map's player starts. */
typedef struct ln_camera_desc {
    const char *name;
    ln_node node;
    ln_lens lens;
    bool player_start;
} ln_camera_desc;

ln_camera ln_camera_create(ln_scene *scene, const ln_camera_desc *desc, ln_error *error);
bool ln_camera_set(ln_scene *scene, ln_camera camera, const ln_camera_desc *desc, ln_error *error);
const ln_camera_desc *ln_camera_get(const ln_scene *scene, ln_camera camera);
ln_camera ln_camera_find(const ln_scene *scene, const char *name);
ln_camera ln_camera_next(const ln_scene *scene, ln_camera after);
void ln_camera_destroy(ln_scene *scene, ln_camera camera);

/* As of the last evaluation. */
ln_view ln_camera_view(const ln_scene *scene, ln_camera camera);
/* With +Y up and the default lens. */
ln_view ln_view_look_at(ln_vec3 eye, ln_vec3 target);
/* Shows all of `bounds` on a target whose width over its height is `aspect`. */
ln_view ln_view_framing(ln_bounds bounds, float aspect);

/* ---- Evaluation ------------------------------------------------------------------------------ */

typedef struct ln_moment {
    double time;
    uint32_t seed; /* for flicker and particles */
    ln_view view;  /* billboards, particles and the hand lantern follow it */
} ln_moment;

/* Works out poses, world transforms, flicker and particles. The result depends on the scene and the
 * moment alone, never on earlier evaluations, and the cost on what has changed. Drawing does this
 * for you; call it yourself to read the results first. */
bool ln_scene_evaluate(ln_scene *scene, const ln_moment *moment, ln_error *error);

/* Around the visible instances, as of the last evaluation. */
ln_bounds ln_scene_bounds(const ln_scene *scene);
/* The same with no slack, for the price of transforming every vertex. */
ln_bounds ln_scene_exact_bounds(const ln_scene *scene);

/* ---- Picking --------------------------------------------------------------------------------- */

/* Where a ray or a pixel meets a mesh. */
typedef struct ln_hit {
    ln_instance instance;
    ln_vec3 position; /* in the world */
    ln_vec3 normal;   /* of the triangle, on the side that was hit */
    float distance;   /* from the ray's origin, or from the eye's plane in an orthographic view */
} ln_hit;

typedef struct ln_ray {
    ln_vec3 origin;
    ln_vec3 direction;  /* of any length */
    float max_distance; /* default: no limit */
    uint32_t layers;    /* it meets instances that have any of these bits; default all */
} ln_ray;

/* Finds the nearest triangle of a visible instance, morphed and skinned, as of the last evaluation.
 * On a miss it returns false and zeroes `hit`, which may be NULL.
 *
 * A ray passes through the sides that a material culls, the holes in cut-outs, points, lines and
 * Amnesia's decal meshes, but never between triangles that share an edge. Translucent surfaces stop
 * it. It knows nothing of what only the GPU has: external vertices and textures, and your shaders.
 *
 * The scene builds search trees as rays need them, so the first few rays take longer. */
bool ln_scene_raycast(ln_scene *scene, const ln_ray *ray, ln_hit *hit);

/* The ray through a point of a view's picture, in pixels from the top left corner: the first
 * pixel's centre is 0.5, 0.5. It starts at the eye, or on the eye's plane in an orthographic view,
 * has a unit direction, and ends at the far plane if there is one. */
ln_ray ln_view_ray(const ln_view *view, float x, float y, uint32_t width, uint32_t height);

/* ---- Counts ---------------------------------------------------------------------------------- */

typedef struct ln_scene_counts {
    uint64_t triangles; /* over all instances */
    uint32_t images, materials, meshes, nodes, skins, instances, lights, cameras, clips;
    uint32_t billboards, emitters, fog_areas, lamps, decals;
} ln_scene_counts;

ln_scene_counts ln_scene_count(const ln_scene *scene);

#ifdef __cplusplus
}
#endif

#endif
