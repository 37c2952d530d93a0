// Each hazard is run with every order and cache: exactly the sufficient barriers must pass.
#include "fixture.h"

typedef struct hazard {
    void (*write)(test_fixture *fixture, const csim_view images[2]);
    void (*use)(test_fixture *fixture, const csim_view images[2]);
    csim_format format; // of the first image
    csim_order order;
    uint32_t cache;
} hazard;

static const csim_box whole = {0, 0, 0, FIXTURE_SIZE, FIXTURE_SIZE, 1};

static void render(test_fixture *fixture, const csim_view images[2]) {
    fixture_bind_targets(fixture, &images[0], NULL);
    fixture_draw_everywhere(fixture, "void main() { color = vec4(1); }");
}

static void upload(test_fixture *fixture, const csim_view images[2]) {
    csim_cmd_copy_buffer_to_image(fixture->cmd,
                                  &(csim_linear_image){fixture->shared_at, FIXTURE_PITCH, 0},
                                  &images[0], &whole);
}

static void store_image(test_fixture *fixture, const csim_view images[2]) {
    fixture_bind_texture(fixture, CSIM_STAGE_COMPUTE, 0, &images[0]);
    csim_cmd_bind_images(fixture->cmd, CSIM_STAGE_COMPUTE, 0, 1, &(uint32_t){0});
    fixture_bind_shader(fixture, CSIM_STAGE_COMPUTE,
                        "layout(binding = 0, rgba8) uniform writeonly image2D image;"
                        "void main() { imageStore(image, ivec2(0), vec4(1)); }");
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
}

static void sample(test_fixture *fixture, const csim_view images[2]) {
    fixture_bind_targets(fixture, &images[1], NULL);
    fixture_bind_texture(fixture, CSIM_STAGE_FRAGMENT, 0, &images[0]);
    fixture_draw_texture(fixture);
}

static void download(test_fixture *fixture, const csim_view images[2]) {
    csim_cmd_copy_image_to_buffer(
        fixture->cmd, &images[0], &whole,
        &(csim_linear_image){fixture->shared_at + 4096, FIXTURE_PITCH, 0});
}

static void test_depth(test_fixture *fixture, const csim_view images[2]) {
    fixture_bind_targets(fixture, &images[1], &images[0]);
    fixture_draw_everywhere(fixture, "void main() { color = vec4(1); }");
}

static void store_buffer(test_fixture *fixture, const csim_view images[2]) {
    (void)images;
    fixture_bind_storage(fixture, 0, fixture->local_at);
    fixture_bind_shader(fixture, CSIM_STAGE_COMPUTE,
                        "layout(binding = 0) buffer B { uvec4 v; }; void main() { v = v & 0u; }");
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
}

static void fill_buffer(test_fixture *fixture, const csim_view images[2]) {
    (void)images;
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->local_at, 16}, 0);
}

static void report(test_fixture *fixture, const csim_view images[2]) {
    (void)images;
    csim_cmd_report(fixture->cmd, CSIM_COUNTER_TIMESTAMP, fixture->local_at);
}

static void read_uniforms(test_fixture *fixture, const csim_view images[2]) {
    fixture_bind_targets(fixture, &images[1], NULL);
    csim_cmd_bind_uniform_buffers(fixture->cmd, CSIM_STAGE_FRAGMENT, 3, 1,
                                  &(csim_range){fixture->local_at, 16});
    fixture_draw_everywhere(
        fixture, "layout(binding = 3) uniform U { vec4 v; }; void main() { color = v; }");
}

static void read_indices(test_fixture *fixture, const csim_view images[2]) {
    render(fixture, images);
    csim_cmd_bind_index_buffer(fixture->cmd, (csim_range){fixture->local_at, 16}, 4);
    csim_cmd_draw_indexed(fixture->cmd, CSIM_TRIANGLES, &(csim_draw_indexed){3, 1, 0, 0, 0});
}

static void read_arguments(test_fixture *fixture, const csim_view images[2]) {
    render(fixture, images);
    csim_cmd_draw_indirect(fixture->cmd, CSIM_TRIANGLES, fixture->local_at);
}

static void copy_buffer(test_fixture *fixture, const csim_view images[2]) {
    (void)images;
    csim_cmd_copy_buffer(fixture->cmd, fixture->local_at + 8, fixture->shared_at + 4096, 4);
}

