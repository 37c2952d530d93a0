// Copies the elements of a block or, without one, records the size of the dispatch.
#version 450
#pragma stages compute
#include "role.inc"
layout(local_size_x = 1) in;
layout(set = 1, binding = 0, std430) buffer Results { uint results[]; };

void main() {
    uvec3 id = gl_WorkGroupID;
#if defined(UNIFORM) || defined(STORAGE)
    uint at = 4u * (32u * place.row + id.x);
    uvec4 element = elements[id.x];
    results[at] = element.x;
    results[at + 1u] = element.y;
    results[at + 2u] = element.z;
    results[at + 3u] = element.w;
#else
    uint at = 4u * (32u * place.row + place.column);
    atomicMax(results[at], id.x + 1u);
    atomicMax(results[at + 1u], id.y + 1u);
    atomicMax(results[at + 2u], id.z + 1u);
#endif
}
