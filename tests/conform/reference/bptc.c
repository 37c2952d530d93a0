/* BC6H and BC7, whose decoding is defined to the bit. */
#include "reference.h"

/* The weight of the second endpoint, in 64ths. */
static int32_t index_weight(uint32_t index, uint32_t index_bits) {
    uint32_t last = (1u << index_bits) - 1;
    return (int32_t)((64 * index + last / 2) / last);
}

static int32_t interpolate(int32_t first, int32_t second, int32_t weight) {
    return (int32_t)floor((first * (64 - weight) + second * weight + 32) / 64.0);
}

/* Indices follow one another from bit `first`; those of the `anchors` lack their top bit. */
static int32_t read_weight(const uint8_t *block, uint32_t first, uint32_t bits, uint32_t anchors,
                           uint32_t texel) {
    for (uint32_t i = 0; i < texel; i++)
        first += bits - (anchors >> i & 1);
    return index_weight(ref_get_bits(block, first, bits - (anchors >> texel & 1)), bits);
}

/* ---- BC6H ----------------------------------------------------------------------------------- */

static int32_t sign_extend(uint32_t value, uint32_t bits) {
    return (int32_t)value - (int32_t)((value >> (bits - 1) & 1) << bits);
}

static int32_t unquantise(uint32_t value, uint32_t bits, bool is_signed) {
    int32_t number = is_signed ? sign_extend(value, bits) : (int32_t)value;
    if (bits == 16 || number == 0)
        return number;
    int32_t size = number < 0 ? -number : number;
    uint32_t size_bits = bits - is_signed, full_bits = 16 - is_signed;
    size = size >= (1 << size_bits) - 1
               ? (1 << full_bits) - 1
               : ((size << full_bits) + (1 << (full_bits - 1))) >> size_bits;
    return number < 0 ? -size : size;
}

rgba ref_decode_bc6h(const uint8_t *block, uint32_t texel, bool is_signed) {
    static const uint32_t endpoint_bits[] = {10, 11, 12, 16};
    uint32_t bits = endpoint_bits[ref_get_bits(block, 2, 2)], second_bits = 20 - bits;
    int32_t weight = read_weight(block, 65, 4, 1, texel);
    rgba color = BLACK;
    for (uint32_t channel = 0; channel < 3; channel++) {
        uint32_t first = ref_get_bits(block, 5 + 10 * channel, 10);
        for (uint32_t bit = 10; bit < bits; bit++) /* the high bits, stored in reverse */
            first |= ref_get_bits(block, 44 + 10 * channel - (bit - 10), 1) << bit;
        uint32_t second = ref_get_bits(block, 35 + 10 * channel, second_bits);
        if (bits > 10)
            second = (first + (uint32_t)sign_extend(second, second_bits)) & ((1u << bits) - 1);
        int32_t mixed = interpolate(unquantise(first, bits, is_signed),
                                    unquantise(second, bits, is_signed), weight);
        uint32_t half = (uint32_t)(mixed < 0 ? -mixed : mixed) * 31 >> (is_signed ? 5 : 6);
        color.v[channel] = ref_decode_float(half | (mixed < 0 ? 0x8000 : 0), 16);
    }
    return color;
}

/* ---- BC7 ------------------------------------------------------------------------------------ */

typedef struct bc7_mode {
    uint32_t subsets, partition_bits, rotation_bits, selector_bits, color_bits, alpha_bits;
    uint32_t parity_bits; /* for each subset: one shared, or one for each endpoint */
    uint32_t index_bits, second_index_bits;
} bc7_mode;

static const bc7_mode bc7_modes[8] = {
    {3, 4, 0, 0, 4, 0, 2, 3, 0}, {2, 6, 0, 0, 6, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 2, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 2, 4, 0}, {2, 6, 0, 0, 5, 5, 2, 2, 0},
};

/* The subset of each texel, from the low bits up. */
static const uint16_t two_subsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};

static const uint32_t three_subsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

/* The anchor texel of the second of two subsets, and of the second and third of three. */
static const uint8_t bc7_anchors[3][64] = {
    {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
     8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
     2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15},
    {3,  3,  15, 15, 8, 3,  15, 15, 8,  8,  6, 6,  6, 5,  3, 3,  3,  3,  8,  15, 3,  3,
     6,  10, 5,  8,  8, 6,  8,  5,  15, 15, 8, 15, 3, 5,  6, 10, 8,  15, 15, 3,  15, 5,
     15, 15, 15, 15, 3, 15, 5,  5,  5,  8,  5, 10, 5, 10, 8, 13, 15, 12, 3,  3},
    {15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
     15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
     3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8},
};

static uint32_t take_bits(const uint8_t *block, uint32_t *place, uint32_t count) {
    *place += count;
    return ref_get_bits(block, *place - count, count);
}

/* One channel of one endpoint, widened to 8 bits. The endpoints start at bit `first`. */
static int32_t bc7_endpoint(const uint8_t *block, const bc7_mode *mode, uint32_t first,
                            uint32_t endpoint, uint32_t channel) {
    uint32_t count = 2 * mode->subsets, bits = channel < 3 ? mode->color_bits : mode->alpha_bits;
    if (!bits)
        return 255;
    uint32_t value =
        ref_get_bits(block, first + channel * count * mode->color_bits + endpoint * bits, bits);
    if (mode->parity_bits) {
        uint32_t parities = first + count * (3 * mode->color_bits + mode->alpha_bits);
        value = value << 1 | ref_get_bits(block, parities + endpoint * mode->parity_bits / 2, 1);
        bits++;
    }
    value <<= 8 - bits;
    return (int32_t)(value | value >> bits);
}

rgba ref_decode_bc7(const uint8_t *block, uint32_t texel) {
    if (!block[0])
        return TRANSPARENT_BLACK;
    uint32_t place = 0;
    while (!take_bits(block, &place, 1))
        continue;
    const bc7_mode *mode = &bc7_modes[place - 1];
    uint32_t partition = take_bits(block, &place, mode->partition_bits);
    uint32_t rotation = take_bits(block, &place, mode->rotation_bits);
    uint32_t selector = take_bits(block, &place, mode->selector_bits);

    uint32_t subset = 0, anchors = 1;
    if (mode->subsets == 2) {
        subset = two_subsets[partition] >> texel & 1;
        anchors |= 1u << bc7_anchors[0][partition];
    } else if (mode->subsets == 3) {
        subset = three_subsets[partition] >> 2 * texel & 3;
        anchors |= 1u << bc7_anchors[1][partition] | 1u << bc7_anchors[2][partition];
    }
    uint32_t indices =
        place + mode->subsets * (6 * mode->color_bits + 2 * mode->alpha_bits + mode->parity_bits);
    int32_t weights[2];
    weights[0] = weights[1] = read_weight(block, indices, mode->index_bits, anchors, texel);
    if (mode->second_index_bits)
        weights[1] = read_weight(block, indices + 16 * mode->index_bits - 1,
                                 mode->second_index_bits, 1, texel);
    rgba color;
    for (uint32_t channel = 0; channel < 4; channel++) {
        uint32_t shown = channel + 1 == rotation    ? 3
                         : channel == 3 && rotation ? rotation - 1
                                                    : channel;
        color.v[shown] = interpolate(bc7_endpoint(block, mode, place, 2 * subset, channel),
                                     bc7_endpoint(block, mode, place, 2 * subset + 1, channel),
                                     weights[(channel == 3) ^ selector]) /
                         255.0;
    }
    return color;
}
