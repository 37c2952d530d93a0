// The base colour as it is.
#version 450
#pragma stages vertex fragment
#include "unlit_mesh.glsl"

#ifdef FRAGMENT
void main() {
    vec4 base = texture(base_color_map, SLOT_UV(LN_SLOT_BASE_COLOR, v_uvs));
    vec3 color = base.rgb * material.base_color.rgb * v_color.rgb + emitted_light(v_uvs);
    o_color = fogged_output(color, material_alpha(base.a), v_offset.xyz);
}
#endif
