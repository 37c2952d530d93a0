#include "check.h"

const char *files;

void fail_at(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, condition);
    _Exit(1);
}

const char *path_of(const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", files, name);
    return path;
}

rhi_bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    void *data = malloc(size);
    CHECK(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, size, file) == size);
    fclose(file);
    return (rhi_bytes){data, size};
}
