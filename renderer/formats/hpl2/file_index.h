// Finds files as the game does: by base name in any letter case. The folders in a reference only
// choose among files of the same name.
#ifndef LANTERN_FORMATS_HPL2_FILE_INDEX_H
#define LANTERN_FORMATS_HPL2_FILE_INDEX_H

#include "base/array.h"
#include "base/file.h"
#include "base/string_map.h"

enum {
    LN_HPL_MAX_FILES = 1000000
};

// A zeroed index is empty and valid.
typedef struct ln_hpl_index {
    LN_ARRAY(struct ln_hpl_indexed_file) files;
    ln_string_map by_name; // the newest file of each name
    ln_string_map by_path;
    ln_arena paths;
    bool out_of_memory; // during a search, which then found nothing
} ln_hpl_index;

typedef struct ln_hpl_match {
    const char *path; // NULL if there is none; lives as long as the index
    uint32_t shared_folders;
} ln_hpl_match;

// Of two files that match equally well the lower rank wins, and then the one added first. False
// when memory runs out or the index is full.
bool ln_hpl_index_add(ln_hpl_index *index, const char *path, uint32_t rank);
void ln_hpl_index_free(ln_hpl_index *index);

// A bare name takes the folder of `asked_by`, which may be NULL.
ln_hpl_match ln_hpl_index_find(ln_hpl_index *index, const char *reference, const char *asked_by);
// The file that has the base name of `reference` and lies in the folder of `neighbor`, or NULL.
const char *ln_hpl_index_beside(const ln_hpl_index *index, const char *reference,
                                const char *neighbor);

// Replaces or adds the extension. False, with an empty result, if that is too long.
bool ln_hpl_with_extension(const char *path, const char *extension, char result[LN_MAX_PATH]);

#endif
