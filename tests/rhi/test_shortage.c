/* A GPU with little memory, whose work finishes only when it is waited for. */
#include "fixture.h"

enum {
    BUDGET = 100 << 20,
    MOST_HEAPS = 64,
    SIDE = 1024, /* of a 4 MiB texture */
};

static struct {
    rhi_be_heap *native;
    uint64_t size;
} heaps[MOST_HEAPS];

static rhi_result create_heap(rhi_be_device *device, const rhi_heap_desc *desc,
                              rhi_be_heap **heap) {
    uint64_t used = desc->size;
    size_t free_slot = 0;
    for (size_t i = 0; i < MOST_HEAPS; i++) {
        used += heaps[i].size;
        free_slot = heaps[i].size ? free_slot : i;
    }
    if (desc->memory == RHI_MEMORY_DEVICE && used > BUDGET)
        return RHI_ERROR_OUT_OF_MEMORY;
    OK(rhi_null_backend()->heap_create(device, desc, heap));
    heaps[free_slot].native = *heap;
    heaps[free_slot].size = desc->memory == RHI_MEMORY_DEVICE ? desc->size : 0;
    return RHI_OK;
}

static void destroy_heap(rhi_be_device *device, rhi_be_heap *heap) {
    for (size_t i = 0; i < MOST_HEAPS; i++)
        if (heaps[i].native == heap)
            heaps[i].size = 0;
    rhi_null_backend()->heap_destroy(device, heap);
}

static rhi_result poll_nothing(rhi_be_device *device, rhi_queue queue, uint64_t *completed) {
    (void)device, (void)queue;
    *completed = 0;
    return RHI_OK;
}

static void freeing_something_and_calling_again_is_enough(void **state) {
    (void)state;
    rhi_backend table = *rhi_null_backend();
    table.heap_create = create_heap;
    table.heap_destroy = destroy_heap;
    table.queue_poll = poll_nothing;
    rhi_device *device;
    OK(rhi_device_create(&(rhi_device_desc){.backend_table = &table}, &device));

    rhi_texture textures[BUDGET / (4 * SIDE * SIDE) + 1];
    rhi_texture_desc desc = {.width = SIDE, .height = SIDE};
    size_t count = 0;
    while (rhi_texture_create(device, &desc, &textures[count]) == RHI_OK)
        count++;
    assert_true(count > 10);
    /* This leaves a batch of uploads open, which is older than the destructions. */
    rhi_texture_upload_desc texel = {.region = {textures[0], .width = 1, .height = 1},
                                     .data = {&count, 4}};
    OK(rhi_texture_upload(device, &texel));
    while (count)
        rhi_texture_destroy(device, textures[--count]);

    /* It takes the pool's spare block too. */
    rhi_heap whole;
    OK(rhi_heap_create(device, &(rhi_heap_desc){.size = BUDGET}, &whole));
    rhi_heap_destroy(device, whole);
    rhi_device_destroy(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(freeing_something_and_calling_again_is_enough)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
