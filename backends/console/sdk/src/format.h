#ifndef CSIM_FORMAT_H
#define CSIM_FORMAT_H

#include "host.h"

typedef enum format_kind {
    KIND_FLOAT,
    KIND_NORMALIZED,
    KIND_UINT,
    KIND_SINT,
    KIND_DEPTH,
    KIND_COMPRESSED, // in 4x4 blocks
} format_kind;

typedef struct format_info {
    GLenum internal, channels, type; // the last two describe untiled texels and vertices
    uint8_t bytes;                   // of a texel or block
    uint8_t components;
    uint8_t kind;     // format_kind
    uint8_t features; // csim_format_feature, but for CSIM_FEATURE_BUFFER
    uint8_t twin;     // the csim_format that differs only in being sRGB or not
} format_info;

// An unknown format has no features and no bytes.
const format_info *csim_format_info(uint32_t format);

// How many texels or blocks cover `texels`.
static inline uint32_t format_blocks(const format_info *format, uint32_t texels) {
    return format->kind == KIND_COMPRESSED ? (texels + 3) / 4 : texels;
}

#endif
