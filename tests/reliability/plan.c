#include "plan.h"

#include <stdatomic.h>
#include <stddef.h>

static struct {
    const fault_kind *kind;
    uint32_t number;
    atomic_bool is_running;
    atomic_uint seen;
    const char *_Atomic struck_call;
} plan;

void plan_start(const fault_kind *kind, uint32_t number) {
    plan.kind = kind;
    plan.number = number;
    plan.seen = 0;
    plan.struck_call = NULL;
    plan.is_running = true;
}

void plan_pause(bool is_paused) {
    plan.is_running = !is_paused;
}

bool plan_strikes(fault_target target, const char *call) {
    if (!plan.is_running || target != plan.kind->target)
        return false;
    uint32_t number = ++plan.seen;
    if (number == plan.number)
        plan.struck_call = call;
    return number == plan.number || (plan.kind->lasts && plan.number && number > plan.number);
}

const fault_kind *plan_kind(void) {
    return plan.kind;
}

uint32_t plan_calls_seen(void) {
    return plan.seen;
}

const char *plan_struck_call(void) {
    return plan.struck_call;
}
