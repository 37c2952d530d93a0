// Each thread adds the pushed amount to its word, in a dispatch along any one axis.
#version 450
#pragma stages compute
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, std430) buffer Words { uint words[]; };
layout(push_constant) uniform Amount { uint amount; };

void main() {
    uvec3 id = gl_GlobalInvocationID;
    words[id.x + id.y + id.z] += amount;
}
