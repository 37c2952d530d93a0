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

uint8_t *png_decode_rgba(const void *bytes, size_t size, uint32_t *width, uint32_t *height,
                         const char **cause) {
    int columns = 0, rows = 0, channels = 0;
    uint8_t *pixels = stbi_load_from_memory(bytes, (int)size, &columns, &rows, &channels, 4);
    *width = (uint32_t)columns;
    *height = (uint32_t)rows;
    *cause = stbi_failure_reason();
    return pixels;
}

uint8_t *png_encode_rgb(const uint8_t *pixels, uint32_t width, uint32_t height, size_t *size) {
    int length = 0;
    uint8_t *png = stbi_write_png_to_mem(pixels, 0, (int)width, (int)height, 3, &length);
    *size = (size_t)length;
    return png;
}
