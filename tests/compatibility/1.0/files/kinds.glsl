#version 450
#pragma stages vertex fragment
#pragma dynamic_offset Written

// Never drawn: it has all that a package can describe of a graphics program.
layout(set = 0, binding = 1) uniform Uniform { mat4 matrix; };
layout(set = 0, binding = 31) readonly buffer Read { vec4 head; uint tail[]; };
layout(set = 1, binding = 0) uniform sampler2DArrayShadow shadows;
layout(set = 1, binding = 1) uniform isampler3D volume;
layout(set = 1, binding = 2) uniform samplerCube cube;
layout(set = 1, binding = 3) uniform samplerCubeArray cubes;
layout(set = 1, binding = 4) uniform usampler2DMS samples;
layout(push_constant) uniform Push { vec4 pushed[3]; };

#ifdef VERTEX
layout(location = 0) in vec4 a;
layout(location = 3) in ivec4 b;
layout(location = 15) in uvec4 c;
void main() { gl_Position = matrix * (a + vec4(b) + vec4(c)) + float(gl_VertexIndex + gl_InstanceIndex); }
#else
layout(set = 2, binding = 0) buffer Written { uvec2 written; };
layout(set = 3, binding = 7, r32ui) uniform uimage2D image;
layout(location = 0) out vec4 color;
layout(location = 1) out uvec4 number;
void main() { color = pushed[2]; number = uvec4(1); }
#endif
