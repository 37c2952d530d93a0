#include <os/library.h>

#include "win32.h"

void *rhi_library_open(const char *path, char *cause, size_t cause_size) {
    /* Not made a full path, since the system searches for a bare name. */
    wchar_t wide[RHI_PATH_CAPACITY];
    HMODULE library = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, RHI_PATH_CAPACITY)
                          ? LoadLibraryW(wide)
                          : NULL;
    if (!library) {
        char reason[256] = "";
        DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                      FORMAT_MESSAGE_MAX_WIDTH_MASK;
        FormatMessageA(flags, NULL, GetLastError(), 0, reason, sizeof reason, NULL);
        snprintf(cause, cause_size, "%s: %s", path, reason);
    }
    return library;
}

rhi_symbol rhi_library_symbol(void *library, const char *name) {
    return (rhi_symbol)GetProcAddress(library, name);
}
