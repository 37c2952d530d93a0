// Command memory, flushes, fences, variables, reports and faults.
#include "rig.h"

#include <time.h>

static void fill(test_rig *rig, uint32_t word, uint32_t value) {
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->shared_at + word * 4, 4}, value);
}

static void command_memory_is_uncached_and_aligned(void **state) {
    test_rig *rig = *state;
    csim_cmdbuf_add_memory(rig->cmd, rig->local, 0, 256);
    expect_fault(rig, BLOCK_FLAGS);
    csim_cmdbuf_add_memory(rig->cmd, rig->shared, 2, 256);
    expect_fault(rig, ALIGNMENT);
}

static void add_a_little(void *user, csim_cmdbuf *cmdbuf, uint32_t size) {
    test_rig *rig = user;
    csim_cmdbuf_add_memory(cmdbuf, rig->code, rig->code_used, size);
    rig->code_used += size + 4;
}

static void full_memory_calls_back_or_faults(void **state) {
    test_rig *rig = *state;
    csim_cmdbuf_add_memory(rig->cmd, rig->shared, 1024, 8);
    fill(rig, 0, 1);
    assert_null(csim_cmdbuf_finish(rig->cmd));
    expect_fault(rig, COMMAND_MEMORY_FULL);

    csim_cmdbuf_destroy(rig->cmd);
    rig->cmd = csim_cmdbuf_create(rig->device, &(csim_cmdbuf_desc){add_a_little, rig});
    for (uint32_t i = 0; i < 10; i++)
        fill(rig, i, i);
    expect_run(rig);
    for (uint32_t i = 0; i < 10; i++)
        assert_int_equal(rig->words[i], i);
}

static void commands_are_read_late_from_their_memory(void **state) {
    test_rig *rig = *state;
    csim_cmdbuf_add_memory(rig->cmd, rig->shared, 1024, 64);
    fill(rig, 0, 0x12345678);
    rig_submit(rig, rig->queue);
    uint32_t *value = memmem(rig->words + 256, 64, &(uint32_t){0x12345678}, 4);
    assert_non_null(value);
    *value = 0;
    expect_run_fault(rig, COMMAND_MEMORY_BUSY);
}

static void memory_is_busy_until_a_later_signal(void **state) {
    test_rig *rig = *state;
    fill(rig, 0, 1);
    expect_run(rig);
    csim_cmdbuf_add_memory(rig->cmd, rig->commands, 0, 4096);
    fill(rig, 0, 2);
    rig_submit(rig, rig->queue);
    csim_queue_flush(rig->queue);
    csim_cmdbuf_add_memory(rig->cmd, rig->commands, 0, 4096);
    expect_fault(rig, COMMAND_MEMORY_BUSY);
}

static void lists_repeat_and_share_the_queues_state(void **state) {
    test_rig *rig = *state;
    rig->words[0] = 0;
    rig_bind_storage(rig, 0, rig->shared_at);
    rig_bind_shader(rig, CSIM_STAGE_COMPUTE,
                    "layout(binding = 0) buffer B { uint sum; }; void main() { sum += 5; }");
    expect_run(rig);
    csim_cmd_dispatch(rig->cmd, 1, 1, 1);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_PRIMITIVES, CSIM_CACHE_SHADER);
    const csim_list *add = csim_cmdbuf_finish(rig->cmd);
    csim_queue_submit(rig->queue, add);
    csim_cmd_call(rig->cmd, add);
    csim_cmd_call(rig->cmd, add);
    expect_run(rig);
    assert_int_equal(rig->words[0], 15);

    csim_queue *other = rig_queue(rig, (csim_queue_desc){.compute = true});
    csim_queue_submit(other, add);
    assert_int_equal(csim_queue_wait_idle(other), CSIM_FAULTED);
    expect_fault(rig, UNBOUND);
}

