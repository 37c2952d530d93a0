#include "fixture.h"

#include <stdio.h>

enum {
    DESCRIPTOR_COUNT = 16,
    SAMPLERS_OFFSET = DESCRIPTOR_COUNT * CSIM_DESCRIPTOR_ALIGNMENT
};

static void note_fault(void *user, csim_fault fault, const char *message) {
    test_fixture *fixture = user;
    if (fixture->first_fault)
        return;
    snprintf(fixture->message, sizeof fixture->message, "%s", message);
    fixture->first_fault = fault;
}

csim_block *fixture_block(test_fixture *fixture, csim_block_desc desc) {
    csim_block **slot = fixture->extra_blocks;
    while (*slot)
        slot++;
    return *slot = csim_block_create(fixture->device, &desc);
}

csim_queue *fixture_queue(test_fixture *fixture, csim_queue_desc desc) {
    csim_queue **slot = fixture->extra_queues;
    while (*slot)
        slot++;
    return *slot = csim_queue_create(fixture->device, &desc);
}

static void start_queue(test_fixture *fixture) {
    csim_address descriptors = csim_block_gpu_address(fixture->descriptors);
    fixture->queue = csim_queue_create(fixture->device, &(csim_queue_desc){true, true});
    csim_cmdbuf_clear(fixture->cmd);
    csim_cmdbuf_add_memory(fixture->cmd, fixture->commands, 0, FIXTURE_BLOCK_SIZE);
    csim_cmd_bind_image_descriptors(fixture->cmd, descriptors, DESCRIPTOR_COUNT);
    csim_cmd_bind_sampler_descriptors(fixture->cmd, descriptors + SAMPLERS_OFFSET, 2);
    csim_cmd_set_viewport(fixture->cmd, 0,
                          &(csim_viewport){0, 0, FIXTURE_SIZE, FIXTURE_SIZE, 0, 1});
    csim_cmd_set_scissor(fixture->cmd, 0, &(csim_rect){0, 0, FIXTURE_SIZE, FIXTURE_SIZE});
    fixture_run(fixture);
}

int fixture_setup(void **state) {
    test_fixture *fixture = *state = calloc(1, sizeof *fixture);
    fixture->device =
        csim_device_create(&(csim_device_desc){.on_fault = note_fault, .user = fixture});
    if (!fixture->device) {
        print_error("%s\n", fixture->message);
        return -1;
    }
    csim_block_desc mapped = {FIXTURE_BLOCK_SIZE, CSIM_ACCESS_UNCACHED, CSIM_ACCESS_UNCACHED, 0, 0};
    csim_block_desc local = {.size = FIXTURE_BLOCK_SIZE, .gpu = CSIM_ACCESS_CACHED};
    fixture->commands = fixture_block(fixture, mapped);
    fixture->descriptors = fixture_block(fixture, mapped);
    fixture->shared = fixture_block(fixture, mapped);
    fixture->local = fixture_block(fixture, local);
    mapped.holds_code = local.holds_images = true;
    fixture->code = fixture_block(fixture, mapped);
    fixture->images = fixture_block(fixture, local);
    fixture->words = csim_block_cpu_address(fixture->shared);
    fixture->shared_at = csim_block_gpu_address(fixture->shared);
    fixture->local_at = csim_block_gpu_address(fixture->local);
    csim_sampler *samplers =
        (csim_sampler *)((char *)csim_block_cpu_address(fixture->descriptors) + SAMPLERS_OFFSET);
    csim_sampler_init(fixture->device, samplers, &(csim_sampler_desc){.max_lod = 16});
    fixture->cmd = csim_cmdbuf_create(fixture->device, &(csim_cmdbuf_desc){0});
    start_queue(fixture);
    return 0;
}

int fixture_teardown(void **state) {
    test_fixture *fixture = *state;
    csim_queue_destroy(fixture->queue);
    for (size_t i = 0; i < CSIM_MAX_QUEUES; i++)
        csim_queue_destroy(fixture->extra_queues[i]);
    for (size_t i = 0; i < CSIM_MAX_BLOCKS; i++)
        csim_block_destroy(fixture->extra_blocks[i]);
    csim_cmdbuf_destroy(fixture->cmd);
    csim_device_destroy(fixture->device);
    csim_fault fault = fixture->first_fault;
    if (fault)
        print_error("unexpected fault %s: %s\n", csim_fault_name(fault), fixture->message);
    free(fixture);
    return fault ? -1 : 0;
}

const char *fixture_take_fault(test_fixture *fixture) {
    csim_fault fault = fixture->first_fault;
    if (!csim_cmdbuf_finish(fixture->cmd) || csim_queue_fault(fixture->queue)) {
        csim_queue_destroy(fixture->queue);
        start_queue(fixture);
    }
    fixture->first_fault = CSIM_FAULT_NONE;
    return csim_fault_name(fault);
}

