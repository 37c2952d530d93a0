/* Seeded property tests of the upload ring, at its smallest, against a copy kept on the CPU.
 * Usage: test_uploads BACKEND */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "random.h"

enum {
    BUFFER_SIZE = 5 << 20,
    EXTENT = 700,
    LAYERS = 2,
};

static const char *backend;
static inbox messages;
static rhi_device *device;

static int open_device(void **state) {
    (void)state;
    messages = (inbox){0};
    return rhi_device_create(&(rhi_device_desc){.backend = backend,
                                                .validate = true,
                                                .native_validation = true,
                                                .upload_ring_size = 1,
                                                .messages = sink_into(&messages)},
                             &device);
}

static int close_device(void **state) {
    (void)state;
    rhi_device_destroy(device);
    if (messages.count)
        print_error("%s\n", messages.first_text);
    return (int)messages.count;
}

static uint8_t *random_bytes(uint64_t *seed, size_t size) {
    uint8_t *bytes = malloc(size);
    assert_non_null(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_below(seed, 256);
    return bytes;
}

static void overlapping_buffer_uploads_land_in_order(void **state) {
    (void)state;
    uint64_t seed = 3;
    uint8_t *expected = random_bytes(&seed, BUFFER_SIZE),
            *source = random_bytes(&seed, BUFFER_SIZE);
    rhi_buffer buffer;
    OK(rhi_buffer_create(device, &(rhi_buffer_desc){.data = {expected, BUFFER_SIZE}}, &buffer));
    for (int step = 0; step < 300; step++) {
        uint32_t size = 1 + random_below(&seed, 1U << random_below(&seed, 23));
        uint32_t offset = random_below(&seed, BUFFER_SIZE - size);
        const uint8_t *data = source + random_below(&seed, BUFFER_SIZE - size);
        OK(rhi_buffer_upload(device, buffer, offset, (rhi_bytes){data, size}));
        memcpy(expected + offset, data, size);
        if (random_below(&seed, 20) == 0)
            OK(rhi_submit(device,
                          &(rhi_submit_desc){.queue = random_below(&seed, RHI_QUEUE_COUNT)}));
    }
    OK(rhi_buffer_read(device, buffer, 0, source, BUFFER_SIZE));
    assert_true(memcmp(source, expected, BUFFER_SIZE) == 0);
    rhi_buffer_destroy(device, buffer);
    free(source);
    free(expected);
}

static void overlapping_texture_uploads_land_in_order(void **state) {
    (void)state;
    const size_t pitch = (size_t)EXTENT * 4, layer_size = pitch * EXTENT;
    uint64_t seed = 4;
    uint8_t *expected = random_bytes(&seed, LAYERS * layer_size);
    uint8_t *source = random_bytes(&seed, layer_size);
    rhi_texture texture;
    OK(rhi_texture_create(device,
                          &(rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                              .width = EXTENT,
                                              .height = EXTENT,
                                              .layer_count = LAYERS,
                                              .data = {expected, LAYERS * layer_size}},
                          &texture));
    for (int step = 0; step < 100; step++) {
        rhi_texture_region region = {texture, .layer = random_below(&seed, LAYERS)};
        region.width = 1 + random_below(&seed, EXTENT);
        region.height = 1 + random_below(&seed, EXTENT);
        region.x = random_below(&seed, EXTENT - region.width + 1);
        region.y = random_below(&seed, EXTENT - region.height + 1);
        OK(rhi_texture_upload(device, &(rhi_texture_upload_desc){region,
                                                                 {source, layer_size},
                                                                 (uint32_t)pitch,
                                                                 .before = RHI_STATE_SHADER_READ}));
        for (size_t row = 0; row < region.height; row++)
            memcpy(expected + region.layer * layer_size + (region.y + row) * pitch + region.x * 4,
                   source + row * pitch, region.width * 4);
    }
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        OK(rhi_texture_read(device, &(rhi_texture_region){texture, .layer = layer},
                            RHI_STATE_SHADER_READ, source, layer_size));
        assert_true(memcmp(source, expected + layer * layer_size, layer_size) == 0);
    }
    rhi_texture_destroy(device, texture);
    free(source);
    free(expected);
}

static void resources_destroyed_with_uploads_pending_are_all_released(void **state) {
    (void)state;
    static const uint32_t texels[64 * 64] = {0};
    uint64_t most_used = 0;
    for (int step = 0; step < 1500; step++) {
        rhi_texture texture;
        OK(rhi_texture_create(
            device, &(rhi_texture_desc){.width = 64, .height = 64, .data = RHI_BYTES(texels)},
            &texture));
        rhi_texture_destroy(device, texture);
        uint64_t used = rhi_device_get_memory_stats(device).memory[RHI_MEMORY_DEVICE].used_bytes;
        most_used = used > most_used ? used : most_used;
    }
    /* The ring holds 128 of them, and none takes more than 64 KiB. */
    assert_in_range(most_used, 1, 256 * 65536);
    OK(rhi_device_wait_idle(device));
    rhi_memory_stats stats = rhi_device_get_memory_stats(device);
    assert_int_equal(stats.retiring_objects, 0);
    assert_int_equal(stats.memory[RHI_MEMORY_DEVICE].used_bytes, 0);
}

/* The submission counts as made when the gate opens, which is after the upload. */
static void upload_behind_a_gate(bool opens_by_destruction) {
    const uint32_t old = 1, uploaded = 2;
    rhi_buffer source, result;
    rhi_fence gate;
    rhi_list *list;
    OK(rhi_buffer_create(device, &(rhi_buffer_desc){.data = RHI_BYTES(old)}, &source));
    OK(rhi_buffer_create(device, &(rhi_buffer_desc){.size = 4, .memory = RHI_MEMORY_READBACK},
                         &result));
    OK(rhi_fence_create(device, NULL, &gate));
    OK(rhi_list_begin(device, NULL, &list));
    rhi_cmd_copy_buffer(list, result, 0, source, 0, 4);
    OK(rhi_submit(device,
                  &(rhi_submit_desc){.lists = &list, .list_count = 1, .waits = {{gate, 1}}}));
    OK(rhi_buffer_upload(device, source, 0, RHI_BYTES(uploaded)));
    if (!opens_by_destruction)
        OK(rhi_fence_signal(device, gate, 1));
    rhi_fence_destroy(device, gate);
    OK(rhi_device_wait_idle(device));
    uint32_t seen = *(const uint32_t *)rhi_buffer_get_mapping(device, result);
    rhi_buffer_destroy(device, result);
    rhi_buffer_destroy(device, source);
    assert_int_equal(seen, uploaded);
}

static void a_held_submission_sees_uploads_made_before_its_signal(void **state) {
    (void)state;
    upload_behind_a_gate(false);
}

static void a_held_submission_sees_uploads_made_before_its_fence_is_destroyed(void **state) {
    (void)state;
    upload_behind_a_gate(true);
}

int main(int argc, char **argv) {
    backend = argc > 1 ? argv[1] : NULL;
#define TEST(function) cmocka_unit_test_setup_teardown(function, open_device, close_device)
    const struct CMUnitTest tests[] = {
        TEST(overlapping_buffer_uploads_land_in_order),
        TEST(overlapping_texture_uploads_land_in_order),
        TEST(resources_destroyed_with_uploads_pending_are_all_released),
        TEST(a_held_submission_sees_uploads_made_before_its_signal),
        TEST(a_held_submission_sees_uploads_made_before_its_fence_is_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
