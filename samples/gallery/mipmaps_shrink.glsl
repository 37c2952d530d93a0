// Makes one mip from the one above, averaging light rather than its encoding.
#version 450
#pragma stages compute

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Level {
    int side;
} level;
layout(set = 0, binding = 0) uniform sampler2D larger;
layout(set = 0, binding = 1, rgba8) uniform writeonly image2D smaller;

vec3 light_at(ivec2 texel) {
    return pow(texelFetch(larger, texel, 0).rgb, vec3(2.2));
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (max(texel.x, texel.y) >= level.side)
        return;
    vec3 sum = light_at(2 * texel) + light_at(2 * texel + ivec2(1, 0)) +
               light_at(2 * texel + ivec2(0, 1)) + light_at(2 * texel + ivec2(1, 1));
    imageStore(smaller, texel, vec4(pow(sum / 4.0, vec3(1.0 / 2.2)), 1.0));
}
