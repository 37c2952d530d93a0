// Bind group 2: the lights, and how much of each reaches a point.
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "frame.glsl"

layout(set = 2, binding = 0, std430) readonly buffer Lights {
    ln_gpu_light lights[];
};
layout(set = 2, binding = 1, std430) readonly buffer Clusters {
    uint cluster_words[];
};
layout(set = 2, binding = 2, std430) readonly buffer ShadowTiles {
    ln_gpu_shadow_tile shadow_tiles[];
};
layout(set = 2, binding = 3) uniform sampler2DShadow shadow_atlas;
// Layer 0 has a ramp in each row. The other layers are gobos.
layout(set = 2, binding = 4) uniform sampler2DArray light_images;
layout(set = 2, binding = 5) uniform samplerCube irradiance_map;
layout(set = 2, binding = 6) uniform samplerCube radiance_map;
layout(set = 2, binding = 7) uniform sampler2D brdf_table;
layout(set = 2, binding = 8) uniform sampler2D screen_occlusion;

// In the order of ln_light_kind.
const uint LIGHT_POINT = 0u;
const uint LIGHT_SPOT = 1u;
const uint LIGHT_DIRECTIONAL = 2u;
const uint LIGHT_BOX = 3u;

// Each column, row and depth slice of the view has a bit for every light that touches it. A
// cluster's lights are those in all three, so nothing caps their number. Lights are ordered by
// depth, which keeps a slice's bits within a few words.
struct LightCursor {
    uint column, row, slice; // where their bits start
    uint word, end_word;
    uint pending;
};

LightCursor lights_in_cluster(uvec2 pixel, float depth) {
    float position = log2(max(depth, 1e-12)) * frame.slice_scale + frame.slice_bias;
    uint slice = uint(clamp(position, 0.0, float(LN_CLUSTER_SLICES - 1u)));
    uvec2 tile = pixel / LN_CLUSTER_PIXELS;
    uint range = cluster_words[slice];
    return LightCursor(frame.first_column_word + tile.x * frame.cluster_words,
                       frame.first_row_word + tile.y * frame.cluster_words,
                       frame.first_slice_word + slice * frame.cluster_words, range & 0xffffu,
                       range >> 16, 0u);
}

// For vertices, which may lie outside every cluster. A row of all the lights follows the slices.
LightCursor lights_in_view() {
    uint all_lights = frame.first_slice_word + LN_CLUSTER_SLICES * frame.cluster_words;
    return LightCursor(all_lights, all_lights, all_lights, 0u, frame.cluster_words, 0u);
}

// Whether a light is left. If so, take_light returns it.
bool find_light(inout LightCursor c) {
    if (c.pending == 0u && c.word < c.end_word) {
        LOOP do {
            c.pending = cluster_words[c.column + c.word] & cluster_words[c.row + c.word] &
                        cluster_words[c.slice + c.word];
            c.word++;
        } while (c.pending == 0u && c.word < c.end_word);
    }
    return c.pending != 0u;
}

uint take_light(inout LightCursor c) {
    uint index = (c.word - 1u) * 32u + uint(findLSB(c.pending));
    c.pending &= c.pending - 1u;
    return index;
}

// 16 bilinear comparisons, around a point from -1 to 1 in a tile.
float filter_shadow(vec2 corner, float side, vec2 point, float depth, bool wanted) {
    // Snapped to the sampler's own precision, so that where the tile lies can't change the result.
    vec2 center = floor((point * 0.5 + 0.5) * side * 256.0) / 256.0;
    float lit = 0.0;
    uint tap = 0u;
    LOOP do {
        vec2 texel = clamp(center + vec2(tap & 3u, tap >> 2) - 1.5, 0.5, side - 0.5);
        lit += textureLod(shadow_atlas, vec3((corner + texel) * frame.shadow_texel, depth), 0.0);
        tap++;
    } while (tap < 16u && wanted);
    return wanted ? lit / 16.0 : 1.0;
}

// `point` and `normal` are in the light's space, whose Z is the way that it shines.
float shadow_at(uint shadow, uint kind, vec3 point, vec3 normal, float cosine, bool reached) {
    uint first = shadow & 0xffffffu, count = shadow >> 24;
    uint index = first;
    bool covered = true;
    if (kind == LIGHT_DIRECTIONAL) {
        index--;
        LOOP do {
            index++;
            ln_gpu_shadow_tile cascade = shadow_tiles[index];
            vec2 at = abs(point.xy * cascade.scale + cascade.offset);
            covered = max(at.x, at.y) < 1.0 - 12.0 / cascade.side;
        } while (!covered && index + 1u < first + count);
    }
    vec4 face = cube_face(point);
    index += kind == LIGHT_POINT && count > 0u ? uint(face.w) : 0u;
    ln_gpu_shadow_tile tile = shadow_tiles[index];

    // Lifts the point until the surface's own plane lies below the whole filter.
    float distance = kind == LIGHT_DIRECTIONAL ? 1.0 : kind == LIGHT_POINT ? face.z : point.z;
    float texel = 2.0 * distance / (tile.scale * tile.side);
    vec3 lifted = point + normal * texel * (0.5 + 2.5 * sqrt(clamp01(1.0 - cosine * cosine)));
    if (kind == LIGHT_POINT) {
        uint f = uint(face.w);
        vec3 axis = cube_direction(f, vec2(0.0));
        lifted = vec3(dot(lifted, cube_direction(f, vec2(1.0, 0.0)) - axis),
                      dot(lifted, cube_direction(f, vec2(0.0, 1.0)) - axis), dot(lifted, axis));
    }
    bool parallel = kind == LIGHT_DIRECTIONAL;
    float shrink = parallel ? 1.0 : 1.0 / max(lifted.z, 1e-12);
    float depth = tile.depth_scale * (parallel ? lifted.z : shrink) + tile.depth_offset;
    return filter_shadow(tile.corner, tile.side, lifted.xy * shrink * tile.scale + tile.offset,
                         clamp01(depth), reached && covered && count > 0u);
}

