// Copies elements 4, 12, 32 and 16 bytes long, each from the place that a list names.
#version 450
#pragma stages compute
layout(local_size_x = 16) in;

struct Three { uint x, y, z; };
struct Vertex { uvec3 position; uint u; uvec3 normal; uint v; };

layout(set = 0, binding = 0, std430) readonly buffer Order { uint order[]; };
layout(set = 0, binding = 1, std430) readonly buffer Threes { Three threes[]; };
layout(set = 0, binding = 2, std430) readonly buffer Vertices { Vertex vertices[]; };
layout(set = 0, binding = 3, std430) readonly buffer Vectors { uvec3 vectors[]; };
layout(set = 0, binding = 4, std430) buffer NewThrees { Three new_threes[]; };
layout(set = 0, binding = 5, std430) buffer NewVertices { Vertex new_vertices[]; };
layout(set = 0, binding = 6, std430) buffer NewVectors { uvec3 new_vectors[]; };

void main() {
    uint to = gl_GlobalInvocationID.x, from = order[to];
    new_threes[to] = threes[from];
    new_vertices[to] = vertices[from];
    new_vectors[to] = vectors[from];
}
