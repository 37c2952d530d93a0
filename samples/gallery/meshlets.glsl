#version 460
#pragma stages task mesh fragment
#extension GL_EXT_mesh_shader : require

struct Meshlet {
    vec4 sphere; // its centre and radius
    vec4 cone;   // the axis and the cutoff of its normals
    uint first_vertex, first_triangle, vertex_count, triangle_count;
};

struct Vertex {
    vec4 position, normal;
};

struct Survivors {
    uint meshlets[32];
};

layout(push_constant) uniform View {
    mat4 to_clip;
    vec3 eye; // that meshlets are culled for
    uint meshlet_count;
} view;

#ifndef FRAGMENT
layout(local_size_x = 32) in;
layout(set = 0, binding = 0) readonly buffer Meshlets { Meshlet meshlets[]; };
layout(set = 0, binding = 1) readonly buffer Vertices { Vertex vertices[]; };
layout(set = 0, binding = 2) readonly buffer Indices { uint indices[]; };
layout(set = 0, binding = 3) readonly buffer Triangles { uint corner_bytes[]; };
taskPayloadSharedEXT Survivors survivors;
#endif

#ifdef TASK
shared uint survivor_bits;

bool is_visible(Meshlet meshlet) {
    vec3 away = meshlet.sphere.xyz - view.eye;
    if (dot(away, meshlet.cone.xyz) >= meshlet.cone.w * length(away) + meshlet.sphere.w)
        return false; // all its triangles face away
    mat4 rows = transpose(view.to_clip);
    for (int side = 0; side < 4; side++) {
        vec4 plane = rows[3] + (side < 2 ? rows[side] : -rows[side - 2]);
        if (dot(plane, vec4(meshlet.sphere.xyz, 1.0)) < -meshlet.sphere.w * length(plane.xyz))
            return false;
    }
    return true;
}

// Each thread tests one meshlet. Those that pass keep their order, so every frame is the same.
void main() {
    uint index = gl_GlobalInvocationID.x, bit = 1u << gl_LocalInvocationIndex;
    if (gl_LocalInvocationIndex == 0u)
        survivor_bits = 0u;
    barrier();
    if (index < view.meshlet_count && is_visible(meshlets[index]))
        atomicOr(survivor_bits, bit);
    barrier();
    if ((survivor_bits & bit) != 0u)
        survivors.meshlets[bitCount(survivor_bits & (bit - 1u))] = index;
    barrier();
    EmitMeshTasksEXT(bitCount(survivor_bits), 1, 1);
}
#endif

#ifdef MESH
layout(triangles, max_vertices = 64, max_primitives = 124) out;
layout(location = 0) out vec3 normal[];
layout(location = 1) flat out vec3 tint[];

uint corner(uint at) {
    return corner_bytes[at / 4u] >> at % 4u * 8u & 255u;
}

void main() {
    uint index = survivors.meshlets[gl_WorkGroupID.x];
    Meshlet meshlet = meshlets[index];
    SetMeshOutputsEXT(meshlet.vertex_count, meshlet.triangle_count);
    for (uint i = gl_LocalInvocationIndex; i < min(meshlet.vertex_count, 64u); i += 32u) {
        Vertex vertex = vertices[indices[meshlet.first_vertex + i]];
        gl_MeshVerticesEXT[i].gl_Position = view.to_clip * vertex.position;
        normal[i] = vertex.normal.xyz;
        tint[i] = 0.6 + 0.35 * cos(float(index) * 2.4 + vec3(0.0, 2.1, 4.2));
    }
    for (uint i = gl_LocalInvocationIndex; i < min(meshlet.triangle_count, 124u); i += 32u) {
        uint at = meshlet.first_triangle + 3u * i;
        gl_PrimitiveTriangleIndicesEXT[i] = uvec3(corner(at), corner(at + 1u), corner(at + 2u));
    }
}
#endif

#ifdef FRAGMENT
layout(location = 0) in vec3 normal;
layout(location = 1) flat in vec3 tint;
layout(location = 0) out vec4 result;

void main() {
    float light = 0.65 + 0.4 * dot(normalize(normal), vec3(0.3, 0.75, 0.55));
    result = vec4(gl_FrontFacing ? tint * light : tint * 0.3, 1.0);
}
#endif
