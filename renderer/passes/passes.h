// The passes of a frame. Each function adds some to the graph: it takes their inputs and returns
// their outputs. renderer.c calls them in order.
#ifndef LANTERN_PASSES_PASSES_H
#define LANTERN_PASSES_PASSES_H

#include "view/view.h"

// ---- Before the views ----

// Draws the maps that are out of date, and returns the atlas. Any view will do.
ln_resource ln_add_shadow_maps(ln_graph *graph, ln_shadows *shadows, const ln_render_view *view);

// ---- Geometry ----

// gbuffer.glsl has the layout. In the forward pipeline there is only the depth.
typedef struct ln_gbuffer {
    ln_resource albedo, specular, shape, emissive, depth;
} ln_gbuffer;

#define LN_SHAPE_FORMAT RHI_FORMAT_RG32_UINT

ln_resource ln_add_depth_prepass(ln_graph *graph, const ln_render_view *view, uint32_t samples);
ln_gbuffer ln_add_gbuffer(ln_graph *graph, const ln_render_view *view);
// Its way of filling one without drawing materials, where that is wanted and can be.
bool ln_uses_visibility_buffer(const ln_graph *graph, const ln_render_view *view);
void ln_add_visibility_buffer(ln_graph *graph, const ln_render_view *view, ln_gbuffer gbuffer);

// ---- Opaque surfaces ----

// What surfaces are drawn into, which may be multisampled.
typedef struct ln_attachments {
    ln_resource color, depth;
} ln_attachments;

// The pictures of a camera's reflections. Any may be 0.
typedef struct ln_reflections {
    ln_resource water, mirrors[LN_MAX_MIRRORS];
} ln_reflections;

// Leaves them 0 if the scene has no decals.
void ln_add_decals(ln_graph *graph, const ln_render_view *view, ln_resource depth,
                   ln_resource decals[2]);
// 0 unless something is lit in a way that it would darken.
ln_resource ln_add_ssao(ln_graph *graph, const ln_render_view *view, ln_resource depth);
// Each shades all the opaque surfaces, and draws the sky around them.
ln_attachments ln_add_forward_shading(ln_graph *graph, const ln_render_view *view,
                                      ln_resource depth, ln_shading_inputs shading);
ln_attachments ln_add_deferred_shading(ln_graph *graph, const ln_render_view *view,
                                       ln_gbuffer gbuffer, ln_shading_inputs shading);
// Their last step: some queues over their own depth, and the sky.
void ln_add_forward_queues(ln_graph *graph, const ln_render_view *view, ln_attachments into,
                           ln_shading_inputs shading, uint32_t queues);
// LN_QUEUE_OWN_STATE. `depth` has one sample.
void ln_add_own_state(ln_graph *graph, const ln_render_view *view, ln_attachments into,
                      ln_resource depth, ln_shading_inputs shading);
// What the mirrors among all those show.
void ln_add_planar_reflections(ln_graph *graph, const ln_render_view *view, ln_attachments into,
                               ln_shading_inputs shading, const ln_reflections *reflections);

// ---- Translucents ----

// `depth` has one sample.
void ln_add_translucents(ln_graph *graph, const ln_render_view *view, ln_attachments into,
                         ln_resource depth, ln_shading_inputs shading,
                         const ln_reflections *reflections);
// Whether a batch of sprites covers so much that it is quicker to blend in compute.
bool ln_suits_compute_sprites(const ln_render_view *view, const ln_quad_batch *batch);
void ln_add_compute_sprites(ln_graph *graph, const ln_render_view *view, ln_attachments into,
                            const ln_quad_batch *batch, ln_vec4 tint);
// `color` with one sample: itself, unless it is multisampled.
ln_resource ln_add_resolve(ln_graph *graph, const ln_render_view *view, ln_resource color);
// Likewise, but never itself.
ln_resource ln_add_color_copy(ln_graph *graph, const ln_render_view *view, ln_resource color);

// ---- Post-processing ----

