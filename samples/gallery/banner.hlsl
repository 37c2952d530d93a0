// Written as for Direct3D: b0, t0 and s0 are three things, and the stages meet by semantic.
cbuffer Cloth : register(b0) {
    float2 size;
    float2 tiles;
    float3 border_color;
    float border_width;
};
Texture2D pattern : register(t0);
SamplerState smooth : register(s0);

struct Frame {
    float4x4 to_clip;
    float phase;
};
[[vk::push_constant]] Frame frame;
[[vk::constant_id(0)]] const uint COLUMNS = 8;

struct Vertex {
    float4 position : SV_Position;
    float2 place : TEXCOORD0;
    float light : COLOR0;
};

// One strip, with two vertices for each column's edge.
Vertex VSMain(uint id : SV_VertexID) {
    Vertex result;
    result.place = float2(float(id / 2) / COLUMNS, id % 2);
    float angle = result.place.x * 9 - frame.phase;
    float3 position = float3((result.place - 0.5) * size, 0.5 * result.place.x * sin(angle));
    result.position = mul(frame.to_clip, float4(position, 1));
    result.light = 0.75 + 0.3 * result.place.x * cos(angle);
    return result;
}

float4 PSMain(float light : COLOR0, float2 place : TEXCOORD0) : SV_Target {
    float2 inset = min(place, 1 - place) * size;
    float inside = smoothstep(border_width, border_width + 0.05, min(inset.x, inset.y));
    float3 color = lerp(border_color, pattern.Sample(smooth, place * tiles).rgb, inside);
    return float4(color * light, 1);
}
