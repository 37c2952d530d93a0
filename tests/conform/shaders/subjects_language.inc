// The subjects of cases/language.c and cases/constant.c.
#if defined(PER_VERTEX)
uvec4 evaluate(uint i) {
    return uvec4(i, salt, i ^ salt, 7u);
}

#elif defined(INDEXED_WRITES)
struct Cell { uvec2 pair; uint list[3]; };

uvec4 evaluate(uint i) {
    uvec4 vector = uvec4(1u, 2u, 3u, 4u);
    vector[i % 4u] = salt;
    vector[i / 4u] += 100u;

    uint list[6] = uint[](10u, 20u, 30u, 40u, 50u, 60u);
    list[i % 6u] = i;
    list[(i + salt % 6u) % 6u] *= 3u;

    mat3 matrix = mat3(1.0);
    matrix[i % 3u][i / 3u % 3u] = 5.0;

    Cell cells[2] = Cell[](Cell(uvec2(0u), uint[](0u, 0u, 0u)), Cell(uvec2(0u), uint[](0u, 0u, 0u)));
    cells[i % 2u].pair[i / 2u % 2u] = 1u;
    cells[i / 8u].list[i % 3u] = 2u;

    uvec4 result = uvec4(vector.x + 3u * vector.y + 5u * vector.z + 7u * vector.w, 0u, 0u, 0u);
    for (uint n = 0u; n < 6u; n++)
        result.y = result.y * 31u + list[n];
    result.z = uint(dot(matrix * vec3(1.0, 10.0, 100.0), vec3(1.0, 2.0, 4.0)));
    for (uint n = 0u; n < 2u; n++)
        result.w = result.w << 10 | cells[n].pair.x << 8 | cells[n].pair.y << 6 | cells[n].list[0] << 4 |
                   cells[n].list[1] << 2 | cells[n].list[2];
    return result;
}

#elif defined(LOOPS)
layout(set = 0, binding = 0, std430) readonly buffer Words { uint words[]; };

// Each thread leaves each loop after its own number of turns.
uvec4 evaluate(uint i) {
    uint sum = salt;
    [[dont_unroll]] for (uint n = 0u; n < i; n++)
        sum = sum * 3u + words[n];

    uint place = i, found = 1u;
    [[dont_unroll]] while ((found & 3u) != 0u && place < 40u)
        found = words[place++] & salt;

    uint nested = 0u;
    [[dont_unroll]] for (uint n = 0u; n <= i % 3u; n++) {
        uint mixed = 0u;
        [[dont_unroll]] for (uint turn = 0u; turn < max((i + n) % 5u, 1u); turn++) {
            mixed = (salt + n) * (turn + 5u);
            if ((mixed & 4u) != 0u)
                nested += turn;
        }
        nested = nested * 7u + mixed;
    }

    uint first = 99u;
    [[dont_unroll]] for (uint n = i; n < 48u; n++) {
        if (words[n] % 5u == 0u) {
            first = words[n + 1u] + n;
            break;
        }
    }
    return uvec4(sum, found + place, nested, first);
}

#elif defined(BLOCKS_BY_STAGE)
#ifdef VERTEX
layout(set = 0, binding = 0) uniform Head { uvec4 words; };
layout(set = 0, binding = 1, std430) readonly buffer Singles { uint singles[]; };

uvec4 evaluate(uint i) {
    return uvec4(words.x, words.w, singles[i], salt);
}
#else
layout(set = 0, binding = 0) uniform Whole { uvec4 skipped[2]; uvec2 words; };
layout(set = 0, binding = 1, std430) readonly buffer Pairs { uvec4 skipped_too; uvec2 pairs[]; };

uvec4 evaluate(uint i) {
    return uvec4(words.x, words.y, pairs[i].y, salt);
}
#endif

#elif defined(LENGTHS)
struct Item { vec3 position; uvec2 ids; };
layout(set = 0, binding = 0, std430) readonly buffer Words { uint words[]; };
layout(set = 0, binding = 1, std430) readonly buffer Items { uvec4 head[3]; Item items[]; };

uvec4 evaluate(uint i) {
    return uvec4(words.length(), items.length(), head.length(), words[uint(words.length()) - 1u - i]);
}

