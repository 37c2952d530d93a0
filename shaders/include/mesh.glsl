// The vertex stage of every program that draws meshes, and what it hands to the fragment stage.
// With POSITION_ONLY it reads just the first vertex stream and hands over nothing. With PULLED its
// inputs are plain variables for pull_vertex to fill, and in a compute shader so are its outputs.
#ifndef MESH_GLSL
#define MESH_GLSL

#include "frame.glsl"

layout(push_constant) uniform MeshConstants {
    mat4 eye_to_clip; // from an offset from `origin`
    vec4 origin;
    vec4 tint;
#ifdef HALO
    vec4 halo_center; // of its source, as an offset too
    vec4 halo_extent; // w is the number of rays, which vkd3d would unroll were it a constant
#elif defined(EXTRA_CONSTANTS)
    EXTRA_CONSTANTS
#endif
} view;

#if defined(VERTEX)
#define VARYING(index) layout(location = index) out
#elif defined(FRAGMENT)
#define VARYING(index) layout(location = index) in
#else
#define VARYING(index)
#endif

#ifdef PULLED
#define ATTRIBUTE(index)
#else
#define ATTRIBUTE(index) layout(location = index) in
#endif

#ifndef POSITION_ONLY
VARYING(0) vec4 v_offset; // from the eye; w scales the emission
VARYING(1) vec3 v_normal;
VARYING(2) vec4 v_tangent;
VARYING(3) vec4 v_uvs;
VARYING(4) vec4 v_color;
#endif

#if !defined(FRAGMENT) && !defined(QUADS)
ATTRIBUTE(0) uint a_instance;
ATTRIBUTE(1) vec3 a_position;
#ifndef POSITION_ONLY
ATTRIBUTE(2) vec4 a_frame; // see ln_pack_tangent_frame
ATTRIBUTE(3) vec2 a_uv0;
ATTRIBUTE(4) vec2 a_uv1;
ATTRIBUTE(5) vec4 a_color;
#endif

#ifdef VERTEX
// The colour pass tests for equality with the depth pass.
invariant gl_Position;
#endif

void transform_vertex() {
    vec4 row0 = instances[a_instance].rows[0];
    vec4 row1 = instances[a_instance].rows[1];
    vec4 row2 = instances[a_instance].rows[2];
    vec3 offset = vec3(dot(row0.xyz, a_position), dot(row1.xyz, a_position),
                       dot(row2.xyz, a_position)) +
                  (vec3(row0.w, row1.w, row2.w) - view.origin.xyz);
#ifdef VERTEX
    gl_Position = view.eye_to_clip * vec4(offset, 1.0);
    gl_PointSize = 1.0;
#endif

#ifndef POSITION_ONLY
    vec3 normal = decode_octahedral(a_frame.xy);
    vec3 tangent = decode_octahedral(vec2(a_frame.z, abs(a_frame.w) * 4.0 - 3.0));
    float handedness = instances[a_instance].handedness;
    // Normals go through the cofactor matrix, which is right for any scale.
    v_normal = handedness * safe_normalize(vec3(dot(cross(row1.xyz, row2.xyz), normal),
                                                dot(cross(row2.xyz, row0.xyz), normal),
                                                dot(cross(row0.xyz, row1.xyz), normal)));
    v_tangent = vec4(safe_normalize(vec3(dot(row0.xyz, tangent), dot(row1.xyz, tangent),
                                         dot(row2.xyz, tangent))),
                     a_frame.w < 0.0 ? -handedness : handedness);
    v_offset = vec4(offset, instances[a_instance].emission);
    v_uvs = vec4(a_uv0, a_uv1);
    v_color = instances[a_instance].color * view.tint *
              mix(vec4(1.0), a_color, instances[a_instance].has_vertex_colors);
#endif
}

#ifndef OWN_VERTEX_MAIN
void main() {
    transform_vertex();
}
#endif
#endif

#endif
