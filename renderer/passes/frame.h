// The renderer's state, and the passes that make up a frame.
#ifndef LANTERN_PASSES_FRAME_H
#define LANTERN_PASSES_FRAME_H

#include "base/workers.h"
#include "passes/content.h"
#include "passes/graph.h"
#include "passes/illumination.h"

#define LN_DEPTH_FORMAT RHI_FORMAT_D32_FLOAT
#define LN_HDR_FORMAT RHI_FORMAT_RGBA16_FLOAT
#define LN_SHAPE_FORMAT RHI_FORMAT_RG32_UINT

// Instances of one batch. Their slots are a run of the draw list's instance stream.
typedef struct ln_draw {
    uint32_t batch;
    uint32_t first, count;
    bool in_place; // they are a run of ln_instances.slot_buffer instead
} ln_draw;

// What one view sees, in the order of the batches.
typedef struct ln_draw_list {
    const ln_viewpoint *viewpoint;
    LN_ARRAY(ln_draw) draws;
    ln_staged stream;
    uint32_t instance_count, streamed_count; // the second leaves out draws that are in place
    LN_ARRAY(uint16_t) visible;              // for each group, a bit for each member
    LN_ARRAY(uint8_t) ranks;                 // of each opaque draw
    LN_ARRAY(uint32_t) order;                // those draws, by rank
} ln_draw_list;

// Of the instance at that place in the sorted arrays.
static inline bool ln_list_sees(const ln_draw_list *list, uint32_t place) {
    return list->visible.items[place / LN_GROUP_SIZE] >> place % LN_GROUP_SIZE & 1;
}

// Something to blend.
typedef struct ln_translucent {
    uint32_t side; // of the water
    float depth;
    uint32_t order;       // settles ties
    uint32_t batch, slot; // without an instance's slot, the batch is one of the scene's quads
} ln_translucent;

// This frame's textures. Their passes are dropped unless something reads them.
typedef struct ln_frame_targets {
    ln_target output;
    ln_target color, depth; // what surfaces are drawn into, which may be multisampled
    ln_target scene_depth;  // of opaque surfaces, single-sampled
    ln_target scene_color;  // all the light, single-sampled
    ln_target occlusion;    // may be 0
    ln_target shadow_atlas;
    ln_target decals[2];                         // may be 0
    ln_target backdrop, mirror;                  // what translucents refract and reflect; may be 0
    ln_target albedo, specular, shape, emissive; // the G-buffer
} ln_frame_targets;

// What a pass that sets bind group 2 reads.
#define LN_LIGHTING_READS(t) (t)->shadow_atlas, (t)->occlusion, (t)->decals[0], (t)->decals[1]

typedef LN_ARRAY(ln_translucent) ln_translucents;

typedef struct ln_mirror {
    bool in_scene, visible;
    bool entered;                    // its view and the camera's have changed places
    ln_vec4 plane;                   // of the nearest water in view, facing the camera; or zero
    LN_ARRAY(uint32_t) light_places; // by slot: a light's index among the camera's, plus 1
    void (*records[LN_MAX_PASSES])(ln_renderer *r, const ln_pass *pass);

    // Its view: these stand in for the renderer's fields of the same names.
    ln_render_settings settings;
    uint32_t width, height;
    ln_viewpoint camera;
    struct ln_gpu_frame uniforms;
    ln_buffer uniform_buffer;
    ln_lights lights;
    ln_frame_targets targets;
    ln_draw_list camera_draws;
    ln_translucents translucents;
} ln_mirror;

// Consecutive draws with one material. gbuffer_resolve.glsl takes these as constants.
typedef struct ln_material_run {
    uint32_t first_id, id_count; // of their triangles
    uint32_t first_draw, end_draw;
} ln_material_run;

typedef struct ln_visibility {
    LN_ARRAY(struct ln_gpu_numbered_draw) draws; // the camera's opaque ones
    LN_ARRAY(ln_material_run) runs;
    ln_buffer draw_buffer, dispatches, tiles;
} ln_visibility;

// The sprites that are blended in compute.
typedef struct ln_splats {
    LN_ARRAY(uint32_t) places; // for each of the scene's batches: its first quad here plus 1, or 0
    LN_ARRAY(struct ln_splat_quad) quads;
    ln_buffer buffer;
} ln_splats;

