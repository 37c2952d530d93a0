// The vertex stage finds the first of five textures in a bindless buffer, whose index is in
// rect.color.x. Neighbouring pixels read different ones.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#pragma stages vertex fragment
#define OWN_VERTEX_MAIN
#include "rect.inc"

#ifdef VERTEX
layout(set = 0, binding = 0, std430) readonly buffer Material { uint first; } materials[];
layout(location = 0) flat out uint first;

void main() {
    place_corner();
    first = materials[uint(rect.color.x)].first;
}
#else
layout(set = 0, binding = 1) uniform sampler2D textures[];
layout(location = 0) flat in uint first;
layout(location = 0) out vec4 color;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    color = texture(textures[nonuniformEXT(first + (pixel.x + 2u * pixel.y) % 5u)], vec2(0.5));
}
#endif
