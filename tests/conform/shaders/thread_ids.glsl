// Each thread writes its ids at its place in a grid of 12 x 8 x 6 threads.
#version 450
#pragma stages compute
layout(local_size_x = 4, local_size_y = 2, local_size_z = 3) in;
layout(set = 0, binding = 0, std430) buffer Results { uvec4 results[]; };

uint pack_id(uvec3 id) {
    return id.x | id.y << 8 | id.z << 16;
}

void main() {
    uvec3 id = gl_GlobalInvocationID;
    results[(id.z * 8u + id.y) * 12u + id.x] =
        uvec4(pack_id(id), pack_id(gl_WorkGroupID), pack_id(gl_LocalInvocationID),
              gl_LocalInvocationIndex + 1u);
}
