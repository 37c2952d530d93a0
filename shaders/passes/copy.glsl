// An image, texel for texel.
#version 450
#pragma stages compute

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2D target;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, textureSize(source, 0)))) {
        imageStore(target, pixel, texelFetch(source, pixel, 0));
    }
}
