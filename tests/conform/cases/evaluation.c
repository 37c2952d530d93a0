#include "evaluation.h"

static bool draws(const evaluation *e) {
    return e->t->variant & IN_DRAWS;
}

static void name_program(evaluation *e, const char *subject) {
    snprintf(e->program, sizeof e->program, "%s_%s", subject, draws(e) ? "draw" : "dispatch");
}

evaluation *evaluation_begin(kit *t, const char *subject) {
    evaluation *e = kit_allocate(t, sizeof *e);
    e->t = t;
    name_program(e, subject);
    if (!kit_needs_code(t, e->program))
        return NULL;
    e->salt = kit_random(t);
    e->list = kit_list(t, RHI_QUEUE_GRAPHICS);
    return e;
}

void evaluation_use(evaluation *e, const char *subject, const rhi_constant *constants,
                    uint32_t constant_count) {
    kit *t = e->t;
    bool is_first = !e->has_begun;
    e->has_begun = true;
    name_program(e, subject);
    if (draws(e)) {
        if (is_first)
            e->target = canvas_begin(t, (canvas_desc){EVALUATED, 2 * MOST_RUNS,
                                                      RHI_FORMAT_RGBA32_UINT, .list = e->list});
        canvas_use(&e->target, e->program,
                   &(rhi_graphics_pipeline_desc){.constants = constants,
                                                 .constant_count = constant_count});
        return;
    }
    rhi_cmd_set_pipeline(e->list, kit_compute_pipeline(t, &(rhi_compute_pipeline_desc){
                                                              .label = e->program,
                                                              .shader = kit_shader(t, e->program),
                                                              .constants = constants,
                                                              .constant_count = constant_count}));
    if (is_first) {
        e->results = kit_device_buffer(t, NULL, sizeof e->expected);
        evaluation_bind(e,
                        &(rhi_bind_group_desc){.group = 3, .bindings = {{.buffer = e->results}}});
    }
}

void evaluation_bind(evaluation *e, rhi_bind_group_desc *desc) {
    desc->label = e->program;
    desc->shader = kit_shader(e->t, e->program);
    rhi_cmd_set_bind_group(e->list, kit_group(e->t, desc), NULL, 0);
}

void evaluation_run(evaluation *e, const values *expected, const values *in_vertices) {
    kit *t = e->t;
    uint32_t run = e->run_count++, push[] = {run, e->salt};
    CHECK(run < MOST_RUNS);
    e->expected[run][0] = *expected;
    if (draws(e) && !(t->variant & NOT_IN_VERTICES))
        e->expected[run][1] = in_vertices ? *in_vertices : *expected;
    rhi_cmd_push_constants(e->list, 0, push, sizeof push);
    if (!draws(e))
        rhi_cmd_buffer_barrier(e->list, e->results, run ? RHI_STATE_SHADER_WRITE : RHI_STATE_COMMON,
                               RHI_STATE_SHADER_WRITE);

    const rhi_draw_args draw = {6, EVALUATED, 0, 0};
    const rhi_dispatch_args dispatch = {1, 1, 1};
    if (t->variant & INDIRECTLY && draws(e))
        rhi_cmd_draw_indirect(
            e->list,
            &(rhi_indirect_desc){kit_upload_buffer(t, &draw, sizeof draw), .draw_count = 1});
    else if (t->variant & INDIRECTLY)
        rhi_cmd_dispatch_indirect(e->list, kit_upload_buffer(t, &dispatch, sizeof dispatch), 0);
    else if (draws(e))
        rhi_cmd_draw(e->list, draw.vertex_count, draw.instance_count, 0, 0);
    else
        rhi_cmd_dispatch(e->list, 1, 1, 1);
}

void evaluation_end(evaluation *e) {
    if (e->has_begun && draws(e))
        rhi_cmd_end_pass(e->list);
    else if (e->has_begun)
        rhi_cmd_buffer_barrier(e->list, e->results, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    e->has_begun = false;
}

static const values *finish(evaluation *e) {
    kit *t = e->t;
    evaluation_end(e);
    kit_run(t, e->list);
    values *actual = kit_allocate(t, sizeof e->expected);
    if (draws(e))
        OK(rhi_texture_read(t->device, &(rhi_texture_region){.texture = e->target.color},
                            RHI_STATE_COLOR_TARGET, actual, sizeof e->expected));
    else
        OK(rhi_buffer_read(t->device, e->results, 0, actual, sizeof e->expected));
    return actual;
}

values evaluation_read(evaluation *e, uint32_t run) {
    return finish(e)[2 * run];
}

void evaluation_check(evaluation *e) {
    const values *actual = finish(e);
    for (uint32_t row = 0; row < 2 * e->run_count; row++) {
        const char *stage = row % 2 ? "vertex" : draws(e) ? "fragment" : "compute";
        for (uint32_t i = 0; i < EVALUATED; i++) {
            const uint32_t *got = actual[row].of[i], *wanted = e->expected[row / 2][row % 2].of[i];
            if (memcmp(got, wanted, sizeof actual->of[i]) != 0)
                kit_fail(
                    e->t,
                    "run %u, in the %s stage: expected evaluate(%u) to be %#x %#x %#x %#x, got "
                    "%#x %#x %#x %#x",
                    row / 2, stage, i, wanted[0], wanted[1], wanted[2], wanted[3], got[0], got[1],
                    got[2], got[3]);
        }
    }
}
