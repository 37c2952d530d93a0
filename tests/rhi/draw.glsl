#version 450
#pragma stages vertex fragment
#pragma dynamic_offset Frame

layout(set = 0, binding = 0) uniform Frame { vec4 tint; };
layout(set = 1, binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Push { vec4 shift; };

#ifdef VERTEX
layout(location = 0) in vec2 position;
void main() { gl_Position = vec4(position, gl_InstanceIndex, 1) + shift; }
#else
layout(location = 0) out vec4 color;
void main() { color = tint * texture(picture, vec2(0.5)); }
#endif
