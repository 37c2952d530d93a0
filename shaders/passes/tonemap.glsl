// From the scene's light to encoded colours.
#version 450
#pragma stages compute
#include "math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D scene;
layout(set = 0, binding = 1) uniform sampler2D bloom;
layout(set = 0, binding = 2) uniform sampler2D glare;
layout(set = 0, binding = 3, FORMAT) uniform writeonly image2D mapped;

layout(push_constant) uniform Constants {
    vec2 size, pixel_size;
    float scene_weight, bloom_weight, glare_weight;
    uint curve;   // an ln_tonemap
    uint encodes; // the scene is linear
} constants;

const uint ACES = 2u;
const uint UNCHARTED2 = 3u;
const uint REINHARD = 4u;
const uint HDR = 5u;

vec3 aces(vec3 c) {
    c /= 0.6;
    c = vec3(dot(c, vec3(0.59719, 0.35458, 0.04823)), dot(c, vec3(0.07600, 0.90834, 0.01566)),
             dot(c, vec3(0.02840, 0.13383, 0.83777)));
    c = (c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.4329510) + 0.238081);
    return vec3(dot(c, vec3(1.60475, -0.53108, -0.07367)),
                dot(c, vec3(-0.10208, 1.10813, -0.00605)),
                dot(c, vec3(-0.00327, -0.07276, 1.07602)));
}

// Hable's curve, with his constants.
vec3 filmic(vec3 c) {
    return (c * (0.15 * c + 0.05) + 0.004) / (c * (0.15 * c + 0.5) + 0.06) - 0.02 / 0.3;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(vec2(pixel), constants.size))) {
        return;
    }
    vec4 texel = texelFetch(scene, pixel, 0);
    vec2 uv = (vec2(pixel) + 0.5) * constants.pixel_size;
    vec3 halo = textureLod(bloom, uv, 0.0).rgb;
    vec3 c = texel.rgb * constants.scene_weight + halo * constants.bloom_weight;
    // Amnesia's bloom.
    vec3 blurred = textureLod(glare, uv, 0.0).rgb;
    c += blurred * blurred * (dot(blurred, vec3(0.3, 0.58, 0.12)) * constants.glare_weight);
    c = clamp(c, 0.0, 6e4);

    if (constants.curve == ACES) {
        c = aces(c);
    } else if (constants.curve == UNCHARTED2) {
        c = filmic(2.0 * c) / filmic(vec3(11.2));
    } else if (constants.curve == REINHARD) {
        c = c / (1.0 + c);
    }
    c = constants.curve == HDR ? c : clamp(c, 0.0, 1.0);
    if (constants.encodes != 0u && constants.curve != HDR) {
        c = constants.curve == ACES ? pow(max(c, 1e-12), vec3(1.0 / 2.2)) : encode_srgb(c);
    }
    imageStore(mapped, pixel, vec4(c, clamp01(texel.a)));
}
