/* Pictures in memory, as PNG files, and compared. */
#ifndef SAMPLES_PICTURE_H
#define SAMPLES_PICTURE_H

#include <stdint.h>

#include "difference.h"

#ifdef __cplusplus
extern "C" {
#endif

/* RGBA, top row first. */
typedef struct picture {
    uint32_t width, height;
    uint8_t *pixels;
    bool stores_alpha; /* in the file that it came from, or that it is saved to */
} picture;

status picture_create(picture *image, uint32_t width, uint32_t height);
void picture_destroy(picture *image);

status picture_load(picture *image, const char *path);
status picture_save(const picture *image, const char *path);

/* A PNG file's bytes, released with free(); or null if memory ran out. */
uint8_t *picture_encode(const picture *image, size_t *size);

/* Whether all of its pixels are the same. */
bool picture_is_blank(const picture *image);

typedef struct picture_pair {
    const picture *a, *b;
    bool ignores_alpha;
} picture_pair;

bool pair_has_one_size(const picture_pair *pair);

/* Pictures of different sizes differ wholly. */
status pair_compare(const picture_pair *pair, difference *found);

/* The size of `a`: it in dim grey, with blue where `b` is close but unequal, and yellow to red
 * where it is further off. */
status pair_heat_map(const picture_pair *pair, picture *map);

#ifdef __cplusplus
}
#endif
#endif
