#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <os/clock.h>
#include <os/process.h>
#include <os/program.h>
#include <os/text.h>

#include "runner.h"

typedef struct supervisor {
    int argc;
    char **argv;
    const run_options *options;
    rhi_process worker;
    bool has_worker;
    char trouble[256]; /* why the worker gave no answer */
} supervisor;

/* Starts this program again, with one more argument. */
static bool spawn_worker(supervisor *self, uint32_t first_case) {
    const char **arguments = calloc((size_t)self->argc + 2, sizeof *arguments);
    if (!arguments)
        return false;
    char program[RHI_PATH_CAPACITY], option[32];
    snprintf(option, sizeof option, "--worker=%u", first_case);
    arguments[0] = rhi_program_path(program) ? program : self->argv[0];
    arguments[1] = option;
    for (int i = 1; i < self->argc; i++)
        arguments[i + 1] = self->argv[i];
    bool is_started =
        rhi_process_start(&self->worker, &(rhi_process_desc){arguments, .pipes_output = true});
    free(arguments);
    return is_started;
}

static void end_worker(supervisor *self, char *how, size_t how_size) {
    rhi_process_kill(&self->worker);
    rhi_process_wait(&self->worker, how, how_size);
    self->has_worker = false;
}

/* Lets a worker that has finished end by itself, so that sanitisers and profilers can report. */
static void retire_worker(supervisor *self) {
    uint64_t deadline = rhi_now_ns() + self->options->timeout_seconds * RHI_NS_PER_SECOND;
    for (int byte; (byte = rhi_process_read(&self->worker, deadline)) >= 0;)
        fputc(byte, stderr);
    end_worker(self, NULL, 0);
}

/* The worker's next line of JSON; or null, once it has crashed or hung and been ended. */
static cJSON *receive(supervisor *self) {
    char line[8 * KIT_DETAIL_SIZE];
    size_t length = 0;
    bool marked = false;
    uint64_t deadline = rhi_now_ns() + self->options->timeout_seconds * RHI_NS_PER_SECOND;
    int byte;
    while ((byte = rhi_process_read(&self->worker, deadline)) >= 0) {
        if (byte == WORKER_MARK) {
            marked = true;
            length = 0;
        } else if (!marked) {
            fputc(byte, stderr);
        } else if (byte == '\n') {
            cJSON *object = cJSON_ParseWithLength(line, length);
            if (object)
                return object;
            marked = false;
        } else if (length < sizeof line) {
            line[length++] = (char)byte;
        }
    }
    char how[128];
    end_worker(self, how, sizeof how);
    if (byte == RHI_PROCESS_TIMED_OUT)
        snprintf(self->trouble, sizeof self->trouble, "hung: no result within %u s",
                 self->options->timeout_seconds);
    else
        snprintf(self->trouble, sizeof self->trouble, "crashed: %s", how);
    return NULL;
}

/* Returns EXIT_PASSED once the worker has a device; the first to have one describes it. */
static int start_worker(supervisor *self, uint32_t first_case, cJSON *report) {
    snprintf(self->trouble, sizeof self->trouble, "no worker process can be started");
    self->has_worker = spawn_worker(self, first_case);
    cJSON *start = self->has_worker ? receive(self) : NULL;
    if (!start)
        return EXIT_UNAVAILABLE;
    int status = (int)cJSON_GetNumberValue(cJSON_GetObjectItem(start, "status"));
    if (status != EXIT_PASSED) {
        snprintf(self->trouble, sizeof self->trouble, "no device was created");
        retire_worker(self);
    } else if (first_case == 0) {
        const char *keys[] = {"backend", "adapter", "driver", "native_validation"};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            cJSON_AddItemToObject(report, keys[i], cJSON_DetachItemFromObject(start, keys[i]));
    }
    cJSON_Delete(start);
    return status;
}

static cJSON *await_case(supervisor *self, const planned_case *planned) {
    double began = rhi_now_seconds();
    cJSON *result = self->has_worker ? receive(self) : NULL;
    if (!result) {
        result = cJSON_CreateObject();
        cJSON_AddStringToObject(result, "name", planned->name);
        cJSON_AddStringToObject(result, "outcome", "failed");
        cJSON_AddStringToObject(result, "detail", self->trouble);
    }
    cJSON_AddNumberToObject(result, "seconds", round((rhi_now_seconds() - began) * 1000) / 1000);
    return result;
}

int supervisor_run(int argc, char **argv, const run_options *options, const run_plan *plan,
                   cJSON *report) {
    supervisor self = {.argc = argc, .argv = argv, .options = options};
    int status = start_worker(&self, 0, report);
    if (status != EXIT_PASSED) {
        rhi_print(stderr, "lantern-conform: the backend cannot start: %s\n", self.trouble);
        return status;
    }
    if (!options->json)
        report_print_device(report);
    cJSON *results = cJSON_AddArrayToObject(report, "cases");
    for (uint32_t i = 0; i < plan->count && !(options->stop && status != EXIT_PASSED); i++) {
        const planned_case *planned = &plan->cases[i];
        if (!options->json && (i == 0 || planned->stage != planned[-1].stage))
            rhi_print(stdout, "\n%s: %s\n", planned->stage->name, planned->stage->summary);
        if (!self.has_worker)
            start_worker(&self, i, report);
        cJSON *result = await_case(&self, planned);
        if (!options->json)
            report_print_case(result);
        if (strcmp(report_text(result, "outcome"), "failed") == 0) {
            status = EXIT_FAILED;
            if (self.has_worker)
                retire_worker(&self);
        }
        cJSON_AddItemToArray(results, result);
    }
    if (self.has_worker)
        retire_worker(&self);
    return status;
}
