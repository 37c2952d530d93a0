/* rhi_cmd_draw_batch on each backend named in the arguments, by both of its paths. */
#include "batch_storage.glsl.h"
#include "batch_stream.glsl.h"
#include "device.h"
#include "messages.h"

enum {
    WIDTH = 8,
    SPACE_BYTES = 256,
};

typedef struct fixture {
    messages messages;
    rhi_device *device;
    rhi_texture target;
    rhi_buffer corners, indices, space;
    rhi_shader shaders[2];
    rhi_pipeline from_storage, from_stream;
    rhi_bind_group records;
} fixture;

static rhi_buffer create_buffer(fixture *f, rhi_buffer_desc desc) {
    rhi_buffer buffer;
    assert_ok(rhi_buffer_create(f->device, &desc, &buffer));
    return buffer;
}

static void create_pipelines(fixture *f) {
    const rhi_shader_desc shaders[] = {{.package = RHI_BYTES(batch_storage_package)},
                                       {.package = RHI_BYTES(batch_stream_package)}};
    for (int i = 0; i < 2; i++)
        assert_ok(rhi_shader_create(f->device, &shaders[i], &f->shaders[i]));
    rhi_graphics_pipeline_desc desc = {.shader = f->shaders[0],
                                       .attributes[0].format = RHI_FORMAT_RGB32_FLOAT,
                                       .colors[0].format = RHI_FORMAT_R32_UINT};
    assert_ok(rhi_graphics_pipeline_create(f->device, &desc, &f->from_storage));
    desc.shader = f->shaders[1];
    desc.attributes[1] = (rhi_vertex_attribute){.format = RHI_FORMAT_RG32_UINT, .buffer = 1};
    desc.vertex_buffers[1].per_instance = true;
    assert_ok(rhi_graphics_pipeline_create(f->device, &desc, &f->from_stream));
    const rhi_bind_group_desc group = {.shader = f->shaders[0], .bindings[0].buffer = f->space};
    assert_ok(rhi_bind_group_create(f->device, &group, &f->records));
}

static int set_up(void **state) {
    /* Three triangles over one pixel's centre, which add 0, 100 and 200. */
    static const float corners[][3] = {{0, -1, 0},   {1, -1, 0},   {0.5f, 1, 0},
                                       {0, -1, 100}, {1, -1, 100}, {0.5f, 1, 100},
                                       {0, -1, 200}, {1, -1, 200}, {0.5f, 1, 200}};
    static const uint16_t indices[] = {0, 1, 2, 3, 4, 5};
    const char *backend = *state;
    fixture *f = *state = test_calloc(1, sizeof *f);
    const rhi_device_desc desc = {.backend = backend,
                                  .validate = true,
                                  .native_validation = true,
                                  .messages = {keep_message, &f->messages},
                                  .repeat_messages = true};
    assert_ok(rhi_device_create(&desc, &f->device));
    const rhi_texture_desc target = {
        .format = RHI_FORMAT_R32_UINT, .width = WIDTH, .height = 1, .usage = RHI_TEXTURE_TARGET};
    assert_ok(rhi_texture_create(f->device, &target, &f->target));
    f->corners =
        create_buffer(f, (rhi_buffer_desc){.usage = RHI_BUFFER_VERTEX, .data = RHI_BYTES(corners)});
    f->indices =
        create_buffer(f, (rhi_buffer_desc){.usage = RHI_BUFFER_INDEX, .data = RHI_BYTES(indices)});
    const rhi_buffer_desc space = {
        .label = "space",
        .size = SPACE_BYTES,
        .usage = RHI_BUFFER_INDIRECT | RHI_BUFFER_STORAGE | RHI_BUFFER_VERTEX,
        .memory = RHI_MEMORY_UPLOAD,
    };
    f->space = create_buffer(f, space);
    create_pipelines(f);
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    rhi_bind_group_destroy(f->device, f->records);
    rhi_pipeline_destroy(f->device, f->from_storage);
    rhi_pipeline_destroy(f->device, f->from_stream);
    rhi_shader_destroy(f->device, f->shaders[0]);
    rhi_shader_destroy(f->device, f->shaders[1]);
    rhi_buffer_destroy(f->device, f->corners);
    rhi_buffer_destroy(f->device, f->indices);
    rhi_buffer_destroy(f->device, f->space);
    rhi_texture_destroy(f->device, f->target);
    rhi_device_destroy(f->device);
    assert_silent(&f->messages);
    test_free(f);
    return 0;
}

static rhi_list *begin_pass(fixture *f) {
    rhi_list *list;
    assert_ok(rhi_list_begin(f->device, NULL, &list));
    rhi_cmd_texture_barrier(list, f->target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = f->target});
    rhi_cmd_set_vertex_buffer(list, 0, f->corners, 0);
    rhi_cmd_set_vertex_buffer(list, 1, f->space, 0);
    rhi_cmd_set_index_buffer(list, f->indices, 0, RHI_INDEX_UINT16);
    rhi_cmd_set_pipeline(list, f->from_stream);
    return list;
}

