// Each pixel takes its value from a buffer; rect.color.x is the width.
#version 450
#pragma stages vertex fragment
#include "rect.inc"

#ifdef FRAGMENT
layout(set = 0, binding = 0, std430) readonly buffer Texels { VECTOR texels[]; };
layout(location = 0) out VECTOR color;

void main() {
    color = texels[int(gl_FragCoord.y) * int(rect.color.x) + int(gl_FragCoord.x)];
}
#endif
