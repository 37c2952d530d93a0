// An image, texel for texel.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
layout(set = 0, binding = 0) uniform sampler2D source;
layout(location = 0) out vec4 o_color;

void main() {
    o_color = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
}
#endif
