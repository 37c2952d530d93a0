#include <os/process.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <os/clock.h>
#include <os/file.h>

/* These two return an error number. A negative descriptor leaves the stream as it is. */
static int redirect(posix_spawn_file_actions_t *actions, int descriptor, int stream) {
    return descriptor < 0 ? 0 : posix_spawn_file_actions_adddup2(actions, descriptor, stream);
}

static int spawn(pid_t *id, const rhi_process_desc *desc, int output) {
    const char *const shell[] = {"/bin/sh", "-c", desc->shell_command, NULL};
    const char *const *arguments = desc->shell_command ? shell : desc->arguments;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) != 0 || posix_spawnattr_init(&attributes) != 0)
        return ENOMEM;
    posix_spawnattr_setflags(&attributes, desc->is_group ? POSIX_SPAWN_SETPGROUP : 0);
    int error = redirect(&actions, output, STDOUT_FILENO);
    if (!error)
        error = redirect(&actions, desc->errors ? fileno(desc->errors) : -1, STDERR_FILENO);
    if (!error)
        error = posix_spawnp(id, arguments[0], &actions, &attributes, (char *const *)arguments,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

bool rhi_process_start(rhi_process *process, const rhi_process_desc *desc) {
    *process = (rhi_process){0};
    int ends[2] = {-1, desc->output ? fileno(desc->output) : -1};
    if (desc->pipes_output && pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t id = 0;
    int error = spawn(&id, desc, ends[1]);
    if (!error)
        *process = (rhi_process){id, desc->is_group ? id : 0, ends[0], desc->pipes_output};
    if (desc->pipes_output)
        close(ends[1]);
    if (desc->pipes_output && error)
        close(ends[0]);
    errno = error;
    return !error;
}

int rhi_process_read(rhi_process *process, uint64_t deadline_ns) {
    for (uint64_t now; (now = rhi_now_ns()) < deadline_ns;) {
        uint64_t ms = (deadline_ns - now) / RHI_NS_PER_MS + 1;
        struct pollfd output = {.fd = (int)process->pipe, .events = POLLIN};
        if (poll(&output, 1, ms < 1000 ? (int)ms : 1000) <= 0)
            continue;
        unsigned char byte;
        ssize_t count = read(output.fd, &byte, 1);
        if (count == 1)
            return byte;
        if (count == 0 || errno != EINTR)
            return RHI_PROCESS_END_OF_OUTPUT;
    }
    return RHI_PROCESS_TIMED_OUT;
}

void rhi_process_kill(const rhi_process *process) {
    pid_t id = (pid_t)process->id, group = (pid_t)process->group;
    if (id && !group)
        kill(id, SIGKILL);
    /* A group gets a moment to remove its own files. */
    if (group && kill(-group, SIGTERM) == 0) {
        rhi_sleep(200 * RHI_NS_PER_MS);
        kill(-group, SIGKILL);
    }
}

bool rhi_process_wait(rhi_process *process, char *how, size_t how_size) {
    int status = 0;
    bool has_ended = waitpid((pid_t)process->id, &status, 0) == process->id;
    if (process->has_pipe)
        close((int)process->pipe);
    *process = (rhi_process){0};
    if (WIFSIGNALED(status))
        snprintf(how, how_size, "signal %d, %s", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(how, how_size, "exit status %d", WEXITSTATUS(status));
    return has_ended && status == 0;
}

char *rhi_quote_for_shell(char *quoted, const char *word) {
    char *end = stpcpy(quoted, "'");
    for (; *word; word++)
        end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    stpcpy(end, "'");
    return quoted;
}

bool rhi_is_program(const char *path) {
    return rhi_file_get_status(path).kind == RHI_FILE_REGULAR && access(path, X_OK) == 0;
}
