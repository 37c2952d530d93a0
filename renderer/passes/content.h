// The scene's copy on the GPU. Each part follows its pool's journal and uploads only what changed.
// Arrays here are indexed by the slots of those pools.
#ifndef LANTERN_PASSES_CONTENT_H
#define LANTERN_PASSES_CONTENT_H

#include "passes/gpu.h"
#include "passes/viewpoint.h"
#include "scene/scene_data.h"

// ---- Textures ----

typedef struct ln_image_textures {
    rhi_texture stored, decoded; // as it is, and as sRGB; each is made on first use
} ln_image_textures;

typedef struct ln_textures {
    LN_ARRAY(ln_image_textures) images;
    rhi_texture white, white_cube;
    uint64_t seen;
    bool dropped; // this frame, a texture went with its image's change
} ln_textures;

void ln_textures_update(ln_textures *textures, ln_gpu *gpu, const ln_scene *scene);
void ln_textures_free(ln_textures *textures, rhi_device *device);
// The slot of an image, or of a flipbook's current frame; 0 for a null or stale one.
uint32_t ln_shown_image(const ln_scene *scene, ln_image image);
// Uploads it if need be, so not within a render pass. `is_color` decodes sRGB in a linear scene.
rhi_texture ln_image_texture(ln_textures *textures, ln_gpu *gpu, const ln_scene *scene,
                             uint32_t slot, bool is_color);
// Fills the mips of a storage texture whose first is in SHADER_READ, and leaves them all so.
void ln_generate_mips(ln_gpu *gpu, rhi_texture texture);

// ---- Materials ----

// In the order drawn.
typedef enum ln_layer {
    LN_LAYER_OPAQUE,
    LN_LAYER_OPAQUE_FORWARD, // what the G-buffer can't describe
    LN_LAYER_DECAL,
    LN_LAYER_OWN_STATE, // tests or writes depth in a way of its own
    LN_LAYER_TRANSLUCENT,
} ln_layer;

// In the order of MODEL in surface.glsl.
typedef enum ln_light_model {
    LN_MODEL_PBR,
    LN_MODEL_PHONG,
    LN_MODEL_AMNESIA,
    LN_MODEL_COUNT
} ln_light_model;

// How a material is drawn. Bytes, so that it compares whole.
typedef struct ln_material_traits {
    uint8_t layer;                            // ln_layer
    uint8_t model;                            // ln_light_model
    uint8_t forward_program, gbuffer_program; // ln_program
    uint8_t blend;                            // ln_blend
    bool cutout, double_sided, no_depth_test, glows, follows_light_level;
    bool water, refracts, reflects;
    bool mirrors;     // what it reflects is the scene, not a cube
    uint8_t cull;     // ln_cull_mode
    uint8_t override; // see ln_draw_state
    uint8_t order;
    bool own_shader, writes_depth, uses_stencil, clockwise;
    bool casts_in_own_state; // it is in LN_LAYER_OWN_STATE, yet a plain solid to a light
} ln_material_traits;

static inline rhi_cull ln_cull_of(const ln_material_traits *traits) {
    if (traits->cull == LN_CULL_DEFAULT)
        return traits->double_sided ? RHI_CULL_NONE : RHI_CULL_BACK;
    return (rhi_cull)(traits->cull - LN_CULL_NONE);
}

typedef struct ln_material_entry {
    uint32_t id; // 0 while the slot is free
    ln_material_traits traits;
    rhi_bind_group group;
    uint64_t binding_hash;
    bool flips; // it shows a flipbook, so its group is borrowed anew each frame
} ln_material_entry;

// Slot 0 is the default material.
typedef struct ln_materials {
    LN_ARRAY(ln_material_entry) entries;
    ln_buffer buffer;
    uint64_t seen;
    uint32_t anisotropy;
    ln_color_space color_space;
    // This frame.
    bool regrouped;       // some traits changed
    bool cutouts_changed; // some holes may have moved
} ln_materials;

void ln_materials_update(ln_materials *materials, ln_textures *textures, ln_gpu *gpu,
                         const ln_scene *scene, uint32_t anisotropy);
void ln_materials_free(ln_materials *materials, rhi_device *device);
// For a material's own shader and state (overrides.c). The second gives ln_draw_state.override.
void ln_override_traits(const ln_material_desc *desc, ln_material_traits *traits);
uint8_t ln_override_of(const ln_materials *materials, ln_gpu *gpu, const ln_material_desc *desc);

// ---- Geometry ----

typedef enum ln_vertex_store {
    LN_STORE_PLAIN,
    LN_STORE_RICH,
    LN_STORE_DEFORMED, // rich, and written by the GPU
    LN_STORE_COUNT,
} ln_vertex_store;

// Positions have a stream of their own, which is all that depth passes read.
typedef struct ln_vertex_buffers {
    ln_buffer positions, attributes;
    uint64_t used; // vertices
} ln_vertex_buffers;

typedef struct ln_mesh_entry {
    uint32_t first_vertex, vertex_count, first_index, index_count;
    uint8_t store;    // ln_vertex_store
    uint8_t topology; // rhi_topology
    bool has_normals;
    rhi_buffer rest; // what deform.glsl reads; made on first use
} ln_mesh_entry;

// All meshes share a few buffers, so that any run of draws can become one indirect call.
typedef struct ln_meshes {
    LN_ARRAY(ln_mesh_entry) meshes;
    ln_vertex_buffers stores[LN_STORE_COUNT];
    ln_buffer indices;
    uint64_t used_indices;
    LN_ARRAY(uint8_t) scratch;
    uint64_t seen;
    bool changed; // this frame
} ln_meshes;

