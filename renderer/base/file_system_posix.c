#include "base/file_system.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

ln_file_status ln_system_status(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (ln_file_status){.kind = LN_FILE_ABSENT};
    return (ln_file_status){
        .kind = S_ISREG(status.st_mode)   ? LN_FILE_REGULAR
                : S_ISDIR(status.st_mode) ? LN_FILE_FOLDER
                                          : LN_FILE_SPECIAL,
        .size = (uint64_t)status.st_size,
        .volume = status.st_dev,
        .id = status.st_ino,
    };
}

bool ln_system_absolute(const char *path, char absolute[LN_MAX_PATH]) {
    _Static_assert(LN_MAX_PATH >= PATH_MAX, "realpath may write PATH_MAX bytes");
    return realpath(path, absolute) != NULL;
}

bool ln_system_home(char path[LN_MAX_PATH]) {
    const char *home = getenv("HOME");
    return home && ln_path_join("", home, path);
}

FILE *ln_system_open(const char *path) {
    return fopen(path, "rb");
}

bool ln_system_list(const char *folder, ln_name_visitor *visit, void *context) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!visit(context, entry->d_name,
                   entry->d_type == DT_REG ? LN_FILE_REGULAR : LN_FILE_ABSENT))
            break;
    closedir(listing);
    return true;
}