float read_ramp(uint row, float position) {
    float side = float(LN_LIGHT_IMAGE_SIDE);
    return textureLod(light_images, vec3(position, (float(row & 511u) + 0.5) / side, 0.0), 0.0).r;
}

struct Arrival {
    vec3 direction; // towards the light
    vec3 color;     // what a white surface facing the light would show
    float specular;
    vec3 box_color; // of a box light that holds the point
    bool replaces;
};

// Light positions are offsets from the eye too.
Arrival light_arrival(uint index, vec3 offset, vec3 smooth_normal) {
    ln_gpu_light light = lights[index];
    uint kind = light.bits & LN_GPU_LIGHT_KIND;
    bool ramp = (light.bits & LN_GPU_LIGHT_RAMP) != 0u;
    vec3 axis_z = cross(light.axis_y, light.axis_x);
    vec3 from_light = offset - light.position;
    vec3 local = vec3(dot(from_light, light.axis_x), dot(from_light, light.axis_y),
                      dot(from_light, axis_z));
    float distance_squared = max(dot(from_light, from_light), 1e-12);

    Arrival a;
    a.direction = kind == LIGHT_DIRECTIONAL ? -axis_z : -from_light * inversesqrt(distance_squared);
    a.specular = light.specular;
    a.replaces = (light.bits & LN_GPU_LIGHT_REPLACES) != 0u;
    bool in_box = kind == LIGHT_BOX && max3(abs(from_light) - light.axis_x) <= 0.0;
    a.box_color = in_box ? light.color : vec3(0.0);

    float reach = distance_squared * light.inverse_range_squared;
    float ramped = reach < 1.0 ? read_ramp(light.bits >> LN_GPU_LIGHT_FALLOFF_SHIFT, reach) : 0.0;
    float falloff = ramp ? ramped : clamp01(1.0 - reach * reach) / distance_squared;
    falloff = kind == LIGHT_DIRECTIONAL ? 1.0 : kind == LIGHT_BOX ? 0.0 : falloff;

    // One lookup serves a spot's gobo, a point light's cube, or a pyramid's cone ramp.
    float axial = -dot(a.direction, axis_z);
    vec2 projected = local.xy * vec2(light.zoom_x, light.zoom_y) / max(local.z, 1e-12);
    vec4 face = cube_face(light.axis_x * a.direction.x + light.axis_y * a.direction.y -
                          axis_z * a.direction.z);
    float layer = float(light.bits >> LN_GPU_LIGHT_GOBO_SHIFT);
    float cone_row = float(light.bits >> LN_GPU_LIGHT_CONE_SHIFT & 511u) + 0.5;
    vec3 lookup = vec3((1.0 - axial) * light.cone_scale, cone_row / float(LN_LIGHT_IMAGE_SIDE), 0.0);
    if (layer > 0.0) {
        vec2 point = kind == LIGHT_SPOT ? projected : face.xy / max(face.z, 1e-12);
        lookup = vec3(clamp(point, -1.0, 1.0) * 0.5 + 0.5, kind == LIGHT_SPOT ? layer : layer + face.w);
    }
    vec3 image = textureLod(light_images, lookup, 0.0).rgb;
    vec3 pattern = layer > 0.0 ? image : kind == LIGHT_SPOT && ramp ? image.rrr : vec3(1.0);
    if (kind == LIGHT_SPOT) {
        bool inside = max(abs(projected.x), abs(projected.y)) <= 1.0 && local.z >= light.cone_offset;
        falloff *= ramp ? (inside ? 1.0 : 0.0)
                        : square(clamp01(axial * light.cone_scale + light.cone_offset));
    }
    a.color = light.color * pattern * falloff;

#ifdef SHADOWS
    vec3 local_normal = vec3(dot(smooth_normal, light.axis_x), dot(smooth_normal, light.axis_y),
                             dot(smooth_normal, axis_z));
    a.color *= shadow_at(light.shadow, kind, local, local_normal, dot(smooth_normal, a.direction),
                         max3(a.color) > 0.0);
#endif
    return a;
}

#endif
