// Blocks, caches, tiled images and aliasing.
#include "rig.h"

static const csim_block_desc small = {.size = 4096, .gpu = CSIM_ACCESS_CACHED};

static void sizes_align_to_4096(void **state) {
    test_rig *rig = *state;
    assert_null(rig_block(rig, (csim_block_desc){.size = 4100}));
    expect_fault(rig, ALIGNMENT);
}

static void blocks_are_scarce(void **state) {
    test_rig *rig = *state;
    uint32_t count = 6; // the rig's own
    for (; count < CSIM_MAX_BLOCKS; count++)
        assert_non_null(rig_block(rig, small));
    assert_null(csim_block_create(rig->device, &small));
    expect_fault(rig, BLOCK_LIMIT);
}

static void a_range_lies_in_one_block(void **state) {
    test_rig *rig = *state;
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->local_at + RIG_BLOCK_SIZE - 4, 4}, 1);
    expect_run(rig);
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->local_at + RIG_BLOCK_SIZE - 4, 8}, 1);
    expect_run_fault(rig, ADDRESS);
}

static void a_destroyed_block_stays_dead(void **state) {
    test_rig *rig = *state;
    csim_block *block = csim_block_create(rig->device, &small);
    csim_cmd_fill_buffer(rig->cmd, (csim_range){csim_block_gpu_address(block), 4}, 1);
    csim_block_destroy(block);
    rig_block(rig, small);
    expect_run_fault(rig, ADDRESS);
}

static void blocks_need_the_right_flags(void **state) {
    test_rig *rig = *state;
    csim_block *cpu_only =
        rig_block(rig, (csim_block_desc){.size = 4096, .cpu = CSIM_ACCESS_UNCACHED});
    csim_cmd_copy_buffer(rig->cmd, csim_block_gpu_address(cpu_only), rig->local_at, 4);
    expect_run_fault(rig, BLOCK_FLAGS);
    assert_null(csim_block_cpu_address(rig->local));

    csim_view view;
    csim_view_desc desc = rig_place(rig, (csim_image_layout){0});
    desc.address += 256;
    assert_int_equal(csim_view_init(rig->device, &view, &desc), CSIM_FAULTED);
    expect_fault(rig, ALIGNMENT);
    desc.address = rig->local_at;
    assert_int_equal(csim_view_init(rig->device, &view, &desc), CSIM_FAULTED);
    expect_fault(rig, BLOCK_FLAGS);
}

static void new_memory_is_poisoned(void **state) {
    test_rig *rig = *state;
    assert_int_equal(rig->words[5], RIG_POISON);
    rig->words[0] = rig->words[1] = 0;
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->local_at + 8188, 4}, 7);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FULL, 0);
    csim_cmd_copy_buffer(rig->cmd, rig->local_at + 8188, rig->shared_at, 8);
    csim_view image = rig_target(rig, CSIM_FORMAT_RGBA8_UNORM);
    rig->words[RIG_BLOCK_SIZE / 8] = 0;
    assert_int_equal(rig_read(rig, &image)[0], RIG_POISON);
    assert_int_equal(rig->words[0], 7);
    assert_int_equal(rig->words[1], RIG_POISON);
}

static void tiled_contents_are_hidden(void **state) {
    test_rig *rig = *state;
    csim_address memory = csim_block_gpu_address(rig->images);
    csim_view image = rig_target(rig, CSIM_FORMAT_RGBA8_UNORM);
    csim_cmd_fill_buffer(rig->cmd, (csim_range){memory, 4096}, 7);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FULL, 0);
    rig_clear(rig, &image, RIG_RED);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FULL, 0);
    rig->words[0] = 0;
    csim_cmd_copy_buffer(rig->cmd, memory, rig->shared_at, 4);
    assert_int_equal(rig_read(rig, &image)[0], RIG_RED);
    assert_int_equal(rig->words[0], RIG_POISON);
}

static void aliases_and_discards_lose_contents(void **state) {
    test_rig *rig = *state;
    csim_view_desc desc = rig_place(rig, (csim_image_layout){.usage = CSIM_USAGE_TARGET});
    csim_view first = rig_view(rig, desc);
    desc.layout.format = CSIM_FORMAT_BGRA8_UNORM;
    csim_view second = rig_view(rig, desc);
    rig_clear(rig, &first, RIG_RED);
    assert_int_equal(rig_read(rig, &first)[0], RIG_RED);
    rig_clear(rig, &second, RIG_GREEN);
    assert_int_equal(rig_read(rig, &first)[0], RIG_POISON);
    assert_int_equal(rig_read(rig, &second)[0], RIG_GREEN);
    csim_cmd_fill_buffer(rig->cmd, (csim_range){desc.address, 4}, 0);
    assert_int_equal(rig_read(rig, &second)[0], RIG_POISON);
    rig_clear(rig, &first, RIG_BLUE);
    csim_cmd_discard(rig->cmd, &first);
    assert_int_equal(rig_read(rig, &first)[0], RIG_POISON);
}

