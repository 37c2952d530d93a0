#include "output.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <os/folder.h>

static const char *output_folder = ".";

void *resize(void *memory, size_t size) {
    void *resized = realloc(memory, size);
    if (!resized)
        exit(fail(STATUS_FAILED, "out of memory"));
    return resized;
}

static char *extend(buffer *out, size_t size) {
    if (out->size + size >= out->capacity) {
        out->capacity = 2 * (out->size + size) + 1;
        out->bytes = resize(out->bytes, out->capacity);
    }
    out->size += size;
    return out->bytes + out->size - size;
}

static void empty(buffer *out) {
    free(out->bytes);
    *out = (buffer){0};
}

void put_bytes(buffer *out, const void *bytes, size_t size) {
    if (size > 0)
        memcpy(extend(out, size), bytes, size);
}

void put(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(extend(out, size), size + 1, format, arguments);
    va_end(arguments);
}

void put_u32(buffer *out, uint32_t value) {
    for (int shift = 0; shift < 32; shift += 8)
        put_bytes(out, &(uint8_t){(uint8_t)(value >> shift)}, 1);
}

void put_all(buffer *out, buffer *part) {
    put_bytes(out, part->bytes, part->size);
    empty(part);
}

void put_element(buffer *out, const char *tag, buffer *part) {
    put(out, "<%s>\n", tag);
    put_all(out, part);
    put(out, "</%s>\n", tag);
}

void set_output_folder(const char *path) {
    output_folder = path;
}

void save(buffer *out, const char *path_format, ...) {
    char name[256];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(name, sizeof name, path_format, arguments);
    va_end(arguments);

    buffer path = {0};
    put(&path, "%s/%s", output_folder, name);
    char *slash = strrchr(path.bytes, '/');
    *slash = '\0';
    bool has_folder = rhi_folder_make_all(path.bytes);
    *slash = '/';
    if (!has_folder || !rhi_output_write(path.bytes, RHI_OUTPUT_REPLACE, out->bytes, out->size))
        exit(fail_to_write(path.bytes));
    empty(&path);
    empty(out);
}
