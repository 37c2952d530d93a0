// A rectangle with two sources for blending: its colour, and that colour's channels rotated.
#version 450
#pragma stages vertex fragment
#include "rect.inc"

#ifdef FRAGMENT
layout(location = 0, index = 1) out vec4 second;
layout(location = 0, index = 0) out vec4 first;

void main() {
    first = rect.color;
    second = rect.color.gbar;
}
#endif