csim_view_desc fixture_place(test_fixture *fixture, csim_image_layout layout) {
    layout.format = layout.format ? layout.format : CSIM_FORMAT_RGBA8_UNORM;
    if (!layout.width)
        layout.width = layout.height = FIXTURE_SIZE;
    csim_address address = csim_block_gpu_address(fixture->images) + fixture->images_used;
    fixture->images_used += csim_image_size(&layout);
    return (csim_view_desc){.layout = layout, .address = address};
}

csim_view fixture_view(test_fixture *fixture, csim_view_desc desc) {
    csim_view view;
    assert_int_equal(csim_view_init(fixture->device, &view, &desc), CSIM_OK);
    return view;
}

csim_view fixture_target(test_fixture *fixture, csim_format format) {
    return fixture_view(
        fixture,
        fixture_place(fixture, (csim_image_layout){.format = format, .usage = CSIM_USAGE_TARGET}));
}

csim_shader fixture_shader(test_fixture *fixture, csim_stage stage, const char *body) {
    char source[2048];
    snprintf(source, sizeof source, "#version 450\n%s\n%s\n",
             stage == CSIM_STAGE_VERTEX     ? "out gl_PerVertex { vec4 gl_Position; };"
             : stage == CSIM_STAGE_FRAGMENT ? "layout(location = 0) out vec4 color;"
                                            : "layout(local_size_x = 1) in;",
             body);
    csim_compiler_output output;
    assert_int_equal(csim_compile((csim_compiler_stage)stage, source, &output), 0);
    uint32_t size;
    const void *code = csim_container_code(output.container, output.size, &size);
    memcpy((char *)csim_block_cpu_address(fixture->code) + fixture->code_used, code, size);
    csim_shader shader;
    csim_result result =
        csim_shader_init(fixture->device, &shader, output.container, output.size,
                         csim_block_gpu_address(fixture->code) + fixture->code_used);
    free(output.container);
    assert_int_equal(result, CSIM_OK);
    fixture->code_used += size;
    return shader;
}

void fixture_bind_shader(test_fixture *fixture, csim_stage stage, const char *body) {
    csim_shader shader = fixture_shader(fixture, stage, body);
    csim_cmd_bind_shader(fixture->cmd, stage, &shader);
}

void fixture_bind_targets(test_fixture *fixture, const csim_view *color, const csim_view *depth) {
    csim_cmd_bind_targets(fixture->cmd, 1, &color, depth);
}

void fixture_clear(test_fixture *fixture, const csim_view *target, uint32_t rgba) {
    float color[4];
    for (int i = 0; i < 4; i++)
        color[i] = (float)(rgba >> 8 * i & 255) / 255;
    fixture_bind_targets(fixture, target, NULL);
    csim_cmd_clear_color(fixture->cmd, 0, color);
}

void fixture_draw_everywhere(test_fixture *fixture, const char *fragment_body) {
    fixture_bind_shader(fixture, CSIM_STAGE_VERTEX,
                        "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1,"
                        "                                 gl_VertexID == 2 ? 3 : -1, 0.5, 1); }");
    fixture_bind_shader(fixture, CSIM_STAGE_FRAGMENT, fragment_body);
    csim_cmd_draw(fixture->cmd, CSIM_TRIANGLES, &(csim_draw){3, 1, 0, 0});
}

void fixture_bind_texture(test_fixture *fixture, csim_stage stage, uint32_t index,
                          const csim_view *view) {
    ((csim_view *)csim_block_cpu_address(fixture->descriptors))[index] = *view;
    csim_cmd_bind_textures(fixture->cmd, stage, 0, 1, &(uint32_t){csim_texture_handle(index, 0)});
}

void fixture_draw_texture(test_fixture *fixture) {
    fixture_draw_everywhere(fixture,
                            "layout(binding = 0) uniform sampler2D image;"
                            "void main() { color = texelFetch(image, ivec2(gl_FragCoord), 0); }");
}

void fixture_bind_storage(test_fixture *fixture, uint32_t slot, csim_address address) {
    csim_cmd_bind_storage_buffers(fixture->cmd, CSIM_STAGE_COMPUTE, slot, 1,
                                  &(csim_range){address, 256});
}

void fixture_submit(test_fixture *fixture, csim_queue *queue) {
    assert_int_equal(csim_queue_submit(queue, csim_cmdbuf_finish(fixture->cmd)), CSIM_OK);
}

csim_result fixture_run(test_fixture *fixture) {
    const csim_list *list = csim_cmdbuf_finish(fixture->cmd);
    if (!list || csim_queue_submit(fixture->queue, list))
        return CSIM_FAULTED;
    return csim_queue_wait_idle(fixture->queue);
}

const uint32_t *fixture_read(test_fixture *fixture, const csim_view *view) {
    enum {
        OFFSET = FIXTURE_BLOCK_SIZE / 2
    };
    csim_cmd_barrier(fixture->cmd, CSIM_ORDER_FULL, 0);
    csim_cmd_copy_image_to_buffer(
        fixture->cmd, view, &(csim_box){0, 0, 0, FIXTURE_SIZE, FIXTURE_SIZE, 1},
        &(csim_linear_image){fixture->shared_at + OFFSET, FIXTURE_PITCH, 0});
    expect_run(fixture);
    return fixture->words + OFFSET / 4;
}
