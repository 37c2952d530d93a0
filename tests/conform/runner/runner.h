/* The runner: a supervisor starts a worker process, which runs cases on one device until one
 * fails, and then starts another at the next case. */
#ifndef CONFORM_RUNNER_H
#define CONFORM_RUNNER_H

#include <cJSON.h>

#include "kit/kit.h"

enum {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_USAGE = 2,
    EXIT_UNAVAILABLE = 3
};

/* Starts a worker's lines of JSON, which share the pipe with whatever a driver prints. */
#define WORKER_MARK '\x1e'

enum {
    MAX_FILTERS = 512
};

typedef struct run_options {
    kit_settings settings;
    const char *filters[MAX_FILTERS];
    uint32_t filter_count;
    const char *junit_path, *write_shaders_folder;
    uint32_t timeout_seconds;
    bool json, list, stop, in_process;
    bool is_worker;
    uint32_t first_case; /* a worker's place in the plan */
} run_options;

typedef struct planned_case {
    const kit_stage *stage;
    const kit_case *what;
    char name[96]; /* stage/case */
} planned_case;

typedef struct run_plan {
    planned_case *cases;
    uint32_t count;
} run_plan;

/* False if there is nothing to run: it has printed the help, the version or what is wrong, and set
 * the exit status. */
bool options_parse(int argc, char **argv, run_options *options, int *status);

/* Both return an exit status. `report` gains the device's description and a `cases` array. */
int worker_run(const run_options *options, const run_plan *plan);
int supervisor_run(int argc, char **argv, const run_options *options, const run_plan *plan,
                   cJSON *report);

const char *report_text(const cJSON *object, const char *key);
uint32_t report_count(const cJSON *report, const char *outcome);
void report_print_device(const cJSON *report);
void report_print_case(const cJSON *result);
void report_print_summary(const cJSON *report);
int report_nothing_passed(void); /* says so, and returns the exit status */
bool report_write_junit(const cJSON *report, const char *path);

#endif
