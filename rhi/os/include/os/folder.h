/* Folders. As in <os/file.h>, paths are UTF-8 and a failure sets errno. */
#ifndef OS_FOLDER_H
#define OS_FOLDER_H

#include <os/file.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes one folder. Fails with EEXIST if anything has the name. */
bool rhi_folder_make(const char *path);
/* Makes a folder and those above it. Existing ones are fine. */
bool rhi_folder_make_all(const char *path);
/* Makes the folders above a file. */
bool rhi_folder_make_parents(const char *path);

/* Returning false stops the listing, which still succeeds. `kind` is RHI_FILE_ABSENT when only
 * rhi_file_get_status can tell. */
typedef bool rhi_name_visitor(void *context, const char *name, rhi_file_kind kind);
/* Visits the names in any order, perhaps with "." and "..". */
bool rhi_folder_list(const char *path, rhi_name_visitor *visit, void *context);

/* The full path of something that exists, with forward slashes and without ".", ".." or links. */
bool rhi_absolute_path(const char *path, char absolute[RHI_PATH_CAPACITY]);

/* False if the user has none. */
bool rhi_home_folder(char path[RHI_PATH_CAPACITY]);

#ifdef __cplusplus
}
#endif
#endif
