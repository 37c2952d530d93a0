// One colour at one depth, over the whole scissor.
#version 450
#pragma stages vertex fragment

layout(push_constant) uniform Constants {
    vec4 color;
    float depth;
};

#ifdef VERTEX
void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, depth, 1.0);
}
#else
layout(location = 0) out vec4 o_color;

void main() { o_color = color; }
#endif
