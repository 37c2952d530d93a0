// A relay step of 256 workgroups.
#version 450
#pragma stages compute
#include "relay.inc"
layout(local_size_x = 64) in;

void main() {
    uint index = gl_GlobalInvocationID.x;
    STORE(index, churn(LOAD(16383u - index), rounds));
}
