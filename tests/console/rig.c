#include "rig.h"

#include <stdio.h>

enum {
    DESCRIPTOR_COUNT = 16,
    SAMPLERS_OFFSET = DESCRIPTOR_COUNT * CSIM_DESCRIPTOR_ALIGNMENT
};

static void note_fault(void *user, csim_fault fault, const char *message) {
    test_rig *rig = user;
    if (rig->first_fault)
        return;
    snprintf(rig->message, sizeof rig->message, "%s", message);
    rig->first_fault = fault;
}

csim_block *rig_block(test_rig *rig, csim_block_desc desc) {
    csim_block **slot = rig->extra_blocks;
    while (*slot)
        slot++;
    return *slot = csim_block_create(rig->device, &desc);
}

csim_queue *rig_queue(test_rig *rig, csim_queue_desc desc) {
    csim_queue **slot = rig->extra_queues;
    while (*slot)
        slot++;
    return *slot = csim_queue_create(rig->device, &desc);
}

static void start_queue(test_rig *rig) {
    csim_address descriptors = csim_block_gpu_address(rig->descriptors);
    rig->queue = csim_queue_create(rig->device, &(csim_queue_desc){true, true});
    csim_cmdbuf_clear(rig->cmd);
    csim_cmdbuf_add_memory(rig->cmd, rig->commands, 0, RIG_BLOCK_SIZE);
    csim_cmd_bind_image_descriptors(rig->cmd, descriptors, DESCRIPTOR_COUNT);
    csim_cmd_bind_sampler_descriptors(rig->cmd, descriptors + SAMPLERS_OFFSET, 2);
    csim_cmd_set_viewport(rig->cmd, 0, &(csim_viewport){0, 0, RIG_SIZE, RIG_SIZE, 0, 1});
    csim_cmd_set_scissor(rig->cmd, 0, &(csim_rect){0, 0, RIG_SIZE, RIG_SIZE});
    rig_run(rig);
}

int rig_setup(void **state) {
    test_rig *rig = *state = calloc(1, sizeof *rig);
    rig->device = csim_device_create(&(csim_device_desc){.on_fault = note_fault, .user = rig});
    if (!rig->device) {
        print_error("%s\n", rig->message);
        return -1;
    }
    csim_block_desc mapped = {RIG_BLOCK_SIZE, CSIM_ACCESS_UNCACHED, CSIM_ACCESS_UNCACHED, 0, 0};
    csim_block_desc local = {.size = RIG_BLOCK_SIZE, .gpu = CSIM_ACCESS_CACHED};
    rig->commands = rig_block(rig, mapped);
    rig->descriptors = rig_block(rig, mapped);
    rig->shared = rig_block(rig, mapped);
    rig->local = rig_block(rig, local);
    mapped.holds_code = local.holds_images = true;
    rig->code = rig_block(rig, mapped);
    rig->images = rig_block(rig, local);
    rig->words = csim_block_cpu_address(rig->shared);
    rig->shared_at = csim_block_gpu_address(rig->shared);
    rig->local_at = csim_block_gpu_address(rig->local);
    csim_sampler *samplers =
        (csim_sampler *)((char *)csim_block_cpu_address(rig->descriptors) + SAMPLERS_OFFSET);
    csim_sampler_init(rig->device, samplers, &(csim_sampler_desc){.max_lod = 16});
    rig->cmd = csim_cmdbuf_create(rig->device, &(csim_cmdbuf_desc){0});
    start_queue(rig);
    return 0;
}

int rig_teardown(void **state) {
    test_rig *rig = *state;
    csim_queue_destroy(rig->queue);
    for (size_t i = 0; i < CSIM_MAX_QUEUES; i++)
        csim_queue_destroy(rig->extra_queues[i]);
    for (size_t i = 0; i < CSIM_MAX_BLOCKS; i++)
        csim_block_destroy(rig->extra_blocks[i]);
    csim_cmdbuf_destroy(rig->cmd);
    csim_device_destroy(rig->device);
    csim_fault fault = rig->first_fault;
    if (fault)
        print_error("unexpected fault %s: %s\n", csim_fault_name(fault), rig->message);
    free(rig);
    return fault ? -1 : 0;
}

const char *rig_take_fault(test_rig *rig) {
    csim_fault fault = rig->first_fault;
    if (!csim_cmdbuf_finish(rig->cmd) || csim_queue_fault(rig->queue)) {
        csim_queue_destroy(rig->queue);
        start_queue(rig);
    }
    rig->first_fault = CSIM_FAULT_NONE;
    return csim_fault_name(fault);
}