enum {
    LN_MAX_BLUR_LEVELS = 8
};

// Ever smaller blurs of a picture, made as they are asked for.
typedef struct ln_blur_pyramid {
    ln_resource scene, glow;
    float scene_weight;
    ln_resource levels[LN_MAX_BLUR_LEVELS];
    uint32_t count;
} ln_blur_pyramid;

// The picture is `scene_weight` of the scene and `weight` of the texture, which may be 0.
typedef struct ln_bloom {
    ln_resource texture;
    float scene_weight, weight;
} ln_bloom;

// A level from 1 up, blurred again as it is enlarged to the size of the one before.
ln_resource ln_add_upsampled_blur(ln_graph *graph, const ln_render_view *view,
                                  ln_blur_pyramid *blurs, uint32_t level);
ln_bloom ln_add_bloom(ln_graph *graph, const ln_render_view *view, ln_blur_pyramid *blurs,
                      ln_resource depth);
// These write a storage texture of RGBA8_UNORM, RGBA16_FLOAT or, the first, RGBA32_FLOAT.
void ln_add_tonemap(ln_graph *graph, const ln_render_view *view, ln_resource color, ln_bloom bloom,
                    ln_resource glare, ln_resource into);
void ln_add_fxaa(ln_graph *graph, const ln_render_view *view, ln_resource picture,
                 ln_resource into);
// Copies a finished picture into a part of any colour target, which keeps its bytes.
void ln_add_present(ln_graph *graph, ln_resource picture, ln_resource target, rhi_rect viewport);

// ---- In place of a picture, or over it ----

void ln_add_debug_view(ln_graph *graph, const ln_render_view *view, ln_gbuffer gbuffer,
                       ln_shading_inputs shading, ln_resource into);
// The edges that `depth` doesn't hide. If `into` has no contents, it gets the background.
void ln_add_wireframe(ln_graph *graph, const ln_render_view *view, ln_resource depth,
                      ln_resource into);

// ---- For a game ----

// All that motion vectors remember of the last frame.
typedef struct ln_motion_history {
    ln_viewpoint cameras[LN_MAX_VIEWS]; // without jitter
    uint32_t known_cameras;             // a bit for each
    // Of the last frame that used motion vectors. Frames take turns with the buffers.
    uint64_t frame, instances_seen, meshes_seen;
    uint32_t instance_count;
    ln_buffer instances[2], positions[2];
    ln_number_map first_vertex_of; // each deformed instance
} ln_motion_history;

// Of surfaces in `depth`, which has one sample.
ln_resource ln_add_normals(ln_graph *graph, const ln_render_view *view, ln_gbuffer gbuffer);
ln_resource ln_add_motion(ln_graph *graph, const ln_render_view *view, ln_resource depth,
                          const ln_motion_history *history);
// Without jitter. It is the view's own if it is new.
ln_viewpoint ln_previous_viewpoint(const ln_motion_history *history, const ln_render_view *view);
// After every view. Objects are remembered only `with_objects`.
void ln_add_motion_history(ln_graph *graph, const ln_views *views, bool with_objects,
                           ln_motion_history *history);
void ln_motion_history_free(ln_motion_history *history, rhi_device *device);

// The hooks of one view, or with no view those of the frame.
typedef struct ln_hooks {
    const ln_draw_desc *draw;
    const ln_render_view *view;
    const ln_motion_history *history;
} ln_hooks;

bool ln_has_hook(const ln_hooks *hooks, ln_hook_point point);
void ln_call_hooks(ln_graph *graph, const ln_hooks *hooks, ln_hook_point point,
                   ln_view_textures *textures);

// The readback buffer for a draw's picks, which the caller destroys; null if it has none.
rhi_buffer ln_add_picks(ln_graph *graph, const ln_views *views, const ln_draw_desc *draw);
// Once the frame has finished.
void ln_read_picks(rhi_device *device, rhi_buffer readback, const ln_draw_desc *draw);

#endif
