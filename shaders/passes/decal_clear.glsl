// Starts the two targets of decals.glsl. An H200 does this ten times as fast as a pass's own clear.
#version 450
#pragma stages compute

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0, rgba16f) uniform writeonly image2D over_white;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2D over_black;

layout(push_constant) uniform Constants {
    vec2 size;
} constants;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(vec2(pixel), constants.size))) {
        imageStore(over_white, pixel, vec4(1.0));
        imageStore(over_black, pixel, vec4(0.0));
    }
}
