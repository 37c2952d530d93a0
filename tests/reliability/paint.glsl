#version 450
#pragma stages vertex fragment

layout(set = 0, binding = 0) uniform Tint { vec4 tint; };
layout(set = 0, binding = 1) uniform sampler2D picture;

#ifdef VERTEX
layout(location = 0) in vec2 position;
void main() { gl_Position = vec4(position, 0, 1); }
#else
layout(location = 0) out vec4 color;
void main() { color = tint * texture(picture, vec2(0.5)); }
#endif
