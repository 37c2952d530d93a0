#version 450
#pragma stages compute

layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Reds { float reds[]; };
layout(set = 0, binding = 1, rgba8) uniform writeonly image2D greens;
layout(push_constant) uniform Push { uint first; };

void main() {
    uint i = first + gl_GlobalInvocationID.x;
    reds[i] = float(i + 1) * 20.0 / 255.0;
    imageStore(greens, ivec2(i, 0), vec4(0, float(i) * 10.0 / 255.0, 0, 1));
}
