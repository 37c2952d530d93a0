#include "difference.h"

#include <stdlib.h>
#include <string.h>

/* Patches are summed in fixed point, where what leaves a running sum is exactly what entered it. */
enum {
    ERROR_STEPS = 64
};

typedef struct column {
    uint16_t recent[PATCH_SIDE]; /* the last rows' errors, as a ring */
    uint32_t sum;                /* of those */
} column;

typedef struct totals {
    double mean_errors;
    uint32_t largest, worst_sum; /* in ERROR_STEPS */
} totals;

static void add_row(difference *found, totals *sums, column *columns, const pixel_error *errors,
                    uint32_t width, uint32_t y) {
    patch *worst = &found->worst;
    uint32_t slot = y % PATCH_SIDE, patch_sum = 0;
    for (uint32_t x = 0; x < width; x++) {
        uint32_t error = (uint32_t)(errors[x].largest * ERROR_STEPS);
        found->far_count += error > CLOSE_ERROR * ERROR_STEPS;
        sums->mean_errors += errors[x].mean;
        sums->largest = error > sums->largest ? error : sums->largest;

        columns[x].sum = columns[x].sum + error - columns[x].recent[slot];
        columns[x].recent[slot] = (uint16_t)error;
        patch_sum += columns[x].sum;
        if (x >= PATCH_SIDE)
            patch_sum -= columns[x - PATCH_SIDE].sum;
        if (patch_sum > sums->worst_sum && x + 1 >= worst->width && y + 1 >= worst->height) {
            sums->worst_sum = patch_sum;
            worst->x = x + 1 - worst->width;
            worst->y = y + 1 - worst->height;
        }
    }
}

static void judge(difference *found, const totals *sums) {
    double count = (double)found->count;
    found->close_share = (double)(found->count - found->far_count) / count;
    /* The pixels' means were rounded to floats, which must not tip a mean that is at its limit. */
    found->mean_error = (float)(sums->mean_errors / count);
    found->max_error = (double)sums->largest / ERROR_STEPS;
    found->worst.error =
        (double)sums->worst_sum / (ERROR_STEPS * found->worst.width * found->worst.height);
    found->agree_whole =
        found->close_share >= LEAST_CLOSE_SHARE && found->mean_error <= MOST_MEAN_ERROR;
    found->agree = found->agree_whole && found->worst.error <= MOST_PATCH_ERROR;
}

status difference_measure(difference *found, uint32_t width, uint32_t height,
                          row_measurer *measure_row, const void *user) {
    *found = (difference){.close_share = 1,
                          .worst = {.width = width < PATCH_SIDE ? width : PATCH_SIDE,
                                    .height = height < PATCH_SIDE ? height : PATCH_SIDE},
                          .agree_whole = true,
                          .agree = true};
    column *columns = calloc(width, sizeof *columns);
    pixel_error *errors = calloc(width, sizeof *errors);
    bool has_memory = columns && errors;
    totals sums = {0};
    for (uint32_t y = 0; has_memory && y < height; y++) {
        memset(errors, 0, width * sizeof *errors);
        found->count += measure_row(user, y, errors);
        add_row(found, &sums, columns, errors, width, y);
    }
    if (found->count)
        judge(found, &sums);
    free(columns);
    free(errors);
    return has_memory ? STATUS_OK : fail(STATUS_BAD_INPUT, "out of memory");
}
