#version 450
#pragma stages vertex fragment

layout(push_constant) uniform Motion {
    float angle, aspect;
} motion;
layout(set = 0, binding = 0) uniform sampler2D pattern;

#ifdef VERTEX
layout(location = 0) in vec2 position;
layout(location = 1) in vec3 color;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 tint;

void main() {
    vec2 turned = position * cos(motion.angle) + vec2(-position.y, position.x) * sin(motion.angle);
    gl_Position = vec4(turned.x / motion.aspect, turned.y, 0.0, 1.0);
    uv = position * 4.0;
    tint = color;
}
#else
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 tint;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(tint * texture(pattern, uv).r, 1.0);
}
#endif
