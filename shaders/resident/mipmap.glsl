// One mip from the one above, by area: along an odd side a texel covers parts of three.
#version 450
#pragma stages compute
#include "math.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D source;
layout(set = 0, binding = 1, FORMAT) uniform writeonly image2D target;

layout(push_constant) uniform Constants {
    ivec2 source_size;
    uint srgb; // reading decodes by itself, but writing doesn't encode
} constants;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = max(constants.source_size >> 1, 1);
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    // In units that make both grids whole: a source texel is `size` long.
    ivec2 begin = pixel * constants.source_size, end = begin + constants.source_size;
    ivec2 texel = pixel * 2;
    vec4 sum = vec4(0.0);
    LOOP do {
        vec2 overlap = vec2(min((texel + 1) * size, end) - max(texel * size, begin));
        sum += texelFetch(source, texel, 0) * (overlap.x * overlap.y);
        texel = (texel.x + 1) * size.x < end.x ? texel + ivec2(1, 0)
                                               : ivec2(pixel.x * 2, texel.y + 1);
    } while (texel.y * size.y < end.y);
    sum /= float(constants.source_size.x) * float(constants.source_size.y);
    imageStore(target, pixel, vec4(constants.srgb != 0u ? encode_srgb(sum.rgb) : sum.rgb, sum.a));
}
