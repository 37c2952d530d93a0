// Each point shows an attribute, an element of a block as both stages read it, or its own indices.
#version 450
#pragma stages vertex fragment
#include "role.inc"

#ifdef VERTEX
#ifdef ATTRIBUTE
layout(location = 0) in uvec4 element;
#endif
layout(location = 0) flat out uvec4 shown;

void main() {
    uint column = uint(gl_VertexIndex + gl_InstanceIndex) & 31u;
    gl_Position = vec4((float(column) + 0.5) / 16.0 - 1.0, 0.75 - float(place.row) / 2.0, 0.5, 1.0);
#if defined(ATTRIBUTE)
    shown = element;
#elif defined(UNIFORM) || defined(STORAGE)
    shown = elements[column];
#else
    shown = uvec4(gl_VertexIndex, gl_InstanceIndex, 0u, 0u);
#endif
}
#else
layout(location = 0) flat in uvec4 shown;
layout(location = 0) out uvec4 color;

void main() {
    color = shown;
#if defined(UNIFORM) || defined(STORAGE)
    color.zw = elements[uint(gl_FragCoord.x)].zw;
#endif
}
#endif
