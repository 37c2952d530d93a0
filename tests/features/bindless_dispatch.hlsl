// The kit's bindless_dispatch.glsl, as it would be written for Direct3D.
struct Request {
    uint kind, index, other, value;
    float4 at;
};

StructuredBuffer<Request> requests : register(t0);
RWStructuredBuffer<float4> results : register(u1);
Texture2D bound_texture : register(t2);
SamplerState bound_sampler : register(s3);

Texture2D textures[] : register(t0, space1);
TextureCube cubes[] : register(t0, space2);
Texture2DArray arrays[] : register(t0, space3);
Texture3D volumes[] : register(t0, space4);
Texture2D<float> shadows[] : register(t0, space5);
ByteAddressBuffer raw[] : register(t0, space6);
StructuredBuffer<uint> words[] : register(t0, space7);
RWByteAddressBuffer written[] : register(u0, space1);
RWStructuredBuffer<int> integers[] : register(u0, space2);
RWTexture2D<uint> images[] : register(u0, space3);
SamplerState samplers[] : register(s0, space1);
SamplerComparisonState comparers[] : register(s0, space2);

float4 look_up(Texture2D picture, SamplerState how, float4 at) {
    return picture.SampleLevel(how, at.xy, at.w);
}

float4 serve(Request r) {
    uint width, height, levels, size;
    SamplerState chosen = samplers[NonUniformResourceIndex(r.other)];
    Texture2D picture = textures[NonUniformResourceIndex(r.index)];
    switch (r.kind) {
    case 0: return picture.SampleLevel(chosen, r.at.xy, r.at.w);
    case 1: return look_up(picture, chosen, r.at);
    case 2: return look_up(picture, bound_sampler, r.at);
    case 3: return look_up(bound_texture, chosen, r.at);
    case 4: return cubes[NonUniformResourceIndex(r.index)].SampleLevel(chosen, r.at.xyz, r.at.w);
    case 5: return arrays[NonUniformResourceIndex(r.index)].SampleLevel(chosen, r.at.xyz, r.at.w);
    case 6: return volumes[NonUniformResourceIndex(r.index)].SampleLevel(chosen, r.at.xyz, r.at.w);
    case 7: return picture.Load(int3(r.at.xyw));
    case 8:
        picture.GetDimensions(0, width, height, levels);
        return float4(width, height, levels, 0);
    case 9:
        return shadows[NonUniformResourceIndex(r.index)].SampleCmpLevelZero(
            comparers[NonUniformResourceIndex(r.other)], r.at.xy, r.at.z);
    case 10:
        raw[NonUniformResourceIndex(r.index)].GetDimensions(size);
        return float4(words[NonUniformResourceIndex(r.index)][0],
                      raw[NonUniformResourceIndex(r.index)].Load2(8 + 8 * r.other), size / 8 - 1);
    case 11: {
        RWByteAddressBuffer buffer = written[NonUniformResourceIndex(r.index)];
        buffer.InterlockedAdd(0, r.value);
        InterlockedMax(integers[NonUniformResourceIndex(r.index)][1], int(r.value));
        buffer.Store(8 + 4 * r.other, buffer.Load(8 + 4 * r.other) + r.value);
        buffer.GetDimensions(size);
        return size / 4 - 2;
    }
    default:
        uint old = images[NonUniformResourceIndex(r.index)][uint2(r.other, 0)];
        images[NonUniformResourceIndex(r.index)][uint2(r.other, 0)] = r.value;
        InterlockedAdd(images[NonUniformResourceIndex(r.index)][uint2(0, 1)], r.value);
        return old;
    }
}

[numthreads(32, 1, 1)] void main(uint id : SV_DispatchThreadID) {
    uint count, stride;
    requests.GetDimensions(count, stride);
    if (id < count)
        results[id] = serve(requests[id]);
}
