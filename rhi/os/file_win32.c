#include "system.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static bool fail_with_last_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: errno = ENOENT; break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
    case ERROR_DISK_FULL: errno = ENOSPC; break;
    case ERROR_INVALID_NAME: errno = EINVAL; break;
    case ERROR_INSUFFICIENT_BUFFER:
    case ERROR_FILENAME_EXCED_RANGE: errno = ENAMETOOLONG; break;
    default: errno = EACCES;
    }
    return false;
}

/* The full path. Past MAX_PATH it needs a prefix. */
static bool widen(const char *path, wchar_t full[RHI_PATH_CAPACITY]) {
    wchar_t given[RHI_PATH_CAPACITY], plain[RHI_PATH_CAPACITY - 8];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, given, RHI_PATH_CAPACITY))
        return fail_with_last_error();
    DWORD length = GetFullPathNameW(given, ARRAYSIZE(plain), plain, NULL);
    if (!length || length >= ARRAYSIZE(plain)) {
        errno = length ? ENAMETOOLONG : ENOENT;
        return false;
    }
    bool stays = length < MAX_PATH || plain[2] == L'?', is_share = plain[0] == L'\\';
    const wchar_t *prefix = stays ? L"" : is_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    size_t skipped = !stays && is_share;
    wmemcpy(full, prefix, wcslen(prefix));
    wmemcpy(full + wcslen(prefix), plain + skipped, length + 1 - skipped);
    return true;
}

static bool narrow(const wchar_t *wide, char path[RHI_PATH_CAPACITY]) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, RHI_PATH_CAPACITY, NULL, NULL) ||
           fail_with_last_error();
}

static HANDLE open_to_ask(const wchar_t *path, DWORD disposition) {
    return CreateFileW(path, 0, SHARE_ALL, NULL, disposition, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static uint64_t join(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

rhi_file_status rhi_file_get_status(const char *path) {
    rhi_file_status status = {.kind = RHI_FILE_ABSENT};
    wchar_t wide[RHI_PATH_CAPACITY];
    if (!widen(path, wide))
        return status;
    /* Opening a named pipe would use up its connection. */
    if (wcsncmp(wide, L"\\\\.\\", 4) == 0 && wcsncmp(wide + 5, L":\\", 2) != 0)
        return (rhi_file_status){.kind = RHI_FILE_DEVICE};
    HANDLE file = open_to_ask(wide, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return status;
    }
    BY_HANDLE_FILE_INFORMATION about;
    status.kind = RHI_FILE_DEVICE;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about)) {
        FILETIME changed = about.ftLastWriteTime;
        status = (rhi_file_status){
            .kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? RHI_FILE_FOLDER
                                                                      : RHI_FILE_REGULAR,
            .size = join(about.nFileSizeHigh, about.nFileSizeLow),
            .volume = about.dwVolumeSerialNumber,
            .id = join(about.nFileIndexHigh, about.nFileIndexLow),
            .changed_ns = join(changed.dwHighDateTime, changed.dwLowDateTime) * 100,
            .has_other_names = about.nNumberOfLinks > 1,
            .is_read_only = about.dwFileAttributes & FILE_ATTRIBUTE_READONLY,
        };
    }
    CloseHandle(file);
    return status;
}

static FILE *open_stream(const char *path, DWORD access, DWORD disposition, void *security,
                         const char *mode) {
    wchar_t wide[RHI_PATH_CAPACITY];
    if (!widen(path, wide))
        return NULL;
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, security, FALSE};
    HANDLE handle = CreateFileW(wide, access, SHARE_ALL, &attributes, disposition, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        fail_with_last_error();
        return NULL;
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (descriptor < 0)
        CloseHandle(handle);
    else if (!file)
        _close(descriptor);
    return file;
}

FILE *rhi_file_open(const char *path) {
    return open_stream(path, GENERIC_READ, OPEN_EXISTING, NULL, "rb");
}

bool rhi_file_seek(FILE *file, uint64_t offset) {
    return _fseeki64(file, (int64_t)offset, SEEK_SET) == 0;
}

void rhi_file_remove(const char *path) {
    wchar_t wide[RHI_PATH_CAPACITY];
    if (widen(path, wide))
        DeleteFileW(wide);
}

bool rhi_system_resolve(const char *path, char target[RHI_PATH_CAPACITY]) {
    wchar_t wide[RHI_PATH_CAPACITY];
    if (!widen(path, wide))
        return false;
    rhi_file_kind kind = rhi_file_get_status(path).kind;
    DWORD attributes = kind == RHI_FILE_DEVICE ? INVALID_FILE_ATTRIBUTES : GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return narrow(wide, target);
    /* Only an open file says where links lead, so a dangling link's is made for a moment. */
    HANDLE file = open_to_ask(wide, OPEN_ALWAYS);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with_last_error();
    bool is_made = GetLastError() != ERROR_ALREADY_EXISTS;
    DWORD length = GetFinalPathNameByHandleW(file, wide, RHI_PATH_CAPACITY, 0);
    CloseHandle(file);
    if (!length || length >= RHI_PATH_CAPACITY) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (is_made && kind == RHI_FILE_ABSENT)
        DeleteFileW(wide);
    return narrow(wide, target);
}

bool rhi_system_is_descriptor(const char *path) {
    (void)path;
    return false;
}

FILE *rhi_system_open_existing(const char *path) {
    return open_stream(path, GENERIC_WRITE, OPEN_EXISTING, NULL, "wb");
}

FILE *rhi_system_create(const char *path, const char *like) {
    wchar_t wide[RHI_PATH_CAPACITY];
    uint64_t security[8200]; /* an access list is at most 64 KiB */
    DWORD size = 0;
    bool is_copied =
        like && widen(like, wide) &&
        GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, security, sizeof security, &size);
    return open_stream(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, is_copied ? security : NULL,
                       "w+b");
}

const char *rhi_system_temporary_folder(char folder[RHI_PATH_CAPACITY]) {
    wchar_t wide[MAX_PATH + 1];
    return GetTempPathW(ARRAYSIZE(wide), wide) && narrow(wide, folder) ? folder : ".";
}

uint64_t rhi_system_size(FILE *file) {
    return (uint64_t)_filelengthi64(_fileno(file));
}

bool rhi_system_reserve(FILE *file, uint64_t size) {
    return size <= rhi_system_size(file) || rhi_system_resize(file, size);
}

bool rhi_system_resize(FILE *file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file)); /* NOLINT(performance-no-int-to-ptr) */
    return SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof end) ||
           fail_with_last_error();
}

bool rhi_system_flush(FILE *file) {
    return fflush(file) == 0 && _commit(_fileno(file)) == 0;
}

/* It has had the access list since it was made. */
bool rhi_system_copy_permissions(FILE *file, const char *like) {
    (void)file, (void)like;
    return true;
}

bool rhi_system_rename(const char *from, const char *to, bool replace) {
    wchar_t wide_from[RHI_PATH_CAPACITY], wide_to[RHI_PATH_CAPACITY];
    return widen(from, wide_from) && widen(to, wide_to) &&
           (MoveFileExW(wide_from, wide_to, replace ? MOVEFILE_REPLACE_EXISTING : 0) ||
            fail_with_last_error());
}
