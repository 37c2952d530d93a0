#version 450
#pragma stages compute

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0, rgba8) uniform writeonly image2D canvas;
layout(push_constant) uniform Push { vec4 left, right; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(canvas, at, at.x < 16 ? left : right);
}
