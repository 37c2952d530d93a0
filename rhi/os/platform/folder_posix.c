#include <os/folder.h>

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

bool rhi_folder_make(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool rhi_folder_list(const char *path, rhi_name_visitor *visit, void *context) {
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!visit(context, entry->d_name,
                   entry->d_type == DT_REG ? RHI_FILE_REGULAR : RHI_FILE_ABSENT))
            break;
    closedir(listing);
    return true;
}

bool rhi_absolute_path(const char *path, char absolute[RHI_PATH_CAPACITY]) {
    _Static_assert(RHI_PATH_CAPACITY >= PATH_MAX, "realpath may write PATH_MAX bytes");
    return realpath(path, absolute) != NULL;
}

bool rhi_home_folder(char path[RHI_PATH_CAPACITY]) {
    const char *home = getenv("HOME");
    return home && snprintf(path, RHI_PATH_CAPACITY, "%s", home) < RHI_PATH_CAPACITY;
}
