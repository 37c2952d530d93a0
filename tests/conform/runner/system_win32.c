#include "system.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

enum {
    LONGEST_COMMAND = 32768
};

static SRWLOCK process_lock = SRWLOCK_INIT;

double system_seconds(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

void system_sleep(uint32_t milliseconds) {
    Sleep(milliseconds);
}

void system_make_folder(const char *path) {
    CreateDirectoryA(path, NULL);
}

void system_lock(void) {
    AcquireSRWLockExclusive(&process_lock);
}

void system_unlock(void) {
    ReleaseSRWLockExclusive(&process_lock);
}

static DWORD WINAPI run_thread(void *argument) {
    system_thread *thread = argument;
    thread->run(thread->user);
    return 0;
}

bool system_thread_start(system_thread *thread) {
    thread->handle = CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

void system_thread_join(system_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

bool system_child_start(system_child *child, int argc, char **argv, char *argument) {
    (void)argc, (void)argv; /* The original command line is already quoted. */
    wchar_t program[LONGEST_COMMAND], command[LONGEST_COMMAND];
    HANDLE reader, writer;
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    int length = swprintf(command, LONGEST_COMMAND, L"%ls ", GetCommandLineW());
    if (length < 0 || !GetModuleFileNameW(NULL, program, LONGEST_COMMAND) ||
        !MultiByteToWideChar(CP_UTF8, 0, argument, -1, command + length,
                             LONGEST_COMMAND - length) ||
        !CreatePipe(&reader, &writer, &inherited, 1 << 16))
        return false;
    SetHandleInformation(reader, HANDLE_FLAG_INHERIT, 0);
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = writer,
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION process;
    BOOL started =
        CreateProcessW(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &process);
    CloseHandle(writer);
    if (!started) {
        CloseHandle(reader);
        return false;
    }
    CloseHandle(process.hThread);
    *child = (system_child){.process = (intptr_t)process.hProcess, .output = (intptr_t)reader};
    return true;
}

int system_child_read(system_child *child, double deadline) {
    /* An anonymous pipe cannot be read with a timeout, so look before reading. */
    for (bool ended = false; system_seconds() < deadline;) {
        DWORD count = 0;
        unsigned char byte;
        if (!PeekNamedPipe((HANDLE)child->output, NULL, 0, NULL, &count, NULL))
            return SYSTEM_END_OF_OUTPUT;
        if (count && ReadFile((HANDLE)child->output, &byte, 1, &count, NULL))
            return byte;
        if (ended)
            return SYSTEM_END_OF_OUTPUT;
        ended = WaitForSingleObject((HANDLE)child->process, 10) == WAIT_OBJECT_0;
    }
    return SYSTEM_TIMED_OUT;
}

void system_child_finish(system_child *child, char *how, size_t size) {
    HANDLE process = (HANDLE)child->process;
    DWORD status = 0;
    TerminateProcess(process, 1);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    CloseHandle((HANDLE)child->output);
    snprintf(how, size, "exit status 0x%lx", (unsigned long)status);
}

static LONG WINAPI end_on_crash(EXCEPTION_POINTERS *crash) {
    system_exit_now((int)crash->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void system_become_worker(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(end_on_crash);
}

void system_exit_now(int status) {
    TerminateProcess(GetCurrentProcess(), (UINT)status);
}
