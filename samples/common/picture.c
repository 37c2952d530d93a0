#include "picture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "png_codec.h"

static size_t pixel_count(const picture *image) {
    return (size_t)image->width * image->height;
}

status picture_create(picture *image, uint32_t width, uint32_t height) {
    *image =
        (picture){.width = width, .height = height, .pixels = calloc((size_t)width * height, 4)};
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
    image->pixels =
        png_decode_rgba(bytes, size, &image->width, &image->height, &image->stores_alpha, &cause);
    free(bytes);
    return image->pixels ? STATUS_OK
                         : fail(STATUS_BAD_INPUT, "%s: not a whole PNG: %s", path, cause);
}

uint8_t *picture_encode(const picture *image, size_t *size) {
    if (image->stores_alpha)
        return png_encode(image->pixels, image->width, image->height, 4, size);
    uint8_t *rgb = malloc(pixel_count(image) * 3);
    if (!rgb)
        return NULL;
    for (size_t i = 0; i < pixel_count(image); i++)
        memcpy(rgb + 3 * i, image->pixels + 4 * i, 3);
    uint8_t *png = png_encode(rgb, image->width, image->height, 3, size);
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

bool picture_is_blank(const picture *image) {
    return memcmp(image->pixels, image->pixels + 4, 4 * (pixel_count(image) - 1)) == 0;
}

bool pair_has_one_size(const picture_pair *pair) {
    return pair->a->width == pair->b->width && pair->a->height == pair->b->height;
}

static inline pixel_error measure_pixel(const picture_pair *pair, size_t pixel) {
    if (!pair_has_one_size(pair))
        return (pixel_error){UINT8_MAX, UINT8_MAX};
    const uint8_t *a = pair->a->pixels + 4 * pixel, *b = pair->b->pixels + 4 * pixel;
    int largest = pair->ignores_alpha ? 0 : abs(a[3] - b[3]), sum = largest;
    for (int channel = 0; channel < 3; channel++) {
        int error = abs(a[channel] - b[channel]);
        largest = error > largest ? error : largest;
        sum += error;
    }
    return (pixel_error){(float)largest, (float)sum / 3};
}

static uint32_t measure_row(const void *user, uint32_t row, pixel_error *errors) {
    const picture_pair *pair = user;
    uint32_t width = pair->a->width;
    for (uint32_t x = 0; x < width; x++)
        errors[x] = measure_pixel(pair, (size_t)row * width + x);
    return width;
}

status pair_compare(const picture_pair *pair, difference *found) {
    return difference_measure(found, pair->a->width, pair->a->height, measure_row, pair);
}

status pair_heat_map(const picture_pair *pair, picture *map) {
    const picture *a = pair->a;
    TRY(picture_create(map, a->width, a->height));
    for (size_t pixel = 0; pixel < pixel_count(a); pixel++) {
        uint32_t error = (uint32_t)measure_pixel(pair, pixel).largest;
        uint8_t grey = a->pixels[4 * pixel + 1] / 4;
        uint8_t *color = map->pixels + 4 * pixel;
        if (error > CLOSE_ERROR)
            memcpy(color, (uint8_t[]){255, (uint8_t)(error < 32 ? 255 - 8 * error : 0), 0}, 3);
        else
            memcpy(color, (uint8_t[]){grey, grey, (uint8_t)(grey + 80 * error)}, 3);
    }
    return STATUS_OK;
}
