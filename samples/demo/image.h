/* Pictures painted by a function, and saved in the formats that the game reads. */
#ifndef DEMO_IMAGE_H
#define DEMO_IMAGE_H

#include <stdint.h>

#include "vector.h"

typedef struct rgba {
    vec rgb;
    double alpha;
} rgba;

typedef enum image_format {
    DDS_BC1,
    DDS_BC3,
    DDS_RGBA,
    TGA_RGBA,
    PNG_RGBA,
    PNG_GREY /* of alpha, which is how the game reads it */
} image_format;

typedef struct image {
    int width, height;
    uint8_t (*pixels)[4];
} image;

/* u and v run from 0 to 1, from the top left. */
typedef rgba painter(double u, double v, const void *context);
typedef vec cube_painter(vec direction);

const char *image_extension(image_format format);

image image_create(int width, int height);
void image_set(image *picture, int x, int y, rgba color);

/* These write textures/NAME.EXTENSION. The first frees the pixels. */
void image_save(image *picture, const char *name, image_format format);
void paint(const char *name, image_format format, int width, int height, painter *color_at,
           const void *context);

/* One .dds file, or a file for each face in the other formats. */
void paint_cube(const char *name, image_format format, int side, cube_painter *color_at);

#endif
