#include <stdio.h>

#include <os/program.h>

#include "runner.h"

typedef struct worker {
    const run_options *options;
    const char *case_name;
} worker;

static void send_line(cJSON *object) {
    char *line = cJSON_PrintUnformatted(object);
    printf("%c%s\n", WORKER_MARK, line ? line : "");
    cJSON_free(line);
}

static void send_outcome(const worker *self, const char *outcome, const char *detail) {
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "name", self->case_name);
    cJSON_AddStringToObject(result, "outcome", outcome);
    if (detail)
        cJSON_AddStringToObject(result, "detail", detail);
    if (self->options->is_worker)
        send_line(result);
    else
        report_print_case(result);
    cJSON_Delete(result);
    fflush(stdout);
}

/* Nothing about the device can be trusted after a failure, so the process ends here. */
static void end_with_failure(void *user, const char *detail) {
    send_outcome(user, "failed", detail);
    rhi_program_exit_now(EXIT_FAILED);
}

static void send_start(const worker *self, const kit *t, int status) {
    cJSON *start = cJSON_CreateObject();
    cJSON_AddNumberToObject(start, "status", status);
    if (status == EXIT_PASSED) {
        cJSON_AddStringToObject(start, "backend", t->info->backend);
        cJSON_AddStringToObject(start, "adapter", t->info->adapter.name);
        cJSON_AddStringToObject(start, "driver", t->info->adapter.driver);
        cJSON_AddBoolToObject(start, "native_validation", t->info->native_validation);
    }
    if (self->options->is_worker)
        send_line(start);
    else if (status == EXIT_PASSED)
        report_print_device(start);
    cJSON_Delete(start);
    fflush(stdout);
}

int worker_run(const run_options *options, const run_plan *plan) {
    if (options->is_worker)
        rhi_program_become_worker();
    kit_init();
    worker self = {.options = options};
    kit t = {.settings = &options->settings, .on_failure = end_with_failure, .user = &self};
    rhi_result started = kit_start(&t);
    int status = started == RHI_OK                      ? EXIT_PASSED
                 : started == RHI_ERROR_UNKNOWN_BACKEND ? EXIT_BAD_USAGE
                                                        : EXIT_UNAVAILABLE;
    send_start(&self, &t, status);
    bool has_passed = false;
    for (uint32_t i = options->first_case; status == EXIT_PASSED && i < plan->count; i++) {
        self.case_name = plan->cases[i].name;
        kit_run_case(&t, self.case_name, plan->cases[i].what);
        if (i + 1 == plan->count)
            kit_stop(&t);
        send_outcome(&self, t.skip_reason[0] ? "skipped" : "passed",
                     t.skip_reason[0] ? t.skip_reason : NULL);
        has_passed |= !t.skip_reason[0];
    }
    if (status == EXIT_PASSED && !has_passed && !options->is_worker)
        return report_nothing_passed();
    return status;
}
