#include "format.h"

enum {
    FILTERED = CSIM_FEATURE_SAMPLE | CSIM_FEATURE_FILTER,
    COLOR = FILTERED | CSIM_FEATURE_COLOR_TARGET | CSIM_FEATURE_BLEND,
    VERTEX = CSIM_FEATURE_VERTEX,
    STORAGE = CSIM_FEATURE_STORAGE,
    REAL = COLOR | STORAGE | VERTEX,
    INTEGER = CSIM_FEATURE_SAMPLE | CSIM_FEATURE_COLOR_TARGET | STORAGE | VERTEX,
    DEPTH = FILTERED | CSIM_FEATURE_DEPTH,
    DEPTH_STENCIL = DEPTH | CSIM_FEATURE_STENCIL,
};

// clang-format off
#define ROW(name, internal, channels, type, bytes, components, kind, features, twin) \
    [CSIM_FORMAT_##name] = {GL_##internal, GL_##channels, GL_##type, bytes, components, \
                            KIND_##kind, features, CSIM_FORMAT_##twin}

#define INTEGERS(name, channels, type, bytes, count, features) \
    ROW(name##_UINT, name##UI, channels##_INTEGER, UNSIGNED_##type, bytes, count, UINT, features, NONE), \
    ROW(name##_SINT, name##I, channels##_INTEGER, type, bytes, count, SINT, features, NONE)

#define NORMALIZED(name, channels, type, bytes, count, twin) \
    ROW(name##_UNORM, name, channels, UNSIGNED_##type, bytes, count, NORMALIZED, REAL, twin), \
    ROW(name##_SNORM, name##_SNORM, channels, type, bytes, count, NORMALIZED, REAL, NONE), \
    INTEGERS(name, channels, type, bytes, count, INTEGER)

#define BITS16(name, channels, count) \
    NORMALIZED(name, channels, SHORT, 2 * (count), count, NONE), \
    ROW(name##_FLOAT, name##F, channels, HALF_FLOAT, 2 * (count), count, FLOAT, REAL, NONE)

#define BITS32(name, channels, count, real, integer) \
    INTEGERS(name, channels, INT, 4 * (count), count, integer), \
    ROW(name##_FLOAT, name##F, channels, FLOAT, 4 * (count), count, FLOAT, real, NONE)

#define BLOCKS(name, internal, bytes, twin) \
    ROW(name, COMPRESSED_##internal, NONE, NONE, bytes, 0, COMPRESSED, FILTERED, twin)

static const format_info formats[CSIM_FORMAT_COUNT] = {
    NORMALIZED(R8, RED, BYTE, 1, 1, NONE),
    NORMALIZED(RG8, RG, BYTE, 2, 2, NONE),
    NORMALIZED(RGBA8, RGBA, BYTE, 4, 4, RGBA8_SRGB),
    ROW(RGBA8_SRGB, SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE, 4, 4, NORMALIZED, COLOR, RGBA8_UNORM),
    // OpenGL has no BGRA storage: the order shows only in copies and vertices.
    ROW(BGRA8_UNORM, RGBA8, BGRA, UNSIGNED_BYTE, 4, 4, NORMALIZED, COLOR | VERTEX, BGRA8_SRGB),
    ROW(BGRA8_SRGB, SRGB8_ALPHA8, BGRA, UNSIGNED_BYTE, 4, 4, NORMALIZED, COLOR, BGRA8_UNORM),
    BITS16(R16, RED, 1),
    BITS16(RG16, RG, 2),
    BITS16(RGBA16, RGBA, 4),
    BITS32(R32, RED, 1, REAL, INTEGER),
    BITS32(RG32, RG, 2, REAL, INTEGER),
    BITS32(RGB32, RGB, 3, VERTEX, VERTEX),
    BITS32(RGBA32, RGBA, 4, REAL, INTEGER),
    ROW(RGB10A2_UNORM, RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV, 4, 4, NORMALIZED, REAL, NONE),
    ROW(RGB10A2_UINT, RGB10_A2UI, RGBA_INTEGER, UNSIGNED_INT_2_10_10_10_REV, 4, 4, UINT, INTEGER & ~VERTEX, NONE),
    ROW(RG11B10_FLOAT, R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV, 4, 3, FLOAT, REAL, NONE),
    ROW(RGB9E5_FLOAT, RGB9_E5, RGB, UNSIGNED_INT_5_9_9_9_REV, 4, 3, FLOAT, FILTERED, NONE),
    ROW(D16_UNORM, DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT, 2, 1, DEPTH, DEPTH, NONE),
    ROW(D24_UNORM_S8, DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8, 4, 2, DEPTH, DEPTH_STENCIL, NONE),
    ROW(D32_FLOAT, DEPTH_COMPONENT32F, DEPTH_COMPONENT, FLOAT, 4, 1, DEPTH, DEPTH, NONE),
    ROW(D32_FLOAT_S8, DEPTH32F_STENCIL8, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV, 8, 2, DEPTH, DEPTH_STENCIL, NONE),
    BLOCKS(BC1_UNORM, RGBA_S3TC_DXT1_EXT, 8, BC1_SRGB),
    BLOCKS(BC1_SRGB, SRGB_ALPHA_S3TC_DXT1_EXT, 8, BC1_UNORM),
    BLOCKS(BC2_UNORM, RGBA_S3TC_DXT3_EXT, 16, BC2_SRGB),
    BLOCKS(BC2_SRGB, SRGB_ALPHA_S3TC_DXT3_EXT, 16, BC2_UNORM),
    BLOCKS(BC3_UNORM, RGBA_S3TC_DXT5_EXT, 16, BC3_SRGB),
    BLOCKS(BC3_SRGB, SRGB_ALPHA_S3TC_DXT5_EXT, 16, BC3_UNORM),
    BLOCKS(BC4_UNORM, RED_RGTC1, 8, NONE),
    BLOCKS(BC4_SNORM, SIGNED_RED_RGTC1, 8, NONE),
    BLOCKS(BC5_UNORM, RG_RGTC2, 16, NONE),
    BLOCKS(BC5_SNORM, SIGNED_RG_RGTC2, 16, NONE),
    BLOCKS(BC6H_UFLOAT, RGB_BPTC_UNSIGNED_FLOAT, 16, NONE),
    BLOCKS(BC6H_SFLOAT, RGB_BPTC_SIGNED_FLOAT, 16, NONE),
    BLOCKS(BC7_UNORM, RGBA_BPTC_UNORM, 16, BC7_SRGB),
    BLOCKS(BC7_SRGB, SRGB_ALPHA_BPTC_UNORM, 16, BC7_UNORM),
};
// clang-format on

const format_info *csim_format_info(uint32_t format) {
    return &formats[format < CSIM_FORMAT_COUNT ? format : CSIM_FORMAT_NONE];
}

// OpenGL's buffer textures have no signed normalised and no packed formats.
static bool suits_buffers(const format_info *format) {
    bool is_signed = format->type == GL_BYTE || format->type == GL_SHORT;
    bool is_packed = format->type == GL_UNSIGNED_INT_2_10_10_10_REV ||
                     format->type == GL_UNSIGNED_INT_10F_11F_11F_REV;
    return format->features & STORAGE && !is_packed &&
           !(is_signed && format->kind == KIND_NORMALIZED);
}

uint32_t csim_format_features(csim_format format) {
    const format_info *info = csim_format_info(format);
    return info->features | (suits_buffers(info) ? CSIM_FEATURE_BUFFER : 0);
}
