#include "image.h"

#include <stdlib.h>
#include <string.h>

#include "output.h"

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb_dxt.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

const char *image_extension(image_format format) {
    return format <= DDS_RGBA ? "dds" : format == TGA_RGBA ? "tga" : "png";
}

image image_create(int width, int height) {
    return (image){width, height, resize(NULL, (size_t)width * height * 4)};
}

void image_set(image *picture, int x, int y, rgba color) {
    double channels[4] = {XYZ(color.rgb), color.alpha};
    for (int i = 0; i < 4; i++)
        picture->pixels[y * picture->width + x][i] = (uint8_t)(saturate(channels[i]) * 255 + 0.5);
}

static const uint8_t *clamped_pixel(const image *picture, int x, int y) {
    int column = x < picture->width ? x : picture->width - 1;
    return picture
        ->pixels[(y < picture->height ? y : picture->height - 1) * picture->width + column];
}

static void halve(image *picture) {
    image half = image_create((picture->width + 1) / 2, (picture->height + 1) / 2);
    for (int i = 0; i < half.width * half.height; i++) {
        int x = i % half.width * 2, y = i / half.width * 2;
        for (int channel = 0; channel < 4; channel++) {
            int sum = 2;
            for (int corner = 0; corner < 4; corner++)
                sum += clamped_pixel(picture, x + corner % 2, y + corner / 2)[channel];
            half.pixels[i][channel] = (uint8_t)(sum / 4);
        }
    }
    free(picture->pixels);
    *picture = half;
}

static void put_blocks(buffer *out, const image *picture, bool has_alpha) {
    for (int y = 0; y < picture->height; y += 4) {
        for (int x = 0; x < picture->width; x += 4) {
            uint8_t pixels[16][4], block[16];
            for (int i = 0; i < 16; i++)
                memcpy(pixels[i], clamped_pixel(picture, x + i % 4, y + i / 4), 4);
            stb_compress_dxt_block(block, pixels[0], has_alpha, STB_DXT_NORMAL);
            put_bytes(out, block, has_alpha ? 16 : 8);
        }
    }
}

/* Sides are powers of two. */
static int mip_count(const image *picture) {
    return 1 + ilogb(fmax(picture->width, picture->height));
}

static void put_dds_header(buffer *out, const image *picture, image_format format, bool is_cube) {
    enum {
        SIZE,
        FLAGS,
        HEIGHT,
        WIDTH,
        MIP_COUNT = 6,
        FORMAT_SIZE = 18,
        FORMAT_FLAGS,
        FOUR_CC,
        BIT_COUNT,
        MASKS,
        CAPS = 26,
        CUBE_FACES,
        WORD_COUNT = 31
    };
    uint32_t words[WORD_COUNT] = {
        [SIZE] = 4 * WORD_COUNT,
        [FLAGS] = 0x21007,
        [HEIGHT] = picture->height,
        [WIDTH] = picture->width,
        [MIP_COUNT] = mip_count(picture),
        [FORMAT_SIZE] = 32,
        [CAPS] = 0x401008,
        [CUBE_FACES] = is_cube ? 0xfe00 : 0,
    };
    if (format == DDS_RGBA) {
        words[FORMAT_FLAGS] = 0x41;
        words[BIT_COUNT] = 32;
        for (int channel = 0; channel < 4; channel++)
            words[MASKS + channel] = 0xffu << 8 * channel;
    } else {
        words[FORMAT_FLAGS] = 0x4;
        words[FOUR_CC] = 'D' | 'X' << 8 | 'T' << 16 | (format == DDS_BC1 ? '1' : '5') << 24;
    }
    put(out, "DDS ");
    for (int i = 0; i < WORD_COUNT; i++)
        put_u32(out, words[i]);
}

static void put_mips(buffer *out, image *picture, image_format format) {
    for (int left = mip_count(picture); left > 0; left--) {
        if (format == DDS_RGBA)
            put_bytes(out, picture->pixels, (size_t)picture->width * picture->height * 4);
        else
            put_blocks(out, picture, format == DDS_BC3);
        halve(picture);
    }
}

static void put_encoded(void *out, void *bytes, int size) {
    put_bytes(out, bytes, (size_t)size);
}

void image_save(image *picture, const char *name, image_format format) {
    buffer out = {0};
    int width = picture->width, height = picture->height;
    uint8_t *bytes = (uint8_t *)picture->pixels;
    for (int i = 0; format == PNG_GREY && i < width * height; i++)
        bytes[i] = bytes[4 * i + 3];
    if (format <= DDS_RGBA) {
        put_dds_header(&out, picture, format, false);
        put_mips(&out, picture, format);
    } else if (format == TGA_RGBA) {
        stbi_write_tga_to_func(put_encoded, &out, width, height, 4, bytes);
    } else if (!stbi_write_png_to_func(put_encoded, &out, width, height, format == PNG_GREY ? 1 : 4,
                                       bytes, 0)) {
        exit(fail(STATUS_FAILED, "out of memory"));
    }
    save(&out, "textures/%s.%s", name, image_extension(format));
    free(picture->pixels);
}

static image painted(int width, int height, painter *color_at, const void *context) {
    image picture = image_create(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            image_set(&picture, x, y, color_at((x + 0.5) / width, (y + 0.5) / height, context));
    return picture;
}

void paint(const char *name, image_format format, int width, int height, painter *color_at,
           const void *context) {
    image picture = painted(width, height, color_at, context);
    image_save(&picture, name, format);
}

typedef struct cube_face {
    cube_painter *color_at;
    int index;
} cube_face;

static rgba face_color(double u, double v, const void *context) {
    const cube_face *face = context;
    double s = 2 * u - 1, t = 2 * v - 1;
    vec directions[6] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t},
                         {s, -1, -t}, {s, -t, 1},  {-s, -t, -1}};
    return (rgba){face->color_at(unit(directions[face->index])), 1};
}

void paint_cube(const char *name, image_format format, int side, cube_painter *color_at) {
    buffer out = {0};
    for (cube_face face = {color_at, 0}; face.index < 6; face.index++) {
        image picture = painted(side, side, face_color, &face);
        if (format > DDS_RGBA) {
            char face_name[64];
            snprintf(face_name, sizeof face_name, "%s_%s_%c", name, face.index % 2 ? "neg" : "pos",
                     'x' + face.index / 2);
            image_save(&picture, face_name, format);
            continue;
        }
        if (face.index == 0)
            put_dds_header(&out, &picture, format, true);
        put_mips(&out, &picture, format);
        free(picture.pixels);
    }
    if (format <= DDS_RGBA)
        save(&out, "textures/%s.dds", name);
}