static void nothing_runs_before_a_flush(void **state) {
    test_rig *rig = *state;
    csim_queue *other = rig_queue(rig, (csim_queue_desc){0});
    csim_fence fence = {{0}};
    fill(rig, 0, 1);
    csim_cmd_signal_fence(rig->cmd, &fence, true);
    rig_submit(rig, rig->queue);
    assert_int_equal(csim_queue_wait_idle(other), CSIM_OK); // gives the GPU its chance
    assert_int_equal(rig->words[0], RIG_POISON);
    assert_int_equal(csim_fence_wait(&fence, 0), CSIM_TIMEOUT);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_FAULTED);
    expect_fault(rig, UNFLUSHED_WAIT);

    csim_queue_wait_fence(other, &fence);
    assert_int_equal(csim_queue_flush(other), CSIM_FAULTED);
    expect_fault(rig, UNFLUSHED_WAIT);

    for (int i = 0; i < CSIM_MAX_UNFLUSHED_LISTS; i++)
        rig_submit(rig, rig->queue);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    assert_int_equal(rig->words[0], 1);
}

static void queues_need_their_flags(void **state) {
    test_rig *rig = *state;
    csim_queue *copy = rig_queue(rig, (csim_queue_desc){0});
    csim_cmd_dispatch(rig->cmd, 1, 1, 1);
    rig_submit(rig, copy);
    assert_int_equal(csim_queue_wait_idle(copy), CSIM_FAULTED);
    expect_fault(rig, QUEUE_FLAGS);

    csim_queue *compute = rig_queue(rig, (csim_queue_desc){.compute = true});
    csim_cmd_draw(rig->cmd, CSIM_TRIANGLES, &(csim_draw){3, 1, 0, 0});
    rig_submit(rig, compute);
    assert_int_equal(csim_queue_wait_idle(compute), CSIM_FAULTED);
    expect_fault(rig, QUEUE_FLAGS);
}

static void fences_stay_put(void **state) {
    test_rig *rig = *state;
    csim_fence fence = {{0}};
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    csim_queue_signal_fence(rig->queue, &fence, false);
    expect_run(rig);
    csim_fence copy = fence;
    assert_int_equal(csim_fence_wait(&copy, 0), CSIM_FAULTED);
    expect_fault(rig, FENCE_MOVED);

    csim_cmd_signal_fence(rig->cmd, &fence, false);
    memset(&fence, 0, sizeof fence);
    expect_run_fault(rig, FENCE_MOVED);
}

static void a_signal_rewrites_its_fence(void **state) {
    test_rig *rig = *state;
    csim_fence fence = {{0}};
    csim_cmd_signal_fence(rig->cmd, &fence, false);
    const csim_list *signal = csim_cmdbuf_finish(rig->cmd);
    csim_queue_submit(rig->queue, signal);
    expect_run(rig);
    assert_int_equal(csim_fence_wait(&fence, 0), CSIM_OK);
    csim_queue_submit(rig->queue, signal);
    assert_int_equal(csim_fence_wait(&fence, 0), CSIM_TIMEOUT);
}

