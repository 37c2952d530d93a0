#pragma stages vertex fragment
#pragma dynamic_offset Camera
layout(set = 1, binding = 2) uniform Camera { mat4 view; };
layout(set = 0, binding = 3) uniform sampler2DShadow unused;
layout(push_constant) uniform Push { vec4 tint; };
#ifdef VERTEX
layout(location = 1) in uvec4 position;
void main() { gl_Position = view * vec4(position + gl_InstanceIndex); }
#else
layout(location = 0) out vec4 color;
void main() { color = tint; }
#endif
