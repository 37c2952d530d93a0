// The kit's tiles_of_tasks program, whose stages declare their varyings in different orders.
struct Tiles {
    uint2 origin;
    uint columns;
    float blue;
};
[[vk::push_constant]] Tiles tiles;
StructuredBuffer<float> reds : register(t0);

struct Payload {
    uint row;
    uint columns[16];
};
groupshared Payload sent;

[numthreads(16, 1, 1)]
void ASMain(uint column : SV_GroupIndex, uint3 group : SV_GroupID) {
    uint kept = tiles.columns >> group.y & 0xffff;
    if (kept >> column & 1)
        sent.columns[countbits(kept & ((1u << column) - 1))] = column;
    if (column == 0)
        sent.row = group.y;
    DispatchMesh(countbits(kept), 1, 1, sent);
}

struct Vertex {
    float4 position : SV_Position;
    float unread : UNREAD;
    float red : RED;
};

struct Primitive {
    nointerpolation float2 green_and_blue : COLOR0;
    bool is_culled : SV_CullPrimitive;
};

[outputtopology("triangle")]
[numthreads(4, 1, 1)]
void MSMain(uint i : SV_GroupIndex, uint3 group : SV_GroupID, in payload Payload given,
            out vertices Vertex corners[4], out indices uint3 triangles[3], out primitives Primitive faces[3]) {
    SetMeshOutputCounts(4, 3);
    uint2 tile = uint2(given.columns[group.x], given.row);
    float2 place = (float2(tiles.origin + tile) + float2(i & 1, i >> 1)) / float2(8, 6);
    corners[i].position = float4(place.x - 1, 1 - place.y, 0.5, 1);
    corners[i].unread = 1;
    corners[i].red = reds[tile.x];
    if (i < 3) {
        triangles[i] = i == 1 ? uint3(1, 2, 3) : uint3(0, 2, 1);
        faces[i].green_and_blue = float2((tile.y + 1) * 4 / 255.0, tiles.blue);
        faces[i].is_culled = i == 2;
    }
}

float4 PSMain(nointerpolation float2 green_and_blue : COLOR0, float red : RED) : SV_Target {
    return float4(red, green_and_blue, 0);
}
