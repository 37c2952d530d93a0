#include "scratch.h"

void write_bytes(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

uint8_t *read_bytes(const char *path, size_t *size) {
    enum {
        CAPACITY = 1 << 20
    };
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    uint8_t *data = malloc(CAPACITY);
    assert_non_null(data);
    *size = fread(data, 1, CAPACITY, file);
    fclose(file);
    assert_in_range(*size, 1, CAPACITY / 2);
    return data;
}

void write_pixel(const char *path, uint8_t red, uint8_t green, uint8_t blue) {
    const uint8_t file[] = {[2] = 2, [12] = 1, [14] = 1, [16] = 24, [18] = blue, green, red};
    write_bytes(path, file, sizeof file);
}

void expect_in(const char *message, const char *part) {
    if (!strstr(message, part))
        fail_msg("\"%s\" lacks \"%s\"", message, part);
}
