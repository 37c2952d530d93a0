// How the simulator's faults reach a user of the RHI. The conformance kit covers the rest.
#include "../vulkan/messages.h"

#include <csim.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static rhi_result create_device(messages *kept, rhi_device **device) {
    return rhi_device_create(
        &(rhi_device_desc){.backend = "console", .messages = {keep_message, kept}}, device);
}

// In a child, and before any other test, since EGL looks for drivers once.
static void a_missing_driver_is_an_error_with_its_cause(void **state) {
    (void)state;
    pid_t child = fork();
    if (!child) {
        messages kept = {0};
        rhi_device *device;
        setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "", 1);
        bool is_refused = create_device(&kept, &device) == RHI_ERROR_UNAVAILABLE;
        _exit(!(is_refused && kept.count == 1 && strstr(kept.text, "no EGL driver")));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void keep_fault(void *kept, const rhi_message *message) {
    if (strstr(message->text, "simulator fault"))
        keep_message(kept, message);
}

static rhi_result copy_twice(messages *kept, bool has_barrier) {
    rhi_device *device;
    assert_ok(rhi_device_create(
        &(rhi_device_desc){.backend = "console", .messages = {keep_fault, kept}}, &device));
    rhi_buffer buffers[3];
    for (int i = 0; i < 3; i++)
        assert_ok(rhi_buffer_create(device, &(rhi_buffer_desc){.size = 256}, &buffers[i]));
    rhi_list *list;
    assert_ok(rhi_list_begin(device, NULL, &list));
    for (int i = 1; i < 3; i++)
        rhi_cmd_buffer_barrier(list, buffers[i], RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer(list, buffers[1], 0, buffers[0], 0, 256);
    if (has_barrier)
        rhi_cmd_buffer_barrier(list, buffers[1], RHI_STATE_COPY_DEST, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_buffer(list, buffers[2], 0, buffers[1], 0, 256);
    rhi_list_submit(list);
    rhi_result result = rhi_device_wait_idle(device);
    rhi_device_destroy(device);
    return result;
}

static void a_missing_barrier_loses_the_device_without_validation(void **state) {
    (void)state;
    messages kept = {0};
    assert_ok(copy_twice(&kept, true));
    assert_silent(&kept);
    assert_int_equal(copy_twice(&kept, false), RHI_ERROR_DEVICE_LOST);
    assert_non_null(strstr(kept.text, "MISSING_ORDER"));
}

static void a_fault_on_any_queue_loses_the_device(void **state) {
    (void)state;
    for (rhi_queue queue = 0; queue < RHI_QUEUE_COUNT; queue++) {
        messages kept = {0};
        rhi_device *device;
        assert_ok(create_device(&kept, &device));
        csim_queue_inject_fault(
            (csim_queue *)(uintptr_t)rhi_device_get_native(device).queues[queue]);
        assert_one_message(&kept, RHI_MESSAGE_BACKEND, "INJECTED");
        assert_int_equal(rhi_submit(device, &(rhi_submit_desc){0}), RHI_ERROR_DEVICE_LOST);
        rhi_device_destroy(device);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_driver_is_an_error_with_its_cause),
        cmocka_unit_test(a_missing_barrier_loses_the_device_without_validation),
        cmocka_unit_test(a_fault_on_any_queue_loses_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
