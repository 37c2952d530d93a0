// Bind group 3: what was drawn before the translucents.
#ifndef BACKDROP_GLSL
#define BACKDROP_GLSL

#include "frame.glsl"

#if defined(HALO) || defined(BEND) || defined(SHEEN)
layout(set = 3, binding = 0) uniform sampler2D opaque_depth;
layout(set = 3, binding = 1) uniform sampler2D opaque_color;
layout(set = 3, binding = 2) uniform sampler2D mirror_color;

float opaque_depth_at(vec2 uv) {
    float stored = textureLod(opaque_depth, uv, 0.0).r;
    vec4 plane = frame.depth_plane;
    if (plane.w == 0.0) {
        return view_depth(stored);
    }
    // Along a ray, both clip w and the height above the plane are linear in the depth.
    vec2 pixel = floor(uv * frame.size) + 0.5;
    vec3 start = view_to_world(view_position(pixel, 0.0));
    float rise = dot(plane.xyz, view_to_world(view_position(pixel, 1.0)) - start);
    float share = 1.0 - stored;
    return (share * (1.0 - frame.perspective) - dot(plane, vec4(start, 1.0))) /
           max(rise - share * frame.perspective, 1e-12);
}
#endif

#endif
