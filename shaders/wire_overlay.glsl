// Lines, from their coverage, over the finished picture or a plain colour.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "math.glsl"

layout(set = 0, binding = 0) uniform sampler2D coverage;
layout(set = 0, binding = 1) uniform sampler2D picture;

layout(push_constant) uniform Constants {
    vec4 color, background;
    uint has_picture;
    uint decodes; // the target will encode
} constants;

layout(location = 0) out vec4 o_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 plain = clamp(constants.background, 0.0, 1.0);
    vec4 line = clamp(constants.color, 0.0, 1.0);
    vec4 behind = constants.has_picture != 0u ? texelFetch(picture, pixel, 0)
                                              : vec4(plain.rgb * plain.a, plain.a);
    vec4 c = mix(behind, vec4(line.rgb, 1.0), texelFetch(coverage, pixel, 0).r * line.a);
    o_color = vec4(constants.decodes != 0u ? decode_srgb(c.rgb) : c.rgb, c.a);
}
#endif
