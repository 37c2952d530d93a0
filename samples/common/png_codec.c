#include "png_codec.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MAX_DIMENSIONS 16384
#include <stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

/* In place. stb would truncate, which leaves a picture half a step from its 8-bit export. */
static uint8_t *round_to_bytes(uint16_t *values, size_t count) {
    uint8_t *bytes = (uint8_t *)values;
    for (size_t i = 0; values && i < count; i++)
        bytes[i] = (uint8_t)((values[i] + 128) / 257);
    return bytes;
}

uint8_t *png_decode_rgba(const void *bytes, size_t size, uint32_t *width, uint32_t *height,
                         bool *has_alpha, const char **cause) {
    int columns = 0, rows = 0, channels = 0;
    uint8_t *pixels;
    if (stbi_is_16_bit_from_memory(bytes, (int)size)) {
        uint16_t *deep = stbi_load_16_from_memory(bytes, (int)size, &columns, &rows, &channels, 4);
        pixels = round_to_bytes(deep, (size_t)columns * (size_t)rows * 4);
    } else {
        pixels = stbi_load_from_memory(bytes, (int)size, &columns, &rows, &channels, 4);
    }
    *width = (uint32_t)columns;
    *height = (uint32_t)rows;
    *has_alpha = channels == 2 || channels == 4;
    *cause = stbi_failure_reason();
    return pixels;
}

uint8_t *png_encode(const uint8_t *pixels, uint32_t width, uint32_t height, uint32_t channels,
                    size_t *size) {
    int length = 0;
    uint8_t *png =
        stbi_write_png_to_mem(pixels, 0, (int)width, (int)height, (int)channels, &length);
    *size = (size_t)length;
    return png;
}
