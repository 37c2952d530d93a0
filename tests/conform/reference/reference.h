/* What the GPU should compute, worked out on the CPU in doubles from the formats' and APIs'
 * definitions. Nothing here calls the RHI. */
#ifndef CONFORM_REFERENCE_H
#define CONFORM_REFERENCE_H

#include <math.h>

#include <rhi/rhi.h>

/* ---- Colours and images --------------------------------------------------------------------- */

/* Doubles hold every 32-bit integer too. */
typedef struct rgba {
    double v[4];
} rgba;

#define RGBA(r, g, b, a) ((rgba){{(r), (g), (b), (a)}})
#define TRANSPARENT_BLACK RGBA(0, 0, 0, 0)
#define BLACK RGBA(0, 0, 0, 1)
#define WHITE RGBA(1, 1, 1, 1)
#define RED RGBA(1, 0, 0, 1)
#define GREEN RGBA(0, 1, 0, 1)
#define BLUE RGBA(0, 0, 1, 1)

/* In an expected image: the specifications leave this pixel open. */
#define OPEN RGBA(NAN, NAN, NAN, NAN)

typedef struct image {
    uint32_t width, height;
    rgba *pixels;
} image;

static inline rgba *image_at(const image *picture, uint32_t x, uint32_t y) {
    return &picture->pixels[(size_t)y * picture->width + x];
}

static inline double ref_clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

void image_fill(image *picture, rhi_rect rect, rgba color);
rgba rgba_mix(rgba from, rgba to, double amount);
void rgba_to_floats(rgba color, float floats[4]);

/* Red, green and blue; alpha is always linear. */
rgba ref_to_srgb(rgba linear);
rgba ref_from_srgb(rgba encoded);

/* ---- Formats -------------------------------------------------------------------------------- */

uint32_t ref_channel_bits(rhi_format format, uint32_t channel);
bool ref_is_float(rhi_format format);
int ref_mantissa_bits(uint32_t channel_bits);
uint32_t ref_get_bits(const uint8_t *bytes, uint32_t first, uint32_t count);
void ref_set_bits(uint8_t *bytes, uint32_t first, uint32_t count, uint32_t value);
double ref_decode_float(uint32_t value, uint32_t channel_bits);

/* One uncompressed texel or attribute. Channels that the format lacks are 0, 0, 0, 1. */
rgba ref_decode(rhi_format format, const uint8_t *bytes);
rgba ref_keep_channels(rhi_format format, rgba color);

/* The RGBA32 format that holds what shaders read from `format`. */
rhi_format ref_widest_format(rhi_format format);
void ref_encode_widest(rhi_format format, rgba color, uint8_t bytes[16]);

/* Turns random bytes into texels that every GPU must treat alike: no NaN, infinity, denormal or
 * reserved mode. */
void ref_make_ordinary(rhi_format format, uint8_t *bytes, size_t size);

/* Texel 0 to 15 of a compressed block. Of BC6H, only the four modes with one region. */
rgba ref_decode_block(rhi_format format, const uint8_t *block, uint32_t texel);
rgba ref_decode_bc6h(const uint8_t *block, uint32_t texel, bool is_signed);
rgba ref_decode_bc7(const uint8_t *block, uint32_t texel);

/* For ETC2, EAC and ASTC. The first turns random bytes into a block that the second can decode. */
void ref_make_mobile_block(rhi_format format, uint8_t *block);
rgba ref_decode_mobile(rhi_format format, const uint8_t *block, uint32_t texel);

/* ---- Textures ------------------------------------------------------------------------------- */

/* Laid out as rhi_texture_desc.data is. */
typedef struct ref_texture {
    rhi_texture_type type;
    rhi_format format;
    uint32_t width, height, depth, layer_count, mip_count;
    uint8_t *bytes;
} ref_texture;

/* Fills in the desc's defaults, and leaves `bytes` null. */
ref_texture ref_texture_shape(const rhi_texture_desc *desc);
size_t ref_texture_size(const ref_texture *texture);

/* Of the texel, or of the block that holds it. */
uint8_t *ref_texel_address(const ref_texture *texture, uint32_t mip, uint32_t layer, uint32_t x,
                           uint32_t y, uint32_t z);
rgba ref_texel(const ref_texture *texture, uint32_t mip, uint32_t layer, uint32_t x, uint32_t y,
               uint32_t z);

/* Copies between a region, whose extents are all given, and rows of bytes. */
typedef struct ref_rows {
    uint8_t *bytes;
    size_t row_pitch, rows_per_slice;
} ref_rows;

void ref_write_region(ref_texture *texture, rhi_texture_region region, ref_rows rows);
void ref_read_region(const ref_texture *texture, rhi_texture_region region, ref_rows rows);

/* A lookup in one layer. `at[2]` counts for 3D textures, `reference` for shadow samplers. */
typedef struct ref_lookup {
    double at[3], lod, reference;
    uint32_t layer;
} ref_lookup;

rgba ref_sample(const ref_texture *texture, const rhi_sampler_desc *sampler, ref_lookup lookup);

/* The direction that reaches (u, v) on a cube's face. */
void ref_cube_direction(uint32_t face, double u, double v, float direction[3]);

/* ---- The pipeline --------------------------------------------------------------------------- */

typedef struct ref_vertex {
    float position[4]; /* in clip space */
    float color[4];
} ref_vertex;

typedef enum ref_shading {
    REF_PERSPECTIVE,
    REF_LINEAR,
    REF_FLAT
} ref_shading;

/* Clips to depth 0..1. Pixels whose centre is all but on an edge become OPEN. */
void ref_draw_triangle(image *picture, const ref_vertex corners[3], ref_shading shading);

bool ref_compare(rhi_compare compare, double incoming, double stored);
uint8_t ref_stencil(rhi_stencil_op op, uint8_t stored, uint8_t reference);

/* Unclamped. */
rgba ref_blend(const rhi_color_state *state, rgba source, rgba dest, rgba constant);

/* `rounds` steps of the generator in shaders/churn.inc, and their inverse. */
uint32_t ref_churn(uint32_t value, uint32_t rounds);
uint32_t ref_unchurn(uint32_t value, uint32_t rounds);

#endif