static void check(test_fixture *fixture, hazard tried) {
    static const uint32_t caches[] = {0, CSIM_CACHE_IMAGE, CSIM_CACHE_SHADER, CSIM_CACHE_ZCULL};
    bool is_depth = tried.format == CSIM_FORMAT_D32_FLOAT;
    csim_image_layout layout = {.format = tried.format,
                                .usage = CSIM_USAGE_TARGET | (is_depth ? 0 : CSIM_USAGE_STORAGE)};
    csim_view images[] = {fixture_view(fixture, fixture_place(fixture, layout)),
                          fixture_target(fixture, CSIM_FORMAT_RGBA8_UNORM)};
    for (csim_order order = CSIM_ORDER_NONE; order <= CSIM_ORDER_FULL; order++) {
        for (size_t i = 0; i < sizeof caches / sizeof *caches; i++) {
            tried.write(fixture, images);
            csim_cmd_barrier(fixture->cmd, order, caches[i]);
            tried.use(fixture, images);
            fixture_run(fixture);
            assert_string_equal(fixture_take_fault(fixture), order < tried.order ? "MISSING_ORDER"
                                                             : tried.cache & ~caches[i]
                                                                 ? "STALE_CACHE"
                                                                 : "NONE");
        }
    }
}

#define HAZARD(write, use, format, order, cache)                                              \
    static void write##_then_##use(void **state) {                                            \
        check(*state, (hazard){write, use, CSIM_FORMAT_##format, CSIM_ORDER_##order, cache}); \
    }

HAZARD(render, sample, RGBA8_UNORM, FRAGMENTS, CSIM_CACHE_IMAGE)
HAZARD(render, download, RGBA8_UNORM, FRAGMENTS, 0)
HAZARD(render, render, RGBA8_UNORM, NONE, 0)
HAZARD(upload, sample, RGBA8_UNORM, FULL, CSIM_CACHE_IMAGE)
HAZARD(upload, render, RGBA8_UNORM, FULL, 0)
HAZARD(upload, test_depth, D32_FLOAT, FULL, CSIM_CACHE_ZCULL)
HAZARD(store_image, sample, RGBA8_UNORM, PRIMITIVES, CSIM_CACHE_IMAGE)
HAZARD(store_buffer, store_buffer, RGBA8_UNORM, PRIMITIVES, CSIM_CACHE_SHADER)
HAZARD(store_buffer, read_uniforms, RGBA8_UNORM, PRIMITIVES, CSIM_CACHE_SHADER)
HAZARD(store_buffer, read_indices, RGBA8_UNORM, PRIMITIVES, 0)
HAZARD(store_buffer, read_arguments, RGBA8_UNORM, FULL, 0)
HAZARD(fill_buffer, read_uniforms, RGBA8_UNORM, FULL, CSIM_CACHE_SHADER)
HAZARD(report, copy_buffer, RGBA8_UNORM, FULL, 0)

static void invalidating_before_the_write_has_drained_is_no_use(void **state) {
    test_fixture *fixture = *state;
    csim_view images[] = {fixture_target(fixture, 0), fixture_target(fixture, 0)};
    render(fixture, images);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_NONE, CSIM_CACHE_IMAGE);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, 0);
    sample(fixture, images);
    expect_run_fault(fixture, STALE_CACHE);
}

static void a_flush_invalidates_all_but_zcull(void **state) {
    test_fixture *fixture = *state;
    csim_view images[] = {fixture_target(fixture, CSIM_FORMAT_D32_FLOAT),
                          fixture_target(fixture, 0)};
    upload(fixture, images);
    fixture_submit(fixture, fixture->queue);
    sample(fixture, images);
    expect_run_fault(fixture, MISSING_ORDER);

    upload(fixture, images);
    fixture_submit(fixture, fixture->queue);
    csim_queue_flush(fixture->queue);
    sample(fixture, images);
    expect_run(fixture);
    test_depth(fixture, images);
    expect_run_fault(fixture, STALE_CACHE);
}

