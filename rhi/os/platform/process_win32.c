#include <os/process.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <os/clock.h>

#include "win32.h"

enum {
    LONGEST_COMMAND = 32768
};

/* As the C runtime splits a command line: backslashes are doubled only before a quote. */
char *rhi_quote_for_shell(char *quoted, const char *word) {
    char *end = quoted;
    *end++ = '"';
    for (const char *at = word; *at; at++) {
        char following = at[strspn(at, "\\")];
        if (*at == '"' || (*at == '\\' && (following == '"' || !following)))
            *end++ = '\\';
        *end++ = *at;
    }
    *end++ = '"';
    *end = '\0';
    return quoted;
}

/* Released with free(). */
static char *command_line_of(const rhi_process_desc *desc) {
    size_t size = desc->shell_command ? strlen(desc->shell_command) + sizeof "cmd /s /c \"\"" : 1;
    for (const char *const *word = desc->arguments; word && *word; word++)
        size += RHI_QUOTED_SIZE(strlen(*word));
    char *line = calloc(size, 1), *end = line;
    if (line && desc->shell_command)
        snprintf(line, size, "cmd /s /c \"%s\"", desc->shell_command);
    for (const char *const *word = desc->arguments; line && word && *word; word++) {
        if (end != line)
            *end++ = ' ';
        end += strlen(rhi_quote_for_shell(end, *word));
    }
    return line;
}

/* A copy that the child inherits, or null if there is no such stream. */
static HANDLE inheritable(HANDLE handle) {
    HANDLE self = GetCurrentProcess(), copy = NULL;
    if (handle != INVALID_HANDLE_VALUE)
        DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    return copy;
}

static HANDLE stream_or(FILE *stream, DWORD standard) {
    return stream ? rhi_win32_stream_handle(stream) : GetStdHandle(standard);
}

/* The child starts suspended, so that it can join a job before it starts others. */
static bool spawn(PROCESS_INFORMATION *child, const rhi_process_desc *desc, HANDLE output) {
    const char *path = desc->shell_command ? getenv("COMSPEC") : desc->arguments[0];
    wchar_t program[RHI_PATH_CAPACITY], line[LONGEST_COMMAND];
    char *text = command_line_of(desc);
    bool is_ready =
        path && text && MultiByteToWideChar(CP_UTF8, 0, text, -1, line, LONGEST_COMMAND);
    int cause = !path ? ENOENT : !text ? ENOMEM : E2BIG;
    free(text);
    errno = cause;
    if (!is_ready || !rhi_win32_widen(path, program))
        return false;
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = inheritable(output),
                          .hStdError = inheritable(stream_or(desc->errors, STD_ERROR_HANDLE))};
    bool is_started = CreateProcessW(program, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                                     &start, child) ||
                      rhi_win32_fail();
    if (start.hStdOutput)
        CloseHandle(start.hStdOutput);
    if (start.hStdError)
        CloseHandle(start.hStdError);
    return is_started;
}

bool rhi_process_start(rhi_process *process, const rhi_process_desc *desc) {
    *process = (rhi_process){0};
    HANDLE reader = NULL, output = stream_or(desc->output, STD_OUTPUT_HANDLE);
    if (desc->pipes_output && !CreatePipe(&reader, &output, NULL, 1 << 16))
        return rhi_win32_fail();
    PROCESS_INFORMATION child = {0};
    bool is_started = spawn(&child, desc, output);
    if (desc->pipes_output)
        CloseHandle(output);
    if (desc->pipes_output && !is_started)
        CloseHandle(reader);
    if (!is_started)
        return false;
    HANDLE job = desc->is_group ? CreateJobObjectW(NULL, NULL) : NULL;
    if (job)
        AssignProcessToJobObject(job, child.hProcess);
    *process = (rhi_process){(intptr_t)child.hProcess, (intptr_t)job, (intptr_t)reader,
                             desc->pipes_output};
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    return true;
}

int rhi_process_read(rhi_process *process, uint64_t deadline_ns) {
    HANDLE pipe = rhi_win32_handle(process->pipe);
    /* An anonymous pipe cannot be read with a timeout, so look before reading. */
    for (bool has_ended = false; rhi_now_ns() < deadline_ns;) {
        DWORD count = 0;
        unsigned char byte;
        if (!PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL))
            return RHI_PROCESS_END_OF_OUTPUT;
        if (count && ReadFile(pipe, &byte, 1, &count, NULL))
            return byte;
        if (has_ended)
            return RHI_PROCESS_END_OF_OUTPUT;
        has_ended = WaitForSingleObject(rhi_win32_handle(process->id), 10) == WAIT_OBJECT_0;
    }
    return RHI_PROCESS_TIMED_OUT;
}

void rhi_process_kill(const rhi_process *process) {
    if (process->group)
        TerminateJobObject(rhi_win32_handle(process->group), EXIT_FAILURE);
    if (process->id)
        TerminateProcess(rhi_win32_handle(process->id), EXIT_FAILURE);
}

bool rhi_process_wait(rhi_process *process, char *how, size_t how_size) {
    const rhi_process ended = *process;
    DWORD status = EXIT_FAILURE;
    WaitForSingleObject(rhi_win32_handle(ended.id), INFINITE);
    GetExitCodeProcess(rhi_win32_handle(ended.id), &status);
    *process = (rhi_process){0};
    CloseHandle(rhi_win32_handle(ended.id));
    if (ended.group)
        CloseHandle(rhi_win32_handle(ended.group));
    if (ended.has_pipe)
        CloseHandle(rhi_win32_handle(ended.pipe));
    snprintf(how, how_size, "exit status 0x%lx", (unsigned long)status);
    return status == 0;
}

bool rhi_is_program(const char *path) {
    return rhi_file_get_status(path).kind == RHI_FILE_REGULAR;
}
