// The light that glowing materials hand to the bloom.
#version 450
#pragma stages vertex fragment
#include "unlit_mesh.glsl"

#ifdef FRAGMENT
void main() {
    vec3 glow = emitted_light(v_uvs) * material.glow * (1.0 - fog_amount(v_offset.xyz));
    o_color = vec4(is_cut_out() ? vec3(0.0) : min(glow, 6e4), 0.0);
}
#endif
