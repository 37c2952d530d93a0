// What a picked pixel shows: see gpu_hit in picking.c.
#version 450
#pragma stages vertex fragment
#define MODEL MODEL_PBR
#define CUTOUT
#define OWN_VERTEX_MAIN
#include "mesh.glsl"

VARYING(5) flat uint v_id;

#ifdef VERTEX
void main() {
    transform_vertex();
    v_id = instances[a_instance].id;
}
#endif

#ifdef FRAGMENT
#include "material_surface.glsl"

layout(location = 0) out uvec4 o_position_and_instance;
layout(location = 1) out uvec4 o_normal_and_distance;

void main() {
    vec3 offset = v_offset.xyz, to_eye = direction_to_eye(offset);
    vec3 normal = cross(safe_normalize(dFdx(offset)), safe_normalize(dFdy(offset)));
    // A point or a line has none.
    normal = dot(normal, normal) > 1e-12 ? normalize(normal) : to_eye;
    normal = dot(normal, to_eye) < 0.0 ? -normal : normal;
    o_position_and_instance = uvec4(floatBitsToUint(offset + frame.eye), v_id);
    o_normal_and_distance = floatBitsToUint(vec4(normal, -dot(offset, to_eye)));
    if (is_cut_out()) {
        discard;
    }
}
#endif
