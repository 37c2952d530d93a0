// Blends a batch of sprites as translucent.glsl and the blend state would, a pixel at a time.
#version 450
#pragma stages compute
#define MODEL MODEL_AMNESIA
#define QUADS
#define PULLED
#define PULLED_CONSTANTS uint first, end; float tests_depth;
#include "blend.glsl"
#include "material_surface.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(set = 2, binding = 0, std430) readonly buffer Quads {
    float quads[]; // of ln_quad
};
layout(set = 2, binding = 1) uniform sampler2D depth_buffer;
layout(set = 2, binding = 2, rgba16f) uniform image2D picture;

const uint QUAD_WORDS = 17u;

vec3 vec3_at(uint word) {
    return vec3(quads[word], quads[word + 1u], quads[word + 2u]);
}

vec4 vec4_at(uint word) {
    return vec4(vec3_at(word), quads[word + 3u]);
}

// See color_state in pipelines.c.
vec4 blended(vec4 color, vec4 behind) {
    uint blend = material.blend;
    if (blend < BLEND_ALPHA) {
        return color;
    }
    if (blend <= BLEND_PREMULTIPLIED) {
        color.rgb *= blend == BLEND_ALPHA ? color.a : 1.0;
        return color + behind * (1.0 - color.a);
    }
    vec3 product = color.rgb * behind.rgb * (blend == BLEND_MULTIPLY_2X ? 2.0 : 1.0);
    return vec4(blend == BLEND_ADD ? color.rgb + behind.rgb : product, behind.a);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!on_screen(pixel)) {
        return;
    }
    vec2 middle = vec2(pixel) + 0.5;
    float nearest = view_depth(1.0);
    float farthest = view_depth(texelFetch(depth_buffer, pixel, 0).r * view.tests_depth);
    vec4 result = imageLoad(picture, pixel);
    uint quad = view.first;
    LOOP do {
        uint word = quad * QUAD_WORDS;
        vec3 center = vec3_at(word) - frame.eye, right = vec3_at(word + 3u), up = vec3_at(word + 6u);
        vec2 corner = plane_coordinates(middle, center, right, up);
        vec3 offset = center + right * corner.x + up * corner.y;
        float depth = dot(offset, frame.forward);
        if (max(abs(corner.x), abs(corner.y)) < 1.0 && depth >= nearest && depth <= farthest) {
            vec4 area = vec4_at(word + 9u);
            vec2 beside = plane_coordinates(middle + vec2(1.0, 0.0), center, right, up);
            vec2 below = plane_coordinates(middle + vec2(0.0, 1.0), center, right, up);
            vec4 uvs = (area.xy + area.zw * corner).xyxy;
            uvs_right = (area.zw * (beside - corner)).xyxy;
            uvs_down = (area.zw * (below - corner)).xyxy;
            v_offset = vec4(offset, 1.0);
            vec4 color = SLOT_SAMPLE(base_color_map, LN_SLOT_BASE_COLOR, uvs) *
                         material.base_color * vec4_at(word + 13u) * view.tint;
            if (color.a >= material.alpha_cutoff) {
                color.rgb += emitted_light(uvs);
                result = blended(fogged_translucent(color, fog_before(offset)), result);
            }
        }
        quad++;
    } while (quad < view.end);
    imageStore(picture, pixel, result);
}
