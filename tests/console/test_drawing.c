// Conventions, bindings and shaders.
#include "fixture.h"

#include <stdio.h>

// A counter-clockwise triangle whose left and top edges run through pixel centres.
static const char corner_triangle[] =
    "layout(location = 0) flat out vec4 tint;"
    "const vec2 pixels[3] = vec2[](vec2(1.5, 1.5), vec2(1.5, 5.5), vec2(5.5, 1.5));"
    "void main() {"
    "    tint = vec4(equal(ivec3(gl_VertexID), ivec3(0, 1, 2)), 1);"
    "    gl_Position = vec4(pixels[gl_VertexID] * vec2(0.25, -0.25) + vec2(-1, 1), 0.25, 1);"
    "}";

static const uint32_t *draw_corner(test_fixture *fixture, const csim_view *target) {
    fixture_clear(fixture, target, 0);
    fixture_bind_shader(fixture, CSIM_STAGE_VERTEX, corner_triangle);
    fixture_bind_shader(fixture, CSIM_STAGE_FRAGMENT,
                        "layout(location = 0) flat in vec4 tint; void main() { color = tint; }");
    csim_cmd_draw(fixture->cmd, CSIM_TRIANGLES, &(csim_draw){3, 1, 0, 0});
    return fixture_read(fixture, target);
}

static void defaults_are_a_consoles(void **state) {
    test_fixture *fixture = *state;
    csim_view target = fixture_target(fixture, 0);
    const uint32_t *pixels = draw_corner(fixture, &target);
    for (uint32_t y = 0; y < FIXTURE_SIZE; y++) {
        for (uint32_t x = 0; x < FIXTURE_SIZE; x++)
            assert_int_equal(pixels[y * FIXTURE_SIZE + x], x && y && x + y < 6 ? FIXTURE_BLUE : 0);
    }
    csim_cmd_bind_rasterizer_state(fixture->cmd,
                                   &(csim_rasterizer_state){.front_is_clockwise = true});
    assert_int_equal(draw_corner(fixture, &target)[2 * FIXTURE_SIZE + 2], 0);
    csim_cmd_bind_rasterizer_state(fixture->cmd,
                                   &(csim_rasterizer_state){.first_vertex_provokes = true});
    assert_int_equal(draw_corner(fixture, &target)[2 * FIXTURE_SIZE + 2], FIXTURE_RED);
}

static void stages_have_their_own_slots_and_pushes_are_ordered(void **state) {
    test_fixture *fixture = *state;
    csim_view target = fixture_target(fixture, 0);
    fixture_clear(fixture, &target, 0);
    fixture_bind_shader(fixture, CSIM_STAGE_VERTEX,
                        "layout(binding = 15) uniform U { float x; };"
                        "void main() { gl_Position = vec4(x, 0.875, 0, 1); }");
    fixture_bind_shader(fixture, CSIM_STAGE_FRAGMENT,
                        "layout(binding = 15) uniform U { uint rgba; };"
                        "void main() { color = unpackUnorm4x8(rgba); }");
    for (csim_stage stage = 0; stage < 2; stage++)
        csim_cmd_bind_uniform_buffers(fixture->cmd, stage, 15, 1,
                                      &(csim_range){fixture->local_at + stage * 256, 4});
    for (uint32_t x = 0; x < FIXTURE_SIZE; x++) {
        csim_cmd_push_constants(fixture->cmd, fixture->local_at, 4,
                                &(float){(float)x / 4 - 0.875f});
        csim_cmd_push_constants(fixture->cmd, fixture->local_at + 256, 4, &(uint32_t){x + 1});
        csim_cmd_draw(fixture->cmd, CSIM_POINTS, &(csim_draw){1, 1, 0, 0});
    }
    const uint32_t *pixels = fixture_read(fixture, &target);
    for (uint32_t x = 0; x < FIXTURE_SIZE; x++)
        assert_int_equal(pixels[x], x + 1);
}

