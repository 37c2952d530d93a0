/* Colours, and the bits of uncompressed formats. */
#include <string.h>

#include "reference.h"

void image_fill(image *picture, rhi_rect rect, rgba color) {
    for (uint32_t y = rect.y; y < rect.y + rect.height; y++)
        for (uint32_t x = rect.x; x < rect.x + rect.width; x++)
            *image_at(picture, x, y) = color;
}

rgba rgba_mix(rgba from, rgba to, double amount) {
    for (int i = 0; i < 4; i++)
        from.v[i] += (to.v[i] - from.v[i]) * amount;
    return from;
}

void rgba_to_floats(rgba color, float floats[4]) {
    for (int i = 0; i < 4; i++)
        floats[i] = (float)color.v[i];
}

rgba ref_to_srgb(rgba linear) {
    for (double *v = linear.v; v < linear.v + 3; v++)
        *v = *v <= 0.0031308 ? *v * 12.92 : 1.055 * pow(*v, 1 / 2.4) - 0.055;
    return linear;
}

rgba ref_from_srgb(rgba encoded) {
    for (double *v = encoded.v; v < encoded.v + 3; v++)
        *v = *v <= 0.04045 ? *v / 12.92 : pow((*v + 0.055) / 1.055, 2.4);
    return encoded;
}

uint32_t ref_channel_bits(rhi_format format, uint32_t channel) {
    const rhi_format_info *info = rhi_format_describe(format);
    switch (format) {
    case RHI_FORMAT_RGB10A2_UNORM: return channel < 3 ? 10 : 2;
    case RHI_FORMAT_RG11B10_FLOAT: return channel < 2 ? 11 : 10;
    case RHI_FORMAT_D24_UNORM_S8: return channel ? 8 : 24;
    case RHI_FORMAT_D32_FLOAT_S8: return channel ? 8 : 32;
    default: return info->block_bytes * 8 / info->channels;
    }
}

bool ref_is_float(rhi_format format) {
    return rhi_format_describe(format)->numeric == RHI_NUMERIC_FLOAT ||
           format == RHI_FORMAT_D32_FLOAT || format == RHI_FORMAT_D32_FLOAT_S8;
}

int ref_mantissa_bits(uint32_t channel_bits) {
    return channel_bits == 32 ? 23 : channel_bits == 16 ? 10 : (int)channel_bits - 5;
}

uint32_t ref_get_bits(const uint8_t *bytes, uint32_t first, uint32_t count) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < count; i++)
        value |= (uint32_t)(bytes[(first + i) / 8] >> (first + i) % 8 & 1) << i;
    return value;
}

void ref_set_bits(uint8_t *bytes, uint32_t first, uint32_t count, uint32_t value) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = (first + i) % 8;
        uint8_t *byte = &bytes[(first + i) / 8];
        *byte = (uint8_t)((*byte & ~(1u << place)) | (value >> i & 1) << place);
    }
}

/* Infinities and NaNs come out as large numbers. */
double ref_decode_float(uint32_t value, uint32_t channel_bits) {
    int mantissa_bits = ref_mantissa_bits(channel_bits), bias = channel_bits == 32 ? 127 : 15;
    int exponent = (int)(value >> mantissa_bits) & (2 * bias + 1);
    double fraction = ldexp(value & ((1u << mantissa_bits) - 1), -mantissa_bits);
    double size = exponent ? ldexp(1 + fraction, exponent - bias) : ldexp(fraction, 1 - bias);
    return channel_bits >= 16 && value >> (channel_bits - 1) ? -size : size;
}

static double decode_channel(rhi_format format, uint32_t value, uint32_t bits) {
    double range = ldexp(1, (int)bits);
    double with_sign = value >= range / 2 ? value - range : value;
    if (ref_is_float(format))
        return ref_decode_float(value, bits);
    switch (rhi_format_describe(format)->numeric) {
    case RHI_NUMERIC_UINT: return value;
    case RHI_NUMERIC_SINT: return with_sign;
    case RHI_NUMERIC_SNORM: return fmax(with_sign / (range / 2 - 1), -1);
    default: return value / (range - 1);
    }
}

