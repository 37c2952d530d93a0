// The base colour as it is.
#version 450
#pragma stages vertex fragment
#include "unlit_mesh.glsl"

#ifdef FRAGMENT
#include "decals.glsl"

void main() {
    vec4 base = texture(base_color_map, SLOT_UV(LN_SLOT_BASE_COLOR, v_uvs));
    vec3 albedo = ln_under_decals(base.rgb * material.base_color.rgb * v_color.rgb,
                                  ivec2(gl_FragCoord.xy), !material_has(LN_MATERIAL_BLENDED));
    vec3 color = albedo + emitted_light(v_uvs);
    o_color = fogged_output(color, material_alpha(base.a), v_offset.xyz);
}
#endif
