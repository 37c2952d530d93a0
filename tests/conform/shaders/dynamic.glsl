// Four dynamic buffers, of every kind, around one that is not.
#version 450
#pragma stages compute
#pragma dynamic_offset A
#pragma dynamic_offset B
#pragma dynamic_offset Result
#pragma dynamic_offset D
layout(local_size_x = 1) in;

layout(set = 0, binding = 7) uniform D { uint d; };
layout(set = 0, binding = 0, std430) readonly buffer A { uint a; };
layout(set = 0, binding = 1) uniform B { uint b; };
layout(set = 0, binding = 2) uniform Fixed { uint c; };
layout(set = 0, binding = 4, std430) buffer Result { uvec4 result; };

void main() {
    result = uvec4(a, b, c, d);
}
