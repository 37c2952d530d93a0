// Command memory, flushes, fences, variables, reports and faults.
#include "fixture.h"

#include <time.h>

static void fill(test_fixture *fixture, uint32_t word, uint32_t value) {
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->shared_at + word * 4, 4}, value);
}

static void command_memory_is_uncached_and_aligned(void **state) {
    test_fixture *fixture = *state;
    csim_cmdbuf_add_memory(fixture->cmd, fixture->local, 0, 256);
    expect_fault(fixture, BLOCK_FLAGS);
    csim_cmdbuf_add_memory(fixture->cmd, fixture->shared, 2, 256);
    expect_fault(fixture, ALIGNMENT);
}

static void add_a_little(void *user, csim_cmdbuf *cmdbuf, uint32_t size) {
    test_fixture *fixture = user;
    csim_cmdbuf_add_memory(cmdbuf, fixture->code, fixture->code_used, size);
    fixture->code_used += size + 4;
}

static void full_memory_calls_back_or_faults(void **state) {
    test_fixture *fixture = *state;
    csim_cmdbuf_add_memory(fixture->cmd, fixture->shared, 1024, 8);
    fill(fixture, 0, 1);
    assert_null(csim_cmdbuf_finish(fixture->cmd));
    expect_fault(fixture, COMMAND_MEMORY_FULL);

    csim_cmdbuf_destroy(fixture->cmd);
    fixture->cmd = csim_cmdbuf_create(fixture->device, &(csim_cmdbuf_desc){add_a_little, fixture});
    for (uint32_t i = 0; i < 10; i++)
        fill(fixture, i, i);
    expect_run(fixture);
    for (uint32_t i = 0; i < 10; i++)
        assert_int_equal(fixture->words[i], i);
}

static void commands_are_read_late_from_their_memory(void **state) {
    test_fixture *fixture = *state;
    csim_cmdbuf_add_memory(fixture->cmd, fixture->shared, 1024, 64);
    fill(fixture, 0, 0x12345678);
    fixture_submit(fixture, fixture->queue);
    uint32_t *value = memmem(fixture->words + 256, 64, &(uint32_t){0x12345678}, 4);
    assert_non_null(value);
    *value = 0;
    expect_run_fault(fixture, COMMAND_MEMORY_BUSY);
}

static void memory_is_busy_until_a_later_signal(void **state) {
    test_fixture *fixture = *state;
    fill(fixture, 0, 1);
    expect_run(fixture);
    csim_cmdbuf_add_memory(fixture->cmd, fixture->commands, 0, 4096);
    fill(fixture, 0, 2);
    fixture_submit(fixture, fixture->queue);
    csim_queue_flush(fixture->queue);
    csim_cmdbuf_add_memory(fixture->cmd, fixture->commands, 0, 4096);
    expect_fault(fixture, COMMAND_MEMORY_BUSY);
}

static void lists_repeat_and_share_the_queues_state(void **state) {
    test_fixture *fixture = *state;
    fixture->words[0] = 0;
    fixture_bind_storage(fixture, 0, fixture->shared_at);
    fixture_bind_shader(fixture, CSIM_STAGE_COMPUTE,
                        "layout(binding = 0) buffer B { uint sum; }; void main() { sum += 5; }");
    expect_run(fixture);
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_PRIMITIVES, CSIM_CACHE_SHADER);
    const csim_list *add = csim_cmdbuf_finish(fixture->cmd);
    csim_queue_submit(fixture->queue, add);
    csim_cmd_call(fixture->cmd, add);
    csim_cmd_call(fixture->cmd, add);
    expect_run(fixture);
    assert_int_equal(fixture->words[0], 15);

    csim_queue *other = fixture_queue(fixture, (csim_queue_desc){.compute = true});
    csim_queue_submit(other, add);
    assert_int_equal(csim_queue_wait_idle(other), CSIM_FAULTED);
    expect_fault(fixture, UNBOUND);
}