rgba ref_decode(rhi_format format, const uint8_t *bytes) {
    const rhi_format_info *info = rhi_format_describe(format);
    rgba color = BLACK;
    for (uint32_t i = 0, first = 0; i < info->channels; i++) {
        uint32_t bits = ref_channel_bits(format, i);
        color.v[i] = decode_channel(format, ref_get_bits(bytes, first, bits), bits);
        first += bits;
    }
    if (rhi_format_without_srgb(format) == RHI_FORMAT_BGRA8_UNORM)
        color = RGBA(color.v[2], color.v[1], color.v[0], color.v[3]);
    return info->numeric == RHI_NUMERIC_SRGB ? ref_from_srgb(color) : color;
}

rgba ref_keep_channels(rhi_format format, rgba color) {
    for (uint32_t i = rhi_format_describe(format)->channels; i < 4; i++)
        color.v[i] = i == 3;
    return color;
}

rhi_format ref_widest_format(rhi_format format) {
    switch (rhi_format_describe(format)->numeric) {
    case RHI_NUMERIC_UINT: return RHI_FORMAT_RGBA32_UINT;
    case RHI_NUMERIC_SINT: return RHI_FORMAT_RGBA32_SINT;
    default: return RHI_FORMAT_RGBA32_FLOAT;
    }
}

void ref_encode_widest(rhi_format format, rgba color, uint8_t bytes[16]) {
    for (uint32_t i = 0; i < 4; i++) {
        float number = (float)color.v[i];
        if (ref_widest_format(format) == RHI_FORMAT_RGBA32_FLOAT)
            memcpy(bytes + 4 * i, &number, 4);
        else
            ref_set_bits(bytes, 32 * i, 32, (uint32_t)(int64_t)color.v[i]);
    }
}

static void make_floats_ordinary(rhi_format format, uint8_t *texel) {
    for (uint32_t i = 0, first = 0; i < rhi_format_describe(format)->channels; i++) {
        uint32_t bits = ref_channel_bits(format, i), exponent_bits = bits == 32 ? 8 : 5;
        uint32_t place = first + (uint32_t)ref_mantissa_bits(bits);
        uint32_t bias = bits == 32 ? 127 : 15, spread = ref_get_bits(texel, place, 3);
        if (rhi_format_has_depth(format)) /* positive, and below 1 */
            ref_set_bits(texel, place, exponent_bits + 1, bias - 1 - spread);
        else
            ref_set_bits(texel, place, exponent_bits, bias - 4 + spread);
        first += bits;
    }
}

void ref_make_ordinary(rhi_format format, uint8_t *bytes, size_t size) {
    const rhi_format_info *info = rhi_format_describe(format);
    for (size_t i = 0; i < size / info->block_bytes; i++) {
        uint8_t *block = bytes + i * info->block_bytes;
        if (rhi_format_without_srgb(format) == RHI_FORMAT_BC7_UNORM) {
            ref_set_bits(block, 0, (uint32_t)i % 8 + 1, 1u << i % 8); /* each mode in turn */
        } else if (format == RHI_FORMAT_BC6H_UFLOAT || format == RHI_FORMAT_BC6H_SFLOAT) {
            ref_set_bits(block, 0, 5, 3 + 4 * ((uint32_t)i % 4));
        } else if (info->block_edge == 4 && info->numeric == RHI_NUMERIC_SNORM) {
            for (uint32_t at = 0; at < info->block_bytes; at++) /* -128 and -127 are both -1 */
                block[at] = at % 8 < 2 && block[at] == 0x80 ? 0x81 : block[at];
        } else if (ref_is_float(format)) {
            make_floats_ordinary(format, block);
        }
    }
}
