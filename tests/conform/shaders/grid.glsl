// Each triangle covers one pixel and records where it came from; see cases/grid.h.
#version 450
#pragma stages vertex fragment

#ifdef VERTEX
layout(location = 0) in float x;
layout(location = 1) in float drop;
layout(location = 2) in uint vertex_tag;
layout(location = 3) in float row;
layout(location = 4) in uint instance_tag;
layout(location = 0) flat out uvec4 origin;

void main() {
    gl_Position = vec4(x / 16.0 - 1.0, 1.0 - (row + drop) / 12.0, 0.5, 1.0);
#ifdef IDS
    origin = uvec4(vertex_tag, instance_tag, gl_VertexIndex, gl_InstanceIndex);
#else
    origin = uvec4(vertex_tag, instance_tag, 0u, 0u);
#endif
}
#else
layout(location = 0) flat in uvec4 origin;
layout(location = 0) out uvec4 color;

void main() {
    color = origin;
}
#endif
