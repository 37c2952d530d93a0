// One point. As triangles, it covers the viewport.
#version 450
#pragma stages vertex fragment
layout(push_constant) uniform Sprite { vec2 center; float size, shade; };

#ifdef VERTEX
layout(location = 0) out float blue;

void main() {
    gl_Position = vec4(center, 0.5, 1.0) * 2.0;
    gl_PointSize = size;
    blue = shade;
    if (size == 0.0)
        gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.5, 1.0);
}
#else
layout(location = 0) in float blue;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(size == 0.0 ? vec2(0.0) : gl_PointCoord, blue, gl_FrontFacing ? 1.0 : 0.25);
}
#endif
