/* BC1 to BC5. */
#include "reference.h"

static rgba decode_565(uint32_t bits) {
    return RGBA((bits >> 11) / 31.0, (bits >> 5 & 63) / 63.0, (bits & 31) / 31.0, 1);
}

static rgba decode_colors(const uint8_t *block, uint32_t texel, bool may_be_transparent) {
    uint32_t first = ref_get_bits(block, 0, 16), second = ref_get_bits(block, 16, 16);
    uint32_t index = ref_get_bits(block, 32 + 2 * texel, 2);
    double amount = index < 2 ? index : (index - 1) / 3.0;
    if (may_be_transparent && first <= second && index >= 2) {
        if (index == 3)
            return TRANSPARENT_BLACK;
        amount = 0.5;
    }
    return rgba_mix(decode_565(first), decode_565(second), amount);
}

static double decode_ramp(const uint8_t *block, uint32_t texel, bool is_signed) {
    rhi_format endpoint = is_signed ? RHI_FORMAT_R8_SNORM : RHI_FORMAT_R8_UNORM;
    double first = ref_decode(endpoint, block).v[0], second = ref_decode(endpoint, block + 1).v[0];
    uint32_t index = ref_get_bits(block, 16 + 3 * texel, 3);
    if (index < 2)
        return index ? second : first;
    if (first > second)
        return first + (second - first) * (index - 1) / 7;
    if (index < 6)
        return first + (second - first) * (index - 1) / 5;
    return index == 7 ? 1 : is_signed ? -1 : 0;
}

rgba ref_decode_block(rhi_format format, const uint8_t *block, uint32_t texel) {
    const rhi_format_info *info = rhi_format_describe(format);
    rgba color = BLACK;
    switch (rhi_format_without_srgb(format)) {
    case RHI_FORMAT_BC1_UNORM: color = decode_colors(block, texel, true); break;
    case RHI_FORMAT_BC2_UNORM:
        color = decode_colors(block + 8, texel, false);
        color.v[3] = ref_get_bits(block, 4 * texel, 4) / 15.0;
        break;
    case RHI_FORMAT_BC3_UNORM:
        color = decode_colors(block + 8, texel, false);
        color.v[3] = decode_ramp(block, texel, false);
        break;
    case RHI_FORMAT_BC6H_UFLOAT: color = ref_decode_bc6h(block, texel, false); break;
    case RHI_FORMAT_BC6H_SFLOAT: color = ref_decode_bc6h(block, texel, true); break;
    case RHI_FORMAT_BC7_UNORM: color = ref_decode_bc7(block, texel); break;
    case RHI_FORMAT_BC4_UNORM:
    case RHI_FORMAT_BC4_SNORM:
    case RHI_FORMAT_BC5_UNORM:
    case RHI_FORMAT_BC5_SNORM:
        for (uint32_t i = 0; i < info->channels; i++)
            color.v[i] = decode_ramp(block + 8 * i, texel, info->numeric == RHI_NUMERIC_SNORM);
        break;
    default: color = ref_decode_mobile(format, block, texel);
    }
    return info->numeric == RHI_NUMERIC_SRGB ? ref_from_srgb(color) : color;
}