#elif defined(IMAGE_SIZES)
#define NOT_IN_VERTICES
#ifndef VERTEX
layout(set = 0, binding = 0, rgba8) uniform readonly image2D flat_image;
layout(set = 0, binding = 1, rgba8) uniform writeonly image2DArray layered_image;
layout(set = 0, binding = 2, r32ui) uniform uimage3D volume;
layout(set = 0, binding = 3, std430) buffer Written { uint head; uvec2 written[]; };

uint pack(ivec3 size) {
    return uint(size.x | size.y << 8 | size.z << 16);
}

uvec4 evaluate(uint i) {
    return uvec4(pack(ivec3(imageSize(flat_image), 1)), pack(imageSize(layered_image)),
                 pack(imageSize(volume)), written.length());
}
#endif

#elif defined(COHERENT)
layout(set = 0, binding = 0, std430) coherent buffer Mail { uint mail[]; };
layout(set = 0, binding = 1, r32ui) uniform coherent uimage2D board;
layout(set = 0, binding = 2, std430) volatile buffer Notes { uint notes[]; };

uvec4 evaluate(uint i) {
    mail[i] = salt + i;
    notes[i] = salt - i;
    imageStore(board, ivec2(i, 0), uvec4(salt ^ i));
    memoryBarrier();
    barrier();
    return uvec4(mail[15u - i], imageLoad(board, ivec2(i ^ 8u, 0)).x, notes[(i + 1u) % COUNT], 0u);
}

#elif defined(CONSTANTS)
layout(constant_id = 1000) const float SCALE = 1.5;
layout(constant_id = 0) const uint MASK = 0xffu;
layout(constant_id = 7) const bool NEGATE = false;
layout(constant_id = 3) const int SHIFT = -2;
layout(constant_id = 5) const int LENGTH = 3;
const int DERIVED = NEGATE ? -(SHIFT / 2) : SHIFT / 2 + LENGTH;
layout(set = 0, binding = 0) uniform Table { uvec4 rows[LENGTH]; };

uvec4 evaluate(uint i) {
    return uvec4(floatBitsToUint(SCALE), salt & MASK, uint(DERIVED), rows[i % uint(LENGTH)].x + uint(SHIFT));
}

#elif defined(MOST_CONSTANTS)
#define ONE(id) layout(constant_id = id) const uint C##id = 0u;
#define FOUR(X, a, b, c, d) X(a) X(b) X(c) X(d)
#define ALL(X) \
    FOUR(X, 10, 11, 12, 13) FOUR(X, 14, 15, 16, 17) FOUR(X, 18, 19, 20, 21) FOUR(X, 22, 23, 24, 25) \
    FOUR(X, 26, 27, 28, 29) FOUR(X, 30, 31, 32, 33) FOUR(X, 34, 35, 36, 37) FOUR(X, 38, 39, 40, 41) \
    FOUR(X, 42, 43, 44, 45) FOUR(X, 46, 47, 48, 49) FOUR(X, 50, 51, 52, 53) FOUR(X, 54, 55, 56, 57) \
    FOUR(X, 58, 59, 60, 61) FOUR(X, 62, 63, 64, 65) FOUR(X, 66, 67, 68, 69) FOUR(X, 70, 71, 72, 73)
#define GATHER(id) all_of_them[count++] = C##id;
ALL(ONE)
#define BLOCK(n) layout(set = 0, binding = n) uniform Block##n { uint word##n; };
BLOCK(0) BLOCK(1) BLOCK(2) BLOCK(3) BLOCK(4) BLOCK(5) BLOCK(6) BLOCK(7) BLOCK(8) BLOCK(9) BLOCK(10) BLOCK(11)

uvec4 evaluate(uint i) {
    uint all_of_them[64], count = 0u;
    ALL(GATHER)
    uint sum = word0 + word1 + word2 + word3 + word4 + word5 + word6 + word7 + word8 + word9 + word10 + word11;
    return uvec4(all_of_them[4u * i], all_of_them[4u * i + 1u], all_of_them[4u * i + 2u], all_of_them[4u * i + 3u]) + sum;
}
#endif