static void slots_and_buffers_have_limits(void **state) {
    test_fixture *fixture = *state;
    csim_range range = {fixture->local_at, 16};
    uint32_t handles[2] = {0};
    csim_cmd_bind_uniform_buffers(fixture->cmd, CSIM_STAGE_VERTEX, 16, 1, &range);
    expect_fault(fixture, SLOT);
    csim_cmd_bind_storage_buffers(fixture->cmd, CSIM_STAGE_VERTEX, 16, 1, &range);
    expect_fault(fixture, SLOT);
    csim_cmd_bind_textures(fixture->cmd, CSIM_STAGE_VERTEX, 31, 2, handles);
    expect_fault(fixture, SLOT);
    csim_cmd_bind_images(fixture->cmd, CSIM_STAGE_VERTEX, 7, 2, handles);
    expect_fault(fixture, SLOT);
    csim_cmd_bind_vertex_buffers(fixture->cmd, 16, 1, &range);
    expect_fault(fixture, SLOT);
    csim_cmd_bind_targets(fixture->cmd, 9, (const csim_view *[9]){0}, NULL);
    expect_fault(fixture, SLOT);
    csim_cmd_set_viewport(fixture->cmd, 16, &(csim_viewport){0});
    expect_fault(fixture, SLOT);
    csim_cmd_bind_uniform_buffers(fixture->cmd, 0, 0, 1,
                                  &(csim_range){fixture->local_at + 128, 16});
    expect_fault(fixture, ALIGNMENT);
    csim_cmd_bind_uniform_buffers(fixture->cmd, 0, 0, 1, &(csim_range){fixture->local_at, 65537});
    expect_fault(fixture, ARGUMENT);
    csim_cmd_bind_image_descriptors(fixture->cmd, fixture->shared_at + 16, 1);
    expect_fault(fixture, ALIGNMENT);
    csim_cmd_bind_sampler_descriptors(fixture->cmd, fixture->shared_at, 4097);
    expect_fault(fixture, DESCRIPTOR);
}

static void a_draw_needs_all_that_it_uses(void **state) {
    test_fixture *fixture = *state;
    csim_view target = fixture_target(fixture, 0);
    fixture_draw_everywhere(fixture, "void main() { color = vec4(1); }");
    expect_run_fault(fixture, UNBOUND);

    fixture_bind_targets(fixture, &target, NULL);
    fixture_draw_texture(fixture);
    expect_run_fault(fixture, UNBOUND);

    draw_corner(fixture, &target);
    csim_cmd_bind_index_buffer(fixture->cmd, (csim_range){fixture->shared_at, 6}, 2);
    csim_cmd_draw_indexed(fixture->cmd, CSIM_TRIANGLES, &(csim_draw_indexed){3, 1, 1, 0, 0});
    expect_run_fault(fixture, ADDRESS);
}

static void only_slots_in_use_matter(void **state) {
    test_fixture *fixture = *state;
    fixture->words[0] = 1;
    fixture_bind_storage(fixture, 1, fixture->shared_at);
    fixture_bind_shader(fixture, CSIM_STAGE_COMPUTE,
                        "layout(binding = 0, std430) buffer Unused { uint v; } count;"
                        "layout(binding = 1, std430) buffer Atomic { uint v; } counter;"
                        "void main() { atomicAdd(counter.v, 2u); }");
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    expect_run(fixture);
    assert_int_equal(fixture->words[0], 3);
}

