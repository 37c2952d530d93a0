// The sum of two buffers.
#version 450
#pragma stages compute

layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer First { vec4 first[]; };
layout(set = 0, binding = 1) readonly buffer Second { vec4 second[]; };
layout(set = 0, binding = 2) buffer Sums { vec4 sums[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    sums[i] = first[i] + second[i];
}