static void cpu_cached_writes_need_a_flush(void **state) {
    test_rig *rig = *state;
    csim_block *cached =
        rig_block(rig, (csim_block_desc){4096, CSIM_ACCESS_CACHED, CSIM_ACCESS_CACHED, 0, 0});
    uint32_t *words = csim_block_cpu_address(cached);
    words[0] = 1;
    words[1] = 2;
    csim_block_flush(cached, 0, 4);
    rig->words[1] = 0;
    csim_cmd_copy_buffer(rig->cmd, csim_block_gpu_address(cached), rig->shared_at, 8);
    expect_run(rig);
    assert_int_equal(rig->words[0], 1);
    assert_int_equal(rig->words[1], RIG_POISON);

    csim_cmd_copy_buffer(rig->cmd, rig->shared_at, csim_block_gpu_address(cached), 8);
    expect_run_fault(rig, CACHED_READBACK);
}

static void gpu_cached_writes_need_a_flushing_signal(void **state) {
    test_rig *rig = *state;
    csim_block *cached =
        rig_block(rig, (csim_block_desc){4096, CSIM_ACCESS_UNCACHED, CSIM_ACCESS_CACHED, 0, 0});
    const uint32_t *words = csim_block_cpu_address(cached);
    csim_fence fence = {{0}};
    csim_cmd_fill_buffer(rig->cmd, (csim_range){csim_block_gpu_address(cached), 4}, 42);
    csim_cmd_signal_fence(rig->cmd, &fence, false);
    // The GPU itself sees its writes all along.
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FULL, 0);
    csim_cmd_copy_buffer(rig->cmd, csim_block_gpu_address(cached), rig->shared_at, 4);
    csim_cmd_signal_fence(rig->cmd, &fence, false);
    rig_submit(rig, rig->queue);
    csim_queue_flush(rig->queue);
    assert_int_equal(csim_fence_wait(&fence, CSIM_WAIT_FOREVER), CSIM_OK);
    assert_int_equal(words[0], RIG_POISON);
    assert_int_equal(rig->words[0], 42);
    expect_run(rig);
    assert_int_equal(words[0], 42);
}

static void images_need_their_usage_and_pitch(void **state) {
    test_rig *rig = *state;
    csim_view plain = rig_view(rig, rig_place(rig, (csim_image_layout){0}));
    rig_bind_targets(rig, &plain, NULL);
    expect_fault(rig, IMAGE_USAGE);

    rig_bind_texture(rig, CSIM_STAGE_COMPUTE, 0, &plain);
    csim_cmd_bind_images(rig->cmd, CSIM_STAGE_COMPUTE, 0, 1, &(uint32_t){0});
    rig_bind_shader(rig, CSIM_STAGE_COMPUTE,
                    "layout(binding = 0, rgba8) uniform writeonly image2D image;"
                    "void main() { imageStore(image, ivec2(0), vec4(1)); }");
    csim_cmd_dispatch(rig->cmd, 1, 1, 1);
    expect_run_fault(rig, IMAGE_USAGE);

    csim_cmd_copy_buffer_to_image(rig->cmd, &(csim_linear_image){rig->shared_at, 48, 0}, &plain,
                                  &(csim_box){0, 0, 0, 2, 2, 1});
    expect_fault(rig, ALIGNMENT);
    csim_cmd_copy_buffer_to_image(rig->cmd, &(csim_linear_image){rig->shared_at, 64, 0}, &plain,
                                  &(csim_box){7, 0, 0, 2, 2, 1});
    expect_fault(rig, ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(sizes_align_to_4096),
        RIG_TEST(blocks_are_scarce),
        RIG_TEST(a_range_lies_in_one_block),
        RIG_TEST(a_destroyed_block_stays_dead),
        RIG_TEST(blocks_need_the_right_flags),
        RIG_TEST(new_memory_is_poisoned),
        RIG_TEST(tiled_contents_are_hidden),
        RIG_TEST(aliases_and_discards_lose_contents),
        RIG_TEST(cpu_cached_writes_need_a_flush),
        RIG_TEST(gpu_cached_writes_need_a_flushing_signal),
        RIG_TEST(images_need_their_usage_and_pitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
