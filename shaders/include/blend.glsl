// A shaded colour, as the pipeline's blend state wants it.
#ifndef BLEND_GLSL
#define BLEND_GLSL

#include "fog.glsl"
#include "material.glsl"

// In the order of ln_blend.
const uint BLEND_ALPHA = 2u;
const uint BLEND_PREMULTIPLIED = 3u;
const uint BLEND_ADD = 4u;
const uint BLEND_MULTIPLY = 5u;
const uint BLEND_MULTIPLY_2X = 6u;

// Weakens a translucent colour, down to having no effect at a `strength` of 0.
vec4 fade_blended(vec4 color, float strength) {
    uint blend = material.blend;
    float neutral = blend == BLEND_MULTIPLY ? 1.0 : blend == BLEND_MULTIPLY_2X ? 0.5 : 0.0;
    vec3 faded = blend == BLEND_ALPHA ? color.rgb : mix(vec3(neutral), color.rgb, strength);
    return vec4(faded, color.a * strength);
}

// Amnesia fades even what is alpha-blended, rather than tint it.
vec4 fogged_translucent(vec4 color, vec4 fog) {
    if (material.blend < BLEND_ALPHA) {
        bool has_alpha = material_has(LN_MATERIAL_OUTPUTS_ALPHA);
        return vec4(behind_fog(color.rgb, fog), has_alpha ? clamp01(color.a) : 1.0);
    }
    return fade_blended(vec4(min(color.rgb, frame.color_limit), clamp01(color.a)), 1.0 - fog.a);
}

// What covers its background takes the fog's colour; what only alters it fades away.
vec4 fogged_output(vec3 color, float alpha, vec3 offset) {
    vec4 fog = fog_before(offset);
    if (material.blend <= BLEND_ALPHA) {
        bool has_alpha = material.blend == BLEND_ALPHA || material_has(LN_MATERIAL_OUTPUTS_ALPHA);
        return vec4(behind_fog(color, fog), has_alpha ? clamp01(alpha) : 1.0);
    }
    vec4 limited = vec4(min(color, frame.color_limit), clamp01(alpha));
    return fade_blended(limited, 1.0 - fog.a);
}

#endif