static void nothing_runs_before_a_flush(void **state) {
    test_fixture *fixture = *state;
    csim_queue *other = fixture_queue(fixture, (csim_queue_desc){0});
    csim_fence fence = {{0}};
    fill(fixture, 0, 1);
    csim_cmd_signal_fence(fixture->cmd, &fence, true);
    fixture_submit(fixture, fixture->queue);
    assert_int_equal(csim_queue_wait_idle(other), CSIM_OK); // gives the GPU its chance
    assert_int_equal(fixture->words[0], FIXTURE_POISON);
    assert_int_equal(csim_fence_wait(&fence, 0), CSIM_TIMEOUT);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_FAULTED);
    expect_fault(fixture, UNFLUSHED_WAIT);

    csim_queue_wait_fence(other, &fence);
    assert_int_equal(csim_queue_flush(other), CSIM_FAULTED);
    expect_fault(fixture, UNFLUSHED_WAIT);

    for (int i = 0; i < CSIM_MAX_UNFLUSHED_LISTS; i++)
        fixture_submit(fixture, fixture->queue);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    assert_int_equal(fixture->words[0], 1);
}

static void queues_need_their_flags(void **state) {
    test_fixture *fixture = *state;
    csim_queue *copy = fixture_queue(fixture, (csim_queue_desc){0});
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    fixture_submit(fixture, copy);
    assert_int_equal(csim_queue_wait_idle(copy), CSIM_FAULTED);
    expect_fault(fixture, QUEUE_FLAGS);

    csim_queue *compute = fixture_queue(fixture, (csim_queue_desc){.compute = true});
    csim_cmd_draw(fixture->cmd, CSIM_TRIANGLES, &(csim_draw){3, 1, 0, 0});
    fixture_submit(fixture, compute);
    assert_int_equal(csim_queue_wait_idle(compute), CSIM_FAULTED);
    expect_fault(fixture, QUEUE_FLAGS);
}

static void fences_stay_put(void **state) {
    test_fixture *fixture = *state;
    csim_fence fence = {{0}};
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    csim_queue_signal_fence(fixture->queue, &fence, false);
    expect_run(fixture);
    csim_fence copy = fence;
    assert_int_equal(csim_fence_wait(&copy, 0), CSIM_FAULTED);
    expect_fault(fixture, FENCE_MOVED);

    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    memset(&fence, 0, sizeof fence);
    expect_run_fault(fixture, FENCE_MOVED);
}

static void a_signal_rewrites_its_fence(void **state) {
    test_fixture *fixture = *state;
    csim_fence fence = {{0}};
    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    const csim_list *signal = csim_cmdbuf_finish(fixture->cmd);
    csim_queue_submit(fixture->queue, signal);
    expect_run(fixture);
    assert_int_equal(csim_fence_wait(&fence, 0), CSIM_OK);
    csim_queue_submit(fixture->queue, signal);
    assert_int_equal(csim_fence_wait(&fence, 0), CSIM_TIMEOUT);
}

