// The light that glowing materials hand to the bloom.
#version 450
#pragma stages vertex fragment
#define MODEL MODEL_PBR
#define CUTOUT
#include "mesh.glsl"

#ifdef FRAGMENT
#include "fog.glsl"
#include "material_surface.glsl"

layout(location = 0) out vec4 o_color;

void main() {
    vec3 glow = emitted_light(v_uvs) * material.glow * (1.0 - fog_amount(v_offset.xyz));
    o_color = vec4(is_cut_out() ? vec3(0.0) : min(glow, 6e4), 0.0);
}
#endif