static void check_picture(fixture *f) {
    const rhi_batch_draw first_draws[] = {{.index_count = 3},
                                          {.index_count = 3, .instance_count = 3, .first_index = 3},
                                          {.index_count = 3, .first_index = 3, .base_vertex = 3}};
    const uint32_t first_records[][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}};
    /* The first batch ends at byte 40, off these records' grid. The last draw covers another. */
    const rhi_batch_draw second_draws[] = {{.index_count = 3, .instance_count = 2},
                                           {.index_count = 3, .base_vertex = 6}};
    const uint32_t second_records[][3] = {{6, 6}, {7, 7}, {7, 8}};
    const uint32_t expected[WIDTH] = {1, 102, 103, 104, 205, 0, 6, 208};

    rhi_batch_space space = {.buffer = f->space};
    rhi_list *list = begin_pass(f);
    rhi_cmd_draw_batch(list, &space,
                       &(rhi_batch_desc){first_draws, 3, 8, RHI_BYTES(first_records)});
    rhi_cmd_set_pipeline(list, f->from_storage);
    rhi_cmd_set_bind_group(list, f->records, NULL, 0);
    rhi_cmd_draw_batch(list, &space, &(rhi_batch_desc){0});
    rhi_cmd_draw_batch(list, &space,
                       &(rhi_batch_desc){second_draws, 2, 12, RHI_BYTES(second_records)});
    rhi_cmd_end_pass(list);
    assert_ok(rhi_list_submit(list));
    assert_int_equal(space.record_bytes, 48 + 36);
    assert_int_equal(space.argument_bytes, 5 * 20);

    uint32_t pixels[WIDTH];
    assert_ok(rhi_texture_read(f->device, &(rhi_texture_region){.texture = f->target},
                               RHI_STATE_COLOR_TARGET, pixels, sizeof pixels));
    for (int i = 0; i < WIDTH && f->device->info.adapter.type != RHI_ADAPTER_NULL; i++)
        assert_int_equal(pixels[i], expected[i]);
    assert_silent(&f->messages);
}

/* The feature is only a hint, so every backend can take either path. */
static void draws_indirectly(void **state) {
    fixture *f = *state;
    f->device->info.features |= RHI_FEATURE_NATIVE_MULTI_DRAW;
    check_picture(f);
}

static void draws_one_by_one(void **state) {
    fixture *f = *state;
    f->device->info.features &= ~(rhi_features)RHI_FEATURE_NATIVE_MULTI_DRAW;
    check_picture(f);
}

static rhi_result try_batch(fixture *f, rhi_batch_space space, rhi_batch_desc desc) {
    rhi_list *list = begin_pass(f);
    rhi_cmd_draw_batch(list, &space, &desc);
    rhi_cmd_end_pass(list);
    rhi_result result = rhi_list_end(list);
    rhi_list_discard(list);
    return result;
}

static void refuses_what_it_cannot_draw(void **state) {
    fixture *f = *state;
    const rhi_batch_draw draw = {.index_count = 3, .instance_count = 2};
    const uint32_t records[4] = {0};
    const rhi_batch_desc good = {&draw, 1, 8, RHI_BYTES(records)};

    rhi_batch_space space = {f->space, .argument_bytes = SPACE_BYTES - 16 - 20};
    assert_ok(try_batch(f, space, good));
    space.argument_bytes += 4;
    assert_int_equal(try_batch(f, space, good), RHI_ERROR_OUT_OF_MEMORY);
    assert_one_message(&f->messages, RHI_MESSAGE_OUT_OF_MEMORY, "\"space\" is full");
    space = (rhi_batch_space){f->space, .record_bytes = UINT64_MAX};
    assert_int_equal(try_batch(f, space, good), RHI_ERROR_OUT_OF_MEMORY);
    assert_one_message(&f->messages, RHI_MESSAGE_OUT_OF_MEMORY, "\"space\" is full");

    const rhi_batch_desc bad[] = {{&draw, 1, 16, RHI_BYTES(records)},
                                  {&draw, 1, 0, {records, 0}},
                                  {&draw, 1, 6, {records, 12}},
                                  {&draw, 1, 8, {NULL, 16}}};
    for (size_t i = 0; i < RHI_COUNT_OF(bad); i++) {
        assert_int_equal(try_batch(f, (rhi_batch_space){.buffer = f->space}, bad[i]),
                         RHI_ERROR_INVALID_ARGUMENT);
        assert_one_message(&f->messages, RHI_MESSAGE_BAD_DESC, "give each instance one record");
    }
    assert_int_equal(try_batch(f, (rhi_batch_space){.buffer = f->corners}, good),
                     RHI_ERROR_INVALID_ARGUMENT);
    assert_one_message(&f->messages, RHI_MESSAGE_BAD_DESC, "RHI_MEMORY_UPLOAD");
    assert_int_equal(try_batch(f, (rhi_batch_space){0}, good), RHI_ERROR_INVALID_ARGUMENT);
    assert_one_message(&f->messages, RHI_MESSAGE_STALE_HANDLE, "rhi_cmd_draw_batch");
}

int main(int count, char **backends) {
    int failed = 0;
    for (int i = 1; i < count; i++) {
#define TEST(name) cmocka_unit_test_prestate_setup_teardown(name, set_up, tear_down, backends[i])
        const struct CMUnitTest tests[] = {TEST(draws_indirectly), TEST(draws_one_by_one),
                                           TEST(refuses_what_it_cannot_draw)};
        print_message("%s\n", backends[i]);
        failed += cmocka_run_group_tests_name(backends[i], tests, NULL, NULL);
    }
    return failed != 0;
}