static void variables_wrap_and_block_queues(void **state) {
    test_rig *rig = *state;
    csim_variable gate, done;
    csim_variable_init(&gate, rig->shared, 64);
    csim_variable_init(&done, rig->shared, 68);
    uint32_t start = csim_variable_read(&gate), wrapped = start + 5;
    assert_true(wrapped < start);

    csim_fence fence = {{0}};
    csim_cmd_wait_variable(rig->cmd, &gate, wrapped);
    csim_cmd_signal_variable(rig->cmd, &done, 9, false);
    csim_cmd_signal_fence(rig->cmd, &fence, false);
    rig_submit(rig, rig->queue);
    csim_queue_flush(rig->queue);
    csim_variable_write(&gate, wrapped - 1);
    assert_int_equal(csim_fence_wait(&fence, 20000000), CSIM_TIMEOUT);

    csim_queue *other = rig_queue(rig, (csim_queue_desc){0});
    csim_cmd_signal_variable(rig->cmd, &gate, wrapped, false);
    rig_submit(rig, other);
    csim_queue_flush(other);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    assert_int_equal(csim_variable_read(&done), 9);

    assert_int_equal(csim_variable_init(&gate, rig->local, 0), CSIM_FAULTED);
    expect_fault(rig, BLOCK_FLAGS);
}

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// However slow the machine, the GPU's interval lies between the CPU's inner and outer ones.
static void reports_count_samples_and_ticks(void **state) {
    test_rig *rig = *state;
    const csim_report *reports = (const csim_report *)rig->words;
    csim_view target = rig_target(rig, CSIM_FORMAT_RGBA8_UNORM);
    rig_bind_targets(rig, &target, NULL);
    csim_cmd_reset_samples_passed(rig->cmd);
    rig_draw_everywhere(rig, "void main() { if (gl_FragCoord.x > 3) discard; color = vec4(1); }");
    csim_cmd_report(rig->cmd, CSIM_COUNTER_SAMPLES_PASSED, rig->shared_at + 16);
    csim_cmd_report(rig->cmd, CSIM_COUNTER_TIMESTAMP, rig->shared_at + 32);
    expect_run(rig);
    assert_int_equal(reports[0].value, (uint64_t)RIG_POISON << 32 | RIG_POISON);
    assert_int_equal(reports[1].value, 3 * RIG_SIZE);
    assert_int_equal(reports[2].value, 0);

    double outer = -now_ns();
    csim_cmd_report(rig->cmd, CSIM_COUNTER_TIMESTAMP, rig->shared_at);
    expect_run(rig);
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    csim_cmd_report(rig->cmd, CSIM_COUNTER_TIMESTAMP, rig->shared_at + 16);
    expect_run(rig);
    outer += now_ns();
    double elapsed =
        (double)(reports[1].timestamp - reports[0].timestamp) * CSIM_NANOSECONDS_PER_TICK;
    assert_in_range(elapsed, 49000000, outer + 1000000);
}

static void a_faulted_queue_can_only_be_destroyed(void **state) {
    test_rig *rig = *state;
    csim_queue *victim = rig_queue(rig, (csim_queue_desc){0});
    csim_variable never;
    csim_fence fence = {{0}};
    csim_variable_init(&never, rig->shared, 0);
    csim_cmd_wait_variable(rig->cmd, &never, 100);
    csim_cmd_signal_fence(rig->cmd, &fence, false);
    rig_submit(rig, victim);
    csim_queue_flush(victim);
    csim_queue_inject_fault(victim);
    expect_fault(rig, INJECTED);
    assert_int_equal(csim_queue_fault(victim), CSIM_FAULT_INJECTED);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_FAULTED);
    assert_int_equal(csim_queue_flush(victim), CSIM_FAULTED);
    expect_fault(rig, QUEUE_FAULTED);

    csim_cmd_wait_fence(rig->cmd, &fence);
    expect_run_fault(rig, QUEUE_FAULTED);
    expect_run(rig);
}

static void faults_name_the_marker(void **state) {
    test_rig *rig = *state;
    csim_cmd_push_marker(rig->cmd, "shadows");
    csim_cmd_dispatch(rig->cmd, 1, 1, 1);
    expect_run_fault(rig, UNBOUND);
    assert_string_equal(rig->message, "queue 0, in \"shadows\": no compute shader is bound");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(command_memory_is_uncached_and_aligned),
        RIG_TEST(full_memory_calls_back_or_faults),
        RIG_TEST(commands_are_read_late_from_their_memory),
        RIG_TEST(memory_is_busy_until_a_later_signal),
        RIG_TEST(lists_repeat_and_share_the_queues_state),
        RIG_TEST(nothing_runs_before_a_flush),
        RIG_TEST(queues_need_their_flags),
        RIG_TEST(fences_stay_put),
        RIG_TEST(a_signal_rewrites_its_fence),
        RIG_TEST(variables_wrap_and_block_queues),
        RIG_TEST(reports_count_samples_and_ticks),
        RIG_TEST(a_faulted_queue_can_only_be_destroyed),
        RIG_TEST(faults_name_the_marker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
