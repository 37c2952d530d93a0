/* PNG through stb. Results are released with free(), and are null on failure. */
#ifndef SAMPLES_PNG_CODEC_H
#define SAMPLES_PNG_CODEC_H

#include <stddef.h>
#include <stdint.h>

uint8_t *png_decode_rgba(const void *bytes, size_t size, uint32_t *width, uint32_t *height,
                         const char **cause);
uint8_t *png_encode_rgb(const uint8_t *pixels, uint32_t width, uint32_t height, size_t *size);

#endif
