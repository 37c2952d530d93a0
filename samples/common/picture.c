#include "picture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "png_codec.h"

bool pictures_agree(double close_share, double mean_error) {
    return close_share >= 0.995 && mean_error <= 0.25;
}

static size_t pixel_count(const picture *image) {
    return (size_t)image->width * image->height;
}

status picture_create(picture *image, uint32_t width, uint32_t height) {
    *image = (picture){width, height, calloc((size_t)width * height, 4)};
    return image->pixels
               ? STATUS_OK
               : fail(STATUS_BAD_INPUT, "out of memory for a %ux%u picture", width, height);
}

void picture_destroy(picture *image) {
    free(image->pixels);
    *image = (picture){0};
}

status picture_load(picture *image, const char *path) {
    *image = (picture){0};
    size_t size = 0;
    char *bytes = read_file(path, &size);
    if (!bytes)
        return fail(STATUS_BAD_INPUT, "%s: cannot read it: %s", path, strerror(errno));
    const char *cause = NULL;
    image->pixels = png_decode_rgba(bytes, size, &image->width, &image->height, &cause);
    free(bytes);
    return image->pixels ? STATUS_OK
                         : fail(STATUS_BAD_INPUT, "%s: not a whole PNG: %s", path, cause);
}

uint8_t *picture_encode(const picture *image, size_t *size) {
    uint8_t *rgb = malloc(pixel_count(image) * 3);
    if (!rgb)
        return NULL;
    for (size_t i = 0; i < pixel_count(image); i++)
        memcpy(rgb + 3 * i, image->pixels + 4 * i, 3);
    uint8_t *png = png_encode_rgb(rgb, image->width, image->height, size);
    free(rgb);
    return png;
}

status picture_save(const picture *image, const char *path) {
    size_t size = 0;
    uint8_t *png = picture_encode(image, &size);
    status result = png ? save_file(path, png, size) : fail_to_write(path);
    free(png);
    return result;
}

static bool same_size(const picture *a, const picture *b) {
    return a->width == b->width && a->height == b->height;
}

/* Returns the largest channel's error, and adds all three to `sum`. */
static uint32_t pixel_error(const picture *a, const picture *b, size_t pixel, uint64_t *sum) {
    uint32_t largest = 0;
    for (size_t i = 4 * pixel; i < 4 * pixel + 3; i++) {
        uint32_t error = same_size(a, b) ? (uint32_t)abs(a->pixels[i] - b->pixels[i]) : UINT8_MAX;
        largest = error > largest ? error : largest;
        *sum += error;
    }
    return largest;
}

difference picture_compare(const picture *a, const picture *b) {
    difference result = {0};
    uint64_t sum = 0, close_count = 0;
    for (size_t pixel = 0; pixel < pixel_count(a); pixel++) {
        uint32_t error = pixel_error(a, b, pixel, &sum);
        close_count += error <= CLOSE_ERROR;
        result.max_error = error > result.max_error ? error : result.max_error;
    }
    result.close_share = (double)close_count / (double)pixel_count(a);
    result.mean_error = (double)sum / (3.0 * (double)pixel_count(a));
    result.agree = pictures_agree(result.close_share, result.mean_error);
    return result;
}

status picture_heat_map(picture *map, const picture *a, const picture *b) {
    TRY(picture_create(map, a->width, a->height));
    for (size_t pixel = 0; pixel < pixel_count(a); pixel++) {
        uint64_t sum = 0;
        uint32_t error = pixel_error(a, b, pixel, &sum);
        uint8_t grey = a->pixels[4 * pixel + 1] / 4;
        uint8_t *color = map->pixels + 4 * pixel;
        if (error > CLOSE_ERROR)
            memcpy(color, (uint8_t[]){255, (uint8_t)(error < 32 ? 255 - 8 * error : 0), 0}, 3);
        else
            memcpy(color, (uint8_t[]){grey, grey, (uint8_t)(grey + 80 * error)}, 3);
    }
    return STATUS_OK;
}
