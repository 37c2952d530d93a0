/* Enough of ETC2, EAC and ASTC to tell the formats apart and to place their blocks: ETC2's
 * differential mode, EAC's first table and ASTC's blocks of one colour. */
#include <string.h>

#include "reference.h"

static bool has_punch_through(rhi_format format) {
    return rhi_format_without_srgb(format) == RHI_FORMAT_ETC2_RGB8A1_UNORM;
}

/* The 8-byte halves that hold EAC come first. */
static uint32_t eac_half_count(rhi_format format) {
    const rhi_format_info *info = rhi_format_describe(format);
    return info->channels < 3 ? info->channels : info->block_bytes == 16;
}

void ref_make_mobile_block(rhi_format format, uint8_t *block) {
    static const uint8_t void_extent[] = {0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    if (rhi_format_is_astc(format)) {
        memcpy(block, void_extent, sizeof void_extent);
        for (uint32_t i = 8; i < 16; i += 2)
            block[i] = block[i + 1]; /* so that decoding to 8 bits loses nothing */
        return;
    }
    for (uint32_t half = 0; half < eac_half_count(format); half++, block += 8) {
        block[0] = block[0] == 0x80 ? 0x81 : block[0];
        block[1] = (uint8_t)((block[1] & 0xf0) | 0x10);
    }
    if (rhi_format_describe(format)->channels < 3)
        return;
    for (uint32_t i = 0; i < 3; i++)
        block[i] &= 0xf8; /* a difference that overflowed would choose another mode */
    block[3] |= has_punch_through(format) ? 0 : 2;
}

static uint64_t big_endian(const uint8_t *bytes) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 8; i++)
        bits = bits << 8 | bytes[i];
    return bits;
}

static rgba decode_etc2(const uint8_t *block, uint32_t x, uint32_t y) {
    static const int steps[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                    {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    uint64_t bits = big_endian(block) >> (4 * x + y);
    bool is_large = bits & 1, is_negative = bits >> 16 & 1, is_opaque = block[3] & 2;
    bool is_second = (block[3] & 1 ? y : x) >= 2;
    int step = is_opaque || is_large ? steps[block[3] >> (is_second ? 2 : 5) & 7][is_large] : 0;
    if (!is_opaque && is_negative && !is_large)
        return TRANSPARENT_BLACK;
    rgba color = BLACK;
    for (uint32_t i = 0; i < 3; i++)
        color.v[i] =
            ref_clamp((block[i] | block[i] >> 5) + (is_negative ? -step : step), 0, 255) / 255;
    return color;
}

static double decode_eac(const rhi_format_info *info, const uint8_t *block, uint32_t x,
                         uint32_t y) {
    static const int steps[] = {-3, -6, -9, -15, 2, 5, 8, 14};
    int step = steps[big_endian(block) >> (45 - 3 * (4 * x + y)) & 7] * (block[1] >> 4);
    if (info->channels == 4)
        return ref_clamp(block[0] + step, 0, 255) / 255;
    if (info->numeric == RHI_NUMERIC_SNORM)
        return ref_clamp(8 * ((int8_t)block[0] + step), -1023, 1023) / 1023;
    return ref_clamp(8 * (block[0] + step) + 4, 0, 2047) / 2047;
}

rgba ref_decode_mobile(rhi_format format, const uint8_t *block, uint32_t texel) {
    const rhi_format_info *info = rhi_format_describe(format);
    if (rhi_format_is_astc(format))
        return ref_decode(RHI_FORMAT_RGBA16_UNORM, block + 8);
    uint32_t x = texel % 4, y = texel / 4, halves = eac_half_count(format);
    rgba color = info->channels < 3 ? BLACK : decode_etc2(block + 8 * halves, x, y);
    for (uint32_t half = 0; half < halves; half++)
        color.v[info->channels == 4 ? 3 : half] = decode_eac(info, block + 8 * half, x, y);
    return color;
}
