// What lights a frame: the visible lights and their clusters, ramps and gobos, shadow maps, and the
// environment. Together they make bind group 2 of lights.glsl.
#ifndef LANTERN_PASSES_ILLUMINATION_H
#define LANTERN_PASSES_ILLUMINATION_H

#include "passes/content.h"

#include "gpu_types.h"

// ---- Lights and clusters ----

typedef struct ln_visible_light {
    const ln_light_record *record;
    uint32_t id;
    ln_range x, y; // what it covers of the view, which runs from -1 to 1 from the top left
    ln_range depth;
    uint32_t first_slice_row;
    bool shaped;                     // see PLAIN_LIGHTS in lights.glsl
    bool directional, casts_shadows; // copies, which spare loops over many lights their records
} ln_visible_light;

typedef struct ln_lights {
    LN_ARRAY(ln_visible_light) found, visible; // the second is plain then shaped, by depth
    LN_ARRAY(struct ln_gpu_light) packed;      // likewise
    LN_ARRAY(uint32_t) cluster_words;
    ln_buffer buffer, clusters;
    bool any_boxes; // in the scene, visible or not
} ln_lights;

// Fills `visible` and the clusters, and their fields of the frame's uniforms (clusters.c).
void ln_cluster_lights(ln_renderer *r);
// Does that, then packs and stages the lights, with their images and shadows.
void ln_lights_update(ln_renderer *r);
// Stages `packed` and `cluster_words`.
void ln_lights_stage(ln_lights *lights, ln_gpu *gpu);
void ln_lights_free(ln_lights *lights, rhi_device *device);

// The tangents of a spot's half angles, across and up. Very wide spots are cut short.
ln_vec2 ln_spot_tangents(const ln_light_desc *desc);
ln_vec3 ln_box_light_extent(const ln_light_desc *desc);

// ---- Ramps and gobos ----

typedef struct ln_light_image {
    rhi_texture source;
    uint32_t place;  // a ramp's row, or a gobo's first layer
    uint32_t layers; // 0 for a ramp
    bool copied;
} ln_light_image;

// They share one texture, since a shader can't pick among textures.
typedef struct ln_light_images {
    LN_ARRAY(ln_light_image) entries;
    rhi_texture texture, built_in_ramp;
    uint32_t rows_used, layers_used, layer_capacity;
} ln_light_images;

void ln_light_images_begin(ln_renderer *r);
// A ramp's row, which is the built-in one's for a null image.
uint32_t ln_light_ramp(ln_renderer *r, ln_image image);
// A gobo's first layer, or 0.
uint32_t ln_light_gobo(ln_renderer *r, ln_image image, bool cube);
// Copies in those that are new.
void ln_light_images_end(ln_renderer *r);
void ln_light_images_free(ln_light_images *images, rhi_device *device);

// ---- Shadows ----

enum {
    LN_MIN_SHADOW_SIDE = 64,
    LN_MAX_ATLAS_SIDE = 4096
};

// What decides a shadow map's contents, the casters aside. It compares whole.
typedef struct ln_shadow_view {
    ln_viewpoint viewpoint;
    uint32_t side;
    uint32_t casters; // LN_STATIC_CASTER and LN_DYNAMIC_CASTER
} ln_shadow_view;

typedef struct ln_shadow_map {
    ln_shadow_view view;
    uint32_t light, face;
    uint32_t x, y; // in the atlas
    ln_frustum frustum;
    bool wanted, stale, has_cutouts;
} ln_shadow_map;

// One of the maps that this frame needs.
typedef struct ln_shadow_request {
    ln_shadow_view view;
    uint32_t light, face;
    struct ln_gpu_shadow_tile tile;
    bool placed;
} ln_shadow_request;

typedef struct ln_shadows {
    LN_ARRAY(ln_shadow_request) requests;
    LN_ARRAY(uint32_t) sides;     // for each visible light; 0 without a shadow
    LN_ARRAY(ln_shadow_map) maps; // what the atlas holds, which may outlast its light's visibility
    rhi_texture atlas;
    uint32_t atlas_side;
    bool atlas_is_new;
    // A bit for each taken square of the smallest size.
    uint64_t taken[LN_MAX_ATLAS_SIDE / LN_MIN_SHADOW_SIDE];
    ln_buffer tiles;
} ln_shadows;

// Fills `requests`, and `shadow` in the packed lights (shadow_views.c).
void ln_request_shadows(ln_renderer *r);
// Does that, then finds each request a place in the atlas, or its map from an earlier frame.
void ln_shadows_update(ln_renderer *r);
void ln_add_shadow_pass(ln_renderer *r);
void ln_shadows_free(ln_shadows *shadows, rhi_device *device);

// ---- The environment ----

typedef struct ln_sky_light {
    rhi_texture source; // that the two cubes were filtered from
    rhi_texture irradiance, radiance;
    rhi_texture brdf_table;
} ln_sky_light;

void ln_sky_light_update(ln_renderer *r);
void ln_sky_light_free(ln_sky_light *sky_light, rhi_device *device);

#endif
