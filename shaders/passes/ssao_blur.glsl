// Averages a 4x4 block of ssao.glsl's results, over the pixels on this one's surface.
#version 450
#pragma stages compute
#include "frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D depth_buffer;
layout(set = 1, binding = 2) uniform sampler2D hidden_in;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D hidden_out;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 last = ivec2(frame.size) - 1;
    if (any(greaterThan(pixel, last))) {
        return;
    }
    float depth = view_depth(texelFetch(depth_buffer, pixel, 0).r);
    float tolerance = 16.0 * pixel_width_at(depth);
    vec4 sum = vec4(0.0);
    float total = 0.0;
    int i = 0;
    LOOP do {
        ivec2 other = clamp(pixel + ivec2(i & 3, i >> 2) - 2, ivec2(0), last);
        float gap = abs(view_depth(texelFetch(depth_buffer, other, 0).r) - depth);
        float weight = clamp01(2.0 - gap / tolerance);
        sum += texelFetch(hidden_in, other, 0) * weight;
        total += weight;
    } while (++i < 16);
    sum /= max(total, 1.0);
    imageStore(hidden_out, pixel, sum / max(sum.w, 1.0));
}
