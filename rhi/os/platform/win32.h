/* What the Windows files share. A failure sets errno. */
#ifndef OS_WIN32_H
#define OS_WIN32_H

#include <os/file.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* Sets errno from GetLastError, and returns false. */
bool rhi_win32_fail(void);

/* The full path, with the prefix that a long one needs. */
bool rhi_win32_widen(const char *path, wchar_t full[RHI_PATH_CAPACITY]);
bool rhi_win32_narrow(const wchar_t *wide, char path[RHI_PATH_CAPACITY]);

/* Opens a file or a folder, only to ask about it. */
HANDLE rhi_win32_open_to_ask(const wchar_t *path, DWORD disposition);

HANDLE rhi_win32_stream_handle(FILE *stream);

/* A handle that a portable struct keeps as a number. */
static inline HANDLE rhi_win32_handle(intptr_t number) {
    return (HANDLE)number; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
