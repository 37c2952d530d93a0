// Each fragment counts itself in a buffer and marks a storage texture.
#version 450
#pragma stages vertex fragment
#include "rect.inc"

#ifdef FRAGMENT
layout(set = 0, binding = 0, std430) buffer Counts { uint rows[]; };
layout(set = 0, binding = 1, rgba8) uniform writeonly image2D marks;
layout(location = 0) out vec4 color;

void main() {
    atomicAdd(rows[int(gl_FragCoord.y)], 1u);
    imageStore(marks, ivec2(gl_FragCoord.xy), rect.color.bgra);
    color = rect.color;
}
#endif
