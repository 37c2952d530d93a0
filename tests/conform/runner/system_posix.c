#include "system.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void system_sleep(uint32_t milliseconds) {
    poll(NULL, 0, (int)milliseconds);
}

void system_make_folder(const char *path) {
    mkdir(path, 0777);
}

void system_lock(void) {
    pthread_mutex_lock(&process_lock);
}

void system_unlock(void) {
    pthread_mutex_unlock(&process_lock);
}

static void *run_thread(void *argument) {
    system_thread *thread = argument;
    thread->run(thread->user);
    return NULL;
}

bool system_thread_start(system_thread *thread) {
    pthread_t id;
    if (pthread_create(&id, NULL, run_thread, thread))
        return false;
    thread->handle = (void *)id;
    return true;
}

void system_thread_join(system_thread *thread) {
    pthread_join((pthread_t)thread->handle, NULL);
}

bool system_child_start(system_child *child, int argc, char **argv, char *argument) {
    int ends[2];
    char **arguments = calloc((size_t)argc + 2, sizeof *arguments);
    if (!arguments || pipe(ends)) {
        free(arguments);
        return false;
    }
    memcpy(arguments, argv, (size_t)argc * sizeof *arguments);
    arguments[argc] = argument;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_addclose(&actions, ends[1]);
    pid_t process = 0;
    int error = posix_spawnp(&process, argv[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(arguments);
    close(ends[1]);
    if (error)
        close(ends[0]);
    *child = (system_child){.process = process, .output = ends[0]};
    return !error;
}

int system_child_read(system_child *child, double deadline) {
    for (;;) {
        double left = deadline - system_seconds();
        if (left <= 0)
            return SYSTEM_TIMED_OUT;
        struct pollfd output = {.fd = (int)child->output, .events = POLLIN};
        if (poll(&output, 1, left > 1 ? 1000 : (int)(left * 1000) + 1) <= 0)
            continue;
        unsigned char byte;
        ssize_t got = read(output.fd, &byte, 1);
        if (got == 1)
            return byte;
        if (got == 0 || errno != EINTR)
            return SYSTEM_END_OF_OUTPUT;
    }
}

void system_child_finish(system_child *child, char *how, size_t size) {
    int status = 0;
    kill((pid_t)child->process, SIGKILL);
    waitpid((pid_t)child->process, &status, 0);
    close((int)child->output);
    if (WIFSIGNALED(status))
        snprintf(how, size, "signal %d, %s", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(how, size, "exit status %d", WEXITSTATUS(status));
}

void system_become_worker(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

void system_exit_now(int status) {
    _exit(status);
}
