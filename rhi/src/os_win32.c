#include "os.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum {
    WIDE_PATH_LENGTH = 4096
};

void rhi_mutex_init(rhi_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void rhi_mutex_destroy(rhi_mutex *mutex) {
    (void)mutex;
}

void rhi_mutex_lock(rhi_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void rhi_mutex_unlock(rhi_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void rhi_condition_init(rhi_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void rhi_condition_destroy(rhi_condition *condition) {
    (void)condition;
}

void rhi_condition_wake_all(rhi_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void rhi_condition_wait(rhi_condition *condition, rhi_mutex *mutex, uint64_t timeout_ns) {
    DWORD milliseconds = timeout_ns < 1000000000 ? (DWORD)(timeout_ns / 1000000) + 1 : 1000;
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, milliseconds, 0);
}

int64_t rhi_atomic_add(volatile int64_t *counter, int64_t amount) {
    return InterlockedExchangeAdd64(counter, amount) + amount;
}

uint64_t rhi_now_ns(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (uint64_t)((double)ticks.QuadPart * 1e9 / (double)frequency.QuadPart);
}

/* Text that does not fit becomes empty, which names no file. */
static const wchar_t *widen(const char *text, wchar_t *wide, int capacity) {
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, capacity) ? wide : L"";
}

void *rhi_library_open(const char *path, char *cause, size_t cause_size) {
    wchar_t wide_path[WIDE_PATH_LENGTH];
    HMODULE library = LoadLibraryW(widen(path, wide_path, WIDE_PATH_LENGTH));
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
