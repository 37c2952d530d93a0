/* Runs for long, and checks that nothing grows.
 * Usage: test_endurance short|long|headless BACKEND [PATTERN]
 * `headless` is `long` for a GPU that has no display. */
#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "endurance.h"
#include "window.h"

enum {
    MOST_THREADS = 4,
    MOST_LISTS = 32,
    /* Pools keep the size that the busiest moment gave them. */
    RHI_SLACK = 128 << 10,
    PROCESS_SLACK = 4 << 20,
};

endurance_run run;
static atomic_uint complaints;

static void receive(void *user, const rhi_message *message) {
    (void)user;
    if (message->severity != RHI_SEVERITY_INFO && complaints++ < 5)
        fprintf(stderr, "[%s] %s\n", message->id_name, message->text);
}

rhi_device *open_device(rhi_device_desc desc) {
    rhi_device *device;
    desc.backend = run.backend;
    desc.messages.receive = receive;
    desc.repeat_messages = true;
    complaints = 0;
    OK(rhi_device_create(&desc, &device));
    return device;
}

void close_device(rhi_device *device) {
    rhi_device_destroy(device);
    assert_int_equal(complaints, 0);
}

rhi_swapchain open_swapchain(rhi_device *device, uint32_t width, uint32_t height) {
    rhi_swapchain swapchain;
    rhi_swapchain_desc desc = {.window = window_of_size(width, height),
                               .width = width,
                               .height = height,
                               .present_mode = RHI_PRESENT_IMMEDIATE,
                               .frames_in_flight = 3};
    OK(rhi_swapchain_create(device, &desc, &swapchain));
    return swapchain;
}

void resize_window(rhi_device *device, rhi_swapchain swapchain, uint32_t width, uint32_t height) {
    window_of_size(width, height);
    rhi_swapchain_resize(device, swapchain, width, height);
}

static uint64_t process_bytes(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    size_t __sanitizer_get_current_allocated_bytes(void);
    return __sanitizer_get_current_allocated_bytes();
#else
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#endif
}

/* How many lists the busiest moment needs is chance, and so is which of them holds the most
 * commands. So this uses more than any moment does, for one command each. */
static void level_the_lists(rhi_device *device, rhi_queue queue) {
    rhi_list *lists[MOST_LISTS];
    rhi_buffer buffer;
    OK(rhi_device_wait_idle(device));
    OK(rhi_buffer_create(device, &(rhi_buffer_desc){.size = 4}, &buffer));
    for (uint32_t i = MOST_LISTS; i-- > 0;) { /* which leaves the pool in its order */
        OK(rhi_list_begin(device, &(rhi_list_desc){.queue = queue}, &lists[i]));
        rhi_cmd_buffer_barrier(lists[i], buffer, RHI_STATE_COMMON, RHI_STATE_COMMON);
    }
    OK(rhi_submit(device, &(rhi_submit_desc){queue, .lists = lists, .list_count = MOST_LISTS}));
    rhi_buffer_destroy(device, buffer);
    OK(rhi_device_wait_idle(device));
}

footprint measure_footprint(rhi_device *device) {
    level_the_lists(device, RHI_QUEUE_GRAPHICS);
    level_the_lists(device, RHI_QUEUE_COMPUTE);
    rhi_memory_stats stats = rhi_device_get_memory_stats(device);
    footprint now = {.objects = stats.live_objects + stats.retiring_objects,
                     .rhi_bytes = stats.host_bytes,
                     .process_bytes = process_bytes()};
    for (rhi_memory memory = 0; memory < RHI_MEMORY_COUNT; memory++) {
        now.gpu_used += stats.memory[memory].used_bytes;
        now.gpu_reserved += stats.memory[memory].reserved_bytes;
    }
    return now;
}

void expect_flat(const char *what, uint32_t count, footprint early, footprint late) {
    print_message("%s, %u %s: objects %" PRIu64 " to %" PRIu64 "; KiB of GPU heaps %" PRIu64
                  " to %" PRIu64 ", in the RHI %" PRIu64 " to %" PRIu64 ", in the process %" PRIu64
                  " to %" PRIu64 "\n",
                  run.backend, count, what, early.objects, late.objects, early.gpu_reserved >> 10,
                  late.gpu_reserved >> 10, early.rhi_bytes >> 10, late.rhi_bytes >> 10,
                  early.process_bytes >> 10, late.process_bytes >> 10);
    assert_int_equal(late.objects, early.objects);
    assert_int_equal(late.gpu_used, early.gpu_used);
    assert_in_range(late.gpu_reserved, 1, early.gpu_reserved);
    assert_in_range(late.rhi_bytes, 1, early.rhi_bytes + RHI_SLACK);
    assert_in_range(late.process_bytes, 1, early.process_bytes + PROCESS_SLACK);
}

typedef struct worker {
    pthread_t thread;
    uint32_t index;
    thread_work *work;
    void *shared;
    const char *problem;
} worker;

static void *start_work(void *argument) {
    worker *self = argument;
    self->problem = self->work(self->index, self->shared);
    return NULL;
}

void run_threads(uint32_t count, thread_work *work, void *shared) {
    worker workers[MOST_THREADS];
    assert_in_range(count, 1, MOST_THREADS);
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (worker){.index = i, .work = work, .shared = shared};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, start_work, &workers[i]), 0);
    }
    for (uint32_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    for (uint32_t i = 0; i < count; i++)
        if (workers[i].problem)
            fail_msg("thread %u: %s", i, workers[i].problem);
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    run = strcmp(argv[1], "short") == 0 ? (endurance_run){argv[2], 100, 10, 2, 0, false}
                                        : (endurance_run){argv[2], 10000, 500, 100, 8, false};
    run.is_headless = strcmp(argv[1], "headless") == 0;
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resources_come_and_go_on_several_threads),
        cmocka_unit_test(resources_come_and_go_with_validation_and_capture),
        cmocka_unit_test(a_submission_does_not_wait_for_an_upload),
        cmocka_unit_test(a_window_is_resized_with_frames_in_flight),
        cmocka_unit_test(a_level_is_reloaded),
        cmocka_unit_test(renderers_share_a_device_across_threads),
        cmocka_unit_test(the_demo_level_is_reloaded),
    };
    size_t count = sizeof tests / sizeof *tests - (run.demo_reloads == 0);
    return _cmocka_run_group_tests("endurance", tests, count, NULL, NULL);
}
