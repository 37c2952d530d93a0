// Convolves the environment with a GGX lobe seen head-on, by filtered importance sampling. At
// roughness 1 that lobe is the cosine, so this makes the irradiance too.
#version 450
#pragma stages compute
#include "math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform samplerCube source;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2DArray target;

layout(push_constant) uniform Constants {
    float side, source_side;
    float roughness;
    uint samples;
} constants;

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    vec2 point = (vec2(texel.xy) + 0.5) / constants.side;
    vec3 normal = normalize(cube_direction(texel.z, point * 2.0 - 1.0));
    // No texel's centre lies on an axis, as the side is even.
    vec3 tangent = normalize(cross(vec3(0.0, 1.0, 0.0), normal));
    vec3 bitangent = cross(normal, tangent);
    float alpha2 = max(square(square(constants.roughness)), 1e-10);
    float texel_angle = 4.0 * PI / (6.0 * square(constants.source_side));
    // Half vectors beyond this share of the distribution reflect below the horizon.
    float useful = 1.0 / (1.0 + alpha2);

    vec4 sum = vec4(0.0);
    uint i = 0u;
    LOOP do {
        vec2 u = fibonacci_point(i, constants.samples) * vec2(useful, 2.0 * PI);
        float sine2 = alpha2 * u.x / (1.0 - u.x + alpha2 * u.x);
        float cosine = 1.0 - 2.0 * sine2;
        vec3 direction = normal * cosine + (tangent * cos(u.y) + bitangent * sin(u.y)) *
                                               (2.0 * sqrt(sine2 * (1.0 - sine2)));
        float density = alpha2 / (4.0 * PI * square(mix(alpha2, 1.0, sine2)) * useful);
        float mip = 0.5 * log2(1.0 / (density * float(constants.samples) * texel_angle)) + 0.5;
        sum += vec4(textureLod(source, direction, max(mip, 0.0)).rgb, 1.0) * cosine;
    } while (++i < constants.samples);
    imageStore(target, ivec3(texel), vec4(min(sum.rgb / sum.w, 6e4), 1.0));
}
