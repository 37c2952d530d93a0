// Normals in the world: of meshes, or with GBUFFER of the whole picture.
#version 450
#pragma stages vertex fragment
#ifdef GBUFFER
#include "fullscreen.glsl"
#else
#define MODEL MODEL_PHONG // whose normal may be flat
#define EXTENDED
#define CUTOUT
#include "mesh.glsl"
#endif

#ifdef FRAGMENT
layout(location = 0) out vec4 o_normal;

#ifdef GBUFFER
#include "gbuffer.glsl"

layout(set = 0, binding = 0) uniform usampler2D shape_buffer;
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 normal = unpack_direction(texelFetch(shape_buffer, pixel, 0).x, 12u);
    o_normal = texelFetch(depth_buffer, pixel, 0).r > 0.0 ? vec4(normal, 1.0) : vec4(0.0);
}
#else
#include "material_surface.glsl"

void main() {
    o_normal = vec4(material_surface().normal, 1.0);
    if (is_cut_out()) {
        discard;
    }
}
#endif
#endif
