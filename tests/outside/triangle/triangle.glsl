#version 450
#pragma stages vertex fragment

#ifdef VERTEX
void main() {
    const vec2 corners[] = {vec2(-1, 1), vec2(-1, -1), vec2(0, 1)};
    gl_Position = vec4(corners[gl_VertexIndex], 0, 1);
}
#else
layout(location = 0) out vec4 color;
void main() { color = vec4(1, 0, 0, 1); }
#endif
