#version 450
#pragma stages vertex fragment

layout(set = 0, binding = 0) uniform Palette { vec4 colors[4]; };
layout(set = 0, binding = 1) uniform sampler2D canvas;
layout(push_constant) uniform Push { vec4 box; };

#ifdef VERTEX
layout(location = 0) flat out vec4 tint;
void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(mix(box.xy, box.zw, corner), 0, 1);
    tint = colors[gl_InstanceIndex];
}
#else
layout(location = 0) flat in vec4 tint;
layout(location = 0) out vec4 color;
void main() { color = tint.a > 0 ? tint : texelFetch(canvas, ivec2(gl_FragCoord.xy), 0); }
#endif
