#include "sweep.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fragile.h"

enum {
    HANG_SECONDS = 300,
    MOST_COMPLAINTS_SHOWN = 8,
    FILES_CHECKED = 48,
};

const sweep_desc *sweeping;

static const rhi_backend *backend_table;
static uint32_t failed_trials;

static struct {
    uint32_t number;
    const char *step;
    atomic_bool has_failed;
    atomic_uint errors, losses, capture_errors; /* messages */
    char last_error[sizeof(ln_error)];
} trial;

void sweep_complain(const char *format, ...) {
    if (atomic_exchange(&trial.has_failed, true) || failed_trials++ >= MOST_COMPLAINTS_SHOWN)
        return;
    char problem[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s, %s, call %u (%s), in %s: %s\n", sweeping->name, plan_kind()->name,
            trial.number, plan_struck_call() ? plan_struck_call() : "not reached", trial.step,
            problem);
}

/* Names the trial. It is not safe in a signal handler, but the process is lost anyway. */
static void die(int signal_number) {
    trial.has_failed = false;
    failed_trials = 0;
    sweep_complain("it %s", signal_number == SIGALRM ? "hangs" : "crashed");
    _exit(1);
}

uint64_t sweep_hash(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3U + 1;
    return hash;
}

const char *sweep_scratch_file(void) {
    static char path[64];
    snprintf(path, sizeof path, "sweep-%d.lscene", (int)getpid());
    return path;
}

static void receive(void *user, const rhi_message *message) {
    (void)user;
    if (message->severity == RHI_SEVERITY_INFO)
        return;
    trial.errors += message->severity == RHI_SEVERITY_ERROR;
    trial.losses += message->id == RHI_MESSAGE_DEVICE_LOST;
    trial.capture_errors += message->id == RHI_MESSAGE_CAPTURE;
    bool is_of_a_fault = message->id == RHI_MESSAGE_OUT_OF_MEMORY ||
                         message->id == RHI_MESSAGE_DEVICE_LOST ||
                         message->id == RHI_MESSAGE_BACKEND || message->id == RHI_MESSAGE_CAPTURE;
    if (!is_of_a_fault || (!trial.number && message->severity == RHI_SEVERITY_ERROR))
        sweep_complain("[%s] %s", message->id_name, message->text);
}

rhi_device_desc sweep_device_desc(void) {
    return (rhi_device_desc){.backend_table = backend_table,
                             .validate = sweeping->validate,
                             .capture_path = sweeping->capture ? sweep_scratch_file() : NULL,
                             .upload_ring_size = 1,
                             .messages.receive = receive,
                             .repeat_messages = true,
                             .allocator = heap_allocator};
}

rhi_result sweep_result(bool succeeded, const ln_error *error) {
    if (succeeded)
        return RHI_OK;
    trial.errors += *error->message != '\0';
    snprintf(trial.last_error, sizeof trial.last_error, "%s", error->message);
    if (error->code == LN_ERROR_OUT_OF_MEMORY)
        return RHI_ERROR_OUT_OF_MEMORY;
    return error->code == LN_ERROR_DEVICE_LOST ? RHI_ERROR_DEVICE_LOST : RHI_ERROR_INVALID_ARGUMENT;
}

static bool was_struck_in(const char *call) {
    return strcmp(plan_struck_call(), call) == 0;
}

/* Work that the RHI has accepted and the backend then cannot run is the end of the device. */
static bool may_lose_device(void) {
    if (plan_kind()->target == TARGET_BACKEND)
        return plan_kind()->is_loss || was_struck_in("queue_submit") || was_struck_in("list_end") ||
               was_struck_in("swapchain_wait_image");
    if (plan_kind()->target == TARGET_DRIVER)
        return plan_kind()->is_loss || was_struck_in("vkQueueSubmit2") ||
               was_struck_in("vkEndCommandBuffer") || was_struck_in("Signal") ||
               was_struck_in("Wait") || was_struck_in("Close");
    /* These allocate while they record and run a batch of uploads. */
    return sweeping->backend && strstr("d3d12 console", sweeping->backend);
}

static void judge_failure(rhi_result result) {
    bool is_expected =
        plan_struck_call() && (result == RHI_ERROR_DEVICE_LOST
                                   ? may_lose_device()
                                   : result == RHI_ERROR_OUT_OF_MEMORY && !plan_kind()->is_loss);
    if (!is_expected)
        sweep_complain("the result is \"%s\" %s", rhi_result_text(result), trial.last_error);
    /* The wrapper's own failures come without the message that a backend would send. */
    if (!trial.errors && plan_kind()->target != TARGET_BACKEND)
        sweep_complain("it failed without a message");
    bool has_device = strcmp(trial.step, "create_device") != 0;
    if (result == RHI_ERROR_DEVICE_LOST && has_device && trial.losses != 1)
        sweep_complain("the loss was reported %u times", trial.losses);
}

