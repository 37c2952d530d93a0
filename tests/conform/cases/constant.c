/* Specialisation constants. */
#include "evaluation.h"

typedef struct settings {
    float scale;
    uint32_t mask;
    bool negate;
    int32_t shift;
} settings;

static const settings defaults = {1.5f, 0xff, false, -2};

static const uint32_t rows[3][4] = {{100}, {2000}, {30000}};

static void bind_table(evaluation *e) {
    rhi_buffer table = kit_device_buffer(e->t, rows, sizeof rows);
    evaluation_bind(e, &(rhi_bind_group_desc){.bindings = {{.buffer = table}}});
}

static void run_with(evaluation *e, settings set) {
    int32_t derived = set.negate ? -(set.shift / 2) : set.shift / 2 + (int32_t)COUNT_OF(rows);
    values expected;
    for (uint32_t i = 0; i < EVALUATED; i++)
        set_values(&expected, i, float_bits(set.scale), e->salt & set.mask, (uint32_t)derived,
                   rows[i % 3][0] + (uint32_t)set.shift);
    evaluation_run(e, &expected, NULL);
}

static void left_alone(kit *t) {
    evaluation *e = evaluation_begin(t, "constants");
    if (!e)
        return;
    evaluation_use(e, "constants", NULL, 0);
    bind_table(e);
    run_with(e, defaults);
    evaluation_check(e);
}

static const rhi_constant by_name[] = {{"SHIFT", .value = -2000000001},
                                       {"NEGATE", .value = 1},
                                       {"SCALE", .value = -0.1},
                                       {"LENGTH", .value = 3},
                                       {"MASK", .value = 0xfffffff0}};
static const settings named = {-0.1f, 0xfffffff0, true, -2000000001};

/* The pipelines differ in nothing else, and what is bound lasts through them. */
static void set_by_pipelines(kit *t) {
    static const rhi_constant by_id[] = {{.id = 1000, 1e30}, {.id = 2, 77}, {.id = 3, 9}};
    evaluation *e = evaluation_begin(t, "constants");
    if (!e)
        return;
    evaluation_use(e, "constants", by_name, COUNT_OF(by_name));
    bind_table(e);
    run_with(e, named);
    evaluation_use(e, "constants", by_id, COUNT_OF(by_id));
    run_with(e, (settings){1e30f, defaults.mask, false, 9});
    evaluation_use(e, "constants", NULL, 0);
    run_with(e, defaults);
    evaluation_check(e);
}

static void after_a_saved_cache(kit *t) {
    left_alone(t);
    if (t->skip_reason[0])
        return;
    size_t size = 0;
    OK(rhi_pipeline_cache_save(t->device, NULL, &size));
    void *cache = kit_allocate(t, size);
    OK(rhi_pipeline_cache_save(t->device, cache, &size));
    rhi_device_desc desc = kit_device_desc(t);
    desc.pipeline_cache = (rhi_bytes){cache, size};
    kit_replace_device(t, &desc);
    set_by_pipelines(t);
}

static void most_constants(kit *t) {
    evaluation *e = evaluation_begin(t, "most_constants");
    if (!e)
        return;
    rhi_bind_group_desc group = {0};
    uint32_t sum = 0;
    for (uint32_t i = 0; i < RHI_MAX_UNIFORM_BUFFERS; i++) {
        const uint32_t *block = kit_noise(t, 16);
        group.bindings[i].buffer = kit_upload_buffer(t, block, 16);
        sum += block[0];
    }
    rhi_constant constants[RHI_MAX_CONSTANTS];
    values expected;
    for (uint32_t i = 0; i < RHI_MAX_CONSTANTS; i++) {
        uint32_t value = kit_random(t);
        constants[i] = (rhi_constant){.id = 10 + i, value};
        expected.of[i / 4][i % 4] = value + sum;
    }
    evaluation_use(e, "most_constants", constants, RHI_MAX_CONSTANTS);
    evaluation_bind(e, &group);
    evaluation_run(e, &expected, NULL);
    evaluation_check(e);
}

enum {
    NEEDS = RHI_FEATURE_SPECIALIZATION
};

static const kit_case cases[] = {
    EVALUATION_CASES("defaults", left_alone, NEEDS),
    EVALUATION_CASES("set-by-name-and-id", set_by_pipelines, NEEDS),
    {.name = "set-for-indirect-dispatches", set_by_pipelines, IN_DISPATCHES | INDIRECTLY, NEEDS},
    {.name = "set-for-indirect-draws", set_by_pipelines, IN_DRAWS | INDIRECTLY, NEEDS},
    EVALUATION_CASES("64-beside-12-uniform-buffers", most_constants, NEEDS),
    EVALUATION_CASES("others-than-a-saved-cache-has", after_a_saved_cache,
                     NEEDS | RHI_FEATURE_PIPELINE_CACHE),
};

KIT_STAGE(constant, "specialisation constants", cases);
