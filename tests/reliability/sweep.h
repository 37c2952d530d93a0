/* Runs a scenario again and again, with a fault in each of its calls in turn. */
#ifndef RELIABILITY_SWEEP_H
#define RELIABILITY_SWEEP_H

#include <lantern/base.h>

#include "heap.h"
#include "plan.h"

/* A step that ran out of memory is taken again once there is some, and must then succeed. */
typedef struct scenario_step {
    const char *name;
    rhi_result (*take)(void);
} scenario_step;

/* clang-format off */
#define STEP(function) {#function, function}
/* clang-format on */

typedef struct scenario {
    const scenario_step *steps; /* up to one with no name */
    /* Of what the steps made. A run that gets through them must match one without faults. */
    uint64_t (*fingerprint)(void);
    void (*clean_up)(void); /* after any number of steps */
} scenario;

typedef struct sweep_desc {
    const char *name;
    const scenario *scenario;
    const char *backend; /* or null if it needs no device */
    heap_scope scope;
    bool validate;
    bool capture;
    const char *path;     /* of the file that the scenario loads */
    uint32_t threads;     /* that load it */
    uint32_t most_trials; /* of a kind, spread over its calls; default: one for each */
} sweep_desc;

/* Prints what went wrong, and returns in how many trials. */
uint32_t sweep(const sweep_desc *desc, const fault_kind *kind);

/* For scenarios. */

extern const sweep_desc *sweeping;

rhi_device_desc sweep_device_desc(void);
/* The result that stands for the outcome of one of the renderer's calls. */
rhi_result sweep_result(bool succeeded, const ln_error *error);
/* Fails the trial. */
void sweep_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
uint64_t sweep_hash(uint64_t hash, const void *data, size_t size);
/* A name in the working folder that no other process uses. */
const char *sweep_scratch_file(void);

extern const scenario rhi_scenario, loading_scenario, script_scenario, drawing_scenario,
    sprite_scenario;

#endif
