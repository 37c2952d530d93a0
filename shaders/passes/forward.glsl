// A lit surface. The depth pass has already made the cut-outs.
#version 450
#pragma stages vertex fragment
#include "mesh.glsl"

#ifdef FRAGMENT
#include "blend.glsl"
#include "material_surface.glsl"
#include "shading.glsl"

layout(location = 0) out vec4 o_color;

void main() {
    Surface s = material_surface();
    vec3 color = shade_pixel(s, uvec2(gl_FragCoord.xy), !material_has(LN_MATERIAL_BLENDED));
    o_color = fogged_output(color, s.alpha, s.offset);
}
#endif
