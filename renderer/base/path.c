#include "base/file.h"

#include <string.h>

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

const char *ln_path_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (is_slash(*path))
            name = path + 1;
    return name;
}

const char *ln_path_extension(const char *path) {
    const char *dot = strrchr(ln_path_name(path), '.');
    return dot ? dot + 1 : "";
}

bool ln_path_folder(const char *path, char folder[LN_MAX_PATH]) {
    size_t length = (size_t)(ln_path_name(path) - path);
    if (length == 0)
        path = ".";
    length = length > 1 ? length - 1 : 1;
    if (length >= LN_MAX_PATH)
        return false;
    memmove(folder, path, length);
    folder[length] = 0;
    return true;
}

bool ln_path_join(const char *folder, const char *name, char joined[LN_MAX_PATH]) {
    size_t length = strlen(folder), name_length = strlen(name);
    if (length + name_length + 2 > LN_MAX_PATH)
        return false;
    memmove(joined, folder, length + 1);
    if (length && !is_slash(joined[length - 1]))
        joined[length++] = '/';
    memcpy(joined + length, name, name_length + 1);
    return true;
}

bool ln_path_relative(const char *folder, const char *file, char relative[LN_MAX_PATH]) {
    char base[LN_MAX_PATH];
    if (!ln_path_join(folder, "", base))
        return false;
    size_t shared = 0;
    for (size_t i = 0; base[i] && base[i] == file[i]; i++)
        if (base[i] == '/')
            shared = i + 1;
    relative[0] = 0;
    for (const char *at = base + shared; *at; at++)
        if (*at == '/' && !ln_path_join(relative, "..", relative))
            return false;
    return shared > 0 && ln_path_join(relative, file + shared, relative);
}
