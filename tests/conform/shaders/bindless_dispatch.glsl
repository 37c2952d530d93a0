// Each thread does what its own request says, through the bindless tables; see cases/bindless.c.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#pragma stages compute
layout(local_size_x = 32) in;

struct Request {
    uint kind, index, other, value;
    vec4 at;
};

layout(set = 0, binding = 0, std430) readonly buffer Requests { Request requests[]; };
layout(set = 0, binding = 1, std430) buffer Results { vec4 results[]; };
layout(set = 0, binding = 2) uniform texture2D bound_texture;
layout(set = 0, binding = 3) uniform sampler bound_sampler;

layout(set = 0, binding = 4) uniform texture2D textures[];
layout(set = 0, binding = 4) uniform textureCube cubes[];
layout(set = 0, binding = 4) uniform texture2DArray arrays[];
layout(set = 0, binding = 4) uniform texture3D volumes[];
layout(set = 1, binding = 0) uniform sampler samplers[];
layout(set = 1, binding = 1) uniform sampler2D pairs[];
layout(set = 1, binding = 1) uniform sampler2DShadow shadows[];
layout(set = 2, binding = 0, std430) readonly buffer Read { uint first; uvec2 rest[]; } read[];
layout(set = 2, binding = 0, std430) buffer Written { uint count; int most; uint words[]; } written[];
layout(set = 9, binding = 100, r32ui) uniform uimage2D images[];

vec4 look_up(sampler2D picture, vec4 at) {
    return textureLod(picture, at.xy, at.w);
}

vec4 serve(Request r) {
    switch (r.kind) {
    case 0u:
        return textureLod(nonuniformEXT(sampler2D(textures[r.index], samplers[r.other])), r.at.xy, r.at.w);
    case 1u: return look_up(pairs[nonuniformEXT(r.index | r.other << 20)], r.at);
    case 2u: return textureLod(sampler2D(textures[nonuniformEXT(r.index)], bound_sampler), r.at.xy, r.at.w);
    case 3u: return textureLod(sampler2D(bound_texture, samplers[nonuniformEXT(r.other)]), r.at.xy, r.at.w);
    case 4u: return textureLod(samplerCube(cubes[nonuniformEXT(r.index)], samplers[r.other]), r.at.xyz, r.at.w);
    case 5u: return textureLod(sampler2DArray(arrays[nonuniformEXT(r.index)], samplers[r.other]), r.at.xyz, r.at.w);
    case 6u: return textureLod(sampler3D(volumes[nonuniformEXT(r.index)], samplers[r.other]), r.at.xyz, r.at.w);
    case 7u: return texelFetch(textures[nonuniformEXT(r.index)], ivec2(r.at.xy), int(r.at.w));
    case 8u: return vec4(textureSize(pairs[nonuniformEXT(r.index)], 0), textureQueryLevels(textures[r.index]), 0);
    case 9u: return vec4(textureLod(shadows[nonuniformEXT(r.index | r.other << 20)], r.at.xyz, 0.0));
    case 10u:
        return vec4(read[nonuniformEXT(r.index)].first, read[nonuniformEXT(r.index)].rest[r.other],
                    read[nonuniformEXT(r.index)].rest.length());
    case 11u:
        atomicAdd(written[nonuniformEXT(r.index)].count, r.value);
        atomicMax(written[nonuniformEXT(r.index)].most, int(r.value));
        written[nonuniformEXT(r.index)].words[r.other] += r.value;
        return vec4(written[nonuniformEXT(r.index)].words.length());
    default:
        uint old = imageLoad(images[nonuniformEXT(r.index)], ivec2(r.other, 0)).x;
        imageStore(images[nonuniformEXT(r.index)], ivec2(r.other, 0), uvec4(r.value));
        imageAtomicAdd(images[nonuniformEXT(r.index)], ivec2(0, 1), r.value);
        return vec4(old);
    }
}

void main() {
    if (gl_GlobalInvocationID.x < requests.length())
        results[gl_GlobalInvocationID.x] = serve(requests[gl_GlobalInvocationID.x]);
}
