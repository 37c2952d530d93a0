// Writes the number of the triangle at each pixel. Draws have no indices, as gl_PrimitiveID is not
// portable.
#version 450
#pragma stages vertex fragment
#define MODEL MODEL_PBR
#define OWN_VERTEX_MAIN
#define PULLED
#define EXTRA_CONSTANTS ln_gpu_numbered_draw draw;
#include "pulled_vertex.glsl"

#ifdef POSITION_ONLY
VARYING(0) flat uint v_id;
#else
VARYING(5) flat uint v_id;
#endif

#ifdef VERTEX
void main() {
    uint instance = uint(gl_InstanceIndex), corner = uint(gl_VertexIndex);
    pull_vertex(view.draw, instance, corner);
    transform_vertex();
    v_id = view.draw.first_id + instance * view.draw.triangle_count + corner / 3u;
}
#endif

#ifdef FRAGMENT
#ifdef CUTOUT
#include "material_surface.glsl"
#endif

layout(location = 0) out uint o_id;

void main() {
#ifdef CUTOUT
    if (is_cut_out()) {
        discard;
    }
#endif
    o_id = v_id;
}
#endif
