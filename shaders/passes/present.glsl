// Hands a finished picture to the caller's target, which compute shaders may be unable to write.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "math.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;

layout(push_constant) uniform Constants {
    ivec2 corner; // of the viewport
} constants;

layout(location = 0) out vec4 o_color;

void main() {
    o_color = texelFetch(picture, ivec2(gl_FragCoord.xy) - constants.corner, 0);
#ifdef DECODES // as the target will encode
    o_color.rgb = decode_srgb(o_color.rgb);
#endif
}
#endif
