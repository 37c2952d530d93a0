// A column's top and the two sides that face the camera, with no vertex buffer.
#version 450
#pragma stages vertex fragment

layout(push_constant) uniform Draw {
    mat4 to_clip;
    vec4 top; // the middle of it
    vec4 color;
} draw;

#ifdef VERTEX
layout(location = 0) out vec3 color;

void main() {
    int face = gl_VertexIndex / 6, corner = gl_VertexIndex % 3 + (gl_VertexIndex / 3) % 2;
    vec2 uv = vec2(corner & 1, (corner >> 1) & 1);
    vec3 point = face == 0 ? vec3(uv.x, 1.0, uv.y) : face == 1 ? vec3(1.0, uv) : vec3(uv, 1.0);
    vec3 offset = (point - vec3(0.5, 1.0, 0.5)) * vec3(0.86, 4.0, 0.86);
    gl_Position = draw.to_clip * vec4(draw.top.xyz + offset, 1.0);
    color = draw.color.rgb * (1.0 - 0.24 * float(face)) * (0.15 + 0.85 * point.y);
}
#else
layout(location = 0) in vec3 color;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(color, 1.0);
}
#endif
