// Fog areas, then the global fog.
#ifndef FOG_GLSL
#define FOG_GLSL

#include "frame.glsl"

// `ray` runs from `start` to a point at a view depth of `depth`.
float area_amount(ln_gpu_fog_area area, vec3 start, vec3 ray, float depth) {
    vec4 from = vec4(start, 1.0);
    vec2 span = box_span(
        vec3(dot(area.rows[0], from), dot(area.rows[1], from), dot(area.rows[2], from)),
        vec3(dot(area.rows[0].xyz, ray), dot(area.rows[1].xyz, ray), dot(area.rows[2].xyz, ray)),
        vec3(0.5));
    float entry = max(span.x, 0.0), stop = min(span.y, 1.0);
    uint endless = span.x > 0.0 ? LN_FOG_ENDLESS_FROM_OUTSIDE : LN_FOG_ENDLESS_FROM_INSIDE;
    float inside = (((area.flags & endless) != 0u ? 1.0 : stop) - entry) * depth;
    float amount = safe_pow(clamp01((inside - area.start) * area.scale), area.exponent);
    return stop > entry ? area.color.a * amount : 0.0;
}

// All the fog in front of a point at an offset from the eye: its light, and how much it hides.
vec4 fog_before(vec3 offset) {
    float depth = dot(offset, frame.forward);
    vec4 fog = vec4(0.0);
    if (frame.fog_area_count > 0u) {
        vec3 ray = frame.perspective > 0.0 ? offset : frame.forward * depth;
        uint i = 0u;
        LOOP do {
            ln_gpu_fog_area area = fog_areas[i];
            fog = mix(fog, vec4(area.color.rgb, 1.0),
                      area_amount(area, frame.eye + (offset - ray), ray, depth));
            i++;
        } while (i < frame.fog_area_count);
    }
    float along = clamp01((depth - frame.fog_start) * frame.fog_scale);
    return mix(fog, vec4(frame.fog_color.rgb, 1.0),
               frame.fog_color.a * safe_pow(along, frame.fog_exponent));
}

float fog_amount(vec3 offset) {
    return fog_before(offset).a;
}

vec3 behind_fog(vec3 color, vec4 fog) {
    return min(color, frame.color_limit) * (1.0 - fog.a) + fog.rgb;
}

// The last step of shading a surface.
vec3 apply_fog(vec3 color, vec3 offset) {
    return behind_fog(color, fog_before(offset));
}

#endif
