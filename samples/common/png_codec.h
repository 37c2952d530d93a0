/* PNG through stb. Results are released with free(), and are null on failure. */
#ifndef SAMPLES_PNG_CODEC_H
#define SAMPLES_PNG_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `has_alpha` says whether the file stores any transparency; without it, alpha is 255. */
uint8_t *png_decode_rgba(const void *bytes, size_t size, uint32_t *width, uint32_t *height,
                         bool *has_alpha, const char **cause);
uint8_t *png_encode(const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels,
                    size_t *size);

#endif
