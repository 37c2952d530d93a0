// Fades a halo that is drawn as a mesh, through its instance's colour.
#version 450
#pragma stages compute
#define QUADS
#define HALO
#include "quads.glsl"

layout(local_size_x = 1) in;

layout(set = 1, binding = 0, std430) buffer Halos {
    ln_gpu_instance halos[];
};

void main() {
    float share =
        visible_share(view.halo_center.xyz, view.halo_extent.xyz, uint(view.halo_extent.w));
    halos[uint(view.halo_center.w)].color = vec4(share);
}
