/* The rule by which two pictures, textures or buffers agree. docs/image-diffs.md explains it.
 * Errors are in 255ths. */
#ifndef SAMPLES_DIFFERENCE_H
#define SAMPLES_DIFFERENCE_H

#include <stdint.h>

#include "program.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CLOSE_ERROR = 2,
    PATCH_SIDE = 6,
    /* Twice the worst seen between sound backends. It lets an edge, or eight scattered pixels of a
     * patch, be off by 52, and it fails a patch that has half of its pixels off by 32. */
    MOST_PATCH_ERROR = 12,
};
#define LEAST_CLOSE_SHARE 0.995
#define MOST_MEAN_ERROR 0.25

typedef struct pixel_error {
    float largest; /* of its channels, up to 255 */
    float mean;    /* of its colour channels, with alpha's error added to theirs */
} pixel_error;

/* A square of PATCH_SIDE pixels, or less of a side that is shorter. */
typedef struct patch {
    uint32_t x, y, width, height;
    double error; /* the mean of its pixels' largest errors */
} patch;

typedef struct difference {
    size_t count;     /* of pixels */
    size_t far_count; /* of those off by more than CLOSE_ERROR in any channel */
    double close_share, mean_error, max_error;
    patch worst;      /* of the patches at every position */
    bool agree_whole; /* by close_share and mean_error */
    bool agree;       /* by those and the worst patch */
} difference;

/* Fills in a row's errors, which start as zero. Returns how many of its pixels count towards the
 * share and the mean. */
typedef uint32_t row_measurer(const void *user, uint32_t row, pixel_error *errors);

/* Takes time in proportion to the pixels, and memory to the width. */
status difference_measure(difference *found, uint32_t width, uint32_t height,
                          row_measurer *measure_row, const void *user);

#ifdef __cplusplus
}
#endif
#endif