// The sprites that are drawn as meshes.
typedef struct ln_sprite_meshes {
    LN_ARRAY(struct ln_gpu_instance) instances; // for each of the scene's batches, or for none
    ln_buffer buffer;
} ln_sprite_meshes;

// The parts of a frame that can be recorded at the same time, in the order that they run. Passes in
// the first may change the renderer as they record. The rest are given a copy: they may change its
// first few fields, and must not read what passes of the first lane write.
typedef enum ln_lane {
    LN_LANE_GEOMETRY, // after uploads, shadows and the mirror
    LN_LANE_SURFACES,
    LN_LANE_TRANSLUCENTS,
    LN_LANE_POST,
    LN_LANE_COUNT
} ln_lane;

typedef struct ln_lanes {
    ln_renderer *copies; // one for each lane but the first; NULL until they are wanted
    ln_workers *workers;
    uint32_t thread_count; // that `workers` was asked for
    uint32_t default_thread_count;
    bool light; // the last frame was quicker to record than to share out
} ln_lanes;

struct ln_renderer {
    // Each lane has its own.
    ln_gpu gpu;
    ln_graph graph;
    ln_translucents translucents;

    // From here on, lanes have copies.
    ln_scene *scene;
    ln_lanes lanes;

    ln_textures textures;
    ln_materials materials;
    ln_meshes geometry;
    ln_instances instances;
    ln_deformer deformer;

    ln_lights lights;
    ln_light_images light_images;
    ln_box_tree light_reaches; // of all lights, while a material follows the light level
    ln_shadows shadows;
    ln_sky_light sky_light;
    ln_mirror mirror;
    ln_visibility visibility;
    ln_splats splats;
    ln_sprite_meshes sprite_meshes;
    ln_translucents own_state_sprites; // `side` is the material's order
    LN_ARRAY(struct ln_gpu_fog_area) fog_areas;
    ln_buffer fog_area_buffer;

    ln_buffer uniform_buffer;
    rhi_texture own_target; // of ln_renderer_draw_to_memory
    rhi_state own_target_state;

    // This frame.
    ln_render_settings settings; // with the defaults filled in
    uint32_t width, height;
    bool output_is_storage;
    ln_viewpoint camera;
    struct ln_gpu_frame uniforms;
    ln_frame_targets targets;
    ln_draw_list camera_draws, shadow_draws;
    ln_staged quads; // the scene's, once any is drawn
    rhi_texture sky;
};

static inline bool ln_scene_is_linear(const ln_renderer *r) {
    return r->scene->environment.color_space == LN_COLOR_LINEAR;
}

// A graph texture the size of the picture.
static inline ln_target ln_screen_target(ln_renderer *r, const char *name, rhi_format format,
                                         uint32_t samples) {
    return ln_graph_create(&r->graph, (ln_target_desc){name, format, r->width, r->height, samples});
}

// Bindings of graph textures, while passes record. Where there is no target, they are white.
static inline rhi_binding ln_read_exact(ln_renderer *r, ln_target target) {
    return ln_gpu_exact(&r->gpu,
                        target ? ln_graph_texture_of(&r->graph, target) : r->textures.white);
}

static inline rhi_binding ln_read_smooth(ln_renderer *r, ln_target target) {
    return ln_gpu_smooth(&r->gpu, ln_read_exact(r, target).texture);
}

static inline rhi_binding ln_write_to(const ln_renderer *r, ln_target target) {
    return (rhi_binding){.texture = ln_graph_texture_of(&r->graph, target)};
}

// Fills in what the uniforms say of `camera`, `width` and `height`.
void ln_set_view_uniforms(ln_renderer *r);
void ln_stage_uniforms(ln_renderer *r);

// Set groups 0, 2 and 3 for the current pipeline.
void ln_bind_frame(ln_renderer *r);
void ln_bind_frame_for_sprite_meshes(ln_renderer *r);
void ln_bind_lighting(ln_renderer *r);
void ln_bind_backdrop(ln_renderer *r);

// ---- Recording on several threads (lanes.c), in the order called ----

uint32_t ln_default_thread_count(ln_renderer *r);
// Wakes the workers, a little before they are needed.
void ln_lanes_prepare(ln_renderer *r);
// A parallel loop on them.
void ln_lanes_run(ln_renderer *r, uint32_t count, ln_job *job, void *context);

