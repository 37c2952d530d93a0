// Blocks, caches, tiled images and aliasing.
#include "fixture.h"

static const csim_block_desc small = {.size = 4096, .gpu = CSIM_ACCESS_CACHED};

static void sizes_align_to_4096(void **state) {
    test_fixture *fixture = *state;
    assert_null(fixture_block(fixture, (csim_block_desc){.size = 4100}));
    expect_fault(fixture, ALIGNMENT);
}

static void blocks_are_scarce(void **state) {
    test_fixture *fixture = *state;
    uint32_t count = 6; // the fixture's own
    for (; count < CSIM_MAX_BLOCKS; count++)
        assert_non_null(fixture_block(fixture, small));
    assert_null(csim_block_create(fixture->device, &small));
    expect_fault(fixture, BLOCK_LIMIT);
}

static void a_range_lies_in_one_block(void **state) {
    test_fixture *fixture = *state;
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->local_at + FIXTURE_BLOCK_SIZE - 4, 4},
                         1);
    expect_run(fixture);
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->local_at + FIXTURE_BLOCK_SIZE - 4, 8},
                         1);
    expect_run_fault(fixture, ADDRESS);
}

static void a_destroyed_block_stays_dead(void **state) {
    test_fixture *fixture = *state;
    csim_block *block = csim_block_create(fixture->device, &small);
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){csim_block_gpu_address(block), 4}, 1);
    csim_block_destroy(block);
    fixture_block(fixture, small);
    expect_run_fault(fixture, ADDRESS);
}

static void blocks_need_the_right_flags(void **state) {
    test_fixture *fixture = *state;
    csim_block *cpu_only =
        fixture_block(fixture, (csim_block_desc){.size = 4096, .cpu = CSIM_ACCESS_UNCACHED});
    csim_cmd_copy_buffer(fixture->cmd, csim_block_gpu_address(cpu_only), fixture->local_at, 4);
    expect_run_fault(fixture, BLOCK_FLAGS);
    assert_null(csim_block_cpu_address(fixture->local));

    csim_view view;
    csim_view_desc desc = fixture_place(fixture, (csim_image_layout){0});
    desc.address += 256;
    assert_int_equal(csim_view_init(fixture->device, &view, &desc), CSIM_FAULTED);
    expect_fault(fixture, ALIGNMENT);
    desc.address = fixture->local_at;
    assert_int_equal(csim_view_init(fixture->device, &view, &desc), CSIM_FAULTED);
    expect_fault(fixture, BLOCK_FLAGS);
}

static void new_memory_is_poisoned(void **state) {
    test_fixture *fixture = *state;
    assert_int_equal(fixture->words[5], FIXTURE_POISON);
    fixture->words[0] = fixture->words[1] = 0;
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->local_at + 8188, 4}, 7);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, 0);
    csim_cmd_copy_buffer(fixture->cmd, fixture->local_at + 8188, fixture->shared_at, 8);
    csim_view image = fixture_target(fixture, CSIM_FORMAT_RGBA8_UNORM);
    fixture->words[FIXTURE_BLOCK_SIZE / 8] = 0;
    assert_int_equal(fixture_read(fixture, &image)[0], FIXTURE_POISON);
    assert_int_equal(fixture->words[0], 7);
    assert_int_equal(fixture->words[1], FIXTURE_POISON);
}

static void tiled_contents_are_hidden(void **state) {
    test_fixture *fixture = *state;
    csim_address memory = csim_block_gpu_address(fixture->images);
    csim_view image = fixture_target(fixture, CSIM_FORMAT_RGBA8_UNORM);
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){memory, 4096}, 7);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, 0);
    fixture_clear(fixture, &image, FIXTURE_RED);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, 0);
    fixture->words[0] = 0;
    csim_cmd_copy_buffer(fixture->cmd, memory, fixture->shared_at, 4);
    assert_int_equal(fixture_read(fixture, &image)[0], FIXTURE_RED);
    assert_int_equal(fixture->words[0], FIXTURE_POISON);
}

