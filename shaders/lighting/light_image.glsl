// Resamples a ramp, a gobo or one face of a cube gobo into a rectangle of a layer.
#version 450
#pragma stages compute

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2D target;

layout(push_constant) uniform Constants {
    uvec2 corner, size;
    float mip;
} constants;

// A lookup at the edge of the next rectangle gives these texels no weight, which hides anything but
// an infinity.
const float LARGEST_HALF = 65504.0;

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (all(lessThan(texel, constants.size))) {
        vec4 color = textureLod(source, (vec2(texel) + 0.5) / vec2(constants.size), constants.mip);
        imageStore(target, ivec2(constants.corner + texel),
                   min(max(color, -LARGEST_HALF), LARGEST_HALF));
    }
}
