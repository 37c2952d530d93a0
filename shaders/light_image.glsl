// Resamples a gobo into a layer of the light images, or a ramp into a row or two.
#version 450
#pragma stages compute
#include "gpu_types.h"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1, rgba16f) uniform writeonly image2D target;

layout(push_constant) uniform Constants {
    uint first_row, rows;
    float mip;
} constants;

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (texel.y < constants.rows) {
        vec2 uv = (vec2(texel) + 0.5) / float(LN_LIGHT_IMAGE_SIDE);
        uv.y = constants.rows < LN_LIGHT_IMAGE_SIDE ? 0.5 : uv.y;
        imageStore(target, ivec2(texel.x, texel.y + constants.first_row),
                   textureLod(source, uv, constants.mip));
    }
}
