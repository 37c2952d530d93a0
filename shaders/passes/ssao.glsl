// Ambient occlusion from the depth buffer: finds the horizon along a few azimuths about the eye's
// ray, and integrates the cosine lobe beneath it (Jimenez et al. 2016). Each pixel of a 4x4 block
// takes other azimuths, and ssao_blur.glsl gathers them.
#version 450
#pragma stages compute
#include "frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth_buffer;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D hidden_out;

const uint AZIMUTHS = 4u;
const uint STEPS = 6u;

float stored_depth(ivec2 pixel) {
    return texelFetch(depth_buffer, clamp(pixel, ivec2(0), ivec2(frame.size) - 1), 0).r;
}

// The surface's direction along an axis of the screen. Stored depth is linear across a plane, so
// the side whose two neighbours line up with this pixel is on the same one.
vec3 surface_step(ivec2 pixel, float stored, ivec2 axis) {
    float ahead = stored_depth(pixel + axis) - stored;
    float behind = stored - stored_depth(pixel - axis);
    float ahead_error = abs(stored_depth(pixel + 2 * axis) - stored - 2.0 * ahead);
    float behind_error = abs(stored - stored_depth(pixel - 2 * axis) - 2.0 * behind);
    ahead_error += on_screen(pixel + 2 * axis) ? abs(ahead) * 0.1 : 1.0;
    behind_error += on_screen(pixel - 2 * axis) ? abs(behind) * 0.1 : 1.0;
    vec2 errors = vec2(ahead_error, behind_error) + stored * 1e-6;
    errors /= errors.x + errors.y;
    errors *= errors;
    float slope = mix(ahead, behind, square(errors.x) / dot(errors, errors));
    return position_at(pixel + axis, max(stored + slope, stored * 0.01)) -
           position_at(pixel, stored);
}

// Integrals from the eye's ray out to an angle whose cosine is `c`, of the cosine lobe: its weight
// along the azimuth, along the ray, and in all. `n` is the normal along the azimuth and the ray.
vec3 lobe_integrals(vec2 n, float c) {
    float s = sqrt(clamp01(1.0 - c * c));
    float c3 = c * c * c / 3.0, s3 = s * s * s / 3.0;
    return vec3(n.y * s3 + n.x * (2.0 / 3.0 - c + c3), n.y * (1.0 / 3.0 - c3) + n.x * s3,
                0.5 * (n.y * s * s + n.x * (acos(c) - s * c)));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!on_screen(pixel)) {
        return;
    }
    float stored = stored_depth(pixel);
    if (stored <= 0.0) {
        imageStore(hidden_out, pixel, vec4(0.0));
        return;
    }
    vec3 center = position_at(pixel, stored);
    vec3 ray = frame.perspective > 0.0 ? -normalize(center) : vec3(0.0, 0.0, -1.0);
    vec3 normal = safe_normalize(cross(safe_normalize(surface_step(pixel, stored, ivec2(1, 0))),
                                       safe_normalize(surface_step(pixel, stored, ivec2(0, 1)))));
    float reach = frame.occlusion_radius * pixel_width_at(center.z);
    uint rank = bayer_rank(uvec2(pixel));
    float jitter = (float(rank * 7u & 15u) + 0.5) / 16.0;

    vec4 hidden = vec4(0.0);
    uint azimuth = 0u;
    LOOP do {
        float angle = (float(azimuth) + (float(rank) + 0.5) / 16.0) * (2.0 * PI / float(AZIMUTHS));
        // Rounded coarsely, so that every driver's sine picks the same pixels.
        vec2 along = floor(vec2(cos(angle), sin(angle)) * 64.0 + 0.5) / 64.0;
        vec3 outward = vec3(along.x, -along.y, 0.0);
        outward = normalize(outward - ray * dot(outward, ray));
        vec2 n = vec2(dot(normal, outward), max(dot(normal, ray), 1e-3));
        float lowest = -n.x / length(n);
        float horizon = lowest;
        uint i = 0u;
        LOOP do {
            float distance =
                floor(square((float(i) + jitter) / float(STEPS)) * frame.occlusion_radius + 1.53);
            ivec2 other = pixel + ivec2(floor(along * distance + 0.5));
            float other_stored = stored_depth(other);
            vec3 to_other = position_at(other, other_stored) - center;
            float range = max(length(to_other), 1e-12);
            // Only what rises out of the surface counts; and what is far in front may well be thin.
            float rise = clamp01((dot(to_other, normal) / range - 0.03) * 16.0);
            float weight = rise * clamp01(2.0 - 2.0 * range / reach);
            if (other_stored > 0.0 && on_screen(other)) {
                horizon = max(horizon, mix(lowest, dot(to_other, ray) / range, weight));
            }
        } while (++i < STEPS);
        vec3 blocked = lobe_integrals(n, lowest) - lobe_integrals(n, min(horizon, 1.0));
        hidden += vec4(outward * blocked.x + ray * blocked.y, blocked.z);
    } while (++azimuth < AZIMUTHS);
    hidden *= 2.0 / float(AZIMUTHS);
    imageStore(hidden_out, pixel, vec4(view_to_world(hidden.xyz), hidden.w));
}
