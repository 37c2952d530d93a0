#version 450
#pragma stages vertex fragment

layout(push_constant) uniform Matrices {
    mat4 to_world, to_clip;
} matrices;
layout(set = 0, binding = 0) uniform sampler2D tile;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 corner;
layout(location = 0) out vec2 uv;
layout(location = 1) out float light;

void main() {
    gl_Position = matrices.to_clip * vec4(position, 1.0);
    uv = corner;
    light = 0.62 + 0.42 * dot((matrices.to_world * vec4(normal, 0.0)).xyz, vec3(0.4, 0.65, 0.65));
}
#else
layout(location = 0) in vec2 uv;
layout(location = 1) in float light;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(texture(tile, uv).rgb * light, 1.0);
}
#endif
