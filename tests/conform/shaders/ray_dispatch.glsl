#version 460
#pragma stages compute
#include "ray.inc"

layout(local_size_x = 64) in;

void main() {
    rayQueryEXT query;
    walk(query, scene, rays[gl_GlobalInvocationID.x]);
    hits[gl_GlobalInvocationID.x] = hit_of(query);
}
