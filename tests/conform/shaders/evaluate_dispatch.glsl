#version 450
#pragma stages compute
#include "evaluate.inc"

layout(set = 3, binding = 0, std430) buffer Results { uvec4 results[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    results[2u * run * COUNT + i] = evaluate(i);
}
