#include "program.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <os/run_files.h>
#include <os/text.h>

#include "system.h"

enum {
    LARGEST_FILE = 1 << 30
};

static rhi_run_files run_files;
static _Thread_local char failure[2 * PATH_CAPACITY];

const char *last_failure(void) {
    return failure;
}

status fail(status result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    rhi_print(stderr, "lantern: %s\n", failure);
    return result;
}

status fail_with_lines(status result, const char *lines) {
    snprintf(failure, sizeof failure, "%s", lines);
    for (const char *prefix = "lantern: "; *lines; prefix = "") {
        size_t length = strcspn(lines, "\r\n");
        rhi_print(stderr, "%s%.*s\n", prefix, (int)length, lines);
        lines += length + strspn(lines + length, "\r\n");
    }
    return result;
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

status status_of(rhi_result result) {
    switch (result) {
    case RHI_ERROR_UNKNOWN_BACKEND:
    case RHI_ERROR_INVALID_ARGUMENT:
    case RHI_ERROR_BAD_DATA:
    case RHI_ERROR_IO: return STATUS_BAD_INPUT;
    default: return result < 0 ? STATUS_UNAVAILABLE : STATUS_OK;
    }
}

status fail_to_write(const char *path) {
    return fail(STATUS_BAD_INPUT, "%s: cannot write it: %s", path, strerror(errno));
}

status format_path(char path[PATH_CAPACITY], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_CAPACITY, format, arguments);
    va_end(arguments);
    return length < PATH_CAPACITY ? STATUS_OK
                                  : fail(STATUS_BAD_INPUT, "%.80s...: the path is too long", path);
}

void program_folder(char folder[PATH_CAPACITY]) {
    char *slash = system_program_path(folder) ? strrchr(folder, SYSTEM_SLASH) : NULL;
    if (slash)
        *slash = '\0';
    else
        snprintf(folder, PATH_CAPACITY, ".");
}

bool make_folder_for(const char *path) {
    bool is_there = true;
    char prefix[PATH_CAPACITY];
    for (size_t end = 1; end < strlen(path) && end < sizeof prefix; end++) {
        if (path[end] == '/' || path[end] == SYSTEM_SLASH) {
            snprintf(prefix, end + 1, "%s", path);
            is_there = system_make_folder(prefix) || errno == EEXIST;
        }
    }
    return is_there;
}

bool make_folder(const char *path) {
    make_folder_for(path);
    return system_make_folder(path) || errno == EEXIST;
}

char *read_file(const char *path, size_t *size) {
    rhi_file_kind kind = rhi_file_get_status(path).kind;
    if (kind != RHI_FILE_REGULAR) {
        errno = kind == RHI_FILE_ABSENT ? errno : EINVAL;
        return NULL;
    }
    FILE *stream = rhi_file_open(path);
    if (!stream)
        return NULL;
    long length = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    char *data = NULL;
    if (length > LARGEST_FILE)
        errno = EFBIG;
    else if (length >= 0 && fseek(stream, 0, SEEK_SET) == 0)
        data = calloc((size_t)length + 1, 1);
    if (data)
        *size = fread(data, 1, (size_t)length, stream);
    fclose(stream);
    return data;
}

status declare_input(const char *path) {
    return !path || rhi_run_files_add_input(&run_files, path)
               ? STATUS_OK
               : fail(STATUS_BAD_INPUT, "%s", run_files.problem);
}

status declare_output(const char *path) {
    if (!path)
        return STATUS_OK;
    if (!rhi_run_files_add_output(&run_files, path))
        return fail(STATUS_BAD_INPUT, "%s", run_files.problem);
    return rhi_output_check(path) ? STATUS_OK : fail_to_write(path);
}

status declare_backend(const char *backend) {
    backend = backend ? backend : getenv("LANTERN_BACKEND");
    bool is_path =
        backend && (strpbrk(backend, "/\\") || strstr(backend, ".so") || strstr(backend, ".dll"));
    return is_path ? declare_input(backend) : STATUS_OK;
}

status save_file(const char *path, const void *data, size_t size) {
    return rhi_output_write(path, RHI_OUTPUT_REPLACE, data, size) ? STATUS_OK : fail_to_write(path);
}
