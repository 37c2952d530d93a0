// Smooths edges as FXAA does (Lottes 2009): follows the step that a pixel lies on to both its ends,
// and blends across it by as much as a straight edge through those ends would cover.
#version 450
#pragma stages compute
#include "math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1, FORMAT) uniform writeonly image2D smoothed;

layout(push_constant) uniform Constants {
    vec2 size, pixel_size;
} constants;

// Bytes often tie. This settles ties alike on every driver, however it rounds.
const float TIE = 1.37e-4;

vec4 tap(vec2 offset) {
    vec2 center = vec2(gl_GlobalInvocationID.xy) + 0.5;
    return textureLod(picture, (center + offset) * constants.pixel_size, 0.0);
}

float luma(vec2 offset) {
#ifdef HDR
    // Above white, a step counts for less and less.
    vec4 color = tap(offset), excess = max(color - 1.0, 0.0);
    return dot(min(color, 1.0) + excess / (1.0 + excess), vec4(0.25, 0.5, 0.125, 0.125));
#else
    return dot(tap(offset), vec4(0.25, 0.5, 0.125, 0.125));
#endif
}

void main() {
    if (any(greaterThanEqual(vec2(gl_GlobalInvocationID.xy), constants.size))) {
        return;
    }
    float center = luma(vec2(0.0));
    vec2 before = vec2(luma(vec2(-1.0, 0.0)), luma(vec2(0.0, -1.0))) - center;
    vec2 after = vec2(luma(vec2(1.0, 0.0)), luma(vec2(0.0, 1.0))) - center;
    vec4 corners = vec4(luma(vec2(-1.0, -1.0)), luma(vec2(1.0, -1.0)), luma(vec2(-1.0, 1.0)),
                        luma(vec2(1.0, 1.0))) - center;
    vec2 bend = 2.0 * abs(before + after) +
                abs(vec2(corners.x + corners.y, corners.x + corners.z) - 2.0 * before.yx) +
                abs(vec2(corners.z + corners.w, corners.y + corners.w) - 2.0 * after.yx);
    vec2 axis = bend.x > bend.y + TIE ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    bool backwards = abs(dot(before, axis)) > abs(dot(after, axis)) + TIE;
    vec2 across = backwards ? -axis : axis;
    float contrast = dot(backwards ? before : after, axis);
    float strength = clamp01((abs(contrast) - 0.03) * 32.0);

    // Both ways at once, on the line between the two rows.
    vec2 reach = vec2(0.0), change = vec2(0.0), going = vec2(1.0);
    float stride = 1.0;
    LOOP do {
        reach += going * floor(stride);
        change = vec2(luma(0.5 * across - axis.yx * reach.x),
                      luma(0.5 * across + axis.yx * reach.y));
        change -= center + 0.5 * contrast;
        going = step(abs(change), vec2(0.23 * abs(contrast)));
        stride *= 1.25;
    } while (going.x + going.y > 0.0 && stride < 6.0 && strength > 0.0);

    // Towards an end where the other side takes over, it covers up to half of this pixel.
    vec2 covered = step(0.23 * abs(contrast), change * sign(contrast)) *
                   max(0.5 - (reach - 0.5) / (reach.x + reach.y - 1.0), 0.0);
    // A step of one pixel has no slope to go by, so it is taken for a diagonal.
    float blend = reach.x + reach.y < 2.5 ? 0.125 : max(covered.x, covered.y);
    vec4 color = mix(tap(vec2(0.0)), tap(across), blend * strength);
    imageStore(smoothed, ivec2(gl_GlobalInvocationID.xy), color);
}
