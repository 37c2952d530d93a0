// The subjects of cases/resource.c. Pictures are 4 texels wide, and `along` runs over them 4 times.
vec2 along(uint i) {
    return vec2((float(i) + 0.5) / 4.0 - 2.0, 0.5);
}

uint bytes_of(vec4 color) {
    uvec4 bytes = uvec4(color * 255.0 + 0.5);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

#define LOOK(picture, filter) bytes_of(textureLod(sampler2D(picture, filter), along(i), 0.0))

#if defined(PAIRS) || defined(OTHER_PAIRS)
layout(set = 0, binding = 0) uniform sampler near_sampler;
layout(set = 0, binding = 1) uniform texture2D first;
layout(set = 0, binding = 2) uniform sampler2D combined;
layout(set = 0, binding = 5) uniform texture2D second;
layout(set = 1, binding = 3) uniform sampler far_sampler;
layout(set = 2, binding = 0) uniform texture2D third;

uvec4 evaluate(uint i) {
#ifdef PAIRS
    return uvec4(LOOK(first, near_sampler), LOOK(first, far_sampler), LOOK(third, far_sampler),
                 bytes_of(textureLod(combined, along(i), 0.0)));
#else
    return uvec4(LOOK(third, near_sampler), LOOK(second, far_sampler), LOOK(second, near_sampler),
                 LOOK(first, near_sampler));
#endif
}

#elif defined(ONE_NUMBER)
layout(set = 0, binding = 1) uniform texture2D picture;
layout(set = 0, binding = 1) uniform sampler picture_sampler;

uvec4 evaluate(uint i) {
    return uvec4(LOOK(picture, picture_sampler), 0u, 0u, 0u);
}

#elif defined(FETCHES)
layout(set = 0, binding = 0) uniform texture2D colors;
layout(set = 0, binding = 1) uniform utexture2DArray words;
layout(set = 0, binding = 2) uniform itexture3D volume;

uvec4 evaluate(uint i) {
    ivec2 at = ivec2(i % 4u, i / 4u);
    ivec3 size = textureSize(words, 0);
    return uvec4(bytes_of(texelFetch(colors, at, 1)), texelFetch(words, ivec3(at, 1), 0).x,
                 texelFetch(volume, ivec3(at.x, 0, at.y), 0).x,
                 size.x | size.y << 8 | size.z << 16 | textureQueryLevels(colors) << 24);
}

#elif defined(COMPARISONS)
layout(set = 0, binding = 0) uniform texture2D depths;
layout(set = 1, binding = 0) uniform samplerShadow less;
layout(set = 1, binding = 1) uniform samplerShadow greater;
layout(set = 1, binding = 2) uniform sampler plain;

uvec4 evaluate(uint i) {
    vec3 at = vec3(along(i), 0.5);
    return uvec4(textureLod(sampler2DShadow(depths, less), at, 0.0), textureLod(sampler2DShadow(depths, greater), at, 0.0),
                 textureLod(sampler2D(depths, plain), at.xy, 0.0).x * 65535.0 + 0.5, 0u);
}

#elif defined(ARRAYS)
layout(set = 0, binding = 0) uniform sampler2D maps[3];
layout(set = 0, binding = 1) uniform Block { uint word; } blocks[2];
layout(set = 0, binding = 3, std430) readonly buffer List { uint words[]; } lists[3];

uvec4 evaluate(uint i) {
    return uvec4(bytes_of(textureLod(maps[run % 3u], along(i), 0.0)), bytes_of(textureLod(maps[2], along(i), 0.0)),
                 blocks[run % 2u].word, lists[(run + 1u) % 3u].words[i]);
}

#elif defined(SEPARATE_ARRAYS)
layout(set = 0, binding = 0) uniform texture2D maps[8];
layout(set = 1, binding = 0) uniform sampler filters[3];

uvec4 evaluate(uint i) {
    return uvec4(LOOK(maps[nonuniformEXT(i % 8u)], filters[nonuniformEXT(i % 3u)]), LOOK(maps[7], filters[0]), 0u, 0u);
}

#elif defined(STORED_ARRAYS)
#define NOT_IN_VERTICES
#ifndef VERTEX
layout(set = 0, binding = 0, std430) buffer List { uint words[]; } lists[2];
layout(set = 0, binding = 1, r32ui) uniform uimage2D boards[3];

uvec4 evaluate(uint i) {
    lists[nonuniformEXT(i % 2u)].words[i] = salt + i;
    imageStore(boards[nonuniformEXT(i % 3u)], ivec2(i, 0), uvec4(salt - i));
    return uvec4(0u);
}
#endif

#elif defined(TEXELS)
layout(set = 0, binding = 0) uniform usamplerBuffer pairs;
layout(set = 0, binding = 1) uniform sampler2D picture;
layout(set = 1, binding = 0) uniform textureBuffer colors;
layout(set = 1, binding = 2) uniform isamplerBuffer bytes;

uvec4 evaluate(uint i) {
    uvec4 pair = texelFetch(pairs, int(i));
    return uvec4(pair.x ^ pair.y ^ bytes_of(textureLod(picture, along(i), 0.0)), bytes_of(texelFetch(colors, int(i))),
                 texelFetch(bytes, int(i)).x, textureSize(pairs) | textureSize(bytes) << 16);
}

#elif defined(STORED_TEXELS)
#define NOT_IN_VERTICES
#ifndef VERTEX
layout(set = 0, binding = 0, rgba16ui) uniform uimageBuffer shorts;
layout(set = 0, binding = 1, r32ui) uniform writeonly uimage2D board;
layout(set = 0, binding = 2, r32ui) uniform uimageBuffer counts;

uvec4 evaluate(uint i) {
#ifdef FRAGMENT
    if (uint(gl_FragCoord.y) % 2u == 1u)
        return uvec4(0u);
#endif
    uvec4 old = imageLoad(shorts, int(i));
    imageStore(shorts, int(i), old.wzyx);
    imageStore(board, ivec2(i, 0), uvec4(salt - i));
    imageAtomicAdd(counts, int(i % 2u), i);
    return uvec4(old.x, old.w, imageSize(shorts), imageSize(counts));
}
#endif

#elif defined(VERTEX_STORES)
#ifdef VERTEX
layout(set = 0, binding = 0, std430) buffer List { uint words[]; };
layout(set = 0, binding = 1, r32ui) uniform writeonly uimage2D board;
#endif

// A vertex may be shaded any number of times.
uvec4 evaluate(uint i) {
#ifdef VERTEX
    words[i] = salt + i;
    atomicOr(words[COUNT], 1u << i);
    imageStore(board, ivec2(i, 0), uvec4(salt - i));
#endif
    return uvec4(0u);
}
#endif
