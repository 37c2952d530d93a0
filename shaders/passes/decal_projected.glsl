// A decal's box, projected onto the surfaces in the depth buffer. It is blended into the two targets
// of decals.glsl, within a scissor around the box.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "blend.glsl"

layout(set = 2, binding = 0) uniform sampler2D depth_buffer;

layout(push_constant) uniform Constants {
    vec4 rows[3]; // from an offset from the eye to the box's unit cube
    vec4 color;
    vec3 facing; // its +Z
} decal;

layout(location = 0) out vec4 o_over_white;
layout(location = 1) out vec4 o_over_black;

vec3 offset_at(ivec2 pixel) {
    float stored = texelFetch(depth_buffer, clamp(pixel, ivec2(0), ivec2(frame.size) - 1), 0).r;
    vec2 center = vec2(pixel) + 0.5;
    return view_to_world(view_position(center, ln_depth_at(center, stored)));
}

// To the next pixel along the surface. At an edge, the nearer neighbour is the one on it.
vec3 surface_step(ivec2 pixel, vec3 offset, ivec2 axis) {
    vec3 ahead = offset_at(pixel + axis) - offset, behind = offset - offset_at(pixel - axis);
    bool backwards = !on_screen(pixel + axis) ||
                     (on_screen(pixel - axis) && dot(behind, behind) < dot(ahead, ahead));
    return backwards ? behind : ahead;
}

vec3 in_box(vec4 point) {
    return vec3(dot(decal.rows[0], point), dot(decal.rows[1], point), dot(decal.rows[2], point));
}

vec2 uv_of(vec3 point) {
    return SLOT_UV(LN_SLOT_BASE_COLOR, (point.xy * vec2(1.0, -1.0) + 0.5).xyxy);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 offset = offset_at(pixel);
    vec3 right = surface_step(pixel, offset, ivec2(1, 0));
    vec3 down = surface_step(pixel, offset, ivec2(0, 1));
    vec3 point = in_box(vec4(offset, 1.0));
    vec2 uv = uv_of(point);
    vec4 color = textureGrad(base_color_map, uv, uv_of(point + in_box(vec4(right, 0.0))) - uv,
                             uv_of(point + in_box(vec4(down, 0.0))) - uv);
    color = clamp(color * material.base_color * decal.color, 0.0, 1.0);
    if (texelFetch(depth_buffer, pixel, 0).r <= 0.0 || max3(abs(point)) > 0.5 ||
        color.a < material.alpha_cutoff) {
        discard;
    }

    vec3 normal = safe_normalize(cross(safe_normalize(right), safe_normalize(down)));
    normal = dot(normal, direction_to_eye(offset)) < 0.0 ? -normal : normal;
    float strength = smoothstep(0.1, 0.4, dot(normal, decal.facing));
    o_over_white = o_over_black =
        material.blend < BLEND_ALPHA ? vec4(color.rgb, strength) : fade_blended(color, strength);
}
#endif
