/* Lantern RHI: acceleration structures for ray queries. docs/rays.md is the manual.
 *
 * A scene is a top-level structure, together with the memory of the meshes (bottom-level
 * structures) that its instances place. Shaders trace it with GLSL's rayQueryEXT or HLSL's
 * RayQuery, through rhi_binding.ray_scene. */
#ifndef RHI_RAYS_H
#define RHI_RAYS_H

#include "rhi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No backend sets this: the RHI does, if it was built with shaders for the backend's target. */
#define RHI_FEATURE_RAYS RHI_FEATURE_BIT(32)
/* A hint: the device's own ray queries do the work, in place of the RHI's traversal. */
#define RHI_FEATURE_NATIVE_RAYS RHI_FEATURE_BIT(33)

enum {
    RHI_MAX_RAY_TRIANGLES = 1 << 22, /* in one mesh */
    RHI_MAX_RAY_INSTANCES = 1 << 20,
    RHI_MAX_RAY_MESHES = 1 << 20, /* in one scene */
};

typedef uint32_t rhi_ray_instance_flags;
enum {
    RHI_RAY_INSTANCE_TWO_SIDED = 1 << 0, /* rays that cull by facing hit it all the same */
    RHI_RAY_INSTANCE_CLOCKWISE_FRONT = 1 << 1,
    /* Either one overrides the geometry's `cut_out`, and a ray's flags override both. */
    RHI_RAY_INSTANCE_OPAQUE = 1 << 2,
    RHI_RAY_INSTANCE_CUT_OUT = 1 << 3,
};

/* The layout of instances in a buffer. */
typedef struct rhi_ray_instance {
    float transform[3]
                   [4]; /* rows, from the mesh's space to the world; nothing hits a singular one */
    uint32_t mesh;      /* from rhi_ray_mesh_get_index; 0 leaves the instance out */
    uint32_t custom_index; /* shaders get its low 24 bits */
    uint32_t mask;         /* 8 bits, one of which a ray's mask must share; default 0xff */
    rhi_ray_instance_flags flags;
} rhi_ray_instance;

typedef struct rhi_ray_scene_desc {
    const char *label;
    uint32_t max_triangles; /* of all its meshes together */
    uint32_t max_meshes;    /* default 1024 */
    /* With RHI_BUFFER_STORAGE. It holds rhi_ray_instance records, and must outlast the builds. */
    rhi_buffer instances;
    uint32_t max_instances; /* in one build; default: all that the buffer holds */
} rhi_ray_scene_desc;

/* Build it before any shader traces it. Fails with RHI_ERROR_UNSUPPORTED without RHI_FEATURE_RAYS,
 * or if it is too large for one storage buffer. */
rhi_result rhi_ray_scene_create(rhi_device *device, const rhi_ray_scene_desc *desc,
                                rhi_ray_scene *scene);

/* Destroy its meshes first. */
void rhi_ray_scene_destroy(rhi_device *device, rhi_ray_scene scene);

/* A list of triangles. Its buffers have RHI_BUFFER_STORAGE, and must outlast the builds. Nothing
 * hits a triangle that has a vertex which is not finite, or an index of `vertex_count` or more. */
typedef struct rhi_ray_geometry {
    rhi_buffer vertices;    /* a position is three floats */
    uint64_t vertex_offset; /* of the first position; a multiple of 4 */
    uint32_t vertex_stride; /* a multiple of 4; default 12 */
    uint32_t vertex_count;  /* default: all that the buffer holds */
    rhi_buffer indices;     /* null: each three vertices are a triangle */
    uint64_t index_offset;  /* a multiple of the index size */
    rhi_index_type index_type;
    uint32_t triangle_count;
    bool cut_out; /* not opaque: the shader confirms or ignores each hit */
} rhi_ray_geometry;

typedef struct rhi_ray_mesh_desc {
    const char *label;
    rhi_ray_scene scene;
    const rhi_ray_geometry *geometries; /* a hit gives its place here as its geometry index */
    uint32_t geometry_count;
    bool allow_refit;
} rhi_ray_mesh_desc;

/* Reads no geometry yet. Fails with RHI_ERROR_OUT_OF_MEMORY if the scene is full. */
rhi_result rhi_ray_mesh_create(rhi_device *device, const rhi_ray_mesh_desc *desc,
                               rhi_ray_mesh *mesh);

/* Lists begun after this must build the scene without it before they trace the scene. */
void rhi_ray_mesh_destroy(rhi_device *device, rhi_ray_mesh mesh);

/* What its instances hold in `mesh`: 1 to the scene's max_meshes, or 0 for a dead handle. */
uint32_t rhi_ray_mesh_get_index(rhi_device *device, rhi_ray_mesh mesh);

/* The commands go outside passes, on the graphics or the compute queue, and unset the pipeline and
 * all that is bound. They read their buffers as a dispatch would, in SHADER_READ or COMMON. A scene
 * needs no barriers: on one queue, its builds and the shaders that trace it take effect in order.
 * One thread at a time records the builds of one mesh, or those of one scene.
 *
 * A refit keeps the last build's tree and moves its boxes. It is quicker than a build, but rays get
 * slower as things move apart. It may change positions and the members of instances, but neither
 * indices nor which triangles and instances are left out. */

/* After either, build or refit the scene before tracing it. */
void rhi_cmd_build_ray_mesh(rhi_list *list, rhi_ray_mesh mesh);
void rhi_cmd_refit_ray_mesh(rhi_list *list, rhi_ray_mesh mesh);

/* From `count` records of its buffer, from record `first` on; a hit's instance index counts from
 * there. Their meshes have been built. A refit has the last build's `count`. */
void rhi_cmd_build_ray_scene(rhi_list *list, rhi_ray_scene scene, uint32_t first, uint32_t count);
void rhi_cmd_refit_ray_scene(rhi_list *list, rhi_ray_scene scene, uint32_t first, uint32_t count);

/* Starts the labels of the buffers that hold scenes, as messages and captures show them. */
#define RHI_RAY_LABEL_PREFIX "RHI rays: "

#ifdef __cplusplus
}
#endif
#endif
