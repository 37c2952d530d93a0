#include "system.h"

#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

char **utf8_arguments(int count, char **arguments) {
    (void)count;
    return arguments;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

size_t peak_memory_bytes(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (size_t)usage.ru_maxrss * 1024 : 0;
}

uint64_t file_stamp(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return 0;
    uint64_t nanoseconds = (uint64_t)facts.st_ctim.tv_sec * 1000000000 + facts.st_ctim.tv_nsec;
    return (nanoseconds ^ (uint64_t)facts.st_size << 32) << 1 | 1;
}

bool run_program(const char *const *command, FILE *log) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    pid_t child = 0;
    int error = posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    if (!error)
        error = posix_spawn(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fprintf(log, "cannot run %s: %s\n", command[0], strerror(error));
    int ending = 0;
    return !error && waitpid(child, &ending, 0) == child && ending == 0;
}

bool system_program_path(char path[PATH_CAPACITY]) {
    ssize_t length = readlink("/proc/self/exe", path, PATH_CAPACITY - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}