static void handles_must_name_descriptors(void **state) {
    test_fixture *fixture = *state;
    csim_view target = fixture_target(fixture, 0), texture = fixture_target(fixture, 0);
    // Past each array, then at entries that were never written.
    const uint32_t handles[] = {csim_texture_handle(16, 0), csim_texture_handle(0, 2),
                                csim_texture_handle(1, 0), csim_texture_handle(0, 1)};
    for (size_t i = 0; i < 4; i++) {
        fixture_bind_targets(fixture, &target, NULL);
        fixture_bind_texture(fixture, CSIM_STAGE_FRAGMENT, 0, &texture);
        csim_cmd_bind_textures(fixture->cmd, CSIM_STAGE_FRAGMENT, 0, 1, &handles[i]);
        fixture_draw_texture(fixture);
        expect_run_fault(fixture, DESCRIPTOR);
    }
}

// Changes a descriptor while the queue waits between two draws of one flush.
static csim_result redraw_with_changed_descriptor(test_fixture *fixture, const csim_view views[3],
                                                  uint32_t caches) {
    csim_variable changed;
    csim_fence drawn = {{0}};
    csim_variable_init(&changed, fixture->shared, 0);
    fixture_bind_targets(fixture, &views[0], NULL);
    fixture_bind_texture(fixture, CSIM_STAGE_FRAGMENT, 0, &views[1]);
    fixture_draw_texture(fixture);
    csim_cmd_signal_fence(fixture->cmd, &drawn, false);
    csim_cmd_wait_variable(fixture->cmd, &changed, 1);
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, caches);
    fixture_draw_texture(fixture);
    fixture_submit(fixture, fixture->queue);
    csim_queue_flush(fixture->queue);
    assert_int_equal(csim_fence_wait(&drawn, CSIM_WAIT_FOREVER), CSIM_OK);
    *(csim_view *)csim_block_cpu_address(fixture->descriptors) = views[2];
    csim_variable_write(&changed, 1);
    return csim_queue_wait_idle(fixture->queue);
}

static void descriptors_are_stale_until_invalidated(void **state) {
    test_fixture *fixture = *state;
    csim_view views[] = {fixture_target(fixture, 0), fixture_target(fixture, 0),
                         fixture_target(fixture, 0)};
    fixture_clear(fixture, &views[2], FIXTURE_GREEN);
    expect_run(fixture);
    assert_int_equal(redraw_with_changed_descriptor(fixture, views, CSIM_CACHE_DESCRIPTOR),
                     CSIM_OK);
    assert_int_equal(fixture_read(fixture, &views[0])[0], FIXTURE_GREEN);
    assert_int_equal(redraw_with_changed_descriptor(fixture, views, CSIM_CACHE_IMAGE),
                     CSIM_FAULTED);
    expect_fault(fixture, STALE_DESCRIPTOR);
}

// The fixture is the container of a compute shader that stores 42 in storage buffer 0.
static size_t read_fixture(uint8_t container[1024]) {
    FILE *file = fopen(FIXTURE_FOLDER "/store-v1.csim", "rb");
    assert_non_null(file);
    size_t size = fread(container, 1, 1024, file);
    fclose(file);
    return size;
}

static void only_intact_containers_load(void **state) {
    test_fixture *fixture = *state;
    uint8_t container[1024];
    size_t size = read_fixture(container);
    csim_address code_at = csim_block_gpu_address(fixture->code);
    csim_shader shader;
    uint32_t code_size;
    const void *code = csim_container_code(container, size, &code_size);
    memcpy(csim_block_cpu_address(fixture->code), code, code_size);
    assert_int_equal(csim_shader_init(fixture->device, &shader, container, size, code_at), CSIM_OK);
    csim_cmd_bind_shader(fixture->cmd, CSIM_STAGE_COMPUTE, &shader);
    fixture_bind_storage(fixture, 0, fixture->shared_at);
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    expect_run(fixture);
    assert_int_equal(fixture->words[0], 42);

    csim_shader_init(fixture->device, &shader, code, code_size, code_at); // bare GLSL
    expect_fault(fixture, CONTAINER);
    for (size_t cut = 0; cut < size; cut++)
        assert_null(csim_container_code(container, cut, &code_size));
    const size_t damaged[] = {0, 4, 8, 12, 300}; // magic, version, sizes, code
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++) {
        container[damaged[i]] ^= 1;
        csim_shader_init(fixture->device, &shader, container, size, code_at);
        expect_fault(fixture, CONTAINER);
        container[damaged[i]] ^= 1;
    }
}

