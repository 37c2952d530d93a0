// Depth alone, for the depth pass and for shadow maps.
#version 450
#ifndef CUTOUT
#define POSITION_ONLY
#endif
#define MODEL MODEL_PBR
#include "mesh.glsl"

#ifdef CUTOUT
#include "material.glsl"
#endif

#ifdef FRAGMENT
#ifdef CUTOUT
#include "material_surface.glsl"
#endif

void main() {
#ifdef CUTOUT
    if (is_cut_out()) {
        discard;
    }
#endif
}
#endif
