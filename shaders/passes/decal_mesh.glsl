// A mesh that lies on a surface, blended into the two targets of decals.glsl.
#version 450
#pragma stages vertex fragment
#define OWN_VERTEX_MAIN
#include "mesh.glsl"

#ifdef VERTEX
void main() {
    transform_vertex();
    // A hair towards the eye, for decals that lie exactly in their surface.
    gl_Position.z *= 1.0001;
}
#endif

#ifdef FRAGMENT
#include "material.glsl"

layout(location = 0) out vec4 o_over_white;
layout(location = 1) out vec4 o_over_black;

void main() {
    vec4 color = texture(base_color_map, SLOT_UV(LN_SLOT_BASE_COLOR, v_uvs));
    color = clamp(color * material.base_color * v_color, 0.0, 1.0);
    if (color.a < material.alpha_cutoff) {
        discard;
    }
    o_over_white = o_over_black = color;
}
#endif
