#include "formats/hpl2/file_index.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_COMPARED_FOLDERS = 24
};

struct ln_hpl_indexed_file {
    const char *path;
    uint32_t rank;
    uint32_t older_namesake; // or UINT32_MAX
};

// Hashes of a path's folder names, innermost first.
typedef struct folder_list {
    uint64_t names[MAX_COMPARED_FOLDERS];
    uint32_t count;
} folder_list;

bool ln_hpl_index_add(ln_hpl_index *index, const char *path, uint32_t rank) {
    index->by_name.ignore_case = true;
    index->by_path.ignore_case = true;
    if (ln_string_map_get(&index->by_path, path, NULL))
        return true;
    uint32_t number = index->files.count;
    struct ln_hpl_indexed_file file = {ln_arena_string(&index->paths, path), rank, UINT32_MAX};
    ln_string_map_get(&index->by_name, ln_path_name(path), &file.older_namesake);
    return number < LN_HPL_MAX_FILES && file.path && ln_array_push(&index->files, file) &&
           ln_string_map_put(&index->by_name, ln_path_name(path), number) &&
           ln_string_map_put(&index->by_path, path, number);
}

void ln_hpl_index_free(ln_hpl_index *index) {
    ln_array_free(&index->files);
    ln_string_map_free(&index->by_name);
    ln_string_map_free(&index->by_path);
    ln_arena_free(&index->paths);
}

static folder_list folders_of(const char *path) {
    folder_list list = {0};
    const char *at = ln_path_name(path);
    while (at > path && list.count < MAX_COMPARED_FOLDERS) {
        const char *end = --at;
        uint64_t hash = 0;
        for (; at > path && at[-1] != '/' && at[-1] != '\\'; at--)
            hash = (hash + (unsigned char)ln_lower(at[-1])) * 0x9E3779B97F4A7C15u;
        if (end > at && (end > at + 1 || *at != '.'))
            list.names[list.count++] = hash;
    }
    return list;
}

// The length of the longest run of names, not necessarily adjacent, that both have in that order.
static uint32_t count_shared(const folder_list *a, const folder_list *b) {
    uint32_t longest[MAX_COMPARED_FOLDERS + 1] = {0};
    for (uint32_t i = 0; i < a->count; i++) {
        uint32_t without_either = 0;
        for (uint32_t j = 0; j < b->count; j++) {
            uint32_t without_a = longest[j + 1];
            longest[j + 1] =
                a->names[i] == b->names[j] ? without_either + 1 : LN_MAX(without_a, longest[j]);
            without_either = without_a;
        }
    }
    return longest[b->count];
}

const char *ln_hpl_index_beside(const ln_hpl_index *index, const char *reference,
                                const char *neighbor) {
    char path[LN_MAX_PATH];
    uint32_t number;
    bool found = ln_path_folder(neighbor, path) &&
                 ln_path_join(path, ln_path_name(reference), path) &&
                 ln_string_map_get(&index->by_path, path, &number);
    return found ? index->files.items[number].path : NULL;
}

static ln_hpl_match find_as_spelled(const ln_hpl_index *index, const char *reference,
                                    const char *asked_by) {
    uint32_t number = UINT32_MAX;
    if (!ln_string_map_get(&index->by_name, ln_path_name(reference), &number))
        return (ln_hpl_match){0};
    folder_list wanted = folders_of(reference);
    if (wanted.count == 0 && asked_by) {
        const char *beside = ln_hpl_index_beside(index, reference, asked_by);
        if (beside)
            return (ln_hpl_match){beside, MAX_COMPARED_FOLDERS + 1};
        wanted = folders_of(asked_by);
    }
    ln_hpl_match best = {0};
    uint32_t best_rank = UINT32_MAX;
    for (; number != UINT32_MAX; number = index->files.items[number].older_namesake) {
        const struct ln_hpl_indexed_file *file = &index->files.items[number];
        folder_list actual = folders_of(file->path);
        uint32_t shared = count_shared(&wanted, &actual);
        if (shared > best.shared_folders ||
            (shared == best.shared_folders && file->rank <= best_rank)) {
            best = (ln_hpl_match){file->path, shared};
            best_rank = file->rank;
        }
    }
    return best;
}

ln_hpl_match ln_hpl_index_find(const ln_hpl_index *index, const char *reference,
                               const char *asked_by) {
    ln_hpl_match match = find_as_spelled(index, reference, asked_by);
    if (match.path || !strstr(reference, "%20") || strlen(reference) >= LN_MAX_PATH)
        return match;
    char decoded[LN_MAX_PATH];
    size_t length = 0;
    while (*reference) {
        bool is_space = strncmp(reference, "%20", 3) == 0;
        decoded[length++] = (char)(is_space ? ' ' : *reference);
        reference += is_space ? 3 : 1;
    }
    decoded[length] = '\0';
    return find_as_spelled(index, decoded, asked_by);
}

bool ln_hpl_with_extension(const char *path, const char *extension, char result[LN_MAX_PATH]) {
    const char *dot = strrchr(ln_path_name(path), '.');
    size_t stem = dot ? (size_t)(dot - path) : strlen(path);
    result[0] = '\0';
    return stem + strlen(extension) + 2 <= LN_MAX_PATH &&
           snprintf(result, LN_MAX_PATH, "%.*s.%s", (int)stem, path, extension) > 0;
}