static void mips_and_layers_are_tracked_apart(void **state) {
    test_fixture *fixture = *state;
    csim_view_desc desc = fixture_place(
        fixture, (csim_image_layout){.usage = CSIM_USAGE_TARGET, .mips = 2, .depth_or_layers = 2});
    desc.mip_count = 1;
    csim_view first = fixture_view(fixture, desc);
    desc.first_layer = 1;
    csim_view other_layer = fixture_view(fixture, desc);
    desc.first_layer = 0;
    desc.first_mip = 1;
    csim_view other_mip = fixture_view(fixture, desc);
    sample(fixture, (csim_view[]){first, other_layer});
    sample(fixture, (csim_view[]){first, other_mip});
    expect_run(fixture);
    sample(fixture, (csim_view[]){first, first});
    expect_run_fault(fixture, MISSING_ORDER);
}

static void depth_can_be_sampled_only_while_it_is_not_written(void **state) {
    test_fixture *fixture = *state;
    csim_view depth = fixture_target(fixture, CSIM_FORMAT_D32_FLOAT),
              color = fixture_target(fixture, 0);
    csim_depth_state test = {.depth_test = true, .depth_compare = CSIM_COMPARE_LESS};
    fixture_bind_targets(fixture, &color, &depth);
    csim_cmd_clear_depth_stencil(fixture->cmd, &(float){0.8f}, NULL);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FRAGMENTS, CSIM_CACHE_IMAGE);
    csim_cmd_bind_depth_state(fixture->cmd, &test);
    fixture_bind_texture(fixture, CSIM_STAGE_FRAGMENT, 0, &depth);
    fixture_draw_texture(fixture);
    assert_int_equal(fixture_read(fixture, &color)[9], 0xff0000cc);

    fixture_draw_texture(fixture);
    test.depth_write = true;
    csim_cmd_bind_depth_state(fixture->cmd, &test);
    fixture_draw_texture(fixture);
    expect_run_fault(fixture, MISSING_ORDER);
}

static void another_queues_writes_need_a_wait(void **state) {
    test_fixture *fixture = *state;
    csim_queue *copy = fixture_queue(fixture, (csim_queue_desc){0});
    csim_fence fence = {{0}};
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->local_at, 16}, 3);
    csim_cmd_signal_fence(fixture->cmd, &fence, false);
    csim_cmd_fill_buffer(fixture->cmd, (csim_range){fixture->local_at + 16, 16}, 4);
    fixture_submit(fixture, copy);
    csim_queue_flush(copy);

    csim_cmd_wait_fence(fixture->cmd, &fence);
    csim_cmd_copy_buffer(fixture->cmd, fixture->local_at, fixture->shared_at, 4);
    expect_run(fixture);
    assert_int_equal(fixture->words[0], 3);
    csim_cmd_copy_buffer(fixture->cmd, fixture->local_at + 16, fixture->shared_at, 4);
    assert_int_equal(fixture_run(fixture), CSIM_FAULTED);
    assert_int_equal(csim_queue_wait_idle(copy), CSIM_OK);
    expect_fault(fixture, QUEUE_RACE);

    // The CPU's wait has ordered the queues.
    csim_cmd_copy_buffer(fixture->cmd, fixture->local_at + 16, fixture->shared_at, 4);
    expect_run(fixture);
    assert_int_equal(fixture->words[0], 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(render_then_sample),
        FIXTURE_TEST(render_then_download),
        FIXTURE_TEST(render_then_render),
        FIXTURE_TEST(upload_then_sample),
        FIXTURE_TEST(upload_then_render),
        FIXTURE_TEST(upload_then_test_depth),
        FIXTURE_TEST(store_image_then_sample),
        FIXTURE_TEST(store_buffer_then_store_buffer),
        FIXTURE_TEST(store_buffer_then_read_uniforms),
        FIXTURE_TEST(store_buffer_then_read_indices),
        FIXTURE_TEST(store_buffer_then_read_arguments),
        FIXTURE_TEST(fill_buffer_then_read_uniforms),
        FIXTURE_TEST(report_then_copy_buffer),
        FIXTURE_TEST(invalidating_before_the_write_has_drained_is_no_use),
        FIXTURE_TEST(a_flush_invalidates_all_but_zcull),
        FIXTURE_TEST(mips_and_layers_are_tracked_apart),
        FIXTURE_TEST(depth_can_be_sampled_only_while_it_is_not_written),
        FIXTURE_TEST(another_queues_writes_need_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
