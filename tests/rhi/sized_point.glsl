#version 450
#pragma stages vertex fragment
#ifdef VERTEX
void main() {
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    gl_PointSize = 4.0;
}
#else
layout(location = 0) out vec4 color;

void main() {
    color = vec4(1.0);
}
#endif
