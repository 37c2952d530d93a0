// Each hazard is run with every order and cache: exactly the sufficient barriers must pass.
#include "rig.h"

typedef struct hazard {
    void (*write)(test_rig *rig, const csim_view images[2]);
    void (*use)(test_rig *rig, const csim_view images[2]);
    csim_format format; // of the first image
    csim_order order;
    uint32_t cache;
} hazard;

static const csim_box whole = {0, 0, 0, RIG_SIZE, RIG_SIZE, 1};

static void render(test_rig *rig, const csim_view images[2]) {
    rig_bind_targets(rig, &images[0], NULL);
    rig_draw_everywhere(rig, "void main() { color = vec4(1); }");
}

static void upload(test_rig *rig, const csim_view images[2]) {
    csim_cmd_copy_buffer_to_image(rig->cmd, &(csim_linear_image){rig->shared_at, RIG_PITCH, 0},
                                  &images[0], &whole);
}

static void store_image(test_rig *rig, const csim_view images[2]) {
    rig_bind_texture(rig, CSIM_STAGE_COMPUTE, 0, &images[0]);
    csim_cmd_bind_images(rig->cmd, CSIM_STAGE_COMPUTE, 0, 1, &(uint32_t){0});
    rig_bind_shader(rig, CSIM_STAGE_COMPUTE,
                    "layout(binding = 0, rgba8) uniform writeonly image2D image;"
                    "void main() { imageStore(image, ivec2(0), vec4(1)); }");
    csim_cmd_dispatch(rig->cmd, 1, 1, 1);
}

static void sample(test_rig *rig, const csim_view images[2]) {
    rig_bind_targets(rig, &images[1], NULL);
    rig_bind_texture(rig, CSIM_STAGE_FRAGMENT, 0, &images[0]);
    rig_draw_texture(rig);
}

static void download(test_rig *rig, const csim_view images[2]) {
    csim_cmd_copy_image_to_buffer(rig->cmd, &images[0], &whole,
                                  &(csim_linear_image){rig->shared_at + 4096, RIG_PITCH, 0});
}

static void test_depth(test_rig *rig, const csim_view images[2]) {
    rig_bind_targets(rig, &images[1], &images[0]);
    rig_draw_everywhere(rig, "void main() { color = vec4(1); }");
}

static void store_buffer(test_rig *rig, const csim_view images[2]) {
    (void)images;
    rig_bind_storage(rig, 0, rig->local_at);
    rig_bind_shader(rig, CSIM_STAGE_COMPUTE,
                    "layout(binding = 0) buffer B { uvec4 v; }; void main() { v = v & 0u; }");
    csim_cmd_dispatch(rig->cmd, 1, 1, 1);
}

static void fill_buffer(test_rig *rig, const csim_view images[2]) {
    (void)images;
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->local_at, 16}, 0);
}

static void report(test_rig *rig, const csim_view images[2]) {
    (void)images;
    csim_cmd_report(rig->cmd, CSIM_COUNTER_TIMESTAMP, rig->local_at);
}

static void read_uniforms(test_rig *rig, const csim_view images[2]) {
    rig_bind_targets(rig, &images[1], NULL);
    csim_cmd_bind_uniform_buffers(rig->cmd, CSIM_STAGE_FRAGMENT, 3, 1,
                                  &(csim_range){rig->local_at, 16});
    rig_draw_everywhere(rig,
                        "layout(binding = 3) uniform U { vec4 v; }; void main() { color = v; }");
}

static void read_indices(test_rig *rig, const csim_view images[2]) {
    render(rig, images);
    csim_cmd_bind_index_buffer(rig->cmd, (csim_range){rig->local_at, 16}, 4);
    csim_cmd_draw_indexed(rig->cmd, CSIM_TRIANGLES, &(csim_draw_indexed){3, 1, 0, 0, 0});
}

static void read_arguments(test_rig *rig, const csim_view images[2]) {
    render(rig, images);
    csim_cmd_draw_indirect(rig->cmd, CSIM_TRIANGLES, rig->local_at);
}

static void copy_buffer(test_rig *rig, const csim_view images[2]) {
    (void)images;
    csim_cmd_copy_buffer(rig->cmd, rig->local_at + 8, rig->shared_at + 4096, 4);
}

