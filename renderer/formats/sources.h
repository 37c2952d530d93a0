// The files that a scene is read from, and which of them a stranger's file may name.
//
// Every file passes ln_sources_admit before it is read. Paths are compared with their links
// resolved, so it doesn't matter how a reference was spelled.
#ifndef LANTERN_FORMATS_SOURCES_H
#define LANTERN_FORMATS_SOURCES_H

#include "base/file.h"
#include "base/string_map.h"

#include <lantern/load.h>

// Which files below a folder count as inside it. Each includes the one before.
typedef enum ln_reach {
    LN_REACH_OWN_FILES, // those directly in it whose names don't start with a dot
    LN_REACH_VISIBLE,   // those of its sub-folders too, but for names that start with a dot
    LN_REACH_ALL,
} ln_reach;

typedef enum ln_file_use {
    LN_FILE_USE_CHOSEN,  // the program named it, so it may lie anywhere
    LN_FILE_USE_DATA,    // refused if it is outside
    LN_FILE_USE_IMAGE,   // may be outside, if it is plainly an image
    LN_FILE_USE_PACKAGE, // may be outside; the caller checks that it is one
} ln_file_use;

// The folders that one load may read in: an ln_reach for each absolute path.
typedef ln_string_map ln_folders;

// Each of these adds to `folders`, which may be NULL, and to the scene's own, which serve material
// scripts and reloads. ln_sources_add_folder takes an absolute path, and leaves its links alone.
bool ln_sources_add_folder(ln_scene *scene, ln_folders *folders, const char *absolute,
                           ln_reach reach, ln_error *error);
bool ln_sources_add_folder_of(ln_scene *scene, ln_folders *folders, const char *file,
                              ln_error *error);
bool ln_sources_add_asset_folder(ln_scene *scene, ln_folders *folders, const char *folder,
                                 ln_error *error);

// Whether an absolute path is the user's home or above it. No file can claim such a folder.
bool ln_holds_home(const char *folder);

// Notes that a file is about to be read, or refuses it. NULL `folders` means the scene's own.
// `*outside`, which may be NULL, is set to 0 or to a number for the next two.
bool ln_sources_admit(ln_scene *scene, const ln_folders *folders, const char *path, ln_file_use use,
                      uint32_t *outside, ln_error *error);
// Note what holds the contents of that file. With 0 they do nothing.
bool ln_sources_note_image(ln_scene *scene, uint32_t outside, ln_image image, ln_error *error);
bool ln_sources_note_package(ln_scene *scene, uint32_t outside, ln_bytes package, ln_error *error);
// Notes that an image was made from another.
bool ln_sources_note_copy(ln_scene *scene, ln_image original, ln_image copy, ln_error *error);

// Whether `absolute` was read for the scene.
bool ln_sources_include(const ln_scene *scene, const char *absolute);

// Fails, naming the file, if the scene holds anything of one that is outside.
bool ln_sources_check_shareable(const ln_scene *scene, ln_error *error);

// The same check. If it passes, no outside file is admitted until the matching end.
bool ln_sources_begin_capture(ln_scene *scene, ln_error *error);
void ln_sources_end_capture(ln_scene *scene);

// The end of `name` that may be stored: all of it, unless it tells where a file lies on this
// machine.
const char *ln_sources_shareable_name(const ln_scene *scene, const char *name, bool is_of_image);

#endif
