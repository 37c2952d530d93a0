#ifndef FOG_GLSL
#define FOG_GLSL

#include "frame.glsl"

// From 0 to 1, for a point at an offset from the eye.
float fog_amount(vec3 offset) {
    float along = (dot(offset, frame.forward) - frame.fog_start) * frame.fog_scale;
    return frame.fog_color.a * safe_pow(clamp01(along), frame.fog_exponent);
}

// The last step of shading a surface.
vec3 apply_fog(vec3 color, vec3 offset) {
    return mix(min(color, frame.color_limit), frame.fog_color.rgb, fog_amount(offset));
}

#endif
