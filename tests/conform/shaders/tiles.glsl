// Each mesh workgroup draws a tile of 2 by 2 pixels; tile_constants in C.
#ifdef WITH_TASKS
#pragma stages task mesh fragment
#else
#pragma stages mesh fragment
#endif
#extension GL_EXT_mesh_shader : require

layout(push_constant) uniform Tiles {
    uvec2 origin; // in tiles
    uint columns; // a bit for each that a task workgroup keeps
    float blue;
} tiles;

layout(set = 0, binding = 0) readonly buffer Reds {
    float reds[16]; // by column
};

struct Payload {
    uint row;
    uint columns[16];
};

#ifdef TASK
layout(local_size_x = 16) in;
taskPayloadSharedEXT Payload payload;

void main() {
    uint column = gl_LocalInvocationIndex, row = gl_WorkGroupID.y;
    uint kept = tiles.columns >> row & 0xffffu;
    if ((kept >> column & 1u) != 0u)
        payload.columns[bitCount(kept & (1u << column) - 1u)] = column;
    if (column == 0u)
        payload.row = row;
    barrier();
    EmitMeshTasksEXT(bitCount(kept), 1, 1);
}
#endif

#ifdef MESH
layout(local_size_x = 4) in;
#ifdef LINES
layout(lines, max_vertices = 4, max_primitives = 3) out;
#else
layout(triangles, max_vertices = 4, max_primitives = 3) out;
#endif
layout(location = 0) out float red[];
layout(location = 3) perprimitiveEXT out vec2 green_and_blue[];
#ifdef WITH_TASKS
taskPayloadSharedEXT Payload payload;
#endif

void main() {
#ifdef WITH_TASKS
    uvec2 tile = uvec2(payload.columns[gl_WorkGroupID.x], payload.row);
#else
    uvec2 tile = uvec2(gl_WorkGroupID.x + gl_WorkGroupID.z * gl_NumWorkGroups.x, gl_WorkGroupID.y);
#endif
#ifdef DRAW_INDEX
    tile.y += 3u * uint(gl_DrawID);
#endif
    uint i = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(4, 3);
    vec2 corner = vec2(i & 1u, i >> 1);
#ifdef LINES
    corner = corner * vec2(1.0, 0.5) + vec2(0.125, 0.25); // along the middles of its two rows
#endif
    vec2 place = (vec2(tiles.origin + tile) + corner) / vec2(8.0, 6.0);
    gl_MeshVerticesEXT[i].gl_Position = vec4(place.x - 1.0, 1.0 - place.y, 0.5, 1.0);
    red[i] = reds[tile.x & 15u];
    if (i < 3u) {
        // The third primitive repeats the first, and is culled.
#ifdef LINES
        gl_PrimitiveLineIndicesEXT[i] = i == 1u ? uvec2(2, 3) : uvec2(0, 1);
#else
        gl_PrimitiveTriangleIndicesEXT[i] = i == 1u ? uvec3(1, 2, 3) : uvec3(0, 2, 1);
#endif
        gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = i == 2u;
        green_and_blue[i] = vec2(float(tile.y + 1u) * 4.0 / 255.0, tiles.blue);
    }
}
#endif

#ifdef FRAGMENT
layout(location = 0) in float red;
layout(location = 3) perprimitiveEXT in vec2 green_and_blue;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(red, green_and_blue, 0.0);
}
#endif
