// The albedo of a GGX surface, split into the factors of F0 and F90, by the root of the view's
// cosine and by roughness. Beside each factor is where its lobe points, as a blend from the normal
// to the mirror direction.
#version 450
#pragma stages compute
#include "gpu_types.h"
#include "math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0, rgba16f) uniform writeonly image2D table;

const uint SAMPLES = 1024u;

void main() {
    vec2 point = vec2(gl_GlobalInvocationID.xy) / float(LN_BRDF_TABLE_SIDE - 1u);
    float facing = clamp(square(point.x), 1e-3, 0.99);
    float alpha = max(square(point.y), 1e-4);
    vec3 view = vec3(sqrt(clamp01(1.0 - square(facing))), 0.0, facing);
    vec3 stretched = normalize(vec3(view.xy * alpha, view.z));
    float view_term = sqrt(mix(square(facing), 1.0, square(alpha)));

    vec2 sum = vec2(0.0), along = vec2(0.0), above = vec2(1e-9);
    uint i = 0u;
    LOOP do {
        // A visible normal, from a spherical cap (Dupuy and Benyoub 2023).
        vec2 u = fibonacci_point(i, SAMPLES);
        float z = mix(1.0, -stretched.z, u.x);
        vec2 around = vec2(cos(2.0 * PI * u.y), sin(2.0 * PI * u.y)) * sqrt(clamp01(1.0 - z * z));
        vec3 halfway = normalize((vec3(around, z) + stretched) * vec3(alpha, alpha, 1.0));
        vec3 light = reflect(-view, halfway);
        float cosine = clamp01(light.z);
        float light_term = sqrt(mix(square(cosine), 1.0, square(alpha)));
        float unshadowed =
            cosine * (facing + view_term) / (cosine * view_term + facing * light_term);
        float fresnel = safe_pow(1.0 - dot(view, halfway), 5.0);
        vec2 weights = unshadowed * vec2(1.0 - fresnel, fresnel);
        sum += weights;
        along -= weights * light.x;
        above += weights * cosine;
    } while (++i < SAMPLES);
    vec2 lean = clamp(along / (above * view.x + abs(along) * (1.0 - facing)), 0.0, 1.0);
    imageStore(table, ivec2(gl_GlobalInvocationID.xy), vec4(sum / float(SAMPLES), lean));
}