static void check(test_rig *rig, hazard tried) {
    static const uint32_t caches[] = {0, CSIM_CACHE_IMAGE, CSIM_CACHE_SHADER, CSIM_CACHE_ZCULL};
    bool is_depth = tried.format == CSIM_FORMAT_D32_FLOAT;
    csim_image_layout layout = {.format = tried.format,
                                .usage = CSIM_USAGE_TARGET | (is_depth ? 0 : CSIM_USAGE_STORAGE)};
    csim_view images[] = {rig_view(rig, rig_place(rig, layout)),
                          rig_target(rig, CSIM_FORMAT_RGBA8_UNORM)};
    for (csim_order order = CSIM_ORDER_NONE; order <= CSIM_ORDER_FULL; order++) {
        for (size_t i = 0; i < sizeof caches / sizeof *caches; i++) {
            tried.write(rig, images);
            csim_cmd_barrier(rig->cmd, order, caches[i]);
            tried.use(rig, images);
            rig_run(rig);
            assert_string_equal(rig_take_fault(rig), order < tried.order        ? "MISSING_ORDER"
                                                     : tried.cache & ~caches[i] ? "STALE_CACHE"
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
    test_rig *rig = *state;
    csim_view images[] = {rig_target(rig, 0), rig_target(rig, 0)};
    render(rig, images);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_NONE, CSIM_CACHE_IMAGE);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FULL, 0);
    sample(rig, images);
    expect_run_fault(rig, STALE_CACHE);
}

static void a_flush_invalidates_all_but_zcull(void **state) {
    test_rig *rig = *state;
    csim_view images[] = {rig_target(rig, CSIM_FORMAT_D32_FLOAT), rig_target(rig, 0)};
    upload(rig, images);
    rig_submit(rig, rig->queue);
    sample(rig, images);
    expect_run_fault(rig, MISSING_ORDER);

    upload(rig, images);
    rig_submit(rig, rig->queue);
    csim_queue_flush(rig->queue);
    sample(rig, images);
    expect_run(rig);
    test_depth(rig, images);
    expect_run_fault(rig, STALE_CACHE);
}

static void mips_and_layers_are_tracked_apart(void **state) {
    test_rig *rig = *state;
    csim_view_desc desc = rig_place(
        rig, (csim_image_layout){.usage = CSIM_USAGE_TARGET, .mips = 2, .depth_or_layers = 2});
    desc.mip_count = 1;
    csim_view first = rig_view(rig, desc);
    desc.first_layer = 1;
    csim_view other_layer = rig_view(rig, desc);
    desc.first_layer = 0;
    desc.first_mip = 1;
    csim_view other_mip = rig_view(rig, desc);
    sample(rig, (csim_view[]){first, other_layer});
    sample(rig, (csim_view[]){first, other_mip});
    expect_run(rig);
    sample(rig, (csim_view[]){first, first});
    expect_run_fault(rig, MISSING_ORDER);
}

static void depth_can_be_sampled_only_while_it_is_not_written(void **state) {
    test_rig *rig = *state;
    csim_view depth = rig_target(rig, CSIM_FORMAT_D32_FLOAT), color = rig_target(rig, 0);
    csim_depth_state test = {.depth_test = true, .depth_compare = CSIM_COMPARE_LESS};
    rig_bind_targets(rig, &color, &depth);
    csim_cmd_clear_depth_stencil(rig->cmd, &(float){0.8f}, NULL);
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FRAGMENTS, CSIM_CACHE_IMAGE);
    csim_cmd_bind_depth_state(rig->cmd, &test);
    rig_bind_texture(rig, CSIM_STAGE_FRAGMENT, 0, &depth);
    rig_draw_texture(rig);
    assert_int_equal(rig_read(rig, &color)[9], 0xff0000cc);

    rig_draw_texture(rig);
    test.depth_write = true;
    csim_cmd_bind_depth_state(rig->cmd, &test);
    rig_draw_texture(rig);
    expect_run_fault(rig, MISSING_ORDER);
}

static void another_queues_writes_need_a_wait(void **state) {
    test_rig *rig = *state;
    csim_queue *copy = rig_queue(rig, (csim_queue_desc){0});
    csim_fence fence = {{0}};
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->local_at, 16}, 3);
    csim_cmd_signal_fence(rig->cmd, &fence, false);
    csim_cmd_fill_buffer(rig->cmd, (csim_range){rig->local_at + 16, 16}, 4);
    rig_submit(rig, copy);
    csim_queue_flush(copy);

    csim_cmd_wait_fence(rig->cmd, &fence);
    csim_cmd_copy_buffer(rig->cmd, rig->local_at, rig->shared_at, 4);
    expect_run(rig);
    assert_int_equal(rig->words[0], 3);
    csim_cmd_copy_buffer(rig->cmd, rig->local_at + 16, rig->shared_at, 4);
    assert_int_equal(rig_run(rig), CSIM_FAULTED);
    assert_int_equal(csim_queue_wait_idle(copy), CSIM_OK);
    expect_fault(rig, QUEUE_RACE);

    // The CPU's wait has ordered the queues.
    csim_cmd_copy_buffer(rig->cmd, rig->local_at + 16, rig->shared_at, 4);
    expect_run(rig);
    assert_int_equal(rig->words[0], 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(render_then_sample),
        RIG_TEST(render_then_download),
        RIG_TEST(render_then_render),
        RIG_TEST(upload_then_sample),
        RIG_TEST(upload_then_render),
        RIG_TEST(upload_then_test_depth),
        RIG_TEST(store_image_then_sample),
        RIG_TEST(store_buffer_then_store_buffer),
        RIG_TEST(store_buffer_then_read_uniforms),
        RIG_TEST(store_buffer_then_read_indices),
        RIG_TEST(store_buffer_then_read_arguments),
        RIG_TEST(fill_buffer_then_read_uniforms),
        RIG_TEST(report_then_copy_buffer),
        RIG_TEST(invalidating_before_the_write_has_drained_is_no_use),
        RIG_TEST(a_flush_invalidates_all_but_zcull),
        RIG_TEST(mips_and_layers_are_tracked_apart),
        RIG_TEST(depth_can_be_sampled_only_while_it_is_not_written),
        RIG_TEST(another_queues_writes_need_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
