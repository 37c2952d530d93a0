#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <os/file.h>

/* The signal handler reads these. */
static const char *volatile timeout_message = "", *volatile crash_message = "";
static const char *volatile scratch_folder, **volatile scratch_files;
static volatile pid_t child;

static unsigned step_seconds;

static void clean_up(void) {
    /* It gets a moment to remove its own files. */
    if (child && kill(-child, SIGTERM) == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
        kill(-child, SIGKILL);
    }
    for (const char **file = scratch_files; file && *file; file++)
        unlink(*file);
    if (scratch_folder)
        rmdir(scratch_folder);
}

static void end_on_signal(int number) {
    clean_up();
    if (number == SIGINT || number == SIGTERM || number == SIGHUP) {
        raise(number);
        return;
    }
    const char *message = number == SIGALRM ? timeout_message : crash_message;
    ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    _exit(EXIT_BAD_INPUT);
}

void limit_steps(unsigned seconds) {
    static char stack[1 << 16]; /* for when the compilers' recursion has used up the real one */
    static const int signals[] = {SIGALRM, SIGSEGV, SIGABRT, SIGFPE, SIGINT, SIGTERM, SIGHUP};
    step_seconds = seconds;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = end_on_signal, .sa_flags = SA_ONSTACK | SA_RESETHAND},
                     old;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i] == SIGALRM ||
            (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL))
            sigaction(signals[i], &action, NULL);
    atexit(clean_up);
}

void begin_step(const char *place, const char *subject) {
    alarm(0);
    timeout_message = step_timeout_message(place, subject, step_seconds);
    crash_message = step_crash_message(place, subject);
    alarm(step_seconds);
}

void end_steps(void) {
    alarm(0);
}

const char *scratch_path(const char *name) {
    static string_list files;
    if (!scratch_folder) {
        const char *parent = getenv("TMPDIR");
        char *folder =
            format_text("%s/lantern-shaderc-XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(folder))
            fail("cannot make the folder %s: %s", folder, strerror(errno));
        scratch_folder = folder;
    }
    const char *path = format_text("%s/%s", scratch_folder, name);
    list_add(&files, path);
    scratch_files = files.items;
    unlink(path);
    return path;
}

/* In a process group of its own, so that the time limit ends all that it starts. */
static bool run(const char *const *arguments, const char *log_path) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&actions) != 0 || posix_spawnattr_init(&attributes) != 0)
        fail("out of memory");
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (log_path) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_path, O_WRONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    pid_t started = 0;
    int error = posix_spawn(&started, arguments[0], &actions, &attributes, (char *const *)arguments,
                            environ);
    child = started;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error)
        fail("cannot run %s: %s", arguments[0], strerror(error));
    int ending = 0;
    bool ended = waitpid(started, &ending, 0) == started;
    child = 0;
    return ended && ending == 0;
}

bool run_program(const char *const *arguments, const char **log) {
    const char *log_path = scratch_path("log");
    write_file(log_path, "", 0);
    bool succeeded = run(arguments, log_path);
    const char *printed = read_file(log_path).data;
    *log = printed ? printed : "";
    return succeeded;
}

bool run_command(const char *command) {
    return run((const char *[]){"/bin/sh", "-c", command, NULL}, NULL);
}

const char *quote_for_shell(const char *word) {
    return format_text("'%s'", replace_all(word, "'", "'\\''"));
}

bool is_program(const char *path) {
    return rhi_file_get_status(path).kind == RHI_FILE_REGULAR && access(path, X_OK) == 0;
}

const char *own_folder(void) {
    char *path = allocate(RHI_PATH_CAPACITY);
    if (readlink("/proc/self/exe", path, RHI_PATH_CAPACITY - 1) <= 0)
        return NULL;
    *strrchr(path, '/') = 0;
    return path;
}
