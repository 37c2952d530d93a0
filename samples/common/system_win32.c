#include "system.h"

#include <direct.h>
#include <io.h>
#include <stdlib.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <psapi.h>
#include <shellapi.h>

/* Text that does not fit becomes empty, which names no file. */
static const wchar_t *widen(const char *text, wchar_t wide[PATH_CAPACITY]) {
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, PATH_CAPACITY) ? wide : L"";
}

static int narrow(const wchar_t *wide, char *text, int capacity) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, capacity, NULL, NULL);
}

char **utf8_arguments(int count, char **arguments) {
    int wide_count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &wide_count);
    for (int i = 0; wide && wide_count == count && i < count; i++) {
        int size = narrow(wide[i], NULL, 0);
        char *text = malloc((size_t)size);
        if (text && narrow(wide[i], text, size))
            arguments[i] = text;
    }
    LocalFree(wide);
    SetConsoleOutputCP(CP_UTF8);
    return arguments;
}

double seconds_now(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

size_t peak_memory_bytes(void) {
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)
               ? counters.PeakWorkingSetSize
               : 0;
}

uint64_t file_stamp(const char *path) {
    wchar_t wide[PATH_CAPACITY];
    WIN32_FILE_ATTRIBUTE_DATA facts;
    if (!GetFileAttributesExW(widen(path, wide), GetFileExInfoStandard, &facts))
        return 0;
    uint64_t high = facts.ftLastWriteTime.dwHighDateTime ^ facts.nFileSizeLow;
    return (high << 32 | facts.ftLastWriteTime.dwLowDateTime) << 1 | 1;
}

/* Quoting is enough for paths of files, which hold no quote and end in no backslash. */
bool run_program(const char *const *command, FILE *log) {
    char line[PATH_CAPACITY];
    size_t used = 0;
    for (const char *const *word = command; *word && used < sizeof line; word++)
        used += (size_t)snprintf(line + used, sizeof line - used, "\"%s\" ", *word);
    wchar_t program[PATH_CAPACITY], wide_line[PATH_CAPACITY];
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdError = (HANDLE)_get_osfhandle(_fileno(log))};
    PROCESS_INFORMATION child;
    if (!used || used >= sizeof line || !*widen(line, wide_line) ||
        !CreateProcessW(widen(command[0], program), wide_line, NULL, NULL, TRUE, 0, NULL, NULL,
                        &start, &child))
        return false;
    DWORD ending = 1;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &ending);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return ending == 0;
}

bool system_program_path(char path[PATH_CAPACITY]) {
    wchar_t wide[PATH_CAPACITY];
    return GetModuleFileNameW(NULL, wide, PATH_CAPACITY) && narrow(wide, path, PATH_CAPACITY);
}

bool system_make_folder(const char *path) {
    wchar_t wide[PATH_CAPACITY];
    return _wmkdir(widen(path, wide)) == 0;
}
