// Stores a buffer's values in a storage texture, with one thread for each texel.
#version 450
#pragma stages compute
layout(local_size_x = 1) in;

layout(set = 0, binding = 0, std430) readonly buffer Texels { VECTOR texels[]; };
layout(set = 0, binding = 1, FORMAT) uniform writeonly IMAGE target;
layout(push_constant) uniform Size { uint width, height; };

void main() {
    uvec3 id = gl_GlobalInvocationID;
    imageStore(target, COORDINATE(id), texels[(id.z * height + id.y) * width + id.x]);
}
