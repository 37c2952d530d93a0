// One step of the bloom pyramid: a weighted sum of two images, at the target's size.
// Going down, both are blurred; going up (UP), the second is this level and is taken as it is.
#version 450
#pragma stages compute
layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D first;
layout(set = 0, binding = 1) uniform sampler2D second;
layout(set = 0, binding = 2, rgba16f) uniform writeonly image2D target;

layout(push_constant) uniform Constants {
    vec2 size;
    vec2 weights;
    float limit;
} constants;

vec3 blurred(sampler2D image, vec2 uv, vec2 reach) {
    return 0.25 * (textureLod(image, uv - reach, 0.0).rgb + textureLod(image, uv + reach, 0.0).rgb +
                   textureLod(image, uv + vec2(reach.x, -reach.y), 0.0).rgb +
                   textureLod(image, uv + vec2(-reach.x, reach.y), 0.0).rgb);
}

void main() {
    vec2 pixel = vec2(gl_GlobalInvocationID.xy) + 0.5;
    if (any(greaterThan(pixel, constants.size))) {
        return;
    }
    vec2 uv = pixel / constants.size;
#ifdef UP
    vec3 a = blurred(first, uv, 1.0 / constants.size);
    vec3 b = textureLod(second, uv, 0.0).rgb;
#else
    vec3 a = blurred(first, uv, 0.375 / constants.size);
    vec3 b = blurred(second, uv, 0.375 / constants.size);
#endif
    vec3 sum = a * constants.weights.x + b * constants.weights.y;
    imageStore(target, ivec2(pixel), vec4(min(sum, constants.limit), 0.0));
}
