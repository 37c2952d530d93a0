#version 450
#pragma stages vertex fragment
#include "mesh.glsl"

#ifdef FRAGMENT
#include "gbuffer.glsl"
#include "material_surface.glsl"

layout(location = 0) out vec4 o_albedo;
layout(location = 1) out vec4 o_specular;
layout(location = 2) out uvec2 o_shape;
layout(location = 3) out vec4 o_emissive;

void main() {
    Surface s = material_surface();
    o_albedo = vec4(s.albedo, s.occlusion);
    o_specular = pack_specular(s);
    o_shape = pack_shape(s, uint(MODEL));
    o_emissive = vec4(min(s.emissive, 6e4), 0.0);
}
#endif
