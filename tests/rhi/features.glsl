// Separate samplers, an array, texel buffers and constants.
#version 450
#pragma stages compute
layout(local_size_x = 1) in;

layout(constant_id = 1) const bool SHADOWED = true;
layout(constant_id = 2) const int OFFSET = -1;
layout(constant_id = 4) const uint STEPS = 3u;
layout(constant_id = 8) const float GAIN = 0.5;
layout(constant_id = 9) const int ROWS = 2;

layout(set = 0, binding = 0) uniform texture2D maps[4];
layout(set = 0, binding = 2) uniform utexture2D ids;
layout(set = 0, binding = 3) uniform texture2D depths;
layout(set = 1, binding = 0) uniform sampler smooth_sampler;
layout(set = 1, binding = 1) uniform sampler id_sampler;
layout(set = 1, binding = 2) uniform samplerShadow shadow_sampler;
layout(set = 2, binding = 0) uniform samplerBuffer weights;
layout(set = 2, binding = 1, r32f) uniform writeonly imageBuffer sums;
layout(set = 2, binding = 2) uniform Table { vec4 rows[ROWS]; } table;

void main() {
    vec2 at = table.rows[ROWS - 1].xy;
    float sum = textureLod(sampler2D(maps[STEPS], smooth_sampler), at, 0.0).x * GAIN;
    sum += float(textureLod(usampler2D(ids, id_sampler), at, 0.0).x);
    if (SHADOWED)
        sum *= textureLod(sampler2DShadow(depths, shadow_sampler), vec3(at, 0.5), 0.0);
    imageStore(sums, 0, sum * texelFetch(weights, OFFSET));
}
