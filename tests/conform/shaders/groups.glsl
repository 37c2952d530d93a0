// Reads from all four groups, whose binding numbers have gaps. Group 1 may be left out.
#version 450
#pragma stages compute
layout(local_size_x = 1) in;

layout(set = 0, binding = 3) uniform A { uint a; };
layout(set = 0, binding = 31, std430) buffer Results { uvec4 results[]; };
#ifndef WITHOUT_GROUP_1
layout(set = 1, binding = 2) uniform Unused { uint unused; };
layout(set = 1, binding = 9, std430) readonly buffer B { uint b; };
#else
const uint b = 0u;
#endif
layout(set = 2, binding = 17) uniform usampler2D c;
layout(set = 3, binding = 0) uniform D { uint d; };
layout(push_constant) uniform Place { uint place; };

void main() {
    results[place] = uvec4(a, b, texelFetch(c, ivec2(0), 0).x, d) * FACTOR;
}