static void variables_wrap_and_block_queues(void **state) {
    test_fixture *fixture = *state;
    csim_variable gate, done;
    csim_variable_init(&gate, fixture->shared, 64);
    csim_variable_init(&done, fixture->shared, 68);
    uint32_t start = csim_variable_read(&gate), wrapped = start + 5;
    assert_true(wrapped < start);

    csim_fence fence = {{0}};
    csim_cmd_wait_variable(fixture->cmd, &gate, wrapped);
    csim_cmd_signal_variable(fixture->cmd, &done, 9, false);
    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    fixture_submit(fixture, fixture->queue);
    csim_queue_flush(fixture->queue);
    csim_variable_write(&gate, wrapped - 1);
    assert_int_equal(csim_fence_wait(&fence, 20000000), CSIM_TIMEOUT);

    csim_queue *other = fixture_queue(fixture, (csim_queue_desc){0});
    csim_cmd_signal_variable(fixture->cmd, &gate, wrapped, false);
    fixture_submit(fixture, other);
    csim_queue_flush(other);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    assert_int_equal(csim_variable_read(&done), 9);

    assert_int_equal(csim_variable_init(&gate, fixture->local, 0), CSIM_FAULTED);
    expect_fault(fixture, BLOCK_FLAGS);
}

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// However slow the machine, the GPU's interval lies between the CPU's inner and outer ones.
static void reports_count_samples_and_ticks(void **state) {
    test_fixture *fixture = *state;
    const csim_report *reports = (const csim_report *)fixture->words;
    csim_view target = fixture_target(fixture, CSIM_FORMAT_RGBA8_UNORM);
    fixture_bind_targets(fixture, &target, NULL);
    csim_cmd_reset_samples_passed(fixture->cmd);
    fixture_draw_everywhere(fixture,
                            "void main() { if (gl_FragCoord.x > 3) discard; color = vec4(1); }");
    csim_cmd_report(fixture->cmd, CSIM_COUNTER_SAMPLES_PASSED, fixture->shared_at + 16);
    csim_cmd_report(fixture->cmd, CSIM_COUNTER_TIMESTAMP, fixture->shared_at + 32);
    expect_run(fixture);
    assert_int_equal(reports[0].value, (uint64_t)FIXTURE_POISON << 32 | FIXTURE_POISON);
    assert_int_equal(reports[1].value, 3 * FIXTURE_SIZE);
    assert_int_equal(reports[2].value, 0);

    double outer = -now_ns();
    csim_cmd_report(fixture->cmd, CSIM_COUNTER_TIMESTAMP, fixture->shared_at);
    expect_run(fixture);
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    csim_cmd_report(fixture->cmd, CSIM_COUNTER_TIMESTAMP, fixture->shared_at + 16);
    expect_run(fixture);
    outer += now_ns();
    double elapsed =
        (double)(reports[1].timestamp - reports[0].timestamp) * CSIM_NANOSECONDS_PER_TICK;
    assert_in_range(elapsed, 49000000, outer + 1000000);
}

static void a_faulted_queue_can_only_be_destroyed(void **state) {
    test_fixture *fixture = *state;
    csim_queue *victim = fixture_queue(fixture, (csim_queue_desc){0});
    csim_variable never;
    csim_fence fence = {{0}};
    csim_variable_init(&never, fixture->shared, 0);
    csim_cmd_wait_variable(fixture->cmd, &never, 100);
    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    fixture_submit(fixture, victim);
    csim_queue_flush(victim);
    csim_queue_inject_fault(victim);
    expect_fault(fixture, INJECTED);
    assert_int_equal(csim_queue_fault(victim), CSIM_FAULT_INJECTED);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_FAULTED);
    assert_int_equal(csim_queue_flush(victim), CSIM_FAULTED);
    expect_fault(fixture, QUEUE_FAULTED);

    csim_cmd_wait_fence(fixture->cmd, &fence);
    expect_run_fault(fixture, QUEUE_FAULTED);
    expect_run(fixture);
}

static void faults_name_the_marker(void **state) {
    test_fixture *fixture = *state;
    csim_cmd_push_marker(fixture->cmd, "shadows");
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    expect_run_fault(fixture, UNBOUND);
    assert_string_equal(fixture->message, "queue 0, in \"shadows\": no compute shader is bound");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(command_memory_is_uncached_and_aligned),
        FIXTURE_TEST(full_memory_calls_back_or_faults),
        FIXTURE_TEST(commands_are_read_late_from_their_memory),
        FIXTURE_TEST(memory_is_busy_until_a_later_signal),
        FIXTURE_TEST(lists_repeat_and_share_the_queues_state),
        FIXTURE_TEST(nothing_runs_before_a_flush),
        FIXTURE_TEST(queues_need_their_flags),
        FIXTURE_TEST(fences_stay_put),
        FIXTURE_TEST(a_signal_rewrites_its_fence),
        FIXTURE_TEST(variables_wrap_and_block_queues),
        FIXTURE_TEST(reports_count_samples_and_ticks),
        FIXTURE_TEST(a_faulted_queue_can_only_be_destroyed),
        FIXTURE_TEST(faults_name_the_marker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
