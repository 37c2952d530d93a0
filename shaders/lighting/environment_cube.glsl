// Resamples a panorama, or a cube of any size, into the cube that gets filtered.
#version 450
#pragma stages compute
#include "math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

#ifdef CUBE
layout(set = 0, binding = 0) uniform samplerCube source;
#else
layout(set = 0, binding = 0) uniform sampler2D source;
#endif
layout(set = 0, binding = 1, rgba32f) uniform writeonly image2DArray target;

layout(push_constant) uniform Constants {
    float side;
    float mip;
} constants;

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    vec3 sum = vec3(0.0);
    uint i = 0u;
    LOOP do {
        vec2 point = (vec2(texel.xy) + 0.25 + 0.5 * vec2(i & 1u, i >> 1)) / constants.side;
        vec3 direction = normalize(cube_direction(texel.z, point * 2.0 - 1.0));
#ifdef CUBE
        sum += textureLod(source, direction, constants.mip).rgb;
#else
        sum += textureLod(source, panorama_uv(direction), constants.mip).rgb;
#endif
    } while (++i < 4u);
    imageStore(target, ivec3(texel), vec4(max(sum / 4.0, 0.0), 1.0));
}
