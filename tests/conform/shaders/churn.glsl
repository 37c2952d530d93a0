// Churns the first words of a buffer in place, or FROM those of another.
#version 450
#pragma stages compute
#include "churn.inc"
layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) buffer Words { uint words[]; };
#ifdef FROM
layout(set = 0, binding = 1, std430) readonly buffer Seeds { uint seeds[]; };
#else
#define seeds words
#endif
layout(push_constant) uniform Work { uint rounds, count; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < count)
        words[index] = churn(seeds[index], rounds);
}