csim_view_desc rig_place(test_rig *rig, csim_image_layout layout) {
    layout.format = layout.format ? layout.format : CSIM_FORMAT_RGBA8_UNORM;
    if (!layout.width)
        layout.width = layout.height = RIG_SIZE;
    csim_address address = csim_block_gpu_address(rig->images) + rig->images_used;
    rig->images_used += csim_image_size(&layout);
    return (csim_view_desc){.layout = layout, .address = address};
}

csim_view rig_view(test_rig *rig, csim_view_desc desc) {
    csim_view view;
    assert_int_equal(csim_view_init(rig->device, &view, &desc), CSIM_OK);
    return view;
}

csim_view rig_target(test_rig *rig, csim_format format) {
    return rig_view(
        rig, rig_place(rig, (csim_image_layout){.format = format, .usage = CSIM_USAGE_TARGET}));
}

csim_shader rig_shader(test_rig *rig, csim_stage stage, const char *body) {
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
    memcpy((char *)csim_block_cpu_address(rig->code) + rig->code_used, code, size);
    csim_shader shader;
    csim_result result = csim_shader_init(rig->device, &shader, output.container, output.size,
                                          csim_block_gpu_address(rig->code) + rig->code_used);
    free(output.container);
    assert_int_equal(result, CSIM_OK);
    rig->code_used += size;
    return shader;
}

void rig_bind_shader(test_rig *rig, csim_stage stage, const char *body) {
    csim_shader shader = rig_shader(rig, stage, body);
    csim_cmd_bind_shader(rig->cmd, stage, &shader);
}

void rig_bind_targets(test_rig *rig, const csim_view *color, const csim_view *depth) {
    csim_cmd_bind_targets(rig->cmd, 1, &color, depth);
}

void rig_clear(test_rig *rig, const csim_view *target, uint32_t rgba) {
    float color[4];
    for (int i = 0; i < 4; i++)
        color[i] = (float)(rgba >> 8 * i & 255) / 255;
    rig_bind_targets(rig, target, NULL);
    csim_cmd_clear_color(rig->cmd, 0, color);
}

void rig_draw_everywhere(test_rig *rig, const char *fragment_body) {
    rig_bind_shader(rig, CSIM_STAGE_VERTEX,
                    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1,"
                    "                                 gl_VertexID == 2 ? 3 : -1, 0.5, 1); }");
    rig_bind_shader(rig, CSIM_STAGE_FRAGMENT, fragment_body);
    csim_cmd_draw(rig->cmd, CSIM_TRIANGLES, &(csim_draw){3, 1, 0, 0});
}

void rig_bind_texture(test_rig *rig, csim_stage stage, uint32_t index, const csim_view *view) {
    ((csim_view *)csim_block_cpu_address(rig->descriptors))[index] = *view;
    csim_cmd_bind_textures(rig->cmd, stage, 0, 1, &(uint32_t){csim_texture_handle(index, 0)});
}

void rig_draw_texture(test_rig *rig) {
    rig_draw_everywhere(rig, "layout(binding = 0) uniform sampler2D image;"
                             "void main() { color = texelFetch(image, ivec2(gl_FragCoord), 0); }");
}

void rig_bind_storage(test_rig *rig, uint32_t slot, csim_address address) {
    csim_cmd_bind_storage_buffers(rig->cmd, CSIM_STAGE_COMPUTE, slot, 1,
                                  &(csim_range){address, 256});
}

void rig_submit(test_rig *rig, csim_queue *queue) {
    assert_int_equal(csim_queue_submit(queue, csim_cmdbuf_finish(rig->cmd)), CSIM_OK);
}

csim_result rig_run(test_rig *rig) {
    const csim_list *list = csim_cmdbuf_finish(rig->cmd);
    if (!list || csim_queue_submit(rig->queue, list))
        return CSIM_FAULTED;
    return csim_queue_wait_idle(rig->queue);
}

const uint32_t *rig_read(test_rig *rig, const csim_view *view) {
    enum {
        OFFSET = RIG_BLOCK_SIZE / 2
    };
    csim_cmd_barrier(rig->cmd, CSIM_ORDER_FULL, 0);
    csim_cmd_copy_image_to_buffer(rig->cmd, view, &(csim_box){0, 0, 0, RIG_SIZE, RIG_SIZE, 1},
                                  &(csim_linear_image){rig->shared_at + OFFSET, RIG_PITCH, 0});
    expect_run(rig);
    return rig->words + OFFSET / 4;
}
