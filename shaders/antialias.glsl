// Smooths edges by blurring along them, after Lottes's FXAA. Every choice is a gradual one, so a
// small change in the picture makes only a small change in the result.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "math.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(push_constant) uniform Constants {
    vec2 pixel_size;
    uint decodes; // the target will encode
} constants;

layout(location = 0) out vec4 o_color;

vec4 tap(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) * constants.pixel_size, 0.0);
}

float luma(vec4 color) {
    return dot(color.rgb, vec3(0.299, 0.587, 0.114));
}

void main() {
    vec4 center = tap(vec2(0.0));
    vec4 corners = vec4(luma(tap(vec2(-0.5, -0.5))), luma(tap(vec2(0.5, -0.5))),
                        luma(tap(vec2(-0.5, 0.5))), luma(tap(vec2(0.5, 0.5))));
    float low = min(min(min(corners.x, corners.y), min(corners.z, corners.w)), luma(center));
    float high = max(max(max(corners.x, corners.y), max(corners.z, corners.w)), luma(center));

    vec2 edge = vec2(corners.z + corners.w - corners.x - corners.y,
                     corners.x + corners.z - corners.y - corners.w);
    vec2 along = edge / (length(edge) + 0.02);
    // The nearer an edge is to an axis, the longer its steps.
    vec2 far_along = along / max(min(abs(along.x), abs(along.y)), 0.4);
    vec4 short_blur = 0.5 * (tap(along * 0.5) + tap(along * -0.5));
    vec4 long_blur = 0.5 * short_blur + 0.25 * (tap(far_along) + tap(-far_along));

    // The long blur gives way where it has run into something else.
    float strayed = max(low - luma(long_blur), luma(long_blur) - high);
    vec4 smoothed = mix(long_blur, short_blur, clamp01(strayed * 16.0));
    vec4 color = mix(center, smoothed, clamp01((high - low - 0.03) * 12.0));
    o_color = vec4(constants.decodes != 0u ? decode_srgb(color.rgb) : color.rgb, color.a);
}
#endif
