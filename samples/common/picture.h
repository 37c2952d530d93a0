/* Pictures in memory, as PNG files, and compared. */
#ifndef SAMPLES_PICTURE_H
#define SAMPLES_PICTURE_H

#include <stdint.h>

#include "program.h"

#ifdef __cplusplus
extern "C" {
#endif

/* RGBA, top row first. Files and comparisons leave alpha out. */
typedef struct picture {
    uint32_t width, height;
    uint8_t *pixels;
} picture;

status picture_create(picture *image, uint32_t width, uint32_t height);
void picture_destroy(picture *image);

status picture_load(picture *image, const char *path);
status picture_save(const picture *image, const char *path);

/* A PNG file's bytes, released with free(); or null if memory ran out. */
uint8_t *picture_encode(const picture *image, size_t *size);

enum {
    CLOSE_ERROR = 2 /* 255ths */
};

/* At least 99.5% of pixels are close, and the mean error is at most 0.25. */
bool pictures_agree(double close_share, double mean_error);

typedef struct difference {
    double close_share; /* of pixels within 2/255 in every channel */
    double mean_error;  /* over all channels, in 255ths */
    uint32_t max_error;
    bool agree;
} difference;

/* Pictures of different sizes differ wholly. */
difference picture_compare(const picture *a, const picture *b);

/* The size of `a`: it in dim grey, with blue where `b` is close but unequal, and yellow to red
 * where it is further off. */
status picture_heat_map(picture *map, const picture *a, const picture *b);

#ifdef __cplusplus
}
#endif
#endif
