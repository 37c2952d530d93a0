// Vertices in clip space, with colours: ref_vertex in C.
#version 450
#pragma stages vertex fragment

#ifdef VERTEX
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 vertex_color;
layout(location = 0) SHADING out vec4 shade;

void main() {
    gl_Position = position;
    shade = vertex_color;
}
#else
layout(location = 0) SHADING in vec4 shade;
layout(location = 0) out vec4 color;

void main() {
#ifdef FACING
    color = gl_FrontFacing ? shade : shade.bgra;
#else
    color = shade;
#endif
}
#endif
