// The largest workgroups, payload and outputs: a grid of 16 by 16 vertices, in which 128 squares of
// 2 by 2 pixels take their colours from the payload. Both stages also count their threads.
#pragma stages task mesh fragment
#extension GL_EXT_mesh_shader : require

struct Payload {
    uint words[4096];
};

#ifndef FRAGMENT
layout(local_size_x = 128) in;
taskPayloadSharedEXT Payload payload;
layout(set = 0, binding = 0) readonly buffer Source {
    uint words[4096];
};
layout(set = 0, binding = 1) buffer Threads {
    uint threads[2];
};
#endif

#ifdef TASK
void main() {
    for (uint i = 0u; i < 32u; i++)
        payload.words[i * 128u + gl_LocalInvocationIndex] = words[i * 128u + gl_LocalInvocationIndex];
    atomicAdd(threads[0], 1u);
    barrier();
    EmitMeshTasksEXT(1, 1, 1);
}
#endif

#ifdef MESH
layout(triangles, max_vertices = 256, max_primitives = 256) out;
layout(location = 0) perprimitiveEXT out vec4 shade[];

void main() {
    uint square = gl_LocalInvocationIndex, sum = 0u;
    SetMeshOutputsEXT(256, 256);
    for (uint i = 0u; i < 32u; i++)
        sum += payload.words[square * 32u + i];
    uint first = 255u - 17u - (square / 15u * 16u + square % 15u);
    for (uint i = 0u; i < 2u; i++) {
        uint at = square * 2u + i;
        gl_MeshVerticesEXT[at].gl_Position =
            vec4(float(at % 16u) / 8.0 - 1.0, 1.0 - float(at / 16u) / 8.0, 0.5, 1.0);
        gl_PrimitiveTriangleIndicesEXT[at] = first + (i == 0u ? uvec3(0, 16, 1) : uvec3(1, 16, 17));
        shade[at] = unpackUnorm4x8(sum);
    }
    atomicAdd(threads[1], 1u);
}
#endif

#ifdef FRAGMENT
layout(location = 0) perprimitiveEXT in vec4 shade;
layout(location = 0) out vec4 color;

void main() {
    color = shade;
}
#endif
