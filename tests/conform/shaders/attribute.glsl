// Instance N shows its attribute in the Nth rectangle to the right.
#version 450
#pragma stages vertex fragment
#define OWN_VERTEX_MAIN
#include "rect.inc"

#ifdef VERTEX
layout(location = 0) in VECTOR attribute_value;
layout(location = 0) flat out VECTOR value;

void main() {
    place_corner();
    gl_Position.x += float(gl_InstanceIndex) * (rect.box.z - rect.box.x);
    value = attribute_value;
}
#else
layout(location = 0) flat in VECTOR value;
layout(location = 0) out VECTOR color;

void main() {
    color = value;
}
#endif
