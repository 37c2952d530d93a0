// Averages a pixel's samples as they will look once tone mapped (Karis 2014). In a plain mean, one
// bright sample would take over, and an edge against the light would stay jagged.
#version 450
#pragma stages vertex fragment
#include "fullscreen.glsl"

#ifdef FRAGMENT
#include "math.glsl"

layout(set = 0, binding = 0) uniform sampler2DMS samples;

layout(push_constant) uniform Constants {
    int count;
    float compression; // the exposure
} constants;

layout(location = 0) out vec4 o_color;

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    int i = 0;
    LOOP do {
        vec4 color = texelFetch(samples, ivec2(gl_FragCoord.xy), i);
        float weight = 1.0 / (1.0 + max(max3(color.rgb), 0.0) * constants.compression);
        sum += vec4(color.rgb * weight, color.a);
        total += weight;
    } while (++i < constants.count);
    o_color = vec4(sum.rgb / total, sum.a / float(constants.count));
}
#endif
