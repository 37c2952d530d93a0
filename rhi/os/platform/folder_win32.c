#include <os/folder.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "win32.h"

bool rhi_folder_make(const char *path) {
    wchar_t wide[RHI_PATH_CAPACITY];
    return rhi_win32_widen(path, wide) && (CreateDirectoryW(wide, NULL) || rhi_win32_fail());
}

bool rhi_folder_list(const char *path, rhi_name_visitor *visit, void *context) {
    wchar_t pattern[RHI_PATH_CAPACITY + 2];
    if (!rhi_win32_widen(path, pattern))
        return false;
    size_t length = wcslen(pattern);
    wmemcpy(pattern + length - (pattern[length - 1] == L'\\'), L"\\*", 3);
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(pattern, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return rhi_win32_fail();
    do {
        char name[RHI_PATH_CAPACITY];
        bool is_plain =
            !(entry.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
        if (rhi_win32_narrow(entry.cFileName, name) &&
            !visit(context, name, is_plain ? RHI_FILE_REGULAR : RHI_FILE_ABSENT))
            break;
    } while (FindNextFileW(listing, &entry));
    FindClose(listing);
    return true;
}

static bool narrow_with_slashes(const wchar_t *wide, char path[RHI_PATH_CAPACITY]) {
    if (!rhi_win32_narrow(wide, path))
        return false;
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return true;
}

/* Only an open file tells where links, junctions and short names lead. */
bool rhi_absolute_path(const char *path, char absolute[RHI_PATH_CAPACITY]) {
    wchar_t wide[RHI_PATH_CAPACITY];
    if (!rhi_win32_widen(path, wide))
        return false;
    HANDLE file = rhi_win32_open_to_ask(wide, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return rhi_win32_fail();
    DWORD length = GetFinalPathNameByHandleW(file, wide, RHI_PATH_CAPACITY, VOLUME_NAME_DOS);
    CloseHandle(file);
    errno = ENAMETOOLONG;
    if (length < 4 || length >= RHI_PATH_CAPACITY)
        return false;
    /* It is \\?\C:\folder, or \\?\UNC\host\share. */
    if (wcsncmp(wide + 4, L"UNC\\", 4) != 0)
        return narrow_with_slashes(wide + 4, absolute);
    wide[6] = L'\\';
    return narrow_with_slashes(wide + 6, absolute);
}

bool rhi_home_folder(char path[RHI_PATH_CAPACITY]) {
    const wchar_t *home = _wgetenv(L"USERPROFILE");
    return home && narrow_with_slashes(home, path);
}