static void aliases_and_discards_lose_contents(void **state) {
    test_fixture *fixture = *state;
    csim_view_desc desc = fixture_place(fixture, (csim_image_layout){.usage = CSIM_USAGE_TARGET});
    csim_view first = fixture_view(fixture, desc);
    desc.layout.format = CSIM_FORMAT_BGRA8_UNORM;
    csim_view second = fixture_view(fixture, desc);
    fixture_clear(fixture, &first, FIXTURE_RED);
    assert_int_equal(fixture_read(fixture, &first)[0], FIXTURE_RED);
    fixture_clear(fixture, &second, FIXTURE_GREEN);
    assert_int_equal(fixture_read(fixture, &first)[0], FIXTURE_POISON);
    assert_int_equal(fixture_read(fixture, &second)[0], FIXTURE_GREEN);
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){desc.address, 4}, 0);
    assert_int_equal(fixture_read(fixture, &second)[0], FIXTURE_POISON);
    fixture_clear(fixture, &first, FIXTURE_BLUE);
    csim_cmd_discard(fixture->cmd, &first);
    assert_int_equal(fixture_read(fixture, &first)[0], FIXTURE_POISON);
}

static void cpu_cached_writes_need_a_flush(void **state) {
    test_fixture *fixture = *state;
    csim_block *cached = fixture_block(
        fixture, (csim_block_desc){4096, CSIM_ACCESS_CACHED, CSIM_ACCESS_CACHED, 0, 0});
    uint32_t *words = csim_block_cpu_address(cached);
    words[0] = 1;
    words[1] = 2;
    csim_block_flush(cached, 0, 4);
    fixture->words[1] = 0;
    csim_cmd_copy_buffer(fixture->cmd, csim_block_gpu_address(cached), fixture->shared_at, 8);
    expect_run(fixture);
    assert_int_equal(fixture->words[0], 1);
    assert_int_equal(fixture->words[1], FIXTURE_POISON);

    csim_cmd_copy_buffer(fixture->cmd, fixture->shared_at, csim_block_gpu_address(cached), 8);
    expect_run_fault(fixture, CACHED_READBACK);
}

static void gpu_cached_writes_need_a_flushing_signal(void **state) {
    test_fixture *fixture = *state;
    csim_block *cached = fixture_block(
        fixture, (csim_block_desc){4096, CSIM_ACCESS_UNCACHED, CSIM_ACCESS_CACHED, 0, 0});
    const uint32_t *words = csim_block_cpu_address(cached);
    csim_fence fence = {{0}};
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){csim_block_gpu_address(cached), 4}, 42);
    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    // The GPU itself sees its writes all along.
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, 0);
    csim_cmd_copy_buffer(fixture->cmd, csim_block_gpu_address(cached), fixture->shared_at, 4);
    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    fixture_submit(fixture, fixture->queue);
    csim_queue_flush(fixture->queue);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    assert_int_equal(words[0], FIXTURE_POISON);
    assert_int_equal(fixture->words[0], 42);
    expect_run(fixture);
    assert_int_equal(words[0], 42);
}

static void images_need_their_usage_and_pitch(void **state) {
    test_fixture *fixture = *state;
    csim_view plain = fixture_view(fixture, fixture_place(fixture, (csim_image_layout){0}));
    fixture_bind_targets(fixture, &plain, NULL);
    expect_fault(fixture, IMAGE_USAGE);

    fixture_bind_texture(fixture, CSIM_STAGE_COMPUTE, 0, &plain);
    csim_cmd_bind_images(fixture->cmd, CSIM_STAGE_COMPUTE, 0, 1, &(uint32_t){0});
    fixture_bind_shader(fixture, CSIM_STAGE_COMPUTE,
                        "layout(binding = 0, rgba8) uniform writeonly image2D image;"
                        "void main() { imageStore(image, ivec2(0), vec4(1)); }");
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    expect_run_fault(fixture, IMAGE_USAGE);

    csim_cmd_copy_buffer_to_image(fixture->cmd, &(csim_linear_image){fixture->shared_at, 48, 0},
                                  &plain, &(csim_box){0, 0, 0, 2, 2, 1});
    expect_fault(fixture, ALIGNMENT);
    csim_cmd_copy_buffer_to_image(fixture->cmd, &(csim_linear_image){fixture->shared_at, 64, 0},
                                  &plain, &(csim_box){7, 0, 0, 2, 2, 1});
    expect_fault(fixture, ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(sizes_align_to_4096),
        FIXTURE_TEST(blocks_are_scarce),
        FIXTURE_TEST(a_range_lies_in_one_block),
        FIXTURE_TEST(a_destroyed_block_stays_dead),
        FIXTURE_TEST(blocks_need_the_right_flags),
        FIXTURE_TEST(new_memory_is_poisoned),
        FIXTURE_TEST(tiled_contents_are_hidden),
        FIXTURE_TEST(aliases_and_discards_lose_contents),
        FIXTURE_TEST(cpu_cached_writes_need_a_flush),
        FIXTURE_TEST(gpu_cached_writes_need_a_flushing_signal),
        FIXTURE_TEST(images_need_their_usage_and_pitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
