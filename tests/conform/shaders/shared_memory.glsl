// The largest workgroup reverses the largest shared array.
#version 450
#pragma stages compute
layout(local_size_x = 1024) in;
layout(set = 0, binding = 0, std430) buffer Words { uint words[]; };
shared uint staged[8192];

void main() {
    uint base = gl_WorkGroupID.x * 8192u;
    for (uint i = gl_LocalInvocationIndex; i < 8192u; i += 1024u)
        staged[i] = words[base + i];
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < 8192u; i += 1024u)
        words[base + i] = staged[8191u - i];
}
