// The fragment stage ignores the first and the middle varying.
#version 450
#pragma stages vertex fragment
#define OWN_VERTEX_MAIN
#include "rect.inc"

#ifdef VERTEX
layout(location = 0) out vec3 first;
layout(location = 1) out float red;
layout(location = 2) out vec4 middle;
layout(location = 3) out vec2 green_blue;
layout(location = 6) flat out int alpha;

void main() {
    vec2 corner = place_corner();
    first = vec3(corner, 7.0);
    red = rect.color.r;
    middle = vec4(9.0, corner, 9.0);
    green_blue = rect.color.gb;
    alpha = int(rect.color.a * 255.0 + 0.5);
}
#else
layout(location = 1) in float red;
layout(location = 2) in vec4 middle;
layout(location = 3) in vec2 green_blue;
layout(location = 6) flat in int alpha;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(red, green_blue, float(alpha) / 255.0);
}
#endif
