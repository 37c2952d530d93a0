// A rectangle whose colour is the expression COLOR.
#version 450
#pragma stages vertex fragment
#include "rect.inc"

#ifdef FRAGMENT
layout(location = 0) out vec4 color;

void main() {
#ifdef CHECKERED
    if (((int(gl_FragCoord.x) ^ int(gl_FragCoord.y)) & 1) == 1)
        discard;
#endif
#ifdef DEPTH
    gl_FragDepth = DEPTH;
#endif
    color = COLOR;
}
#endif
