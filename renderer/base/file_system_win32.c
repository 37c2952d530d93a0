#include "base/file_system.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool widen(const char *path, wchar_t wide[LN_MAX_PATH]) {
    if (MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, LN_MAX_PATH))
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static bool fail_with_last_error(void) {
    DWORD error = GetLastError();
    errno = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION ? EACCES : ENOENT;
    return false;
}

ln_file_status ln_system_status(const char *path) {
    ln_file_status status = {.kind = LN_FILE_ABSENT};
    wchar_t wide[LN_MAX_PATH];
    if (!widen(path, wide))
        return status;
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return status;
    }
    BY_HANDLE_FILE_INFORMATION about;
    status.kind = LN_FILE_SPECIAL;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about)) {
        status.kind =
            about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? LN_FILE_FOLDER : LN_FILE_REGULAR;
        status.size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow;
        status.volume = about.dwVolumeSerialNumber;
        status.id = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow;
    }
    CloseHandle(file);
    return status;
}

static bool narrow(const wchar_t *wide, char path[LN_MAX_PATH]) {
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, LN_MAX_PATH, NULL, NULL))
        return fail_with_last_error();
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return true;
}

// Only an open file tells where links, junctions and short names lead.
bool ln_system_absolute(const char *path, char absolute[LN_MAX_PATH]) {
    wchar_t wide[LN_MAX_PATH];
    if (!widen(path, wide))
        return false;
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with_last_error();
    DWORD length = GetFinalPathNameByHandleW(file, wide, LN_MAX_PATH, VOLUME_NAME_DOS);
    CloseHandle(file);
    errno = ENAMETOOLONG;
    if (length < 4 || length >= LN_MAX_PATH)
        return false;
    // It is \\?\C:\folder, or \\?\UNC\host\share.
    if (wcsncmp(wide + 4, L"UNC\\", 4) != 0)
        return narrow(wide + 4, absolute);
    wide[6] = L'\\';
    return narrow(wide + 6, absolute);
}

bool ln_system_home(char path[LN_MAX_PATH]) {
    const wchar_t *home = _wgetenv(L"USERPROFILE");
    return home && narrow(home, path);
}

FILE *ln_system_open(const char *path) {
    wchar_t wide[LN_MAX_PATH];
    return widen(path, wide) ? _wfopen(wide, L"rb") : NULL;
}

bool ln_system_list(const char *folder, ln_name_visitor *visit, void *context) {
    char pattern[LN_MAX_PATH];
    wchar_t wide[LN_MAX_PATH];
    errno = ENAMETOOLONG;
    if (!ln_path_join(folder, "*", pattern) || !widen(pattern, wide))
        return false;
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(wide, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return fail_with_last_error();
    do {
        char name[MAX_PATH * 3];
        bool plain =
            !(entry.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
        if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL) &&
            !visit(context, name, plain ? LN_FILE_REGULAR : LN_FILE_ABSENT))
            break;
    } while (FindNextFileW(listing, &entry));
    FindClose(listing);
    return true;
}
