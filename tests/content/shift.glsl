// Moves its vertices by parameter 0, and shows its UVs.
#version 450
#pragma stages vertex fragment
#define LN_OWN_VERTEX
#include "lantern_material.glsl"

#ifdef VERTEX
vec3 ln_vertex(vec3 position, vec3 normal, vec2 uv) {
    return position + ln_parameter(0).xyz;
}
#else
vec4 ln_fragment() {
    return vec4(ln_uv(0), ln_position().x, 1.0);
}
#endif
