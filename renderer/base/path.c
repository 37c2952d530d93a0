#include "base/file.h"

#include "base/file_system.h"
#include "base/text.h"

#include <errno.h>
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

typedef struct spelling_search {
    char *name;
    bool found;
} spelling_search;

// Of several spellings the first in byte order wins, so the order of the listing doesn't matter.
static bool adopt_spelling(void *context, const char *name, ln_file_kind kind) {
    (void)kind;
    spelling_search *search = context;
    if (ln_equal_ignoring_case(name, search->name) &&
        (!search->found || strcmp(name, search->name) < 0)) {
        memcpy(search->name, name, strlen(name) + 1);
        search->found = true;
    }
    return true;
}

// Changes the letter case of `path`, from `start` on, to that of the files on disk.
static bool match_case(char *path, size_t start, uint32_t *steps) {
    for (char *name = path + start; ln_file_kind_of(path) == LN_FILE_ABSENT;) {
        ++*steps;
        char *slash = strchr(name, '/');
        if (slash)
            *slash = 0;
        spelling_search search = {name, ln_file_kind_of(path) != LN_FILE_ABSENT};
        char folder[LN_MAX_PATH];
        if (!search.found && ln_path_folder(path, folder) &&
            !ln_system_list(folder, adopt_spelling, &search))
            return false;
        if (!search.found)
            return false;
        if (!slash)
            break;
        *slash = '/';
        name = slash + 1;
    }
    return ln_file_kind_of(path) == LN_FILE_REGULAR;
}

bool ln_find_file(const char *folder, const char *reference, char found[LN_MAX_PATH]) {
    uint32_t steps = 0;
    return ln_search_for_file(folder, reference, found, &steps);
}

bool ln_search_for_file(const char *folder, const char *reference, char found[LN_MAX_PATH],
                        uint32_t *steps) {
    char wanted[LN_MAX_PATH];
    errno = 0;
    if (!ln_path_join("", reference, wanted))
        return false;
    for (char *at = wanted; (at = strchr(at, '\\'));)
        *at = '/';

    // "//host/share" is never opened: a stranger's file must not make Windows contact a server.
    bool absolute = (wanted[0] == '/' && wanted[1] != '/' && wanted[1] != '?') ||
                    (wanted[0] && wanted[1] == ':');
    if (absolute && ln_file_kind_of(wanted) == LN_FILE_REGULAR)
        return ln_path_join("", wanted, found);

    // Each name of each tail may take a search of a folder.
    const char *longest = wanted + strlen(wanted);
    for (int names = 0; longest > wanted && names < LN_MAX_FOLDER_DEPTH;)
        names += *--longest == '/';
    for (const char *tail = longest; tail && errno != ENOMEM; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        if (ln_path_join(folder, tail, found) &&
            match_case(found, strlen(found) - strlen(tail), steps))
            return true;
    }
    return false;
}

static int hex_digit(char c) {
    c = ln_lower(c);
    return ln_is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

void ln_path_of_uri(const char *folder, const char *uri, char reference[LN_MAX_PATH]) {
    if (strncmp(uri, "file://", 7) == 0)
        uri += uri[7] == '/' && uri[8] && uri[9] == ':' ? 8 : 7; // "file:///C:/..."
    size_t length = 0;
    for (const char *at = uri; *at && length < LN_MAX_PATH - 1; at++) {
        bool escape = at[0] == '%' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0;
        reference[length++] = (char)(escape ? hex_digit(at[1]) * 16 + hex_digit(at[2]) : *at);
        at += escape ? 2 : 0;
    }
    reference[length] = 0;
    char found[LN_MAX_PATH];
    if (strchr(uri, '%') && !ln_find_file(folder, reference, found) &&
        ln_find_file(folder, uri, found))
        ln_path_join("", uri, reference);
}