static void code_has_its_place(void **state) {
    test_fixture *fixture = *state;
    uint8_t container[1024];
    size_t size = read_fixture(container);
    csim_address last = csim_block_gpu_address(fixture->code) + FIXTURE_BLOCK_SIZE - 1024 - 256;
    csim_shader shader;
    assert_int_equal(csim_shader_init(fixture->device, &shader, container, size, last), CSIM_OK);
    csim_shader_init(fixture->device, &shader, container, size, last + 256);
    expect_fault(fixture, ADDRESS);
    csim_shader_init(fixture->device, &shader, container, size, last - 128);
    expect_fault(fixture, ALIGNMENT);
    csim_shader_init(fixture->device, &shader, container, size, fixture->shared_at);
    expect_fault(fixture, BLOCK_FLAGS);
}

static void code_addresses_are_never_reused(void **state) {
    test_fixture *fixture = *state;
    csim_block_desc gibibyte = {.size = 1 << 30, .gpu = CSIM_ACCESS_CACHED, .holds_code = true};
    for (int i = 0; i < 3; i++) {
        csim_block *block = csim_block_create(fixture->device, &gibibyte);
        assert_non_null(block);
        csim_block_destroy(block);
    }
    assert_null(csim_block_create(fixture->device, &gibibyte)); // the fixture has a little code too
    expect_fault(fixture, CODE_SPACE);
}

static void live_code_must_not_change(void **state) {
    test_fixture *fixture = *state;
    fixture_bind_shader(fixture, CSIM_STAGE_COMPUTE, "void main() {}");
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    expect_run(fixture);
    ((char *)csim_block_cpu_address(fixture->code))[20] ^= 1;
    csim_cmd_dispatch(fixture->cmd, 1, 1, 1);
    expect_run_fault(fixture, CODE_OVERWRITTEN);
}

static void expect_refusal(const char *source, const char *message) {
    csim_compiler_output output;
    assert_int_equal(csim_compile(CSIM_COMPILER_FRAGMENT, source, &output), -1);
    assert_null(output.container);
    assert_string_equal(output.error, message);
}

static void the_compiler_wants_explicit_slots(void **state) {
    (void)state;
    expect_refusal("void main() {}\n", "the source must start with the line #version 450");
    expect_refusal("#version 450\n/* binding = 1 */ uniform sampler2D image;",
                   "a texture has no layout(binding = N)");
    expect_refusal("#version 450\nlayout(binding = 30) uniform usampler2D images[3];",
                   "texture slot 32 is out of range: a stage has 32");
    expect_refusal("#version 450\nlayout(binding = 8, r32ui) uniform uimage2D samplerCount;",
                   "storage image slot 8 is out of range: a stage has 8");
    expect_refusal("#version 450\nlayout(binding = 16) readonly buffer B { uint v[99]; } b;",
                   "storage buffer slot 16 is out of range: a stage has 16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(defaults_are_a_consoles),
        FIXTURE_TEST(stages_have_their_own_slots_and_pushes_are_ordered),
        FIXTURE_TEST(slots_and_buffers_have_limits),
        FIXTURE_TEST(a_draw_needs_all_that_it_uses),
        FIXTURE_TEST(only_slots_in_use_matter),
        FIXTURE_TEST(handles_must_name_descriptors),
        FIXTURE_TEST(descriptors_are_stale_until_invalidated),
        FIXTURE_TEST(only_intact_containers_load),
        FIXTURE_TEST(code_has_its_place),
        FIXTURE_TEST(code_addresses_are_never_reused),
        FIXTURE_TEST(live_code_must_not_change),
        cmocka_unit_test(the_compiler_wants_explicit_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
