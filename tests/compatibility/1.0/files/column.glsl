#version 450
#pragma stages vertex fragment
#pragma dynamic_offset Blue

layout(set = 0, binding = 0) uniform Blue { vec4 blue; };
layout(set = 0, binding = 1) readonly buffer Reds { float reds[]; };
layout(set = 0, binding = 2) uniform sampler2D greens;
layout(push_constant) uniform Push { vec4 tint; };

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 0) flat out float red;
void main() {
    gl_Position = vec4(corner, 0.5, 1);
    red = reds[gl_InstanceIndex];
}
#else
layout(location = 0) flat in float red;
layout(location = 0) out vec4 color;
void main() {
    color = tint * vec4(red, texelFetch(greens, ivec2(gl_FragCoord.x, 0), 0).g, blue.b, 1);
}
#endif
