// The alpha of one BC7 texel. Modes 0 to 3 are opaque, so this reads only modes 4 to 7.
#include "scene/blocks.h"

// For each of mode 7's partitions: which texels are in the second subset, and that one's anchor.
static const uint16_t second_subsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
static const uint8_t second_anchors[64] = {
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
    8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
    2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15};

static uint32_t bits_at(const uint8_t *block, uint32_t first, uint32_t count) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < count; i++)
        value |= (block[(first + i) / 8] >> (first + i) % 8 & 1u) << i;
    return value;
}

// Where one channel of a texel is stored, in bits.
typedef struct channel {
    uint32_t ends, end_size; // two values, side by side
    uint32_t parities;       // a further low bit for each; 0 if there are none
    uint32_t indices, index_size;
    uint32_t second_anchor; // a texel whose index lacks its top bit, as the first's does; or 0
} channel;

static uint8_t decode(const uint8_t *block, channel c, uint32_t texel) {
    uint32_t ends[2], size = c.end_size + (c.parities != 0);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t end = bits_at(block, c.ends + i * c.end_size, c.end_size);
        if (c.parities)
            end = end << 1 | bits_at(block, c.parities + i, 1);
        ends[i] = end << (8 - size) | end >> (2 * size - 8);
    }
    uint32_t saved = (uint32_t)(texel > 0) + (c.second_anchor && texel > c.second_anchor);
    uint32_t index = bits_at(block, c.indices + texel * c.index_size - saved,
                             c.index_size - (texel == 0 || texel == c.second_anchor));
    uint32_t last = (1u << c.index_size) - 1, weight = (64 * index + last / 2) / last;
    return (uint8_t)((ends[0] * (64 - weight) + ends[1] * weight + 32) / 64);
}

uint8_t ln_bc7_alpha(const uint8_t *block, uint32_t texel) {
    // The mode is the position of the lowest bit that is set. In modes 4 and 5, a rotation of 1 to
    // 3 swaps alpha with red, green or blue.
    if (block[0] & 0x0f)
        return 255;
    if (block[0] & 0x10) {
        uint32_t rotation = bits_at(block, 5, 2);
        bool wide = bits_at(block, 7, 1) == (rotation != 0);
        return decode(block,
                      (channel){rotation ? 8 + 10 * (rotation - 1) : 38, rotation ? 5 : 6, 0,
                                wide ? 81 : 50, wide ? 3 : 2, 0},
                      texel);
    }
    if (block[0] & 0x20) {
        uint32_t rotation = bits_at(block, 6, 2);
        return decode(block,
                      rotation ? (channel){8 + 14 * (rotation - 1), 7, 0, 66, 2, 0}
                               : (channel){50, 8, 0, 97, 2, 0},
                      texel);
    }
    if (block[0] & 0x40)
        return decode(block, (channel){49, 7, 63, 65, 4, 0}, texel);
    if (!block[0])
        return 0; // reserved
    uint32_t partition = bits_at(block, 8, 6), subset = second_subsets[partition] >> texel & 1;
    return decode(block,
                  (channel){74 + 10 * subset, 5, 94 + 2 * subset, 98, 2, second_anchors[partition]},
                  texel);
}
