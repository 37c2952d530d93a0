// Depth alone, with a material's holes.
#version 450
#pragma stages vertex fragment
#define MODEL MODEL_PBR
#define CUTOUT
#include "mesh.glsl"

#ifdef FRAGMENT
#include "material_surface.glsl"

void main() {
    if (is_cut_out()) {
        discard;
    }
}
#endif