// For the passes that are added from now on.
static inline void ln_enter_lane(ln_renderer *r, ln_lane lane) {
    if (r->settings.thread_count > 1 && !r->mirror.entered)
        r->graph.lane = LN_MAX(r->graph.lane, lane);
}

// Plans the graph, and records the uploads and then its passes.
void ln_lanes_record(ln_renderer *r);
bool ln_lanes_end_frame(ln_renderer *r);
void ln_lanes_free(ln_lanes *lanes);

// ---- Drawing meshes (culling.c, occluders.c, draws.c) ----

typedef enum ln_mesh_pass {
    LN_DRAW_SHADOW,
    LN_DRAW_DEPTH,
    LN_DRAW_GBUFFER,
    LN_DRAW_SHADED, // opaque layers over their own depth; the others blended
    LN_DRAW_GLOW,
    LN_DRAW_BEND, // this and the next: see translucent.glsl
    LN_DRAW_SHEEN,
} ln_mesh_pass;

// See MeshConstants in mesh.glsl.
typedef struct ln_mesh_constants {
    ln_mat4 eye_to_clip;
    ln_vec4 origin, tint;
} ln_mesh_constants;

static inline ln_mesh_constants ln_mesh_constants_of(const ln_viewpoint *viewpoint) {
    ln_vec3 origin = viewpoint->origin;
    return (ln_mesh_constants){
        ln_viewpoint_matrix(viewpoint), {origin.x, origin.y, origin.z, 0}, {1, 1, 1, 1}};
}

// Whether its front faces are the clockwise ones, in a view that doesn't mirror.
static inline bool ln_is_clockwise(const ln_renderer *r, const ln_batch *batch) {
    return batch->mirrored != r->materials.entries.items[batch->material].traits.clockwise;
}

static inline uint32_t ln_first_vertex(const ln_batch *batch, const ln_mesh_entry *mesh) {
    return batch->store == LN_STORE_DEFORMED ? batch->first_deformed_vertex : mesh->first_vertex;
}

#define LN_OPAQUE_LAYERS (1U << LN_LAYER_OPAQUE | 1U << LN_LAYER_OPAQUE_FORWARD)

// Skips what is already set from one draw to the next. After anything else has been drawn, start a
// new one.
typedef struct ln_mesh_drawer {
    ln_renderer *r;
    const ln_draw_list *list;
    ln_mesh_pass pass;
    bool started;
    ln_draw_state state;
    ln_vertex_store store;
    rhi_bind_group material;
    bool tinted, in_place;
} ln_mesh_drawer;

// Lists the instances in a viewpoint's frustum that have any of the `views` bits.
void ln_cull(ln_renderer *r, const ln_viewpoint *viewpoint, uint32_t views, ln_draw_list *list);
// Fills that list's `order`, from near to far. False after a failure.
bool ln_order_opaque_draws(ln_renderer *r, ln_draw_list *list);
// Draws the depth of that list's cut-outs, and of what covers many pixels with each triangle.
void ln_draw_occluders(ln_renderer *r, ln_draw_list *list);
void ln_draw_list_free(ln_draw_list *list);
// Sets vertex buffer 0 to where that draw's slots are.
void ln_set_instance_stream(ln_renderer *r, const ln_draw_list *list, ln_draw draw);
// `tint` may be NULL.
void ln_draw_mesh(ln_mesh_drawer *drawer, ln_draw draw, const ln_vec4 *tint);
// `layers` has a bit for each ln_layer.
void ln_draw_layers(ln_renderer *r, const ln_draw_list *list, ln_mesh_pass pass, uint32_t layers);

// ---- Drawing billboards and particles (sprites.c) ----

// As ln_mesh_drawer.
typedef struct ln_sprite_drawer {
    ln_renderer *r;
    bool started;
    ln_draw_state state;
    rhi_bind_group material;
    bool tinted;
} ln_sprite_drawer;

static inline const ln_material_entry *ln_sprite_material(const ln_renderer *r,
                                                          const ln_quad_batch *batch) {
    return &r->materials.entries.items[ln_pool_slot(&r->scene->materials, batch->material.id)];
}

// Draws `count` of the scene's batches, which share a material. `tint` may be NULL.
void ln_draw_sprites(ln_sprite_drawer *drawer, uint32_t first, uint32_t count, ln_mesh_pass pass,
                     const ln_vec4 *tint);

