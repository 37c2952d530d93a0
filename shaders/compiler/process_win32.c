/* The program's manifest makes the narrow functions take UTF-8. */
#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <os/file.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* The timer's thread reads these. */
static const char *volatile timeout_message = "", *volatile crash_message = "";
static const char *volatile scratch_folder, **volatile scratch_files;
static HANDLE job; /* holds the programs that this one starts */

static HANDLE timer;
static unsigned step_seconds;

static void clean_up(void) {
    TerminateJobObject(job, EXIT_FAILURE);
    for (const char **file = scratch_files; file && *file; file++)
        DeleteFileA(*file);
    if (scratch_folder)
        RemoveDirectoryA(scratch_folder);
}

static void end_with(const char *message) {
    clean_up();
    fputs(message, stderr);
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), EXIT_BAD_INPUT);
}

static void CALLBACK end_on_timeout(void *unused, BOOLEAN fired) {
    (void)unused, (void)fired;
    end_with(timeout_message);
}

static LONG WINAPI end_on_crash(EXCEPTION_POINTERS *exception) {
    (void)exception;
    end_with(crash_message);
    return EXCEPTION_EXECUTE_HANDLER;
}

void limit_steps(unsigned seconds) {
    step_seconds = seconds;
    job = CreateJobObjectA(NULL, NULL);
    SetUnhandledExceptionFilter(end_on_crash);
    atexit(clean_up);
}

void end_steps(void) {
    if (timer)
        DeleteTimerQueueTimer(NULL, timer, INVALID_HANDLE_VALUE);
    timer = NULL;
}

void begin_step(const char *place, const char *subject) {
    end_steps();
    timeout_message = step_timeout_message(place, subject, step_seconds);
    crash_message = step_crash_message(place, subject);
    if (!CreateTimerQueueTimer(&timer, NULL, end_on_timeout, NULL, 1000 * step_seconds, 0,
                               WT_EXECUTEONLYONCE))
        fail("cannot start the timer: Windows error %lu", GetLastError());
}

const char *scratch_path(const char *name) {
    static string_list files;
    for (unsigned attempt = 0; !scratch_folder; attempt++) {
        char parent[MAX_PATH + 1] = "";
        GetTempPathA(sizeof parent, parent);
        const char *folder =
            format_text("%slantern-shaderc-%lu-%u", parent, GetCurrentProcessId(), attempt);
        if (CreateDirectoryA(folder, NULL))
            scratch_folder = folder;
        else if (GetLastError() != ERROR_ALREADY_EXISTS)
            fail("cannot make the folder %s: Windows error %lu", folder, GetLastError());
    }
    const char *path = format_text("%s\\%s", scratch_folder, name);
    list_add(&files, path);
    scratch_files = files.items;
    DeleteFileA(path);
    return path;
}

static bool run(const char *program, char *command_line, HANDLE output, HANDLE errors) {
    STARTUPINFOA start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = output,
                          .hStdError = errors};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(program, command_line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                        &start, &child))
        fail("cannot run %s: Windows error %lu", program, GetLastError());
    AssignProcessToJobObject(job, child.hProcess);
    ResumeThread(child.hThread);
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD status = EXIT_FAILURE;
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return status == 0;
}

/* As the C runtime splits a command line: backslashes are doubled only before a quote. */
const char *quote_for_shell(const char *word) {
    buffer quoted = {0};
    append_text(&quoted, "\"");
    for (const char *at = word; *at; at++) {
        char following = at[strspn(at, "\\")];
        if (*at == '"' || (*at == '\\' && (following == '"' || !following)))
            append_text(&quoted, "\\");
        append(&quoted, at, 1);
    }
    append_text(&quoted, "\"");
    return quoted.data;
}

bool run_program(const char *const *arguments, const char **log) {
    buffer line = {0};
    for (const char *const *argument = arguments; *argument; argument++)
        append_format(&line, "%s ", quote_for_shell(*argument));
    const char *log_path = scratch_path("log");
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE file = CreateFileA(log_path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                              &inherited, CREATE_NEW, 0, NULL);
    bool succeeded = run(arguments[0], line.data, file, file);
    CloseHandle(file);
    const char *printed = read_file(log_path).data;
    *log = printed ? printed : "";
    return succeeded;
}

bool run_command(const char *command) {
    const char *shell = getenv("COMSPEC");
    if (!shell)
        fail("cannot run a target's command, since COMSPEC names no shell");
    return run(shell, format_text("cmd /s /c \"%s\"", command), GetStdHandle(STD_OUTPUT_HANDLE),
               GetStdHandle(STD_ERROR_HANDLE));
}

bool is_program(const char *path) {
    return rhi_file_get_status(path).kind == RHI_FILE_REGULAR;
}

const char *own_folder(void) {
    char *path = allocate(RHI_PATH_CAPACITY);
    if (!GetModuleFileNameA(NULL, path, RHI_PATH_CAPACITY - 1))
        return NULL;
    *strrchr(path, '\\') = 0;
    return path;
}
