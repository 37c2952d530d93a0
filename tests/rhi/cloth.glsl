#pragma stages mesh
#extension GL_EXT_mesh_shader : require
layout(triangles, max_vertices = 3, max_primitives = 1) out;
layout(push_constant) uniform Size {
    uint count;
};

void main() {
    SetMeshOutputsEXT(count, 0);
}