// The bytes of a vertex in its second stream.
size_t ln_attribute_size(ln_vertex_store store);
void ln_meshes_update(ln_meshes *geometry, ln_gpu *gpu, const ln_scene *scene);
void ln_meshes_free(ln_meshes *geometry, rhi_device *device);
// True if the store was replaced, which loses its contents.
bool ln_meshes_reserve(ln_meshes *geometry, ln_gpu *gpu, ln_vertex_store store, uint64_t vertices);
void ln_meshes_upload_vertices(ln_meshes *geometry, ln_gpu *gpu, const ln_mesh_desc *mesh,
                               ln_vertex_store store, uint32_t first_vertex);

// ---- Instances ----

// Which views draw an instance.
enum {
    LN_SEEN_BY_CAMERA = 1,
    LN_STATIC_CASTER = 2,
    LN_DYNAMIC_CASTER = 4,
    LN_VIEW_KINDS = 3,
};

// Instances that one draw can cover.
typedef struct ln_batch {
    uint32_t first, count; // in the sorted arrays
    uint32_t material, mesh;
    uint32_t first_deformed_vertex;
    ln_layer layer;
    ln_vertex_store store;
    bool mirrored;
} ln_batch;

typedef struct ln_instance_entry {
    uint64_t key;   // sorts it into its batch; 0 while it isn't drawn
    uint32_t place; // in the sorted arrays
    ln_bounds bounds;
    uint8_t views;
    bool dynamic, needs_deforming;
} ln_instance_entry;

// Laid out for testing four boxes at a time.
typedef struct ln_box_block {
    float center[3][4], extent[3][4];
} ln_box_block;

enum {
    LN_GROUP_SIZE = 16, // instances in a group, and groups in a region
    // A view that sees a run this long draws it from `slot_buffer`, and copies nothing.
    LN_LONG_RUN = 2048,
};

// Groups are runs of the sorted instances, and regions runs of groups. Culling can take or leave
// either whole.
typedef struct ln_instance_region {
    uint16_t seen_by[LN_VIEW_KINDS][LN_GROUP_SIZE]; // for each group, a bit for each member
    uint16_t stale_groups;                          // a bit for each whose box is
} ln_instance_region;

typedef struct ln_sorted_instance {
    uint64_t key;
    uint32_t slot;
} ln_sorted_instance;

// Instances stay sorted by pipeline, material and mesh, so culling a view yields its draws without
// a sort. They are sorted again only when one comes, goes or changes batch.
typedef struct ln_instances {
    LN_ARRAY(ln_instance_entry) entries;
    ln_buffer buffer;
    uint64_t seen;

    LN_ARRAY(ln_sorted_instance) sorting; // with as much room again
    LN_ARRAY(uint32_t) slots;
    ln_buffer slot_buffer; // the same, and then as much room for a copy of one view's stream
    LN_ARRAY(ln_box_block) boxes, group_boxes, region_boxes;
    LN_ARRAY(ln_instance_region) regions;
    LN_ARRAY(uint32_t) stale_regions;
    LN_ARRAY(ln_batch) batches;
    uint32_t layers, models; // a bit for each that some batch has
    bool any_glow, any_deformed, any_pbr, any_gouraud;

    ln_bounds bounds;
    ln_buffer change_buffer;
    // This frame.
    bool resorted;
    ln_box_tree disturbed;                       // where casters were, and now are
    LN_ARRAY(struct ln_instance_change) changes; // for ln_instances_scatter
} ln_instances;

void ln_instances_update(ln_instances *instances, const ln_materials *materials,
                         const ln_meshes *geometry, ln_gpu *gpu, const ln_scene *scene);
// Once the writes are flushed, applies the changes that were too scattered to copy.
void ln_instances_scatter(const ln_instances *instances, ln_gpu *gpu);
void ln_instances_free(ln_instances *instances, rhi_device *device);

static inline ln_bounds ln_instances_bounds(const ln_instances *instances) {
    return instances->bounds;
}

// The boxes and groups (instance_groups.c). Resetting is false when memory runs out.
bool ln_groups_reset(ln_instances *instances, uint32_t instance_count);
void ln_groups_set(ln_instances *instances, const ln_instance_entry *entry);
void ln_groups_refit(ln_instances *instances);
// From 0 to 2^30, along a Morton curve: boxes with close numbers are mostly close in the world.
uint32_t ln_place_on_curve(ln_bounds world, ln_bounds bounds);

// ---- Skinning and morphing ----

typedef struct ln_deform_job {
    rhi_buffer rest;
    struct {
        uint32_t vertex_count, first_output;
        uint32_t first_joint_row, skinned;
        uint32_t first_morph_row, morph_count;
    } constants;
} ln_deform_job;

typedef struct ln_deformer {
    LN_ARRAY(ln_deform_job) jobs;
    LN_ARRAY(ln_vec4) pose;
    ln_buffer pose_buffer;
    uint64_t layout_hash; // of which mesh is where in the deformed store
} ln_deformer;

// Stages the poses that changed. Once the writes are flushed, ln_deformer_run applies them.
void ln_deformer_update(ln_deformer *deformer, ln_instances *instances, ln_meshes *geometry,
                        ln_gpu *gpu, const ln_scene *scene);
void ln_deformer_run(ln_deformer *deformer, const ln_meshes *geometry, ln_gpu *gpu);
void ln_deformer_free(ln_deformer *deformer, rhi_device *device);

// The first three rows of a matrix.
static inline void ln_matrix_rows(const ln_mat4 *matrix, ln_vec4 rows[3]) {
    const float *m = matrix->m;
    for (int i = 0; i < 3; i++)
        rows[i] = (ln_vec4){m[i], m[4 + i], m[8 + i], m[12 + i]};
}

#endif
