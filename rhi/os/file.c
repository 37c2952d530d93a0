#include <os/file.h>

#include <errno.h>
#include <stdlib.h>

enum {
    FIRST_PIPE_CAPACITY = 1 << 14
};

/* Reads up to `most` bytes, into a block that starts with room for `capacity` and doubles. */
static char *read_up_to(FILE *file, size_t capacity, size_t most, size_t *size) {
    char *data = NULL;
    for (*size = 0;; capacity *= 2) {
        capacity = capacity < most ? capacity : most;
        char *grown = realloc(data, capacity + 1);
        if (!grown) {
            errno = ENOMEM;
            break;
        }
        data = grown;
        *size += fread(data + *size, 1, capacity - *size, file);
        if (ferror(file))
            break;
        if (*size < capacity || *size == most) {
            data[*size] = '\0';
            return data;
        }
    }
    free(data);
    return NULL;
}

char *rhi_file_read(const char *path, size_t limit, size_t *size) {
    rhi_file_status status = rhi_file_get_status(path);
    if (status.kind == RHI_FILE_REGULAR && status.size > limit) {
        errno = EFBIG;
        return NULL;
    }
    FILE *file = rhi_file_open(path);
    if (!file)
        return NULL;
    /* No more than the stated size: some files of /proc state none, and never end. */
    char *data = status.kind == RHI_FILE_REGULAR
                     ? read_up_to(file, (size_t)status.size, (size_t)status.size, size)
                     : read_up_to(file, FIRST_PIPE_CAPACITY, limit + 1, size);
    int cause = errno;
    fclose(file);
    if (data && *size > limit) {
        free(data);
        data = NULL;
        cause = EFBIG;
    }
    errno = cause;
    return data;
}