// The push constants that follow the tint, for visible_share in quads.glsl.
typedef struct ln_halo_constants {
    ln_vec3 center;
    float instance; // for halo_fade.glsl
    ln_vec3 extent;
    float rays;
} ln_halo_constants;
ln_halo_constants ln_halo_constants_of(const ln_renderer *r, const ln_quad_batch *batch);

// Sprites that the quads' own vertex stage can't draw (sprite_meshes.c).
bool ln_is_sprite_mesh(const ln_renderer *r, const ln_quad_batch *batch);
void ln_sprite_meshes_update(ln_renderer *r);
// Fades the halos among them: those of the own-state pass, or the rest.
void ln_add_halo_pass(ln_renderer *r, bool own_state);
// With the pipeline and its groups set. `instance` is the index of the first batch that it joins.
void ln_draw_sprite_mesh(ln_renderer *r, const ln_quad_batch *batch, uint32_t instance);
void ln_sprite_meshes_free(ln_sprite_meshes *meshes, rhi_device *device);

// Picks and stages the batches to blend in compute (splats.c). False if this view never has any.
bool ln_splats_choose(ln_renderer *r);
// Blends such a batch into `color`, outside a render pass. `tint` may be NULL.
void ln_splat(ln_renderer *r, uint32_t batch, const ln_vec4 *tint);
void ln_splats_free(ln_splats *splats, rhi_device *device);

// ---- Water's mirror (mirror.c) and fog areas (fog.c), in the order called ----

// Finds the nearest water, and the camera's image in it.
void ln_mirror_place(ln_renderer *r);
// Stages those that either of them may see.
void ln_fog_areas_update(ln_renderer *r);
// Clusters the lights that the mirror sees. Those that the camera doesn't see join its list, in no
// cluster, so that they get images and shadows too.
void ln_mirror_find_lights(ln_renderer *r);
// Sets `targets.mirror`, if the scene has water that reflects.
void ln_add_mirror_passes(ln_renderer *r);
void ln_mirror_free(ln_mirror *mirror, rhi_device *device);

// ---- Passes ----

// Each sets `color`, `depth`, `scene_depth` and `occlusion`, and draws the opaque surfaces and sky.
void ln_add_forward_passes(ln_renderer *r);
void ln_add_deferred_passes(ln_renderer *r);
// Sets the G-buffer, `depth` and `scene_depth`.
void ln_add_gbuffer_pass(ln_renderer *r);
// Its way of filling them without drawing materials (visibility.c), where that is wanted and can
// be.
bool ln_fills_gbuffer_in_compute(const ln_renderer *r);
void ln_add_visibility_passes(ln_renderer *r);
void ln_visibility_free(ln_visibility *visibility, rhi_device *device);
// Sets `decals` from `scene_depth`, if the scene has any.
void ln_add_decal_pass(ln_renderer *r);
// Shades opaque layers over their depth, then the sky around them.
void ln_add_opaque_pass(ln_renderer *r, uint32_t layers);
// What shows where there is neither a surface nor a sky image.
ln_color ln_background(const ln_renderer *r);
// Sets `occlusion` from `scene_depth`, if anything is lit in a way that it would darken.
void ln_add_occlusion_passes(ln_renderer *r);
// Blends into `color`, and sets `scene_color`.
void ln_add_translucent_passes(ln_renderer *r);
// `color` as it is now, single-sampled: itself, unless it is multisampled.
ln_target ln_add_resolve_pass(ln_renderer *r);
// From `scene_color` to `output`.
void ln_add_post_passes(ln_renderer *r);
// In place of all those.
void ln_add_debug_passes(ln_renderer *r);
// It has a stencil only while some material uses one.
rhi_format ln_scene_depth_format(const ln_renderer *r);
// Draws LN_LAYER_OWN_STATE into `color` and `depth`.
void ln_add_own_state_pass(ln_renderer *r);
// Once a frame, before that. The mirror draws them in the camera's order.
void ln_list_own_state_sprites(ln_renderer *r);
// By `side`, then from far to near.
void ln_sort_translucents(ln_translucent *items, uint32_t count);
// Fills in its defaults, and checks it.
bool ln_complete_wireframe(ln_wireframe *wireframe, ln_error *error);
// Draws the edges that `scene_depth` doesn't hide into the true output.
void ln_add_wireframe_pass(ln_renderer *r, ln_target output);

#endif