static bool take_step(const scenario_step *step) {
    trial.step = step->name;
    rhi_result result = step->take();
    if (result == RHI_OK)
        return true;
    judge_failure(result);
    if (result != RHI_ERROR_OUT_OF_MEMORY || plan_kind()->lasts)
        return false;
    result = step->take();
    if (result != RHI_OK)
        sweep_complain("a second try gives \"%s\" %s", rhi_result_text(result), trial.last_error);
    return result == RHI_OK;
}

static int open_files(void) {
    int count = 0;
    for (int file = 0; file < FILES_CHECKED; file++)
        count += fcntl(file, F_GETFD) != -1;
    return count;
}

/* Mesa writes its shader cache on a thread of its own, which may be at it still. */
static int files_left_open(int before) {
    for (int tries = 0; tries < 100 && open_files() > before; tries++)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    return open_files() - before;
}

static void check_capture(bool finished) {
    char draft[80];
    snprintf(draft, sizeof draft, "%s.1.part", sweep_scratch_file());
    bool exists = remove(sweep_scratch_file()) == 0;
    if (remove(draft) == 0)
        sweep_complain("a draft of a capture is left behind");
    if (finished && !exists && !trial.capture_errors)
        sweep_complain("there is no capture, and no message says so");
}

/* Returns the fingerprint, or 0 if the steps did not finish. */
static uint64_t run_trial(const fault_kind *kind, uint32_t number, bool checks_leaks) {
    const scenario *script = sweeping->scenario;
    memset(&trial, 0, sizeof trial);
    trial.number = number;
    int files = open_files(), objects = fragile_live_objects();
    alarm(HANG_SECONDS);
    heap_watch(sweeping->scope);
    plan_start(kind, number);

    const scenario_step *step = script->steps;
    while (step->name && take_step(step))
        step++;
    trial.step = "fingerprint";
    plan_pause(true);
    uint64_t fingerprint = step->name ? 0 : script->fingerprint() | 1;
    plan_pause(false);
    trial.step = "clean_up";
    script->clean_up();

    plan_pause(true);
    uint32_t blocks = heap_stop_watching();
    objects = fragile_live_objects() - objects;
    files = checks_leaks ? files_left_open(files) : 0;
    if (checks_leaks && (blocks || objects || files > 0))
        sweep_complain("%u blocks, %d objects and %d files leak", blocks, objects, files);
    if (sweeping->capture)
        check_capture(fingerprint != 0);
    alarm(0);
    return fingerprint;
}

uint32_t sweep(const sweep_desc *desc, const fault_kind *kind) {
    sweeping = desc;
    failed_trials = 0;
    const struct sigaction dying = {.sa_handler = die};
    sigaction(SIGALRM, &dying, NULL);
    sigaction(SIGABRT, &dying, NULL);
#ifndef __SANITIZE_ADDRESS__
    sigaction(SIGSEGV, &dying, NULL);
#endif
    backend_table = desc->backend ? fragile_backend(desc->backend) : NULL;
    if (desc->backend && !backend_table)
        return 1;

    /* Libraries keep some memory and files from their first use. */
    run_trial(kind, 0, false);
    uint64_t expected = run_trial(kind, 0, true);
    uint32_t calls = plan_calls_seen(), struck = 0, finished = 0;
    uint32_t stride = desc->most_trials ? (calls + desc->most_trials - 1) / desc->most_trials : 1;
    for (uint32_t number = (stride + 1) / 2; expected && calls && number <= calls;
         number += stride) {
        uint64_t fingerprint = run_trial(kind, number, true);
        if (fingerprint && fingerprint != expected)
            sweep_complain("it got to the end, with another outcome");
        struck += plan_struck_call() != NULL;
        finished += plan_struck_call() && fingerprint;
    }
    if (run_trial(kind, 0, true) != expected || !struck)
        sweep_complain("no fault was injected, or a sound run no longer has the same outcome");
    printf("%s, %s: %u faults in %u calls; %u runs went on to the end\n", desc->name, kind->name,
           struck, calls, finished);
    fflush(stdout);
    return failed_trials;
}
